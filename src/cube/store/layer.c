#include "cube/store/layer.h"

#include "base/memory.h"

void *layer_keep(Layer *layer, void *memory)
{
    g_ptr_array_add(layer->memory, memory);
    return memory;
}

static void *widened(Layer *layer, const void *items, size_t size)
{
    return memcpy(layer_keep(layer, g_malloc0_n(layer->cube.n_columns, size)), items,
                  layer->under->n_columns * size);
}

void layer_init(Layer *layer, const Cube *under, size_t n_extra)
{
    *layer = (Layer){under, *under, g_ptr_array_new_with_free_func(g_free)};
    Cube *cube = &layer->cube;
    cube->n_columns += n_extra;
    cube->reach = NULL;
    cube->segments = layer_keep(layer, g_new0(Segment *, under->manifest->entries->len + 1));
    cube->aggregates = layer_keep(layer, g_new0(Segment *, under->manifest->entries->len + 1));
    cube->dictionaries = widened(layer, under->dictionaries, sizeof(Dictionary *));
    cube->extremes = widened(layer, under->extremes, sizeof(Extremes));
}

void layer_clear(Layer *layer)
{
    g_clear_pointer(&layer->memory, g_ptr_array_unref);
}

Segment *layer_segment(Layer *layer, const Part *parts, size_t n)
{
    Segment *segment = layer_keep(layer, g_new0(Segment, 1));
    segment->parts = layer_keep(layer, g_new(Part, n + 1));
    segment->n_parts = n;
    for (size_t i = 0; i < n; i++) {
        segment->parts[i] = parts[i];
        segment->parts[i].columns = widened(layer, parts[i].columns, sizeof(Strip *));
        segment->parts[i].base = NULL;
    }
    return segment;
}

Strip *strip_in_memory(size_t rows, Extremes extremes, unsigned bits, Charge *charge)
{
    size_t blocks = blocks_of(rows), each = (size_t)bits * BLOCK_ROWS / 8;
    size_t size = blocks * (sizeof(BlockHeader) + each);
    if (!charge_add(charge, size + REGION_OVERRUN))
        return NULL;
    Strip *strip = large_alloc(sizeof *strip + size + REGION_OVERRUN, 1);
    *strip = (Strip){{.data = (const uint8_t *)(strip + 1), .extent = {.size = size}}, extremes, 0, rows};
    Encoding encoding = !bits ? ENCODING_CONSTANT : bits > 32 ? ENCODING_WIDE : ENCODING_PACKED;
    for (size_t block = 0; block < blocks; block++)
        ((BlockHeader *)(strip + 1))[block] =
            (BlockHeader){extremes.min,       extremes.max, blocks * sizeof(BlockHeader) + block * each,
                          BLOCK_ROWS,         encoding,     (uint8_t)bits,
                          extremes.has_blank, {0}};
    return strip;
}
