#include "sources/extract/key_sample.h"

#include "sources/driver.h"

enum {
    FEWEST_KEYS = 1000, /* with fewer, a larger share is drawn */
    MOST_KEYS = 16384,  /* with more, every second one is dropped */
    LONGEST_BOUND = 1000,
    PAGES_SAMPLED = 2000,
};

#define FIRST_SHARE (1.0 / 128)
#define SHARE_IN_PAGES (1.0 / 16)

typedef struct {
    GPtrArray *keys;
    int64_t seen, step;
} Drawing;

void key_sample_clear(KeySample *sample)
{
    g_clear_pointer(&sample->keys, g_ptr_array_unref);
}

/* NULL for a key that might not go back into SQL as it came out. */
static char **spell_key(const RowBatch *batch, size_t row)
{
    g_autoptr(GStrvBuilder) texts = g_strv_builder_new();
    for (guint column = 0; column < batch->columns->len; column++) {
        g_autoptr(GString) text = g_string_new(NULL);
        row_batch_spell(batch, column, row, text);
        if (batch->states[row_batch_at(column, row)] != DB_SET || text->len > LONGEST_BOUND ||
            !g_utf8_validate_len(text->str, text->len, NULL))
            return NULL;
        g_strv_builder_add(texts, text->str);
    }
    return g_strv_builder_end(texts);
}

static void thin_out(Drawing *drawing)
{
    GPtrArray *keys = drawing->keys;
    for (guint i = 1; 2 * i < keys->len; i++) {
        void *dropped = keys->pdata[i];
        keys->pdata[i] = keys->pdata[2 * (size_t)i];
        keys->pdata[2 * (size_t)i] = dropped;
    }
    g_ptr_array_set_size(keys, (int)keys->len / 2);
    drawing->step *= 2;
}

static bool keep_keys(const RowBatch *batch, void *data, G_GNUC_UNUSED GError **error)
{
    Drawing *drawing = data;
    for (size_t row = 0; row < batch->rows; row++) {
        char **key = drawing->seen++ % drawing->step == 0 ? spell_key(batch, row) : NULL;
        if (key)
            g_ptr_array_add(drawing->keys, key);
        if (drawing->keys->len == MOST_KEYS)
            thin_out(drawing);
    }
    return true;
}

/* Draws `*share` of the rows in `pages` of the pages. A database that cannot gives all, and sets it to 1. */
static bool draw(KeySample *sample, Db *db, const Relation *relation, const SplitKey *key, double pages,
                 double *share, GError **error)
{
    g_autoptr(DbSql) test = db_sql_new("");
    if (*share >= 1 || !db->driver->add_sample || !db->driver->add_sample(test, db, *share))
        *share = 1;
    g_autoptr(DbSql) sql = db_sql_new("SELECT ");
    split_key_add_names(sql, db, key, key->n_split);
    db_sql_add(sql, " FROM ");
    relation_add_from(sql, relation);
    if (pages < 1)
        db->driver->add_page_sample(sql, pages);
    relation_add_where(sql, relation, *share < 1 ? test : NULL);
    db_sql_add(sql, " ORDER BY ");
    split_key_add_names(sql, db, key, key->n_split);

    g_autoptr(GArray) columns = g_array_copy(key->columns);
    g_array_set_size(columns, (guint)key->n_split);
    g_ptr_array_set_size(sample->keys, 0);
    Drawing drawing = {sample->keys, .step = 1};
    bool is_read = db_read(db, sql, columns, keep_keys, &drawing, error);
    sample->rows = (int64_t)((double)drawing.seen / *share / pages);
    return is_read;
}

bool key_sample_take(KeySample *sample, Db *db, const Relation *relation, const SplitKey *key, GError **error)
{
    *sample = (KeySample){.keys = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev)};
    int64_t n_pages = relation->table && !relation->filter ? relation->table->pages : 0;
    double pages = n_pages > (int64_t)2 * PAGES_SAMPLED ? (double)PAGES_SAMPLED / (double)n_pages : 1;
    double share = pages < 1 ? SHARE_IN_PAGES : FIRST_SHARE;
    if (!draw(sample, db, relation, key, pages, &share, error))
        return false;
    double drawn = (double)sample->rows * share * pages;
    if (drawn >= FEWEST_KEYS || share == 1)
        return true;
    share *= 2 * FEWEST_KEYS / MAX(drawn, 1);
    return draw(sample, db, relation, key, pages, &share, error);
}
