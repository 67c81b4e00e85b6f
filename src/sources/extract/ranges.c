#include "sources/extract/ranges.h"

#include "sources/driver.h"
#include "sources/extract/bounds.h"
#include "sources/extract/key_sample.h"

enum {
    FEWEST_ROWS = 50, /* in a range */
    FEWEST_KEYS = 4,  /* of the sample, in a range */
    PAGES_IN_RANGE = 1000,
};

/* How finely to cut. Small ranges keep every connection busy to the end, but each may cost a scan. */
typedef struct {
    int64_t rows;    /* in a range, of a large relation */
    int64_t per_job; /* ranges, of a small one */
} Grain;

static const Grain whole_table = {50000, 16}, part_of_table = {250000, 6}, without_index = {INT64_MAX, 2};

typedef struct {
    Db *db;
    const Relation *relation;
    int64_t jobs;
    const SplitKey *key;
    Ranges *ranges;
} Planner;

static void range_clear(void *data)
{
    Range *range = data;
    db_sql_free(range->select);
    g_clear_pointer(&range->condition, db_sql_free);
    g_free(range->label);
}

void ranges_free(Ranges *ranges)
{
    g_array_unref(ranges->list);
    g_free(ranges->key);
    g_free(ranges->warning);
    g_free(ranges);
}

static void add_range(const Planner *planner, const DbSql *condition, const char *label)
{
    Range range = {relation_select(planner->relation, planner->db, condition),
                   condition ? db_sql_new("") : NULL, g_strdup(label)};
    if (condition)
        db_sql_add_sql(range.condition, condition);
    if (planner->relation->in_order) {
        db_sql_add(range.select, " ORDER BY ");
        split_key_add_names(range.select, planner->db, planner->key, planner->key->columns->len);
    }
    g_array_append_val(planner->ranges->list, range);
}

static void add_between(const Planner *planner, char *const *low, char *const *high)
{
    g_auto(Bounds) bounds = bounds_between(planner->db, planner->key, low, high);
    add_range(planner, bounds.sql, bounds.label->str);
}

static int64_t limit_count(const Planner *planner, int64_t count)
{
    int64_t most = (int64_t)planner->relation->most_ranges;
    return most ? MIN(count, most) : count;
}

static bool has_pages(const Planner *planner)
{
    const Relation *relation = planner->relation;
    return relation->table && relation->table->pages && !relation->split && !relation->in_order;
}

static void split_by_pages(const Planner *planner)
{
    const Relation *relation = planner->relation;
    int64_t pages = relation->table->pages;
    int64_t count = relation->filter ? part_of_table.per_job * planner->jobs
                                     : MAX(pages / PAGES_IN_RANGE, whole_table.per_job * planner->jobs);
    count = limit_count(planner, MIN(count, pages));
    for (int64_t i = 0; i < count; i++) {
        g_autoptr(DbSql) condition = db_sql_new("");
        planner->db->driver->add_pages(condition, pages * i / count,
                                       i + 1 < count ? pages * (i + 1) / count : 0);
        add_range(planner, condition, condition->text->str);
    }
    planner->ranges->key = g_strdup("its pages");
    if (!relation->filter)
        planner->ranges->rows = relation->table->rows;
}

/* Those of the sample's keys that are to start a range. */
static GPtrArray *choose_bounds(const Planner *planner, const KeySample *sample)
{
    const Relation *relation = planner->relation;
    const Grain *grain = !planner->key->is_indexed || !relation->is_plain ? &without_index
                         : relation->table && !relation->filter           ? &whole_table
                                                                          : &part_of_table;
    int64_t n_keys = sample->keys->len;
    int64_t count = MAX(sample->rows / grain->rows, grain->per_job * planner->jobs);
    count = limit_count(planner, MIN(count, MIN(sample->rows / FEWEST_ROWS, n_keys / FEWEST_KEYS)));
    GPtrArray *bounds = g_ptr_array_new();
    for (int64_t i = 1; i < count; i++) {
        void *bound = sample->keys->pdata[n_keys * i / count];
        if (!g_strv_equal(bound, bounds->len ? bounds->pdata[bounds->len - 1] : sample->keys->pdata[0]))
            g_ptr_array_add(bounds, bound);
    }
    return bounds;
}

