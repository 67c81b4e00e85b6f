#include "cube/build/lean.h"

#include "base/key_table.h"
#include "base/memory.h"
#include "cube/build/cluster.h"
#include "cube/store/selection.h"

/* A date starts a new base once its overflow and its gaps together pass this share of its rows. */
#define MAX_DRIFT 0.15

typedef struct {
    const Cube *cube;
    const Part *base;
    const Rows *rows;
    Lean *lean;
    KeyTable *keys;    /* the base's, numbered by row */
    Mask **changed;    /* for each column and block, the rows whose value is not the base's */
    size_t *n_changed; /* for each column */
} Match;

void lean_free(Lean *lean)
{
    g_free(lean->sources);
    g_free(lean->borrowed);
    g_free(lean->overflow);
    g_free(lean);
}

static const Column *key_column(const Match *match, size_t index)
{
    return match->cube->model->key->pdata[index];
}

/* A text's code takes one word, and any other datum two. Returns the words after them. */
static uint32_t *put_key_words(uint32_t *words, const Column *column, const Datum *data, size_t n)
{
    bool text = column->type.kind == TYPE_TEXT;
    for (size_t i = 0; i < n; i++) {
        if (text)
            words[i] = data[i] == DATUM_BLANK ? UINT32_MAX : (uint32_t)data[i];
        else
            key_put_wide(words, BLOCK_ROWS, i, data[i]);
    }
    return words + (text ? BLOCK_ROWS : 2 * BLOCK_ROWS);
}

static KeyTable *index_base(const Match *match)
{
    size_t n_key = match->cube->model->key->len, width = 0;
    for (size_t k = 0; k < n_key; k++)
        width += key_column(match, k)->type.kind == TYPE_TEXT ? 1 : 2;
    KeyTable *keys = key_table_new(width, match->base->rows);
    g_autofree uint32_t *words = g_new(uint32_t, width * BLOCK_ROWS);
    Datum data[BLOCK_ROOM];
    for (size_t block = 0; block < blocks_of(match->base->rows); block++) {
        size_t n = rows_in_block(match->base->rows, block);
        uint32_t *next = words;
        for (size_t k = 0; k < n_key; k++) {
            strip_decode(match->base->columns[key_column(match, k)->index], block, n, match->cube->kernels,
                         data);
            next = put_key_words(next, key_column(match, k), data, n);
        }
        key_table_add(keys, words, BLOCK_ROWS, n, words);
    }
    return keys;
}

static void find_block(void *data, size_t block, G_GNUC_UNUSED size_t worker)
{
    const Match *match = data;
    size_t first = block * BLOCK_ROWS, n = rows_in_block(match->rows->count, block);
    g_autofree uint32_t *words = g_new0(uint32_t, match->keys->width * BLOCK_ROWS);
    uint32_t *next = words;
    for (size_t k = 0; k < match->cube->model->key->len; k++)
        next = put_key_words(next, key_column(match, k),
                             match->rows->columns[key_column(match, k)->index] + first, n);
    key_table_find(match->keys, words, BLOCK_ROWS, n, words);
    for (size_t i = 0; i < n; i++)
        if (words[i] != KEY_MISSING)
            match->lean->sources[words[i]] = (uint32_t)(first + i);
}

static void compare_column(void *data, size_t column, G_GNUC_UNUSED size_t worker)
{
    const Match *match = data;
    const Datum *now = match->rows->columns[column];
    Datum before[BLOCK_ROOM], after[BLOCK_ROWS];
    Mask *changed = match->changed[column] = g_new0(Mask, blocks_of(match->base->rows));
    for (size_t block = 0; block < blocks_of(match->base->rows); block++) {
        size_t n = rows_in_block(match->base->rows, block);
        const uint32_t *sources = match->lean->sources + block * BLOCK_ROWS;
        strip_decode(match->base->columns[column], block, n, match->cube->kernels, before);
        rows_gather(now, sources, n, after);
        for (size_t i = 0; i < n; i++)
            if (after[i] != before[i] && sources[i] != KEY_MISSING)
                mask_add(&changed[block], i);
        match->n_changed[column] += match->cube->kernels->count(changed[block].words);
    }
}

/* Borrowing a column sends each row on which it changed to the overflow, whole. That must take less room than
 * the column would, unless the column orders the rows: then it is kept tidy while few of them move. */
static void choose_borrowed(const Match *match)
{
    const CubeModel *model = match->cube->model;
    const Part *base = match->base;
    size_t bytes = 0;
    for (size_t i = 0; i < model->columns->len; i++)
        bytes += base->columns[i]->region.extent.size;
    for (size_t i = 0; i < model->columns->len; i++) {
        double share = (double)match->n_changed[i] / (double)base->rows;
        match->lean->borrowed[i] =
            share * (double)bytes <= (double)base->columns[i]->region.extent.size / 4 ||
            (share < MAX_DRIFT / 3 && cluster_is_stated(model, i));
        for (size_t block = 0; match->lean->borrowed[i] && block < blocks_of(base->rows); block++)
            MASK_EACH (row, match->changed[i][block].words)
                match->lean->sources[block * BLOCK_ROWS + row] = KEY_MISSING;
    }
}

static void find_overflow(Lean *lean, size_t base_rows, size_t rows)
{
    g_autofree bool *placed = g_new0(bool, rows);
    for (size_t i = 0; i < base_rows; i++)
        if (lean->sources[i] != KEY_MISSING)
            placed[lean->sources[i]] = true;
    lean->overflow = g_new(uint32_t, rows);
    for (size_t i = 0; i < rows; i++)
        if (!placed[i])
            lean->overflow[lean->n_overflow++] = (uint32_t)i;
}

static bool has_drifted(size_t overflow, size_t gaps, size_t rows)
{
    return (double)(overflow + gaps) > MAX_DRIFT * (double)rows;
}

Lean *lean_on(const Cube *cube, const Part *base, const Rows *rows)
{
    if (!base->rows || !rows->count)
        return NULL;
    g_autoptr(Lean) lean = g_new0(Lean, 1);
    g_autofree Mask **changed = g_new0(Mask *, rows->n_columns);
    g_autofree size_t *n_changed = g_new0(size_t, rows->n_columns);
    Match match = {cube, base, rows, lean, NULL, changed, n_changed};
    g_autoptr(KeyTable) keys = match.keys = index_base(&match);
    if (keys->count != base->rows)
        return NULL;
    lean->sources = memset(LARGE_NEW(uint32_t, base->rows), 0xff, base->rows * sizeof(uint32_t));
    lean->borrowed = g_new(bool, rows->n_columns);
    workers_run(cube->workers, blocks_of(rows->count), find_block, &match);
    workers_run(cube->workers, rows->n_columns, compare_column, &match);
    choose_borrowed(&match);
    for (size_t i = 0; i < rows->n_columns; i++)
        g_free(changed[i]);
    find_overflow(lean, base->rows, rows->count);
    size_t gaps = base->rows - (rows->count - lean->n_overflow);
    return has_drifted(lean->n_overflow, gaps, rows->count) ? NULL : g_steal_pointer(&lean);
}
