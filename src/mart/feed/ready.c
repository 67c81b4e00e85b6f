#include "mart/feed/ready.h"

#include "model/names.h"
#include "sources/extract/relation.h"

/* A job's status is often selected as it is. A word that is not known may mean that the job is half done. */
static bool read_answer(const char *cell, bool *is_yes, GError **error)
{
    static const char *const yes[] = {"true",     "t",         "yes",      "y",       "on",
                                      "ok",       "ready",     "done",     "success", "succeeded",
                                      "complete", "completed", "finished", "\\x01",   NULL};
    static const char *const no[] = {
        "false",   "f",       "no",      "n",        "off",       "none",        "not ready",  "pending",
        "queued",  "waiting", "started", "running",  "loading",   "in progress", "incomplete", "failed",
        "failure", "error",   "aborted", "canceled", "cancelled", "\\x00",       NULL};
    g_autofree char *word = g_strstrip(g_strdelimit(g_ascii_strdown(cell ? cell : "", -1), "_", ' '));
    char *end;
    double number = g_ascii_strtod(word, &end);
    bool is_dated = date_parse(word, MIN(strlen(word), sizeof(DateText) - 1), &(Date){0});
    *is_yes = *end ? is_dated || g_strv_contains(yes, word) : number > 0 || number < 0;
    if (*is_yes || !*end || g_strv_contains(no, word))
        return true;
    error_set(error, DAYBOOK_ERROR_INPUT, "its `ready` query gave %s, which is neither yes nor no",
              quoted(cell).text);
    return error_hint(
        error, "compare it with the value that means ready, as in SELECT count(*) ... WHERE state = 'done'");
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
    return read_answer(rows->len ? DB_ANSWER(rows, 0, 0) : NULL, is_ready, error);
}
