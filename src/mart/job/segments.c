#include "mart/job/segments.h"

#include "base/dates.h"
#include "base/period.h"
#include "base/sql.h"
#include "mart/feed/misfits.h"
#include "mart/part_sql.h"

#include <stdlib.h>

void segment_period(const CubeModel *cube, Date date, Date *first, Date *last)
{
    *first = cube->kind == CUBE_EVENTS ? date_start_of_month(date) : date;
    *last = cube->kind == CUBE_EVENTS ? date_end_of_month(date) : date;
}

static bool fail_in_derived(const Column *column, DaybookError code, const GError *failure, GError **error)
{
    g_autofree char *cause = duck_error_cause(failure);
    if (g_str_has_prefix(cause, "daybook.yaml")) {
        error_set(error, code, "%s", cause);
        return error_hint(error, MISFIT_HINT);
    }
    error_set(error, code, "daybook.yaml, line %d: derived column %s: %s", column->line, column->name, cause);
    return error_hint(error,
                      "its `sql` is one DuckDB expression over the columns before it, in the same row");
}

bool segments_check_derived(Loader *loader, const CubeModel *cube, GError **error)
{
    g_autoptr(GPtrArray) none = parts_new();
    for (size_t i = cube->n_stored; i < cube->columns->len; i++) {
        const Column *column = cube->columns->pdata[i];
        g_autoptr(GString) sql = g_string_new("SELECT 1 FROM (");
        parts_select_columns(none, cube, i, sql);
        /* WHERE refuses aggregates, windows and unnest, whose results would depend on the other rows. */
        g_string_append_printf(sql, ") WHERE (%s\n) IS NULL", column->sql);
        g_autoptr(GError) failure = NULL;
        if (!duck_run(loader->duck, sql->str, &failure))
            return fail_in_derived(column, DAYBOOK_ERROR_MODEL, failure, error);
    }
    return true;
}

bool segments_check_fit(const CubeModel *cube, const GError *failure, GError **error)
{
    g_autofree char *cause = duck_error_cause(failure);
    for (size_t i = 0; i < cube->n_stored; i++) {
        const Column *column = cube->columns->pdata[i];
        g_autofree char *place = g_strdup_printf("stored column %s: ", column->name);
        if (!g_str_has_prefix(cause, place))
            continue;
        error_set(error, DAYBOOK_ERROR_INPUT, "daybook.yaml, line %d: %s", column->line, cause);
        return error_hint(error, "give the column a type that holds what is already loaded");
    }
    return true;
}

bool segments_explain(Loader *loader, const CubeModel *cube, const GPtrArray *parts, GError *failure,
                      GError **error)
{
    bool is_of_rows = !duck_error_is_system(failure) && failure->code != DAYBOOK_ERROR_UNBUILT;
    for (size_t i = 0; i < cube->columns->len && is_of_rows; i++) {
        const Column *column = cube->columns->pdata[i];
        g_autoptr(GString) sql = g_string_new("SELECT max(");
        sql_name(sql, column->name);
        g_string_append(sql, ") FROM (");
        parts_select_columns(parts, cube, MAX(i + 1, cube->n_stored), sql);
        g_string_append_c(sql, ')');
        g_autoptr(GError) probe = NULL;
        if (duck_run(loader->duck, sql->str, &probe))
            continue;
        if (column->sql)
            return fail_in_derived(column, DAYBOOK_ERROR_INPUT, probe, error);
        g_autofree char *cause = duck_error_cause(probe);
        return segments_check_fit(cube, probe, error) &&
               error_set(error, DAYBOOK_ERROR_DAMAGED, "cannot read the mart: %s", cause);
    }
    g_propagate_error(error, g_error_copy(failure));
    return false;
}

static bool build_one(CubeWriter *writer, Loader *loader, const CubeModel *cube, const GPtrArray *all,
                      Date first, Date last, GError **error)
{
    g_autoptr(GPtrArray) parts = parts_between(all, first, last);
    if (!parts_vouch(parts, error))
        return false;
    g_autoptr(GString) select = g_string_new(NULL);
    parts_select_columns(parts, cube, cube->columns->len, select);
    g_autoptr(GError) failure = NULL;
    return cube_writer_add(writer, loader->duck, select->str, first, last, &failure) ||
           (parts_check_present(parts, error) && segments_explain(loader, cube, parts, failure, error));
}

bool segments_fill(CubeWriter *writer, Loader *loader, const CubeModel *cube, const GPtrArray *all, Date date,
                   GError **error)
{
    g_autoptr(GPtrArray) parts = parts_between(all, date, date);
    g_autoptr(GString) select = g_string_new(NULL);
    parts_select_columns(parts, cube, cube->columns->len, select);
    g_autoptr(GError) failure = NULL;
    return cube_writer_fill(writer, loader->duck, select->str, date, &failure) ||
           segments_explain(loader, cube, parts, failure, error);
}

static int64_t rows_on(const GPtrArray *all, Date date)
{
    g_autoptr(GPtrArray) parts = parts_between(all, date, date);
    return parts->len ? parts_rows(parts) : -1;
}

static bool is_built(const CubeWriter *writer, const GArray *changed, Date first, Date last)
{
    for (guint i = 0; i < changed->len; i++)
        if (g_array_index(changed, Date, i) >= first && g_array_index(changed, Date, i) <= last)
            return false;
    Date from, to;
    return cube_writer_has(writer, first, &from, &to) && from == first && to == last;
}

/* A period is cut into segments from its start. A date that has just lost its rows is covered too, which
 * takes them out of the cube. One that is away never is, since it would pass for empty. */
bool segments_build(CubeWriter *writer, Loader *loader, const CubeModel *cube, const GPtrArray *parts,
                    const GArray *changed, GError **error)
{
    Date start, end;
    segment_period(cube, g_array_index(changed, Date, 0), &start, &end);
    /* The loans' events must lead from the date before to the one after, and not through an empty book. */
    if (cube->kind == CUBE_SNAPSHOTS && rows_on(parts, start) < 0) {
        cube_writer_remove(writer, start, end);
        return cube_writer_update_events(writer, start, error);
    }
    Date first = NO_DATE, last = NO_DATE;
    int64_t total = 0;
    for (Date date = start; date <= end; date++) {
        int64_t rows = rows_on(parts, date);
        if (rows < 0 && !dates_has(changed, date))
            continue;
        bool is_gap = parts_date_is_away(parts, date);
        if (first != NO_DATE &&
            (is_gap || (total > 0 && rows > 0 && total + rows > cube_segment_rows(cube)))) {
            if (!is_built(writer, changed, first, last) &&
                !build_one(writer, loader, cube, parts, first, last, error))
                return false;
            first = NO_DATE;
            total = 0;
        }
        if (is_gap)
            continue;
        first = first == NO_DATE ? date : first;
        last = date;
        total += MAX(rows, 0);
    }
    return first == NO_DATE || is_built(writer, changed, first, last) ||
           build_one(writer, loader, cube, parts, first, last, error);
}