static char *name_key(const SplitKey *key)
{
    GString *names = g_string_new(NULL);
    for (size_t i = 0; i < MAX(key->n_split, 1); i++)
        g_string_append_printf(names, "%s%s", i ? ", " : "", DB_COLUMN(key->columns, i)->name);
    return g_string_free(names, false);
}

/* A key with few values makes few ranges. And an index that leaps about the table costs more than it saves
 * unless it skips most of the rows. */
static bool are_pages_better(const Planner *planner, const KeySample *sample, const GPtrArray *bounds)
{
    const DbTable *table = planner->relation->table;
    return (bounds->len < 2 * planner->jobs && table->pages > whole_table.per_job * planner->jobs &&
            !planner->relation->filter) ||
           (planner->key->is_scattered && table->rows && 3 * sample->rows > table->rows);
}

static bool split_by_key(const Planner *planner, GError **error)
{
    g_auto(KeySample) sample = {0};
    if (!key_sample_take(&sample, planner->db, planner->relation, planner->key, error))
        return false;
    planner->ranges->rows = sample.rows;
    g_autoptr(GPtrArray) bounds = choose_bounds(planner, &sample);
    if (has_pages(planner) && are_pages_better(planner, &sample, bounds)) {
        split_by_pages(planner);
        return true;
    }
    if (bounds->len == 0)
        return true;
    planner->ranges->key = name_key(planner->key);
    if (!planner->db->dialect.nulls_last)
        add_between(planner, NULL, NULL);
    for (guint i = 0; i <= bounds->len; i++)
        add_between(planner, i ? bounds->pdata[i - 1] : NULL, i < bounds->len ? bounds->pdata[i] : NULL);
    if (planner->db->dialect.nulls_last)
        add_between(planner, NULL, NULL);
    return true;
}

/* NULL if it can be split on its key. */
static char *why_whole(const Planner *planner)
{
    const Relation *relation = planner->relation;
    if (relation->whole_because)
        return g_strdup(relation->whole_because);
    if (planner->key->columns->len == 0 || (!relation->is_plain && !relation->split))
        return g_strdup("daybook finds no index that would serve; name a column to split on");
    g_autofree char *name = name_key(planner->key);
    return planner->key->n_split ? NULL : g_strdup_printf("the type of %s has no order to split by", name);
}

static bool split(const Planner *planner, GError **error)
{
    const Relation *relation = planner->relation;
    const SplitKey *key = planner->key;
    if (relation->split && !key->is_indexed) {
        g_autofree char *name = name_key(key);
        planner->ranges->warning = g_strdup_printf(
            "%s has no index that begins with %s, so the database may read all of it for each range",
            relation->name, name);
    }
    if (planner->jobs == 1 && (!planner->db->wants_ranges || !key->is_indexed))
        return true;
    if (has_pages(planner) &&
        (key->n_split == 0 || ((key->is_scattered || relation->most_ranges) && !relation->filter))) {
        split_by_pages(planner);
        return true;
    }
    g_autofree char *reason = why_whole(planner);
    if (!reason)
        return split_by_key(planner, error);
    if (planner->jobs == 1)
        return true;
    g_free(planner->ranges->warning);
    planner->ranges->warning = g_strdup_printf("%s is read over one connection: %s", relation->name, reason);
    return true;
}

Ranges *ranges_plan(Db *db, const Relation *relation, size_t jobs, GError **error)
{
    g_autoptr(Ranges) ranges = g_new0(Ranges, 1);
    ranges->list = g_array_new(false, false, sizeof(Range));
    g_array_set_clear_func(ranges->list, range_clear);
    g_auto(SplitKey) key = {0};
    if (!split_key_choose(&key, db, relation, error))
        return NULL;
    if (relation->in_order && key.columns->len == 0) {
        error_set(error, DAYBOOK_ERROR_USAGE, "%s has no key to order by", relation->name);
        error_hint(error, "name its columns with --split");
        return NULL;
    }
    Planner planner = {db, relation, (int64_t)jobs, &key, ranges};
    if (!split(&planner, error))
        return NULL;
    if (ranges->list->len == 0)
        add_range(&planner, NULL, "all rows");
    return g_steal_pointer(&ranges);
}
