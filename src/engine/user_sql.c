#include "engine/user_sql.h"

#include "base/sql.h"
#include "engine/duck_table.h"
#include "engine/engine.h"
#include "mart/part_sql.h"
#include "mart/readable.h"
#include "query/sql/expression.h"

#include <string.h>

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(duckdb_extracted_statements, duckdb_destroy_extracted)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(duckdb_prepared_statement, duckdb_destroy_prepare)

static void append_view_column(GString *sql, const Field *field)
{
    if (field->kind == FIELD_BAND) {
        g_string_append_c(sql, '[');
        for (char *const *label = field->type.labels; *label; label++) {
            sql_text(sql, *label);
            g_string_append_c(sql, ',');
        }
        g_string_append(sql, "][1 + ");
    }
    sql_field(sql, &DIALECT_DUCKDB, field);
    g_string_append(sql, field->kind == FIELD_BAND ? "] AS " : " AS ");
    sql_name(sql, field->name);
    g_string_append(sql, ", ");
}

static bool create_view(Duck *duck, const char *name, const CubeModel *cube, const GPtrArray *parts,
                        GError **error)
{
    g_autoptr(GString) sql = g_string_new("CREATE VIEW ");
    sql_name(sql, name);
    g_string_append(sql, " AS SELECT ");
    for (guint i = 0; i < cube->fields->len; i++) {
        const Field *field = cube->fields->pdata[i];
        if ((field->kind == FIELD_COLUMN || field->kind == FIELD_BAND) && field != cube_model_worst(cube))
            append_view_column(sql, field);
    }
    g_string_append(sql, "FROM (");
    parts_select_columns(parts, cube, cube->columns->len, sql);
    g_string_append_c(sql, ')');
    sql_column_aliases(sql, cube);
    return duck_run(duck, sql->str, error);
}

/* CREATE only reaches memory, since no file can be attached, and PIVOT needs it. EXPLAIN ANALYZE runs its
 * statement, which therefore has to be a query. */
static bool only_reads(duckdb_statement_type type, const char *text, idx_t n_statements)
{
    if (type == DUCKDB_STATEMENT_TYPE_EXPLAIN)
        return n_statements == 1 &&
               g_regex_match_simple("^\\s*EXPLAIN\\s+(ANALY[SZ]E\\s+)?(SELECT|FROM|WITH)\\b", text,
                                    G_REGEX_CASELESS, 0);
    return type == DUCKDB_STATEMENT_TYPE_SELECT || type == DUCKDB_STATEMENT_TYPE_CREATE ||
           type == DUCKDB_STATEMENT_TYPE_TRANSACTION || type == DUCKDB_STATEMENT_TYPE_SET;
}

static bool refuse_write(GError **error)
{
    error_set(error, DAYBOOK_ERROR_QUERY, "`sql` only reads, and this statement is not a query");
    return error_hint(error, "`daybook refresh` changes the data; `--format csv > FILE` saves a result");
}

static bool run_statements(Duck *duck, const char *text, duckdb_result *last, GError **error)
{
    /* EXPORT makes its folder while it is prepared, before its type can be asked for. The logger takes a
     * path in what counts as a query. */
    if (g_regex_match_simple("(^|;)(?>\\s|--[^\\n]*|/\\*.*?\\*/)*+EXPORT\\b|\\benable_logging\"?\\s*\\(",
                             text, G_REGEX_CASELESS | G_REGEX_DOTALL | G_REGEX_RAW, 0))
        return refuse_write(error);
    g_auto(duckdb_extracted_statements) statements = NULL;
    idx_t count = duckdb_extract_statements(duck->connection, text, &statements);
    if (count == 0) {
        const char *cause = duckdb_extract_statements_error(statements);
        return error_set(error, DAYBOOK_ERROR_QUERY, "%s",
                         cause && *cause ? cause : "the statement is empty");
    }
    for (idx_t i = 0; i < count; i++) {
        g_auto(duckdb_prepared_statement) prepared = NULL;
        if (duckdb_prepare_extracted_statement(duck->connection, statements, i, &prepared) != DuckDBSuccess)
            return error_set(error, DAYBOOK_ERROR_QUERY, "%s", duckdb_prepare_error(prepared));
        if (!only_reads(duckdb_prepared_statement_type(prepared), text, count))
            return refuse_write(error);
        duckdb_destroy_result(last);
        if (duckdb_execute_prepared(prepared, last) != DuckDBSuccess)
            return error_set(error, DAYBOOK_ERROR_QUERY, "%s", duckdb_result_error(last));
    }
    return true;
}

