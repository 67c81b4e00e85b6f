#include "cube/join/key_numbers.h"

/* Keys are their own numbers while the array for them has at most this many places for each row. */
#define PLACES_PER_ROW 24
/* The same for members, of which there may always be this many. */
#define PLACES_PER_MEMBER_ROW 2
#define FEW_MEMBERS 4096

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

static void add_tile(KeyNumbers *numbers, const Part *part, size_t block, const Kernels *kernels)
{
    Selection selection;
    mask_fill(&selection.mask, 0, rows_in_block(part->rows, block));
    if (!part_keep_present(part, block, &selection.mask) ||
        !charge_set(&numbers->charge, key_table_bytes(numbers->table, BLOCK_ROWS)))
        return;
    selection_begin(&selection, kernels);
    g_autofree uint32_t *keys = keys_of(numbers, part, block, &selection);
    key_table_add(numbers->table, keys, BLOCK_ROOM, selection.count, keys);
}

static void add_roster(KeyNumbers *numbers, const Roster *roster)
{
    for (guint i = 0; roster && i < roster->parts->len; i++) {
        const Part *part = roster->parts->pdata[i];
        for (size_t block = 0; block < blocks_of(part->rows) && budget_goes_on(roster->cube->budget); block++)
            add_tile(numbers, part, block, roster->cube->kernels);
    }
}

static size_t rows_of(const Roster *roster)
{
    size_t rows = 0;
    for (guint i = 0; roster && i < roster->parts->len; i++)
        rows += ((const Part *)roster->parts->pdata[i])->rows;
    return rows;
}

static void number(KeyNumbers *numbers, const GPtrArray *fields, const Roster *roster, const Roster *other,
                   size_t most_places)
{
    *numbers = (KeyNumbers){.charge.budget = roster->cube->budget};
    axes_init(&numbers->keys, roster->cube, fields);
    numbers->count = numbers->keys.size;
    if (numbers->count <= most_places)
        return;
    numbers->table = key_table_new(numbers->keys.width, BLOCK_ROWS);
    add_roster(numbers, roster);
    add_roster(numbers, other);
    numbers->count = numbers->table->count + 1;
}

void key_numbers_init(KeyNumbers *numbers, const Roster *roster)
{
    const CubeModel *model = roster->cube->model;
    g_autoptr(GPtrArray) fields = g_ptr_array_new();
    for (guint i = 0; i < model->key->len; i++)
        g_ptr_array_add(fields, (void *)cube_model_key_field(model, i));
    number(numbers, fields, roster, NULL, PLACES_PER_ROW * rows_of(roster));
}

void key_numbers_init_members(KeyNumbers *numbers, const Field *field, const Field *second,
                              const Roster *roster, const Roster *other)
{
    g_autoptr(GPtrArray) fields = g_ptr_array_new();
    g_ptr_array_add(fields, (void *)field);
    if (second)
        g_ptr_array_add(fields, (void *)second);
    /* A text's codes leave few gaps, where the numbers between two amounts are mostly unused. */
    bool is_dense = true;
    for (guint i = 0; i < fields->len; i++) {
        const Field *each = fields->pdata[i];
        is_dense &= each->kind != FIELD_COLUMN || each->type.kind == TYPE_TEXT;
    }
    size_t most = is_dense ? PLACES_PER_MEMBER_ROW * MAX(rows_of(roster), rows_of(other)) : 0;
    number(numbers, fields, roster, other, MAX(most, FEW_MEMBERS));
}

void key_numbers_clear(KeyNumbers *numbers)
{
    charge_clear(&numbers->charge);
    g_clear_pointer(&numbers->table, key_table_free);
    axes_clear(&numbers->keys);
}

void key_numbers_decode(const KeyNumbers *numbers, uint32_t number, Datum *data)
{
    const KeyTable *table = numbers->table;
    axes_decode(&numbers->keys, table ? table->tuples + number * table->width : &number, data);
}
