#include "mart/job/withheld.h"

#include "mart/job/traces.h"

/* Each event of the parts, with its `day` and this `side`. */
static bool append_side(GString *sql, Job *job, const GPtrArray *parts, int side, GError **error)
{
    g_string_append_printf(sql, "SELECT day, event, %d AS side FROM (", side);
    if (!traces_select(job, parts, sql, error))
        return false;
    g_string_append_c(sql, ')');
    return true;
}

/* The events that go, on side -1, and those that come. */
static bool append_changes(GString *sql, Job *job, const GPtrArray *before, const GPtrArray *after,
                           GError **error)
{
    g_autoptr(GPtrArray) going = parts_without(before, after);
    g_autoptr(GPtrArray) coming = parts_without(after, before);
    return append_side(sql, job, going, -1, error) &&
           append_side(g_string_append(sql, " UNION ALL "), job, coming, 1, error);
}

static bool append_gains(GString *sql, Job *job, const GPtrArray *before, const GPtrArray *after,
                         GError **error)
{
    g_string_append(sql, "(SELECT event, sum(side)::BIGINT AS gain FROM (");
    if (!append_changes(sql, job, before, after, error))
        return false;
    g_string_append(sql, ") GROUP BY event HAVING gain <> 0)");
    return true;
}

bool withheld_note(Job *job, Date date, const GPtrArray *before, const GPtrArray *after, GError **error)
{
    if (job->cube->kind != CUBE_EVENTS)
        return true;
    g_autoptr(GString) sql =
        g_string_new("CREATE TABLE IF NOT EXISTS withheld (day INTEGER, event UBIGINT, gain BIGINT);");
    g_string_append_printf(sql, "INSERT INTO withheld SELECT %d, * FROM ", date);
    job->has_withheld = true;
    return append_gains(sql, job, before, after, error) && duck_run(job->loader->duck, sql->str, error);
}

bool withheld_check(Job *job, Date date, const GPtrArray *before, const GPtrArray *after, GError **error)
{
    if (!job->has_withheld)
        return true;
    g_autoptr(GString) sql = g_string_new("SELECT coalesce(min(day)::VARCHAR, '') FROM withheld JOIN ");
    if (!append_gains(sql, job, before, after, error))
        return false;
    g_string_append_printf(sql, " AS own USING (event) WHERE own.gain * withheld.gain < 0 AND day <> %d",
                           date);
    g_autofree char *found = loader_ask(job->loader, sql->str, error);
    if (!found || !*found)
        return found != NULL;
    if (!withheld_note(job, date, before, after, error))
        return false;
    error_set(error, DAYBOOK_ERROR_INPUT,
              "%s is held: rows have moved between it and %s, which stays as it is", date_text(date).text,
              date_text((Date)g_ascii_strtoll(found, NULL, 10)).text);
    return error_hint(error, "`daybook refresh --accept` publishes both dates");
}

GArray *withheld_find_gained(Job *job, const GPtrArray *before, const GPtrArray *after,
                             const GPtrArray *stored, GError **error)
{
    g_autoptr(GString) sql = g_string_new(
        "WITH gained AS (SELECT event, min(day) AS first, max(day) AS last FROM (SELECT day, event FROM (");
    if (!append_changes(sql, job, before, after, error))
        return NULL;
    g_string_append(sql, ") GROUP BY ALL HAVING sum(side) > 0) GROUP BY event), found AS (SELECT day, first, "
                         "last, count(*) AS n,"
                         " count(*) OVER (PARTITION BY event) AS days FROM (");
    if (!append_side(sql, job, stored, 0, error))
        return NULL;
    g_string_append(sql,
                    ") JOIN gained USING (event) GROUP BY day, event, first, last)"
                    " SELECT coalesce(string_agg(match, ' '), '') FROM (SELECT concat_ws(' ', day, max(last),"
                    " sum(CASE WHEN days = 1 THEN n ELSE 0 END)) AS match FROM found WHERE day <> first OR "
                    "day <> last GROUP BY day)");
    g_autofree char *found = loader_ask(job->loader, sql->str, error);
    if (!found)
        return NULL;
    GArray *matches = g_array_new(false, false, sizeof(Match));
    for (char *at = found; *at;) {
        Match match = {.date = (Date)g_ascii_strtoll(at, &at, 10)};
        match.gained_until = (Date)g_ascii_strtoll(at, &at, 10);
        match.unique = g_ascii_strtoll(at, &at, 10);
        g_array_append_val(matches, match);
    }
    g_array_sort(matches, date_compare);
    return matches;
}
