#include "replica/reconcile/table_run.h"

void reconcile_note(const ReconcileRequest *request, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    request->note(text, request->data);
}

static int64_t faults_of(const Verdict *verdict)
{
    return verdict->missing + verdict->extra + verdict->changed;
}

/* A replica's table may have been given columns of its own, which no stream writes. */
static void list_columns(TableRun *run, const Pairing *pairing)
{
    for (Side side = 0; side < (run->record.replica ? SIDE_TARGET : N_SIDES); side++) {
        listing_add_lone_columns(&run->request->listing, pairing, side);
        run->record.verdict.columns += pairing->lone[side]->len;
    }
    if (run->record.verdict.columns)
        reconcile_note(run->request, "%s: --skip COLUMN leaves out a column that one side lacks",
                       run->record.table);
}

static bool verify(TableRun *run, const Pairing *pairing, GError **error)
{
    Verdict left = {0};
    int64_t unlisted;
    g_autoptr(Inquiry) inquiry = inquiry_run(pairing, run->request->where, run->follower, error);
    if (!inquiry || !listing_add(NULL, pairing, inquiry, &left, &unlisted, error))
        return false;
    run->record.verdict.repaired = MAX(faults_of(&run->record.verdict) - faults_of(&left), 0);
    if (faults_of(&left))
        reconcile_note(
            run->request,
            "%s: rows that still differ: %" G_GINT64_FORMAT
            ". The target's key or types may have no room for them, or either side has changed since",
            run->record.table, faults_of(&left));
    return true;
}

bool table_run_compare(TableRun *run, const Pairing *pairing, GError **error)
{
    const ReconcileRequest *request = run->request;
    Verdict *verdict = &run->record.verdict;
    g_autoptr(Inquiry) inquiry = inquiry_run(pairing, request->where, run->follower, error);
    if (!inquiry)
        return false;
    list_columns(run, pairing);
    verdict->rows = inquiry_source_rows(inquiry);
    verdict->moving = inquiry_moving_rows(inquiry);
    int64_t unlisted;
    if (!listing_add(&request->listing, pairing, inquiry, verdict, &unlisted, error))
        return false;
    if (unlisted)
        reconcile_note(request,
                       "%s: rows that differ and are not listed: %" G_GINT64_FORMAT "; --limit 0 lists all",
                       run->record.table, unlisted);
    if (!request->repairs || !faults_of(verdict))
        return true;
    if ((run->allow_repair && !run->allow_repair(pairing, run->data, error)) ||
        !repair_faults(&(RepairSite){pairing, run->record.target, run->record.replica}, inquiry, error))
        return false;
    g_clear_pointer(&inquiry, inquiry_free);
    return verify(run, pairing, error);
}

bool table_run_finish(TableRun *run, const GError *failure, GError **error)
{
    const ReconcileRequest *request = run->request;
    run->record.finished = g_get_real_time();
    run->record.is_partial = request->where || request->skip;
    /* A target's complaint may quote the row. */
    if (failure)
        run->record.error =
            request->repairs && faults_of(&run->record.verdict) ? "the repair failed" : failure->message;
    request->tell(&run->record, failure, request->data);
    return !request->catalog || reconciliation_log(request->catalog, &run->record, error);
}

static Pairing *pair_tables(Database *const *databases, const char *const *tables,
                            const ReconcileRequest *request, GError **error)
{
    g_autoptr(Db) source = db_connect(databases[SIDE_SOURCE], error);
    g_autoptr(Shape) ours = source ? shape_read(source, tables[SIDE_SOURCE], error) : NULL;
    g_autoptr(Db) target = ours ? db_connect(databases[SIDE_TARGET], error) : NULL;
    g_autoptr(Shape) theirs = target ? shape_read(target, tables[SIDE_TARGET], error) : NULL;
    if (!theirs)
        return NULL;
    g_autoptr(Pairing) pairing = pairing_new((const Database *const *)databases, (Shape *[]){ours, theirs},
                                             request->key, request->skip, error);
    if (!pairing || (request->repairs && !repair_check_apart(pairing, (Db *[]){source, target}, error)))
        return NULL;
    if (!pairing->has_key)
        reconcile_note(request,
                       "the tables have no key, so a changed row shows as one missing and one extra; "
                       "--key COLUMN names one");
    return g_steal_pointer(&pairing);
}

bool reconcile_tables(Database *const *databases, const char *const *tables, const ReconcileRequest *request,
                      GError **error)
{
    TableRun run = {request, .record = {.table = tables[SIDE_SOURCE],
                                        .target = tables[SIDE_TARGET],
                                        .started = g_get_real_time()}};
    for (Side side = 0; request->jobs && side < N_SIDES; side++)
        databases[side]->jobs = request->jobs;
    g_autoptr(GError) failure = NULL;
    g_autoptr(Pairing) pairing = pair_tables(databases, tables, request, &failure);
    if (pairing) {
        run.record.target = pairing->shape[SIDE_TARGET]->quoted;
        table_run_compare(&run, pairing, &failure);
    }
    return table_run_finish(&run, failure, error);
}
