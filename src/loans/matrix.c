#include "loans/matrix.h"

#include "base/memory.h"

static void note_fates(void *data, const Tile *tile)
{
    const Matrix *matrix = data;
    const Book *book = matrix->movement->book;
    uint16_t *restrict fates = matrix->fates + tile->slot, moved = (uint16_t)matrix->n_digits,
                       current = matrix->current;
    if (filter_verdict(book->visible, tile->part, tile->block) == VERDICT_NONE) {
        for (size_t row = 0; row < BLOCK_ROWS; row++)
            fates[row] = moved ^ current;
        return;
    }
    memset(fates, 0, BLOCK_ROWS * sizeof *fates);
    Mask usual, others = tile->present;
    Selection selection;
    book_open_rows(book, tile, matrix->is_current, &usual);
    mask_and_not(&others, &usual);
    const uint16_t *rows = tile_select(tile, &others, &selection);
    g_autofree uint32_t *digits =
        selection.count ? key_numbers_of(&matrix->buckets, tile->part, tile->block, &selection) : NULL;
    const uint8_t *standings = matrix->movement->on[CLOSING].standings + tile->slot;
    for (size_t i = 0; i < selection.count; i++) {
        uint8_t standing = standings[rows[i]];
        fates[rows[i]] =
            (uint16_t)(standing >= STANDING_OUTSIDE ? digits[i]
                                                    : (uint32_t)moved + (standing == STANDING_CLOSED)) ^
            current;
    }
}

static Filter *filter_current(const Book *book, GError **error)
{
    Value current = VALUE_NUMBER(book_current_bucket(book));
    Condition test = {CONDITION_IN, .field = book->parts[LOAN_BUCKET], .values = &current, .n_values = 1};
    return filter_new(book->cube, &test, error);
}

Matrix *matrix_new(const Book *book, Date from, Date to, bool with_reasons, GError **error)
{
    g_autoptr(Matrix) matrix = g_new0(Matrix, 1);
    Movement *movement = matrix->movement = movement_new(book, from, to, with_reasons, error);
    if (!movement || !(matrix->is_current = filter_current(book, error)))
        return NULL;
    matrix->current = (uint16_t)(book_current_bucket(book) + 1);
    const Roster *closing = movement->on[CLOSING].rows;
    key_numbers_init_members(&matrix->buckets, book->parts[LOAN_BUCKET], NULL, closing, NULL);
    matrix->n_digits = matrix->buckets.count;
    matrix->n_fates = matrix->n_digits + 1 + movement->reasons->len;
    if (charge_add(&movement->charge, roster_slots(closing) * sizeof(uint16_t))) {
        matrix->fates = LARGE_UNSET(uint16_t, roster_slots(closing));
        matrix->fates[0] = (uint16_t)(matrix->n_digits + 1) ^ matrix->current;
        roster_walk(closing, note_fates, matrix);
    }
    return budget_check(book->cube->budget, error) ? g_steal_pointer(&matrix) : NULL;
}

void matrix_free(Matrix *matrix)
{
    sums_clear(&matrix->sums);
    g_free(matrix->fates);
    g_clear_pointer(&matrix->is_current, filter_free);
    key_numbers_clear(&matrix->buckets);
    g_clear_pointer(&matrix->movement, movement_free);
    g_free(matrix);
}

/* Selects some of a tile's rows, and gives their cells for the caller to free, or NULL if there are none. */
typedef uint32_t *Classify(const Matrix *matrix, const Tile *tile, Selection *selection);

static uint32_t *cells_of(const Matrix *matrix, const Tile *tile, const Mask *chosen, Selection *selection)
{
    const Movement *movement = matrix->movement;
    const uint16_t *rows = tile_select(tile, chosen, selection);
    if (!selection->count)
        return NULL;
    uint32_t *cells = key_numbers_of(&matrix->buckets, tile->part, tile->block, selection);
    const uint32_t *partners = movement->on[OPENING].partners + tile->slot;
    for (size_t i = 0; i < selection->count; i++)
        cells[i] = cells[i] * (uint32_t)matrix->n_fates +
                   (matrix->fates[partners[rows[i]]] ^ matrix->current) +
                   movement_reason(movement, tile->slot + rows[i]);
    return cells;
}

static uint32_t *classify_opening(const Matrix *matrix, const Tile *tile, Selection *selection)
{
    return cells_of(matrix, tile, &matrix->movement->on[OPENING].inside[tile->number], selection);
}

/* Counts some rows of one cell at once, and takes them out of `rest`. */
static void count_together(const Matrix *matrix, const Tile *tile, size_t cell, const Mask *rows, Mask *rest)
{
    Int128 balance = tile_sum(tile, rows, matrix->movement->book->parts[LOAN_BALANCE]);
    sum_merge(&sums_of(&matrix->sums, tile->worker)[cell],
              (Sum){balance, (int64_t)tile->cube->kernels->count(rows->words)});
    mask_and_not(rest, rows);
}

