#include "mart/feed/ready.h"

#include "sources/extract/relation.h"

static bool says_yes(const char *cell)
{
    /* A job's status is often selected as it is, so the usual words for one that has not ended well are no.
     */
    static const char *const no[] = {"",          "false",       "f",          "no",      "n",
                                     "off",       "null",        "none",       "pending", "running",
                                     "waiting",   "started",     "queued",     "loading", "failed",
                                     "error",     "not ready",   "aborted",    "failure", "canceled",
                                     "cancelled", "in progress", "incomplete", "\\x00",   NULL};
    g_autofree char *word = g_strstrip(g_strdelimit(g_ascii_strdown(cell ? cell : "", -1), "_", ' '));
    char *end;
    double number = g_ascii_strtod(word, &end);
    return *end ? !g_strv_contains(no, word) : number > 0 || number < 0;
}

bool ready_ask(Db *db, const Feed *feed, Date date, bool *is_ready, GError **error)
{
    DateText day = date_text(date), next = date_text(date + 1);
    const Parameter parameters[] = {{"date", day.text}, {"from", day.text}, {"to", next.text}};
    g_autoptr(DbSql) sql = db_sql_of_user(db, feed->ready.sql, parameters, G_N_ELEMENTS(parameters), error);
    g_autoptr(GPtrArray) rows = sql ? db_ask(db, sql, error) : NULL;
    if (!rows) {
        g_prefix_error(error, "its `ready` query failed: ");
        return false;
    }
    *is_ready = rows->len && ((const GPtrArray *)rows->pdata[0])->len && says_yes(DB_ANSWER(rows, 0, 0));
    return true;
}
