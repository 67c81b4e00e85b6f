#include "mart/feed/misfits.h"

#include "mart/part_sql.h"

#include <string.h>

/* Rows of: the count, the part, the line, and what is wrong. */
static GPtrArray *find_first(Loader *loader, const CubeModel *cube, const GPtrArray *parts, size_t column)
{
    g_autoptr(GString) sql = g_string_new("SELECT (count(*) OVER ())::VARCHAR, part::VARCHAR, line::VARCHAR,"
                                          " misfit FROM (");
    for (guint i = 0; i < parts->len; i++) {
        g_string_append_printf(sql, "%sSELECT %u AS part, * FROM (", i ? " UNION ALL " : "", i);
        part_select_misfits(parts->pdata[i], cube, column, sql);
        g_string_append_c(sql, ')');
    }
    g_string_append_printf(sql, ") AS found ORDER BY found.part, found.line LIMIT %d", CASES_SHOWN);
    return loader_ask_rows(loader, sql->str, NULL);
}

static void add_column(const Column *column, const GPtrArray *rows, const GPtrArray *parts,
                       const GError *known, Faults *faults)
{
    g_autofree char *subject =
        g_strdup_printf("daybook.yaml, line %d: derived column %s: ", column->line, column->name);
    for (guint i = 0; i < rows->len; i++) {
        char **row = rows->pdata[i];
        const Part *part = parts->pdata[g_ascii_strtoll(row[1], NULL, 10)];
        g_autoptr(GString) place = g_string_new(NULL);
        input_append_place(place, part->input, g_ascii_strtoll(row[2], NULL, 10));
        const char *cause = *row[3] ? row[3] : "its SQL fails";
        g_autoptr(GString) line = g_string_new(NULL);
        if (i > 0) {
            g_string_printf(line, "%s: %s", place->str, cause);
            faults_add_case(faults, line->str);
            continue;
        }
        g_string_printf(line, "%s%s at %s", subject, cause, place->str);
        faults_append_count(line, g_ascii_strtoll(row[0], NULL, 10), "such rows");
        if (!*row[3] && known && g_str_has_prefix(known->message, subject))
            g_string_append_printf(line, ": %s", known->message + strlen(subject));
        faults_add(faults, line->str, MISFIT_HINT);
    }
}

void misfits_find(Loader *loader, const CubeModel *cube, const GPtrArray *parts, const GError *known,
                  Faults *faults)
{
    for (size_t i = cube->n_stored; i < cube->columns->len && parts->len; i++) {
        g_autoptr(GPtrArray) rows = find_first(loader, cube, parts, i);
        if (rows)
            add_column(cube->columns->pdata[i], rows, parts, known, faults);
    }
}

void misfits_elaborate(Loader *loader, const CubeModel *cube, const GPtrArray *parts, GError **problem)
{
    g_auto(Faults) faults = faults_new();
    misfits_find(loader, cube, parts, *problem, &faults);
    if (faults.lines->len < 2)
        return;
    g_clear_error(problem);
    faults_check(&faults, problem);
}
