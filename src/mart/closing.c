#include "mart/closing.h"

#include "mart/batch_log.h"
#include "mart/catalog_sql.h"
#include "mart/lock.h"

bool closing_load(Catalog *catalog, const char *cube, Date *through, GError **error)
{
    int64_t date;
    bool is_read = catalog_integer(catalog, "SELECT coalesce(max(through), ?) FROM closings WHERE cube = ?",
                                   BIND(INTEGER(NO_DATE), TEXT(cube)), &date, error);
    *through = (Date)date;
    return is_read;
}

/* A mistyped year would hold every night's load. */
static bool check_has_come(Catalog *catalog, const char *cube, Date through, GError **error)
{
    int64_t latest;
    if (!catalog_integer(
            catalog,
            "SELECT max(unixepoch('now', 'localtime') / 86400, coalesce(max(date), 0)) FROM parts"
            " WHERE cube = ? AND died IS NULL",
            BIND(TEXT(cube)), &latest, error))
        return false;
    if (through <= latest)
        return true;
    error_set(error, DAYBOOK_ERROR_USAGE, "cannot close %s, which has not come yet", date_text(through).text);
    return error_hint(error, "give a date up to %s", date_text((Date)latest).text);
}

static char *describe_closing(Date was, Date through)
{
    if (through == NO_DATE)
        return g_strdup(was == NO_DATE ? "no date was closed" : "reopened all dates");
    return g_strdup_printf(through == was  ? "already closed through %s"
                           : through > was ? "closed through %s"
                                           : "reopened the dates after %s",
                           date_text(through).text);
}

/* The log's dates are those that were closed or opened. */
static bool log_closing(Catalog *catalog, const char *cube, Date was, Date through, const char *description,
                        GError **error)
{
    Date last = MAX(was, through);
    int64_t first = (int64_t)MIN(was, through) + 1;
    if (MIN(was, through) == NO_DATE &&
        !catalog_integer(
            catalog, "SELECT coalesce(min(min(date), ?2), ?2) FROM parts WHERE cube = ?1 AND died IS NULL",
            BIND(TEXT(cube), INTEGER(last)), &first, error))
        return false;
    BatchEntry entry = {.cube = cube,
                        .job = "close",
                        .target_store = "mart",
                        .target_table = cube,
                        .granularity = "day",
                        .first = (Date)first,
                        .last = last,
                        .rows = BATCH_NO_ROWS,
                        .description = description};
    BatchEnd end = {
        .outcome = through > was ? "closed" : "reopened", .is_completed = true, .started = instant_now()};
    return batch_log_add(catalog, &entry, &end, NULL, error);
}

static bool store_closing(Catalog *catalog, const char *cube, Date was, Date through, const char *description,
                          GError **error)
{
    g_autoptr(Transaction) transaction = catalog_begin_write(catalog, error);
    return transaction &&
           catalog_run(catalog, "REPLACE INTO closings (cube, through) VALUES (?, ?)",
                       BIND(TEXT(cube), INTEGER(through)), error) &&
           catalog_run(catalog, "DELETE FROM closings WHERE through = ?", BIND(INTEGER(NO_DATE)), error) &&
           log_closing(catalog, cube, was, through, description, error) &&
           transaction_commit(transaction, error);
}

char *closing_set(const Model *model, const CubeModel *cube, Date through, bool may_reopen, GError **error)
{
    g_autoptr(Catalog) catalog = catalog_open(model->home, error);
    g_autoptr(Lock) lock = catalog ? lock_writer(model->home, cube->name, error) : NULL;
    Date was;
    if (!lock || !closing_load(catalog, cube->name, &was, error) ||
        (through > was && !check_has_come(catalog, cube->name, through, error)))
        return NULL;
    if (through < was && !may_reopen) {
        error_set(error, DAYBOOK_ERROR_USAGE, "%s is closed through %s, which is later", cube->name,
                  date_text(was).text);
        error_hint(error, "to open the dates after %s again, add --reopen", date_text(through).text);
        return NULL;
    }
    g_autofree char *description = describe_closing(was, through);
    return through == was || store_closing(catalog, cube->name, was, through, description, error)
               ? g_steal_pointer(&description)
               : NULL;
}
