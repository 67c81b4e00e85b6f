#include "mart/report.h"

#include "embedded.h"
#include "mart/catalog_sql.h"
#include "mart/job/beacon.h"

#define INSTANT(seconds) "strftime('%Y-%m-%dT%H:%M:%SZ', " seconds ", 'unixepoch')"

typedef struct {
    const char *name;
    TypeKind kind;
} Heading;

static Table *table_with(const Heading *headings, size_t count)
{
    Table *table = table_new();
    for (size_t i = 0; i < count; i++)
        table_add_column(table, headings[i].name, (Type){.kind = headings[i].kind}, NULL);
    return table;
}

static bool add_rows(Table *table, Catalog *catalog, const char *sql, const Binding *values, GError **error)
{
    g_auto(Rows) rows = catalog_rows(catalog, sql, values);
    while (rows_next(&rows)) {
        Value *cells = table_add_rows(table, 1);
        for (guint i = 0; i < table->columns->len; i++) {
            const char *text = rows_text(&rows, (int)i);
            bool is_text = g_array_index(table->columns, TableColumn, i).type.kind == TYPE_TEXT;
            cells[i] =
                is_text || !text ? table_text(table, text, -1) : VALUE_NUMBER(rows_integer(&rows, (int)i));
        }
    }
    return rows_finish(&rows, error);
}

static char *stored_names(const CubeModel *cube)
{
    json_auto_t *names = json_array();
    for (size_t i = 0; i < cube->n_stored; i++)
        json_array_append_new(names, json_string(((const Column *)cube->columns->pdata[i])->name));
    return json_dumps(names, 0);
}

static void append_length(GString *out, json_int_t seconds)
{
    if (seconds < 100)
        g_string_append_printf(out, "%lld s", seconds);
    else
        g_string_append_printf(out, "%lld min", (seconds + 30) / 60);
}

char *report_progress(const char *home, const char *cube)
{
    json_auto_t *job = beacon_read(home, cube);
    const char *stage;
    json_int_t done, total, rows;
    if (json_unpack(job, "{sssIsIsI}", "stage", &stage, "done", &done, "total", &total, "rows", &rows) != 0)
        return NULL;
    json_int_t expected = json_integer_value(json_object_get(job, "expected"));
    json_int_t left = json_integer_value(json_object_get(job, "seconds_left"));
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%d%% %s", total ? (int)(done * 100 / total) : 0, stage);
    if (expected > rows)
        g_string_append_printf(text, ", %lld of about %lld rows", rows, expected);
    else if (rows)
        g_string_append_printf(text, ", %lld rows", rows);
    if (rows)
        g_string_append_printf(text, ", %lld rows/s", json_integer_value(json_object_get(job, "rate")));
    if (left) {
        append_length(g_string_append(text, ", "), left);
        g_string_append(text, " left");
    }
    return g_string_free(text, false);
}

Table *report_status_table(void)
{
    static const Heading headings[] = {{"cube", TYPE_TEXT},  {"state", TYPE_TEXT},    {"first", TYPE_DATE},
                                       {"last", TYPE_DATE},  {"dates", TYPE_INTEGER}, {"rows", TYPE_INTEGER},
                                       {"detail", TYPE_TEXT}};
    return table_with(headings, G_N_ELEMENTS(headings));
}

bool report_add_status(Table *table, Catalog *catalog, const CubeModel *cube, GError **error)
{
    g_autofree char *columns = stored_names(cube);
    g_autofree char *progress = report_progress(catalog_home(catalog), cube->name);
    return add_rows(table, catalog, mart_status_sql, BIND(TEXT(cube->name), TEXT(progress), TEXT(columns)),
                    error);
}

void report_add_note(Table *table, const char *cube, const char *state, const Date *dates, size_t count,
                     const char *detail)
{
    const Value cells[] = {table_text(table, cube, -1),
                           table_text(table, state, -1),
                           count ? VALUE_NUMBER(dates[0]) : VALUE_NONE,
                           count ? VALUE_NUMBER(dates[count - 1]) : VALUE_NONE,
                           count ? VALUE_NUMBER((int64_t)count) : VALUE_NONE,
                           VALUE_NONE,
                           table_text(table, detail, -1)};
    Value *row = table_add_rows(table, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(cells); i++)
        row[i] = cells[i];
}