/* DuckDB draws a plan in one cell, which a table would show on one line. */
static Table *plan_by_line(const Table *plans)
{
    Table *table = table_new();
    table_add_column(table, "plan", (Type){.kind = TYPE_TEXT}, NULL);
    for (size_t row = 0; row < plans->n_rows; row++) {
        g_auto(GStrv) lines = g_strsplit(table_row(plans, row)[1].text, "\n", -1);
        for (char **line = lines; *line; line++)
            if (**line)
                *table_add_rows(table, 1) = table_text(table, *line, -1);
    }
    return table;
}

static bool check_readable(const MartView *view, const CubeModel *cube, GError **error)
{
    return mart_view_check_current(view, cube, error) && mart_view_check_files(view, cube, error);
}

/* A cube that cannot be read has no view, so that it stops only the statements that name it. */
static void explain_failure(const Model *model, const MartView *view, const GError *failure, GError **error)
{
    for (guint i = 0; i < model->cubes->len; i++) {
        const CubeModel *cube = model->cubes->pdata[i];
        g_autofree char *absent = g_strdup_printf("with name %s does not exist", cube->name);
        if (strcasestr(failure->message, absent) && !check_readable(view, cube, error))
            return;
    }
    g_propagate_error(error, g_error_copy(failure));
}

static bool is_cube(const Model *model, const char *name)
{
    for (guint i = 0; i < model->cubes->len; i++)
        if (g_ascii_strcasecmp(((const CubeModel *)model->cubes->pdata[i])->name, name) == 0)
            return true;
    return false;
}

static bool has_word(const char *text, const char *word)
{
    g_autofree char *pattern = g_strdup_printf("(?<!\\w)\\Q%s\\E(?!\\w)", word);
    return g_regex_match_simple(pattern, text, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

/* Their files may have to be fetched, so only those that the text names are made. `leases` gains what must
 * outlast them. */
static bool create_history_views(Duck *duck, const Model *model, const MartView *view, const CubeModel *cube,
                                 const char *text, GPtrArray *leases, GError **error)
{
    static const char *const suffixes[N_STORES] = {[STORE_HISTORY] = "_history", [STORE_BOTH] = "_both"};
    for (StoreKind store = STORE_HISTORY; store < N_STORES; store++) {
        g_autofree char *name = g_strconcat(cube->name, suffixes[store], NULL);
        if (is_cube(model, name) || !has_word(text, name))
            continue;
        g_autoptr(GPtrArray) parts =
            mart_view_parts(view, cube, mart_view_coverage(view, cube, store)->detailed);
        Readable *readable =
            check_readable(view, cube, error) ? readable_new(model, cube, parts, NULL, error) : NULL;
        if (!readable)
            return false;
        g_ptr_array_add(leases, readable);
        if (!create_view(duck, name, cube, readable->parts, error))
            return false;
    }
    return true;
}

Table *user_sql_run(const Model *model, const MartView *view, const char *text, GError **error)
{
    g_autoptr(Duck) duck = engine_start_duck(model, error);
    if (!duck)
        return NULL;
    g_autoptr(GPtrArray) leases = g_ptr_array_new_with_free_func((GDestroyNotify)readable_free);
    for (guint i = 0; i < model->cubes->len; i++) {
        const CubeModel *cube = model->cubes->pdata[i];
        g_autoptr(GPtrArray) parts = mart_view_parts(view, cube, mart_view_dates(view, cube));
        if ((has_word(text, cube->name) && !parts_check_sound(parts, error)) ||
            (check_readable(view, cube, NULL) && !create_view(duck, cube->name, cube, parts, error)) ||
            !create_history_views(duck, model, view, cube, text, leases, error))
            return NULL;
    }

    /* Some settings name a file to write. */
    g_auto(duckdb_result) rows = {0};
    g_autoptr(GError) failure = NULL;
    if (!duck_run(duck, "SET allow_persistent_secrets = false; SET lock_configuration = true", &failure) ||
        !run_statements(duck, text, &rows, &failure)) {
        explain_failure(model, view, failure, error);
        return NULL;
    }
    g_autoptr(Table) table = duck_table_read(duck, &rows, error);
    if (table && duckdb_result_statement_type(rows) == DUCKDB_STATEMENT_TYPE_EXPLAIN)
        return plan_by_line(table);
    return g_steal_pointer(&table);
}
