#include "cube/scan/roster.h"

enum {
    TASK_BLOCKS = 8
};

Roster *roster_new(const Cube *cube)
{
    Roster *roster = g_new(Roster, 1);
    *roster = (Roster){cube, g_ptr_array_new(), g_array_new(FALSE, TRUE, sizeof(size_t))};
    g_array_set_size(roster->starts, 1);
    return roster;
}

void roster_add(Roster *roster, const Part *part)
{
    size_t end = roster_blocks(roster) + blocks_of(part->rows);
    g_ptr_array_add(roster->parts, (void *)part);
    g_array_append_val(roster->starts, end);
}

Roster *roster_of_segment(const Cube *cube, size_t segment, GError **error)
{
    if (!cube_reach(cube, segment, error))
        return NULL;
    Roster *roster = roster_new(cube);
    for (size_t i = 0; i < cube->segments[segment]->n_parts; i++)
        roster_add(roster, &cube->segments[segment]->parts[i]);
    return roster;
}

void roster_free(Roster *roster)
{
    g_ptr_array_unref(roster->parts);
    g_array_unref(roster->starts);
    g_free(roster);
}

static bool need_column(const Roster *roster, const Column *column, GPtrArray *strips, GError **error)
{
    for (guint i = 0; i < roster->parts->len; i++)
        strips_need(strips, ((const Part *)roster->parts->pdata[i])->columns[column->index]);
    return dictionary_verify(roster->cube->dictionaries[column->index], error);
}

bool roster_verify(const Roster *roster, const GPtrArray *fields, GError **error)
{
    const GPtrArray *key = roster->cube->model->key;
    g_autoptr(GPtrArray) strips = g_ptr_array_new();
    for (guint i = 0; i < roster->parts->len; i++)
        strips_need(strips, ((const Part *)roster->parts->pdata[i])->present);
    for (guint i = 0; i < key->len + fields->len; i++) {
        const Column *column =
            i < key->len ? key->pdata[i] : ((const Field *)fields->pdata[i - key->len])->column;
        if (!need_column(roster, column, strips, error))
            return false;
    }
    return cube_verify(roster->cube, strips, NULL, error);
}

/* The part that holds a block. */
static size_t part_of(const Roster *roster, size_t number)
{
    size_t low = 0, high = roster->parts->len - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (roster_start(roster, middle + 1) <= number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

typedef struct {
    const Roster *roster;
    size_t first, end;
    TileVisit *visit;
    void *data;
} Walk;

static void walk_some(void *data, size_t task, size_t worker)
{
    const Walk *walk = data;
    const Roster *roster = walk->roster;
    size_t first = walk->first + task * TASK_BLOCKS, end = MIN(first + TASK_BLOCKS, walk->end);
    for (size_t number = first; number < end && budget_goes_on(roster->cube->budget); number++) {
        size_t part = part_of(roster, number);
        Tile tile = {roster->cube, roster->parts->pdata[part], number - roster_start(roster, part),
                     number,       number * BLOCK_ROWS + 1,    worker,
                     {{0}}};
        mask_fill(&tile.present, 0, tile_rows(&tile));
        if (part_keep_present(tile.part, tile.block, &tile.present))
            walk->visit(walk->data, &tile);
    }
}

static void run(Walk walk)
{
    if (walk.first < walk.end)
        workers_run(walk.roster->cube->workers, (walk.end - walk.first + TASK_BLOCKS - 1) / TASK_BLOCKS,
                    walk_some, &walk);
}

void roster_walk(const Roster *roster, TileVisit *visit, void *data)
{
    run((Walk){roster, 0, roster_blocks(roster), visit, data});
}

void roster_walk_part(const Roster *roster, size_t part, TileVisit *visit, void *data)
{
    run((Walk){roster, roster_start(roster, part), roster_start(roster, part + 1), visit, data});
}

Datum roster_get(const Roster *roster, size_t slot, const Field *field)
{
    size_t index = part_of(roster, (slot - 1) / BLOCK_ROWS);
    const Part *part = roster->parts->pdata[index];
    size_t row = slot - 1 - roster_start(roster, index) * BLOCK_ROWS;
    return datum_of_field(field, strip_get(part->columns[field->column->index], row, roster->cube->kernels));
}

bool tile_filter(const Tile *tile, const Mask *rows, const Filter *filter, Mask *mask)
{
    *mask = *rows;
    if (mask_any(mask) && filter_keep(filter, tile->part, tile->block, tile->cube->kernels, mask))
        return true;
    *mask = (Mask){0};
    return false;
}

const uint16_t *tile_select(const Tile *tile, const Mask *rows, Selection *selection)
{
    selection->mask = *rows;
    selection_begin(selection, tile->cube->kernels);
    return selection_rows(selection);
}

Int128 tile_sum(const Tile *tile, const Mask *rows, const Field *field)
{
    Block block = strip_block(tile->part->columns[field->column->index], tile->block);
    Selection selection;
    selection.mask = *rows;
    size_t n = selection_begin(&selection, tile->cube->kernels);
    if (n && block.encoding == ENCODING_PACKED && !block.extremes.has_blank) {
        uint64_t codes[1];
        tile->cube->kernels->sum_spans(block.codes, rows->words, &(uint16_t){(uint16_t)tile_rows(tile)}, 1,
                                       codes);
        return (Int128)block.extremes.min * (Int128)n + codes[0];
    }
    Datum data[BLOCK_ROOM];
    Int128 sum = 0;
    if (n)
        selection_data(&selection, &block, data);
    for (size_t i = 0; i < n; i++)
        sum += data[i] == DATUM_BLANK ? 0 : data[i];
    return sum;
}
