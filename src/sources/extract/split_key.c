#include "sources/extract/split_key.h"

void split_key_clear(SplitKey *key)
{
    g_clear_pointer(&key->columns, g_array_unref);
}

static SplitKey key_new(void)
{
    return (SplitKey){.columns = g_array_new(false, false, sizeof(DbColumn))};
}

static void key_add(SplitKey *key, const DbColumn *column)
{
    key->n_split += column->can_split && key->n_split == key->columns->len;
    g_array_append_vals(key->columns, column, 1);
}

/* `table` is NULL when the relation is itself the table. */
static const DbColumn *find_origin(const Relation *relation, const char *table, const char *name)
{
    int found = table ? -1 : db_columns_find(relation->columns, name);
    for (guint i = 0; table && found < 0 && i < relation->columns->len; i++) {
        const DbColumn *column = DB_COLUMN(relation->columns, i);
        if (g_strcmp0(column->table, table) == 0 && g_strcmp0(column->origin, name) == 0)
            found = (int)i;
    }
    return found < 0 ? NULL : DB_COLUMN(relation->columns, found);
}

/* Whether the relation's condition seems to fix this column, as that of a feed fixes its date. */
static bool seems_fixed(const Relation *relation, const char *name)
{
    g_autofree char *literal = g_regex_escape_string(name, -1);
    g_autofree char *pattern = g_strdup_printf("(?si)\\bWHERE\\b.*\\b%s\\b[]\"`\\s]*=", literal);
    g_autofree char *text = g_strconcat(relation->query ? relation->query->text->str : "", " WHERE ",
                                        relation->filter ? relation->filter->text->str : "", NULL);
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

/* An index whose first columns are fixed finds just the relation's rows, so it comes first. */
static void add_candidates(GArray *keys, const Relation *relation, const char *name, const DbTable *table)
{
    guint n_fixed = 0;
    for (guint i = 0; i < table->indexes->len; i++) {
        const DbIndex *index = &g_array_index(table->indexes, DbIndex, i);
        char **names = index->columns;
        while (*names && seems_fixed(relation, *names))
            names++;
        bool is_fixed = names != index->columns;
        SplitKey key = key_new();
        key.is_indexed = true;
        key.is_scattered = index->is_scattered;
        key.is_fixed = is_fixed;
        for (const DbColumn *column; *names && (column = find_origin(relation, name, *names)); names++)
            key_add(&key, column);
        if (key.columns->len)
            g_array_insert_val(keys, is_fixed ? n_fixed++ : keys->len, key);
        else
            split_key_clear(&key);
    }
}

/* An array of SplitKey, one for each index that the relation has columns of. */
static GArray *find_candidates(Db *db, const Relation *relation, GError **error)
{
    g_autoptr(GArray) keys = g_array_new(false, false, sizeof(SplitKey));
    g_array_set_clear_func(keys, (GDestroyNotify)split_key_clear);
    if (relation->table)
        add_candidates(keys, relation, NULL, relation->table);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; relation->query && i < relation->columns->len; i++) {
        char *name = DB_COLUMN(relation->columns, i)->table;
        if (!name || !g_hash_table_add(seen, name))
            continue;
        g_autoptr(GError) failure = NULL;
        g_autoptr(DbTable) table = db_find_table(db, name, &failure);
        if (table) {
            add_candidates(keys, relation, name, table);
        } else if (failure->code != DAYBOOK_ERROR_QUERY) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return NULL;
        }
    }
    return g_steal_pointer(&keys);
}

static bool add_named(SplitKey *key, const Relation *relation, const char *name, GError **error)
{
    int found = db_columns_need(relation->columns, name, error);
    if (found < 0)
        g_prefix_error(error, "cannot split %s: ", relation->name);
    else
        key_add(key, DB_COLUMN(relation->columns, found));
    return found >= 0;
}

static bool read_named(SplitKey *key, const Relation *relation, const GArray *candidates, GError **error)
{
    bool is_one_name = db_columns_find(relation->columns, relation->split) >= 0 || !*relation->split;
    g_auto(GStrv) names =
        is_one_name ? g_strdupv((char *[]){relation->split, NULL}) : g_strsplit(relation->split, ",", -1);
    for (char **name = names; *name; name++)
        if (!add_named(key, relation, is_one_name ? *name : g_strstrip(*name), error))
            return false;
    for (guint i = 0; i < candidates->len; i++)
        key->is_indexed |= g_str_equal(DB_COLUMN(g_array_index(candidates, SplitKey, i).columns, 0)->name,
                                       DB_COLUMN(key->columns, 0)->name);
    return true;
}

static int rank_of(const SplitKey *key, const Relation *relation)
{
    return relation->in_order ? 0 : key->n_split == 0 ? 2 : key->is_scattered && !key->is_fixed;
}

bool split_key_choose(SplitKey *key, Db *db, const Relation *relation, GError **error)
{
    *key = key_new();
    g_autoptr(GArray) candidates = find_candidates(db, relation, error);
    if (!candidates)
        return false;
    if (relation->split)
        return read_named(key, relation, candidates, error);
    const SplitKey *best = NULL;
    for (guint i = 0; i < candidates->len; i++) {
        const SplitKey *candidate = &g_array_index(candidates, SplitKey, i);
        if (!best || rank_of(candidate, relation) < rank_of(best, relation))
            best = candidate;
    }
    if (best) {
        split_key_clear(key);
        *key = *best;
        g_array_ref(key->columns);
    }
    return true;
}

void split_key_add_names(DbSql *sql, const Db *db, const SplitKey *key, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        db_sql_add(sql, i ? ", " : "");
        db_sql_add_name(sql, db, DB_COLUMN(key->columns, i)->name);
    }
}
