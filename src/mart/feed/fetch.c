#include "mart/feed/fetch.h"

#include "sources/extract/digest.h"

#define INEXACT " ?"

enum {
    ROWS_WORTH_A_WARNING = 100000
};

Pool *fetch_open_pool(const Database *database, const SourceQuery *query, GError **error)
{
    char *const tables[] = {query->table, NULL};
    return pool_open(database, query->table ? tables : NULL, error);
}

static bool is_expected(const char *name, void *expected)
{
    g_autofree char *key = header_key(name);
    return g_hash_table_contains(expected, key);
}

/* As source_find does once the rows are fetched. */
static const DbColumn *find_column(const Relation *relation, const char *name)
{
    int exact = db_columns_find(relation->columns, name);
    g_autofree char *wanted = header_key(name);
    g_assert(relation->columns->data || relation->columns->len == 0);
    for (guint i = 0; exact < 0 && i < relation->columns->len; i++) {
        g_autofree char *key = header_key(DB_COLUMN(relation->columns, i)->name);
        if (g_str_equal(key, wanted))
            return DB_COLUMN(relation->columns, i);
    }
    return exact < 0 ? NULL : DB_COLUMN(relation->columns, exact);
}

static bool is_number(const DbColumn *column)
{
    return column->kind == DB_INTEGER || column->kind == DB_DECIMAL || column->kind == DB_NUMBER;
}

/* Timestamps too are compared with bare dates, since SQLite compares their texts. A number is YYYYMMDD. */
static void add_bound(DbSql *sql, Db *db, const DbColumn *column, const char *comparison, Date date)
{
    g_autoptr(GString) text = g_string_new(date_text(date).text);
    if (is_number(column))
        g_string_replace(text, "-", "", 0);
    db_sql_add_name(sql, db, column->name);
    db_sql_add(sql, comparison);
    db_sql_add_value(sql, db,
                     is_number(column)         ? DB_INTEGER
                     : column->kind == DB_TEXT ? DB_TEXT
                                               : DB_DATE,
                     text->str);
}

static bool narrow_to_date(Relation *relation, Db *db, const Reading *reading, Date date, GError **error)
{
    const char *name = reading_their_name(reading, reading->date);
    const DbColumn *column = find_column(relation, name);
    g_autoptr(GPtrArray) former = reading_former_names(reading, reading->date);
    for (guint i = 0; !column && i < former->len; i++)
        column = find_column(relation, former->pdata[i]);
    bool is_ordered = column && !(column->kind == DB_TEXT && reading->date_format &&
                                  g_ascii_strncasecmp(reading->date_format, "YYYY-MM-DD", 10) != 0);
    if (!is_ordered) {
        error_set(
            error, DAYBOOK_ERROR_MODEL,
            column ? "daybook.yaml, line %d: %s cannot be searched by date, since the texts in %s are "
                     "not YYYY-MM-DD"
                   : "daybook.yaml, line %d: nothing tells the date of the rows, since %s has no column %s",
            reading->line, relation->name, name);
        return error_hint(error, "%sgive the feed a `sql` that selects the rows of :date",
                          column ? "" : "`rename` the column that holds the date, or ");
    }
    DbSql *condition = db_sql_new("");
    add_bound(condition, db, column, " >= ", date);
    db_sql_add(condition, " AND ");
    add_bound(condition, db, column, " < ", date + 1);
    relation_narrow(relation, condition);
    return true;
}

Relation *fetch_relation(Db *db, const SourceQuery *query, const Reading *reading, Date date, GError **error)
{
    bool is_dated = date != NO_DATE;
    DateText day = date_text(is_dated ? date : 0), next = date_text(is_dated ? date + 1 : 0);
    const Parameter parameters[] = {{"date", day.text}, {"from", day.text}, {"to", next.text}};
    RelationRequest request = {.table = query->table,
                               .sql = query->sql,
                               .parameters = parameters,
                               .n_parameters = is_dated ? G_N_ELEMENTS(parameters) : 0,
                               .split = query->split};
    g_autoptr(Relation) relation = relation_open(db, &request, error);
    if (!relation)
        return NULL;
    if (is_dated && !(query->sql && db_sql_mentions(db, query->sql, "date")) &&
        !narrow_to_date(relation, db, reading, date, error))
        return NULL;
    g_autoptr(GHashTable) expected = reading_expected_names(reading);
    if (!reading->reshape)
        relation_choose(relation, is_expected, expected);
    return g_steal_pointer(&relation);
}

bool fetch_count(Db *db, const Relation *relation, int64_t *rows, GError **error)
{
    g_autoptr(DbSql) sql = db_sql_new("SELECT count(*) FROM ");
    relation_add_from(sql, relation);
    relation_add_where(sql, relation, NULL);
    g_autoptr(GPtrArray) answer = db_ask(db, sql, error);
    if (answer)
        *rows = g_ascii_strtoll(DB_ANSWER(answer, 0, 0), NULL, 10);
    return answer != NULL;
}

char *fetch_stamp_of_count(int64_t rows)
{
    return g_strdup_printf("%" G_GINT64_FORMAT "%s", rows, rows ? INEXACT : "");
}

bool fetch_stamp_is_exact(const char *stamp)
{
    return !g_str_has_suffix(stamp, INEXACT);
}

GPtrArray *fetch_stamps(Pool *pool, const GPtrArray *relations, GError **error)
{
    g_autoptr(GArray) digests = relations_digest(pool, relations, error);
    if (!digests)
        return NULL;
    g_autoptr(GPtrArray) stamps = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < digests->len; i++) {
        RelationDigest digest = g_array_index(digests, RelationDigest, i);
        if (!digest.text && !fetch_count(pool_db(pool), relations->pdata[i], &digest.rows, error))
            return NULL;
        g_ptr_array_add(stamps, digest.text && digest.rows
                                    ? g_strdup_printf("%" G_GINT64_FORMAT " %s", digest.rows, digest.text)
                                    : fetch_stamp_of_count(digest.rows));
    }
    return g_steal_pointer(&stamps);
}

bool fetch_rows(Pool *pool, const Relation *relation, const char *path, const ExtractOptions *options,
                Fetched *fetched, GError **error)
{
    *fetched = (Fetched){0};
    g_autoptr(Ranges) ranges = ranges_plan(pool_db(pool), relation, pool_size(pool), error);
    if (!ranges)
        return false;
    g_autoptr(Sink) sink = parquet_sink_new(path, PARQUET_TO_READ_ONCE);
    Extract extract = {.relation = relation, .ranges = ranges, .sink = sink};
    if (!extract_run(pool, &extract, 1, options, error))
        return false;
    fetched->rows = extract.rows;
    if (extract.rows >= ROWS_WORTH_A_WARNING)
        fetched->warning = g_strdup(pool_note(pool) ? pool_note(pool) : ranges->warning);
    return true;
}