Table *report_log(Catalog *catalog, const char *cube, int64_t limit, GError **error)
{
    static const Heading headings[] = {
        {"batch", TYPE_INTEGER}, {"time", TYPE_TIMESTAMP},  {"cube", TYPE_TEXT},
        {"outcome", TYPE_TEXT},  {"first", TYPE_DATE},      {"last", TYPE_DATE},
        {"rows", TYPE_INTEGER},  {"seconds", TYPE_INTEGER}, {"detail", TYPE_TEXT}};
    g_autoptr(Table) table = table_with(headings, G_N_ELEMENTS(headings));
    if (!add_rows(table, catalog,
                  "SELECT * FROM (SELECT id, unixepoch(finished, 'unixepoch', 'localtime') * 1000000, cube, "
                  "outcome,"
                  " first_date, last_date, rows, finished - started, description FROM batches"
                  " WHERE ?1 IS NULL OR cube = ?1 ORDER BY id DESC LIMIT ?2) ORDER BY id",
                  BIND(TEXT(cube), INTEGER(limit ? limit : -1)), error))
        return NULL;
    return g_steal_pointer(&table);
}

Table *report_dates(Catalog *catalog, const char *cube, GError **error)
{
    static const Heading headings[] = {{"date", TYPE_DATE}, {"rows", TYPE_INTEGER}, {"loaded", TYPE_TEXT}};
    g_autoptr(Table) table = table_with(headings, G_N_ELEMENTS(headings));
    bool is_read = add_rows(
        table, catalog,
        "SELECT date, sum(parts.rows), " INSTANT(
            "max(finished)") " FROM parts"
                             " LEFT JOIN batches ON version = born WHERE parts.cube = ? AND died IS NULL"
                             " GROUP BY date ORDER BY date",
        BIND(TEXT(cube)), error);
    return is_read ? g_steal_pointer(&table) : NULL;
}

Table *report_batches(Catalog *catalog, const BatchFilter *filter, GError **error)
{
    static const Heading headings[] = {
        {"batch", TYPE_INTEGER}, {"time", TYPE_TEXT},       {"cube", TYPE_TEXT},
        {"outcome", TYPE_TEXT},  {"first", TYPE_DATE},      {"last", TYPE_DATE},
        {"rows", TYPE_INTEGER},  {"seconds", TYPE_INTEGER}, {"detail", TYPE_TEXT}};
    g_autoptr(Table) table = table_with(headings, G_N_ELEMENTS(headings));
    bool is_read = add_rows(
        table, catalog,
        "SELECT id, " INSTANT(
            "finished") ", cube, outcome, first_date, last_date, rows,"
                        " finished - started, description FROM batches WHERE id < ?5"
                        " AND (?1 IS NULL OR cube = ?1) AND (?2 IS NULL OR outcome = ?2)"
                        " AND (?3 IS NULL OR unixepoch(?3) / 86400 BETWEEN first_date AND last_date)"
                        " AND (?4 IS NULL OR instr(fold(description), fold(?4))) ORDER BY id DESC LIMIT ?6",
        BIND(TEXT(filter->cube), TEXT(filter->outcome), TEXT(filter->date), TEXT(filter->text),
             INTEGER(filter->before), INTEGER(filter->limit)),
        error);
    return is_read ? g_steal_pointer(&table) : NULL;
}

json_t *report_freshness(Catalog *catalog, const char *cube, GError **error)
{
    g_auto(Rows) rows = catalog_rows(
        catalog,
        "SELECT " INSTANT(
            "finished") " FROM batches WHERE cube = ?"
                        " AND outcome IN ('loaded', 'replaced', 'undone') ORDER BY id DESC LIMIT 1",
        BIND(TEXT(cube)));
    json_auto_t *json =
        json_pack("{ssss?}", "name", cube, "loaded", rows_next(&rows) ? rows_text(&rows, 0) : NULL);
    return rows_finish(&rows, error) ? json_incref(json) : NULL;
}
