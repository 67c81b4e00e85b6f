#include "replica/stream/packed_row.h"

#include <xxhash.h>

#define CELL_HEAD (1 + sizeof(uint32_t))

static uint32_t length_of(const Spelled *cell)
{
    return cell->state == SPELLED_SET || cell->state == SPELLED_ODD ? cell->length : 0;
}

/* `places` is NULL for the first `count` cells. */
static PackedRow *pack(const Spelled *cells, const guint *places, size_t count)
{
    size_t size = count * CELL_HEAD;
    for (size_t i = 0; i < count; i++)
        size += length_of(&cells[places ? places[i] : i]);
    PackedRow *row = g_malloc(sizeof(PackedRow) + size);
    row->size = size;
    char *out = row->bytes;
    for (size_t i = 0; i < count; i++) {
        const Spelled *cell = &cells[places ? places[i] : i];
        uint32_t length = length_of(cell);
        *out = (char)cell->state;
        out = mempcpy(out + 1, &length, sizeof length);
        out = length ? mempcpy(out, cell->text, length) : out;
    }
    return row;
}

PackedRow *row_pack(const Shape *shape, const Spelled *cells)
{
    return pack(cells, NULL, shape->columns->len);
}

PackedRow *row_pack_key(const Shape *shape, const Spelled *cells)
{
    return pack(cells, (const guint *)shape->key->data, shape->key->len);
}

static const char *unpack_cell(const char *at, Spelled *cell)
{
    *cell = (Spelled){.text = at + CELL_HEAD, .state = (SpelledState)*at};
    memcpy(&cell->length, at + 1, sizeof cell->length);
    return cell->text + cell->length;
}

void row_unpack(const PackedRow *row, const Shape *shape, Spelled *cells)
{
    const char *at = row->bytes;
    for (guint i = 0; i < shape->columns->len; i++)
        at = unpack_cell(at, &cells[i]);
}

void row_unpack_key(const PackedRow *key, const Shape *shape, Spelled *cells)
{
    for (guint i = 0; i < shape->columns->len; i++)
        cells[i] = (Spelled){.state = SPELLED_NULL};
    const char *at = key->bytes;
    for (guint i = 0; i < shape->key->len; i++)
        at = unpack_cell(at, &cells[SHAPE_KEY(shape, i)]);
}

guint packed_row_hash(const void *row)
{
    return (guint)XXH3_64bits(((const PackedRow *)row)->bytes, ((const PackedRow *)row)->size);
}

gboolean packed_row_equal(const void *a, const void *b)
{
    const PackedRow *x = a, *y = b;
    return x->size == y->size && memcmp(x->bytes, y->bytes, x->size) == 0;
}

bool row_supply(RowBatch *batch, const Spelled *cells, GError **error)
{
    for (guint i = 0; i < batch->columns->len; i++) {
        if (cells[i].state == SPELLED_SET)
            row_batch_put_spelled(batch, i, cells[i].text, cells[i].length);
        else if (cells[i].state == SPELLED_ODD)
            row_batch_put_text(batch, i, DB_ODD, cells[i].text, cells[i].length);
        else
            row_batch_put_null(batch, i);
    }
    return row_batch_end_row(batch, error);
}
