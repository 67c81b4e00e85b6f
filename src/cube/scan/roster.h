/* Some parts, whose blocks are numbered through, for work that the general scan cannot do. Each row has a
 * slot, counted from 1, so that arrays by slot can keep 0 for "no row". */
#pragma once

#include "cube/scan/filter.h"
#include "cube/store/selection.h"

typedef struct {
    const Cube *cube;
    GPtrArray *parts; /* of const Part * */
    GArray *starts;   /* of size_t: each part's first block, and one more */
} Roster;

Roster *roster_new(const Cube *cube);
void roster_add(Roster *roster, const Part *part);
/* The rows of one segment of snapshots. */
Roster *roster_of_segment(const Cube *cube, size_t segment, GError **error);
void roster_free(Roster *roster);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Roster, roster_free)

static inline size_t roster_start(const Roster *roster, size_t part)
{
    return g_array_index(roster->starts, size_t, part);
}

static inline size_t roster_blocks(const Roster *roster)
{
    return roster_start(roster, roster->parts->len);
}

/* The length of an array by slot. */
static inline size_t roster_slots(const Roster *roster)
{
    return roster_blocks(roster) * BLOCK_ROWS + 1;
}

/* Must pass before the columns of these fields, or of the key, are read. It verifies their texts too. */
bool roster_verify(const Roster *roster, const GPtrArray *fields, GError **error);

/* One block of a roster. */
typedef struct {
    const Cube *cube;
    const Part *part;
    size_t block;  /* within the part */
    size_t number; /* within the roster */
    size_t slot;   /* of its first row */
    size_t worker; /* as in a Task */
    Mask present;
} Tile;

typedef void TileVisit(void *data, const Tile *tile);

/* Visits each block that has rows, on all cores. It breaks off if the cube's budget stops. */
void roster_walk(const Roster *roster, TileVisit *visit, void *data);
void roster_walk_part(const Roster *roster, size_t part, TileVisit *visit, void *data);

/* One row's datum of a field. */
Datum roster_get(const Roster *roster, size_t slot, const Field *field);

/* How many rows its block has, present or not. */
static inline size_t tile_rows(const Tile *tile)
{
    return rows_in_block(tile->part->rows, tile->block);
}

/* Sets `mask` to those of some rows that pass, and says whether there are any. */
bool tile_filter(const Tile *tile, const Mask *rows, const Filter *filter, Mask *mask);

/* Selects some rows, and returns their places in the block. */
const uint16_t *tile_select(const Tile *tile, const Mask *rows, Selection *selection);

/* The sum of a column of integers or decimals over some rows, without blanks. */
Int128 tile_sum(const Tile *tile, const Mask *rows, const Field *field);

/* The selected rows' data. `out` has BLOCK_ROOM. */
static inline void tile_read(const Tile *tile, Selection *selection, const Field *field, Datum *out)
{
    Block block = strip_block(tile->part->columns[field->column->index], tile->block);
    selection_field(selection, field, &block, out);
}