/* Most contracts are current, and stay so or leave. It counts those itself, and selects the others. */
static uint32_t *classify_unusual(const Matrix *matrix, const Tile *tile, Selection *selection)
{
    const Snapshot *opening = &matrix->movement->on[OPENING];
    Mask current, others = opening->inside[tile->number];
    if (!tile_filter(tile, &others, matrix->is_current, &current))
        return cells_of(matrix, tile, &others, selection);
    uint16_t fates[BLOCK_ROOM];
    const uint32_t *restrict partners = opening->partners + tile->slot;
    const uint16_t *restrict by_slot = matrix->fates;
#pragma GCC unroll 4
    for (size_t row = 0; row < BLOCK_ROWS; row++)
        fates[row] = by_slot[partners[row]];
    const size_t usual[] = {matrix->current, matrix->n_digits + 1};
    for (size_t i = 0; i < (matrix->movement->reason_of ? 1 : G_N_ELEMENTS(usual)); i++) {
        Mask rows = current;
        tile->cube->kernels->keep_between((Packed){(const uint8_t *)fates, 16},
                                          (uint32_t)usual[i] ^ matrix->current, 0, rows.words);
        count_together(matrix, tile, matrix->current * matrix->n_fates + usual[i], &rows, &others);
    }
    return cells_of(matrix, tile, &others, selection);
}

static uint32_t *digits_of(const Matrix *matrix, const Tile *tile, const Mask *rows, Selection *selection)
{
    tile_select(tile, rows, selection);
    return selection->count ? key_numbers_of(&matrix->buckets, tile->part, tile->block, selection) : NULL;
}

static uint32_t *classify_new(const Matrix *matrix, const Tile *tile, Selection *selection)
{
    Mask fresh;
    movement_strangers(matrix->movement, CLOSING, tile, &fresh);
    return digits_of(matrix, tile, &fresh, selection);
}

/* The same, but it counts the current ones itself. */
static uint32_t *classify_unusual_new(const Matrix *matrix, const Tile *tile, Selection *selection)
{
    Mask fresh, current;
    movement_strangers(matrix->movement, CLOSING, tile, &fresh);
    if (tile_filter(tile, &fresh, matrix->is_current, &current))
        count_together(matrix, tile, matrix->current, &current, &fresh);
    return digits_of(matrix, tile, &fresh, selection);
}

typedef struct {
    Matrix *matrix;
    Classify *classify;
    const bool *wanted; /* or NULL for all */
    Mask *marks;
} Pass;

static void count_tile(void *data, const Tile *tile)
{
    const Pass *pass = data;
    Selection selection;
    Datum balances[BLOCK_ROOM];
    g_autofree uint32_t *cells = pass->classify(pass->matrix, tile, &selection);
    if (!cells)
        return;
    tile_read(tile, &selection, pass->matrix->movement->book->parts[LOAN_BALANCE], balances);
    sums_add(&pass->matrix->sums, tile->worker, cells, balances, selection.count);
}

static const Sum *count(Matrix *matrix, int side, Classify *classify, GError **error)
{
    const Cube *cube = matrix->movement->book->cube;
    sums_clear(&matrix->sums);
    if (!sums_init(&matrix->sums, cube, matrix->n_digits * matrix->n_fates, error))
        return NULL;
    roster_walk(matrix->movement->on[side].rows, count_tile, &(Pass){matrix, classify, NULL, NULL});
    return budget_check(cube->budget, error) ? sums_gather(&matrix->sums) : NULL;
}

const Sum *matrix_count(Matrix *matrix, GError **error)
{
    return count(matrix, OPENING, classify_unusual, error);
}

const Sum *matrix_count_new(Matrix *matrix, GError **error)
{
    return count(matrix, CLOSING, classify_unusual_new, error);
}

static void mark_tile(void *data, const Tile *tile)
{
    const Pass *pass = data;
    Selection selection;
    g_autofree uint32_t *cells = pass->classify(pass->matrix, tile, &selection);
    for (size_t i = 0; i < selection.count; i++)
        if (!pass->wanted || pass->wanted[cells[i]])
            mask_add(&pass->marks[tile->number], selection.rows[i]);
}

void matrix_mark(Matrix *matrix, const bool *wanted, Drill *drill)
{
    drill_start(drill, matrix->movement->on[OPENING].rows);
    roster_walk(drill->roster, mark_tile, &(Pass){matrix, classify_opening, wanted, drill->marks});
}

void matrix_mark_new(Matrix *matrix, Drill *drill)
{
    drill_start(drill, matrix->movement->on[CLOSING].rows);
    roster_walk(drill->roster, mark_tile, &(Pass){matrix, classify_new, NULL, drill->marks});
}
