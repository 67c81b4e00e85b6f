#include "mart/feed/keys.h"

#include "base/key_table.h"
#include "base/sql.h"
#include "mart/feed/function.h"
#include "mart/feed/typing.h"
#include "mart/part_sql.h"

enum {
    PLACES_SHOWN = 2
};

void keys_append_names(GString *sql, const GPtrArray *key)
{
    for (guint i = 0; i < key->len; i++) {
        g_string_append(sql, i ? ", " : "");
        sql_name(sql, key->pdata[i]);
    }
}

static void append_hashes(GString *sql, const GPtrArray *parts, const Schema *schema, const GPtrArray *key)
{
    g_string_append(sql, "SELECT hash(");
    keys_append_names(sql, key);
    g_string_append(sql, ") AS hash FROM (");
    parts_select(parts, schema, sql);
    g_string_append_c(sql, ')');
}

/* Twice as fast as DuckDB's count(DISTINCT), whose table grows by steps. */
static bool count_hashes(Loader *loader, const GPtrArray *parts, const Schema *schema, const GPtrArray *key,
                         size_t *distinct, GError **error)
{
    g_autoptr(GString) sql = g_string_new(NULL);
    append_hashes(sql, parts, schema, key);
    g_auto(duckdb_result) result = {0};
    if (!duck_query(loader->duck, sql->str, &result, error))
        return false;
    size_t stride = duckdb_vector_size();
    g_autofree uint32_t *words = g_new(uint32_t, 2 * stride);
    g_autoptr(KeyTable) table = key_table_new(2, (size_t)parts_rows(parts));
    for (duckdb_data_chunk chunk; (chunk = duckdb_fetch_chunk(result)); duckdb_destroy_data_chunk(&chunk)) {
        const int64_t *hashes = function_argument(chunk, 0).data;
        size_t count = duckdb_data_chunk_get_size(chunk);
        for (size_t i = 0; i < count; i++)
            key_put_wide(words, stride, i, hashes[i]);
        key_table_add(table, words, stride, count, words);
    }
    *distinct = table->count;
    return true;
}

/* One text for each of the first keys: how many keys repeat, then the first places of this one as PART LINE,
 * then that key. */
static void append_search(GString *sql, const GPtrArray *parts, const Schema *schema, const GPtrArray *key)
{
    g_string_append(
        sql,
        "SELECT count(*) OVER () || ' ' || array_to_string(list_transform(min((\"part number\", " LINE_COLUMN
        "), 2), lambda place: place[1] || ' ' || place[2]), ' ') || ' ' || ");
    typing_append_key(sql, key);
    g_string_append(sql, " FROM (WITH numbered AS (");
    for (guint i = 0; i < parts->len; i++) {
        g_autoptr(GPtrArray) one = parts_of_one(parts->pdata[i]);
        g_string_append_printf(sql, "%sSELECT %u AS \"part number\", " LINE_COLUMN ", ",
                               i ? " UNION ALL " : "", i);
        keys_append_names(sql, key);
        g_string_append(sql, " FROM (");
        parts_select(one, schema, sql);
        g_string_append_c(sql, ')');
    }
    g_string_append(sql, ") FROM numbered WHERE true");
    for (guint i = 0; i < key->len; i++) {
        sql_name(g_string_append(sql, " AND "), key->pdata[i]);
        g_string_append(sql, " IS NOT NULL");
    }
    g_string_append(sql, " QUALIFY count(*) OVER (PARTITION BY ");
    keys_append_names(sql, key);
    g_string_append(sql, ") > 1) GROUP BY ");
    keys_append_names(sql, key);
    g_string_append_printf(sql, " ORDER BY min((\"part number\", " LINE_COLUMN ")), 1 LIMIT %d", CASES_SHOWN);
}

static void add_duplicate(const GPtrArray *parts, char *found, bool is_first, Faults *faults)
{
    int64_t repeated = g_ascii_strtoll(found, &found, 10);
    g_autoptr(GString) message = g_string_new(NULL);
    for (int i = 0; i < PLACES_SHOWN; i++) {
        const Part *part = parts->pdata[g_ascii_strtoll(found, &found, 10)];
        int64_t line = g_ascii_strtoll(found, &found, 10);
        if (i > 0 && !line && g_str_equal(message->str, part->input))
            continue;
        g_string_append(message, i ? " and " : "");
        input_append_place(message, part->input, line);
    }
    g_string_append_printf(message, ": duplicate key%s", found);
    if (!is_first) {
        faults_add_case(faults, message->str);
        return;
    }
    faults_append_count(message, repeated, "keys that repeat");
    faults_add(faults, message->str,
               "remove the extra row, or add to the key the column that tells the rows apart");
}

bool keys_find_repeated(Loader *loader, const GPtrArray *parts, const Schema *schema, const GPtrArray *key,
                        Faults *faults, GError **error)
{
    if (key->len == 0 || parts_rows(parts) < 2)
        return true;
    size_t distinct;
    if (!count_hashes(loader, parts, schema, key, &distinct, error))
        return false;
    /* Distinct hashes prove distinct keys, at a fraction of the cost. */
    if (distinct == (size_t)parts_rows(parts))
        return true;

    g_autoptr(GString) sql = g_string_new(NULL);
    append_search(sql, parts, schema, key);
    g_autoptr(GPtrArray) found = loader_ask_rows(loader, sql->str, error);
    for (guint i = 0; found && i < found->len; i++)
        add_duplicate(parts, *(char **)found->pdata[i], i == 0, faults);
    return found != NULL;
}

bool keys_check_unique(Loader *loader, const GPtrArray *parts, const Schema *schema, const GPtrArray *key,
                       GError **error)
{
    g_auto(Faults) faults = faults_new();
    return keys_find_repeated(loader, parts, schema, key, &faults, error) && faults_check(&faults, error);
}

bool keys_count_shared(Loader *loader, Part *part, const GPtrArray *others, const Schema *schema,
                       const GPtrArray *key, int64_t *count, GError **error)
{
    g_autoptr(GPtrArray) one = parts_of_one(part);
    g_autoptr(GString) sql = g_string_new("SELECT count(*) FROM (");
    append_hashes(sql, one, schema, key);
    g_string_append(sql, " INTERSECT ALL ");
    append_hashes(sql, others, schema, key);
    g_string_append_c(sql, ')');
    g_autofree char *answer = loader_ask(loader, sql->str, error);
    *count = answer ? g_ascii_strtoll(answer, NULL, 10) : 0;
    return answer != NULL;
}
