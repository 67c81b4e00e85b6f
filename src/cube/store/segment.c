#include "cube/store/segment.h"

static void segment_clear(void *data)
{
    Segment *segment = data;
    for (size_t i = 0; i < segment->n_parts; i++) {
        g_free(segment->parts[i].columns);
        g_free(segment->parts[i].strips);
    }
    g_free(segment->parts);
    g_clear_pointer(&segment->base, segment_unref);
    g_clear_pointer(&segment->file, stored_file_close);
}

Segment *segment_ref(Segment *segment)
{
    return g_atomic_rc_box_acquire(segment);
}

void segment_unref(Segment *segment)
{
    g_atomic_rc_box_release_full(segment, segment_clear);
}

static size_t index_size(const PartIndex *index)
{
    return sizeof *index + index->n_dates * sizeof(DateRows) + index->n_strips * sizeof(StripIndex);
}

static bool read_strip(Part *part, const StripIndex *index, const StoredFile *file, size_t n_columns,
                       GError **error)
{
    Strip *strip = &part->strips[part->n_strips++];
    strip->extremes = (Extremes){index->min, index->max, index->has_blank};
    strip->id = index->id;
    strip->rows = part->rows;
    if (index->column >= (int32_t)n_columns ||
        index->extent.size < blocks_of(part->rows) * sizeof(BlockHeader))
        return stored_file_damaged(file, error);
    if (index->column >= 0)
        part->columns[index->column] = strip;
    else if (index->column == STRIP_PRESENT)
        part->present = strip;
    return region_init(&strip->region, file, index->extent, error);
}

static bool read_part(Segment *segment, const PartIndex *index, size_t n_columns, GError **error)
{
    segment->parts = g_renew(Part, segment->parts, segment->n_parts + 1);
    Part *part = &segment->parts[segment->n_parts++];
    *part = (Part){.rows = index->rows, .dates = (const DateRows *)(index + 1), .n_dates = index->n_dates};
    part->columns = g_new0(Strip *, n_columns);
    part->strips = g_new0(Strip, index->n_strips);
    if (index->leans) {
        if (!segment->base || segment->base->n_parts != 1 || segment->base->parts->rows != part->rows)
            return stored_file_damaged(segment->file, error);
        part->base = segment->base->parts;
        memcpy(part->columns, part->base->columns, n_columns * sizeof(Strip *));
    }
    const StripIndex *strips = (const StripIndex *)(part->dates + part->n_dates);
    for (size_t i = 0; i < index->n_strips; i++)
        if (!read_strip(part, &strips[i], segment->file, n_columns, error))
            return false;
    return true;
}

Segment *segment_open(const CubeModel *model, const char *folder, const char *name, Segment *base,
                      GError **error)
{
    g_autoptr(Segment) segment = g_atomic_rc_box_new0(Segment);
    segment->base = base ? segment_ref(base) : NULL;
    segment->file = stored_file_open(folder, name, error);
    if (!segment->file)
        return NULL;
    const char *at = segment->file->index;
    for (size_t left = segment->file->index_size; left > 0;) {
        const PartIndex *index = (const PartIndex *)at;
        if (left < sizeof *index || left < index_size(index)) {
            stored_file_damaged(segment->file, error);
            return NULL;
        }
        if (!read_part(segment, index, model->columns->len, error))
            return NULL;
        at += index_size(index);
        left -= index_size(index);
    }
    return g_steal_pointer(&segment);
}

Strip *part_find(const Part *part, uint64_t id)
{
    for (size_t i = 0; i < part->n_strips; i++)
        if (part->strips[i].id == id)
            return &part->strips[i];
    return NULL;
}

bool part_keep_present(const Part *part, size_t block, Mask *mask)
{
    if (!part->present)
        return true;
    Block data = strip_block(part->present, block);
    for (size_t line = 0; line < sizeof(Mask); line += 64)
        __builtin_prefetch(data.codes.data + sizeof(Mask) + line); /* the next block's */
    if (data.encoding == ENCODING_CONSTANT)
        return data.extremes.min == 1;
    mask_and(mask, (const Mask *)data.codes.data);
    return mask_any(mask);
}
