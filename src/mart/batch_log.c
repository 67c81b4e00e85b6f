#include "mart/batch_log.h"

#include "mart/catalog_sql.h"
#include "model/names.h"

#include <unistd.h>

/* Of the batch `own`: those of its job and dates that are still to be made good. No dates stands for any. */
#define EARLIER_ATTEMPTS                                                                                     \
    " earlier.is_outstanding AND earlier.cube = own.cube AND earlier.job = own.job AND earlier.id < own.id"  \
    " AND coalesce(earlier.first_date <= own.last_date AND earlier.last_date >= own.first_date, true)"

/* One attempt may have logged several problems, which count once. */
static bool count_retries(Catalog *catalog, int64_t id, GError **error)
{
    return catalog_run(catalog,
                       "UPDATE batches AS own SET retries = (SELECT count(DISTINCT pid || ' ' || started)"
                       " FROM batches AS earlier WHERE" EARLIER_ATTEMPTS
                       " AND (earlier.pid, earlier.started) <> (own.pid, own.started))"
                       " WHERE id = ? AND job <> 'reconcile'",
                       BIND(INTEGER(id)), error);
}

static bool make_good(Catalog *catalog, int64_t id, GError **error)
{
    return catalog_run(
        catalog,
        "UPDATE batches SET is_outstanding = 0 WHERE id IN (SELECT ?1 UNION ALL SELECT earlier.id"
        " FROM batches AS own, batches AS earlier WHERE own.id = ?1 AND" EARLIER_ATTEMPTS ")",
        BIND(INTEGER(id)), error);
}

static char *valid_text(const char *text)
{
    return text ? g_utf8_make_valid(text, -1) : NULL;
}

bool batch_log_add(Catalog *catalog, const BatchEntry *entry, const BatchEnd *end, int64_t *id,
                   GError **error)
{
    g_autofree char *description = valid_text(entry->description ? entry->description : "");
    g_autofree char *fault = valid_text(end->error);
    const BatchRequest *asked = entry->request;
    g_autofree char *request =
        asked ? g_strdup_printf("[%d,%d,%d,%d]", asked->today, asked->from, asked->to, asked->until) : NULL;
    int64_t added;
    if (!catalog_integer(
            catalog,
            "INSERT INTO batches (cube, job, source_store, source_table, target_store, target_table,"
            " granularity, operation, first_date, last_date, rows, description, outcome, completed,"
            " is_outstanding, error, version, started, finished, pid, request)"
            " VALUES (?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, nullif(?11, ?1), nullif(?12, ?1), nullif(?13, ?2), "
            "?14,"
            " ?15, ?16, NOT ?16, ?17, nullif(?18, 0), ?19, ?20, ?21, ?22) RETURNING id",
            BIND(INTEGER(NO_DATE), INTEGER(BATCH_NO_ROWS), TEXT(entry->cube), TEXT(entry->job),
                 TEXT(entry->source_store), TEXT(entry->source_table), TEXT(entry->target_store),
                 TEXT(entry->target_table), TEXT(entry->granularity), TEXT(entry->operation),
                 INTEGER(entry->first), INTEGER(entry->last), INTEGER(entry->rows), TEXT(description),
                 TEXT(end->outcome), INTEGER(end->is_completed), TEXT(fault), INTEGER(end->version),
                 INTEGER(end->started), INTEGER(end->finished ? end->finished : instant_now()),
                 INTEGER(getpid()), TEXT(request)),
            &added, error))
        return false;
    if (id)
        *id = added;
    return count_retries(catalog, added, error) && (!end->is_completed || make_good(catalog, added, error));
}

BatchEntry batch_entry_of_load(const char *cube, Date first, Date last, const char *description)
{
    return (BatchEntry){.cube = cube,
                        .job = "load",
                        .source_store = "feed",
                        .target_store = "mart",
                        .target_table = cube,
                        .granularity = "day",
                        .operation = "insert",
                        .first = first,
                        .last = last,
                        .rows = BATCH_NO_ROWS,
                        .description = description};
}

bool batch_log_begin(Catalog *catalog, const BatchEntry *entry, int64_t *id, GError **error)
{
    BatchEnd end = {.outcome = "running", .started = instant_now()};
    g_autoptr(Transaction) transaction = catalog_begin_write(catalog, error);
    return transaction && batch_log_add(catalog, entry, &end, id, error) &&
           catalog_mark_running(catalog, *id, error) && transaction_commit(transaction, error);
}

bool batch_log_complete(Catalog *catalog, int64_t id, const char *outcome, int64_t rows, unsigned retries,
                        GError **error)
{
    return catalog_run(
               catalog,
               "UPDATE batches SET outcome = ?2, completed = 1, rows = ?3, retries = retries + ?4,"
               " finished = ?5, version = (SELECT version FROM state) WHERE id = ?1",
               BIND(INTEGER(id), TEXT(outcome), INTEGER(rows), INTEGER(retries), INTEGER(instant_now())),
               error) &&
           make_good(catalog, id, error);
}

bool batch_log_fail(Catalog *catalog, int64_t id, const GError *failure, unsigned retries, GError **error)
{
    g_autofree char *message = valid_text(failure->message);
    return catalog_run(
        catalog,
        "UPDATE batches SET outcome = 'failed', error = ?2, retries = retries + ?3, finished = ?4"
        " WHERE id = ?1 AND NOT completed",
        BIND(INTEGER(id), TEXT(message), INTEGER(retries), INTEGER(instant_now())), error);
}

bool batch_log_cancel(Catalog *catalog, const char *cube, GError **error)
{
    return catalog_run(
        catalog,
        "UPDATE batches SET outcome = 'cancelled', finished = ?2 WHERE is_outstanding AND cube = ?1"
        " AND " BATCH_OUTCOME " = 'running'",
        BIND(TEXT(cube), INTEGER(instant_now())), error);
}

bool batch_log_parse_id(const char *text, int64_t *id, GError **error)
{
    if (g_ascii_string_to_signed(text, 10, 1, G_MAXINT64, id, NULL))
        return true;
    error_set(error, DAYBOOK_ERROR_USAGE, "%s is not the number of a batch", quoted(text).text);
    return error_hint(error, "`daybook log` lists them");
}

bool batch_log_refuse_unknown(int64_t id, GError **error)
{
    error_set(error, DAYBOOK_ERROR_UNKNOWN, "there is no batch %" G_GINT64_FORMAT, id);
    return error_hint(error, "`daybook log` lists them");
}
