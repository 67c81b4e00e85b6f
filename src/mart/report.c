#include "mart/report.h"

#include "embedded.h"
#include "history/history_store.h"
#include "mart/batch_log.h"
#include "mart/catalog_sql.h"
#include "mart/job/beacon.h"
#include "model/names.h"

#include <string.h>

#define INSTANT(seconds) "strftime('%Y-%m-%dT%H:%M:%SZ', " seconds ", 'unixepoch')"

Table *report_table(const Heading *headings, size_t count)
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

/* For each stored column, its name and then its earlier ones. */
static char *stored_names(const CubeModel *cube)
{
    json_auto_t *columns = json_array();
    for (size_t i = 0; i < cube->n_stored; i++) {
        const Column *column = cube->columns->pdata[i];
        json_t *names = json_pack("[s]", column->name);
        for (guint k = 0; column->former && k < column->former->len; k++)
            json_array_append_new(names, json_string(column->former->pdata[k]));
        json_array_append_new(columns, names);
    }
    return json_dumps(columns, 0);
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
    return report_table(headings, G_N_ELEMENTS(headings));
}

bool report_add_status(Table *table, Catalog *catalog, const Model *model, const CubeModel *cube,
                       GError **error)
{
    g_autofree char *columns = stored_names(cube);
    g_autofree char *progress = report_progress(model->home, cube->name);
    json_auto_t *job = beacon_read(model->home, cube->name);
    g_autoptr(HistoryStore) store = cube->keep ? history_store_open(model, cube, NULL) : NULL;
    g_autofree char *place = store ? history_store_address(store, "") : NULL;
    return add_rows(table, catalog, mart_status_sql,
                    BIND(TEXT(cube->name), TEXT(progress), TEXT(columns),
                         TEXT(json_string_value(json_object_get(job, "job"))), TEXT(place),
                         INTEGER(cube->keep != NULL)),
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
    memcpy(table_add_rows(table, 1), cells, sizeof cells);
}

/* A day or, if `takes_time`, also a minute or a second of one. */
static bool check_moment(const char *name, const char *text, bool takes_time, GError **error)
{
    size_t day = strlen("YYYY-MM-DD");
    if (!text ||
        (strlen(text) >= day && date_parse(text, day, &(Date){0}) &&
         (!text[day] || (takes_time && g_regex_match_simple("^[ T]([01]\\d|2[0-3])(:[0-5]\\d){1,2}\\z",
                                                            text + day, G_REGEX_RAW, 0)))))
        return true;
    error_set(error, DAYBOOK_ERROR_USAGE, "\"%s\" is not a date", name);
    return error_hint(error, "write YYYY-MM-DD%s", takes_time ? ", or YYYY-MM-DD HH:MM" : "");
}

static bool check_choice(const char *name, const char *text, const char *const *choices, GError **error)
{
    return !text || name_choose(name, text, choices, error) >= 0;
}

static bool check_filter(const BatchFilter *filter, GError **error)
{
    static const char *const jobs[] = {"load", "archive", "summary",   "restore", "purge",
                                       "undo", "close",   "reconcile", NULL};
    static const char *const truths[] = {"true", "false", NULL};
    return check_choice("job", filter->job, jobs, error) &&
           check_choice("value of completed", filter->completed, truths, error) &&
           check_moment("date", filter->date, false, error) &&
           check_moment("from", filter->from, false, error) && check_moment("to", filter->to, false, error) &&
           check_moment("since", filter->since, true, error) &&
           check_moment("until", filter->until, true, error);
}

Table *report_log(Catalog *catalog, const BatchFilter *filter, LogStyle style, GError **error)
{
    enum {
        BRIEF_COLUMNS = 9
    };
    TypeKind time = style == LOG_WEB ? TYPE_TEXT : TYPE_TIMESTAMP;
    const Heading headings[] = {{"batch", TYPE_INTEGER},     {"time", time},
                                {"cube", TYPE_TEXT},         {"outcome", TYPE_TEXT},
                                {"first", TYPE_DATE},        {"last", TYPE_DATE},
                                {"rows", TYPE_INTEGER},      {"seconds", TYPE_INTEGER},
                                {"detail", TYPE_TEXT},       {"job", TYPE_TEXT},
                                {"source_store", TYPE_TEXT}, {"source_table", TYPE_TEXT},
                                {"target_store", TYPE_TEXT}, {"target_table", TYPE_TEXT},
                                {"started", time},           {"finished", time},
                                {"granularity", TYPE_TEXT},  {"operation", TYPE_TEXT},
                                {"completed", TYPE_BOOLEAN}, {"error", TYPE_TEXT},
                                {"retries", TYPE_INTEGER}};
    g_autoptr(Table) table =
        report_table(headings, style == LOG_BRIEF ? BRIEF_COLUMNS : G_N_ELEMENTS(headings));
    bool is_read = check_filter(filter, error) &&
                   add_rows(table, catalog, mart_log_sql,
                            BIND(TEXT(filter->cube), TEXT(filter->job), TEXT(filter->outcome),
                                 TEXT(filter->completed), TEXT(filter->date), TEXT(filter->from),
                                 TEXT(filter->to), TEXT(filter->since), TEXT(filter->until),
                                 TEXT(filter->text), INTEGER(filter->before ? filter->before : INT64_MAX),
                                 INTEGER(filter->limit ? filter->limit : -1), INTEGER(style != LOG_WEB),
                                 INTEGER(style == LOG_BRIEF)),
                            error);
    return is_read ? g_steal_pointer(&table) : NULL;
}

Table *report_dates(Catalog *catalog, const char *cube, GError **error)
{
    static const Heading headings[] = {{"date", TYPE_DATE},
                                       {"rows", TYPE_INTEGER},
                                       {"loaded", TYPE_TEXT},
                                       {"store", TYPE_TEXT},
                                       {"held_until", TYPE_DATE}};
    static const char sql[] = "SELECT parts.date, sum(parts.rows), " INSTANT(
        "max(finished)") ","
                         " CASE WHEN count(departed) THEN 'history' WHEN count(copies.part) = count(*) THEN "
                         "'both' ELSE 'mart' END,"
                         " iif(count(departed), NULL, (SELECT until FROM restored WHERE cube = ?1 AND date = "
                         "parts.date))"
                         " FROM parts LEFT JOIN batches ON version = born AND " BATCH_MADE_VERSION
                         " LEFT JOIN copies ON copies.part = parts.id AND state = 'live'"
                         " WHERE parts.cube = ?1 AND parts.died IS NULL GROUP BY parts.date ORDER BY "
                         "parts.date";
    g_autoptr(Table) table = report_table(headings, G_N_ELEMENTS(headings));
    return add_rows(table, catalog, sql, BIND(TEXT(cube)), error) ? g_steal_pointer(&table) : NULL;
}

json_t *report_freshness(Catalog *catalog, const char *cube, GError **error)
{
    g_auto(Rows) rows =
        catalog_rows(catalog,
                     "SELECT " INSTANT("finished") " FROM batches WHERE cube = ?"
                                                   " AND outcome IN ('loaded', 'replaced', 'undone', "
                                                   "'withdrawn') ORDER BY id DESC LIMIT 1",
                     BIND(TEXT(cube)));
    json_auto_t *json =
        json_pack("{ssss?}", "name", cube, "loaded", rows_next(&rows) ? rows_text(&rows, 0) : NULL);
    return rows_finish(&rows, error) ? json_incref(json) : NULL;
}

bool report_add_unnamed(Table *table, Catalog *catalog, const Model *model, GError **error)
{
    json_auto_t *names = json_array();
    for (guint i = 0; i < model->cubes->len; i++)
        json_array_append_new(names, json_string(((const CubeModel *)model->cubes->pdata[i])->name));
    g_autofree char *named = json_dumps(names, 0);
    return add_rows(
        table, catalog,
        "SELECT cube, 'unnamed', min(date), max(date), count(DISTINCT date), sum(rows),"
        " 'the model no longer has this cube; its data is kept, and returns with its name'"
        " FROM parts WHERE died IS NULL AND cube NOT IN (SELECT value FROM json_each(?)) GROUP BY cube",
        BIND(TEXT(named)), error);
}
