#include "replica/reconcile/history.h"

#include "mart/batch_log.h"
#include "mart/catalog_sql.h"

bool verdict_is_equal(const Verdict *verdict)
{
    return verdict->missing + verdict->extra + verdict->changed == verdict->repaired && !verdict->columns;
}

static void append_count(GString *text, int64_t count, const char *words)
{
    if (count)
        g_string_append_printf(text, "%s%" G_GINT64_FORMAT " %s", text->len ? ", " : "", count, words);
}

char *verdict_describe(const Verdict *verdict)
{
    g_autoptr(GString) text = g_string_new(NULL);
    append_count(text, verdict->missing, "missing");
    append_count(text, verdict->extra, "extra");
    append_count(text, verdict->changed, "changed");
    append_count(text, verdict->repaired, "repaired");
    append_count(text, verdict->columns,
                 verdict->columns == 1 ? "column on one side" : "columns on one side");
    if (text->len == 0)
        g_string_append(text, "equal");
    append_count(text, verdict->moving, "still changing and not judged");
    return g_strdup_printf("%" G_GINT64_FORMAT " %s: %s", verdict->rows, verdict->rows == 1 ? "row" : "rows",
                           text->str);
}

static const char *outcome_of(const Reconciliation *run)
{
    return run->error                         ? "failed"
           : !verdict_is_equal(&run->verdict) ? "different"
           : run->verdict.repaired            ? "repaired"
                                              : "equal";
}

bool reconciliation_log(Catalog *catalog, const Reconciliation *run, GError **error)
{
    const Verdict *verdict = &run->verdict;
    g_autofree char *summary = run->error ? g_strdup(run->error) : verdict_describe(verdict);
    g_autofree char *detail = g_strdup_printf("reconcile %s with %s%s: %s", run->table, run->target,
                                              run->is_partial ? ", in part" : "", summary);
    BatchEntry entry = {.cube = run->replica ? run->replica : "",
                        .job = "reconcile",
                        .source_store = "database",
                        .source_table = run->table,
                        .target_store = "database",
                        .target_table = run->target,
                        .operation = verdict->repaired ? "update" : NULL,
                        .first = NO_DATE,
                        .last = NO_DATE,
                        .rows = verdict->rows,
                        .description = detail};
    BatchEnd end = {.outcome = outcome_of(run),
                    .is_completed = !run->error,
                    .error = run->error,
                    .started = run->started / G_USEC_PER_SEC,
                    .finished = run->finished / G_USEC_PER_SEC};
    int64_t id;
    g_autoptr(Transaction) transaction = catalog_begin_write(catalog, error);
    return transaction && batch_log_add(catalog, &entry, &end, &id, error) &&
           catalog_run(catalog, "INSERT INTO reconciliations VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                       BIND(INTEGER(id), TEXT(run->replica), TEXT(run->table), INTEGER(run->started),
                            INTEGER(run->finished), INTEGER(run->is_partial), TEXT(outcome_of(run)),
                            TEXT(summary), INTEGER(verdict->rows), INTEGER(verdict->missing),
                            INTEGER(verdict->extra), INTEGER(verdict->changed), INTEGER(verdict->repaired)),
                       error) &&
           transaction_commit(transaction, error);
}

static json_t *describe_run(const Rows *rows)
{
    static const char *const counts[] = {"rows", "missing", "extra", "changed", "repaired"};
    const char *outcome = rows_text(rows, 4), *summary = rows_text(rows, 5);
    json_t *run = json_pack("{sIsfsbssssss?}", "time", (json_int_t)rows_integer(rows, 1), "seconds",
                            (double)rows_integer(rows, 2) / G_USEC_PER_SEC, "partial",
                            rows_integer(rows, 3) != 0, "outcome", outcome, "summary", summary, "error",
                            g_str_equal(outcome, "failed") ? summary : NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        json_object_set_new(run, counts[i], json_integer(rows_integer(rows, 6 + (int)i)));
    return run;
}

json_t *reconciliations_last(Catalog *catalog, const char *replica, GError **error)
{
    /* Each table's last run that leaves no doubt, and then its last run of all. */
    g_auto(Rows) rows = catalog_rows(catalog,
                                     "SELECT name, finished, finished - started, is_partial, outcome, "
                                     "summary, rows, missing, extra, changed,"
                                     " repaired, max(batch) AS last FROM reconciliations WHERE replica = ?"
                                     " GROUP BY name, is_partial AND outcome = 'equal' ORDER BY last",
                                     BIND(TEXT(replica)));
    json_auto_t *runs = json_object();
    while (rows_next(&rows)) {
        const char *name = rows_text(&rows, 0);
        const char *earlier = json_string_value(json_object_get(json_object_get(runs, name), "outcome"));
        bool would_hide = rows_integer(&rows, 3) && g_str_equal(rows_text(&rows, 4), "equal") &&
                          g_strcmp0(earlier, "different") == 0;
        if (!would_hide)
            json_object_set_new(runs, name, describe_run(&rows));
    }
    return rows_finish(&rows, error) ? json_incref(runs) : NULL;
}
