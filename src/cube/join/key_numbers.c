#include "cube/join/key_numbers.h"

/* Keys are their own numbers while the array for them has at most this many places for each row. */
#define PLACES_PER_ROW 24

static uint32_t *keys_of(const KeyNumbers *numbers, const Part *part, size_t block, Selection *selection)
{
    uint32_t *keys = g_new(uint32_t, numbers->keys.width * BLOCK_ROOM);
    axes_keys(&numbers->keys, part, block, selection, 1, keys);
    return keys;
}

uint32_t *key_numbers_of(const KeyNumbers *numbers, const Part *part, size_t block, Selection *selection)
{
    uint32_t *found = keys_of(numbers, part, block, selection);
    if (!numbers->table)
        return found;
    key_table_find(numbers->table, found, BLOCK_ROOM, selection->count, found);
    for (size_t i = 0; i < selection->count; i++)
        found[i] = MIN(found[i], (uint32_t)numbers->count - 1);
    return found;
}

static void add_piece(KeyNumbers *numbers, const Cube *cube, const Sieve *sieve, const Piece *piece)
{
    Selection selection;
    for (size_t block = 0; block < blocks_of(piece->to) && budget_goes_on(cube->budget); block++) {
        if (!sieve_block(sieve, piece, block, &selection.mask) || !selection_begin(&selection, cube->kernels))
            continue;
        g_autofree uint32_t *keys = keys_of(numbers, piece->part, block, &selection);
        key_table_add(numbers->table, keys, BLOCK_ROOM, selection.count, keys);
    }
}

void key_numbers_init(KeyNumbers *numbers, const Cube *cube, const Sieve *sieve, const GArray *pieces)
{
    const CubeModel *model = cube->model;
    g_autoptr(GPtrArray) fields = g_ptr_array_new();
    for (guint i = 0; i < model->key->len; i++)
        g_ptr_array_add(fields, model->fields->pdata[((const Column *)model->key->pdata[i])->index]);
    *numbers = (KeyNumbers){.charge.budget = cube->budget};
    axes_init(&numbers->keys, cube, fields);
    numbers->count = numbers->keys.size;

    size_t rows = 0;
    for (guint i = 0; i < pieces->len; i++)
        rows += g_array_index(pieces, Piece, i).part->rows;
    if (numbers->count <= PLACES_PER_ROW * rows ||
        !charge_set(&numbers->charge,
                    key_table_bytes(&(KeyTable){.width = numbers->keys.width}, rows + BLOCK_ROWS)))
        return;
    numbers->table = key_table_new(numbers->keys.width, rows);
    for (guint i = 0; i < pieces->len; i++)
        add_piece(numbers, cube, sieve, &g_array_index(pieces, Piece, i));
    numbers->count = numbers->table->count + 1;
}

void key_numbers_clear(KeyNumbers *numbers)
{
    charge_clear(&numbers->charge);
    g_clear_pointer(&numbers->table, key_table_free);
    axes_clear(&numbers->keys);
}
