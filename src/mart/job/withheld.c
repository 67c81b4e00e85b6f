#include "mart/job/withheld.h"

#include "base/sql.h"
#include "mart/feed/difference.h"
#include "mart/part_sql.h"

/* What an event keeps when it moves: its key, or else all that its feed supplies but the date. */
static Schema *identity_of_events(const Job *job)
{
    Schema *identity = schema_new();
    for (const Slot *slot = job->schema->slots; slot < job->schema->slots + job->schema->n_slots; slot++)
        if (job->key->len ? g_ptr_array_find_with_equal_func(job->key, slot->name, g_str_equal, NULL)
                          : !slot->origin && !g_str_equal(slot->name, job->cube->date->name))
            schema_add(identity, slot->name, slot->type, NULL);
    return identity;
}

static void append_event(GString *sql, const Schema *identity)
{
    g_string_append(sql, "hash(1");
    for (size_t i = 0; i < identity->n_slots; i++) {
        sql_name(g_string_append(sql, ", "), identity->slots[i].name);
        g_string_append(sql, identity->slots[i].type.kind == TYPE_TIMESTAMP ? "::TIME" : "");
    }
    g_string_append(sql, ") AS event");
}

static void append_side(GString *sql, const Schema *identity, const GPtrArray *parts, const GPtrArray *others,
                        int side)
{
    g_string_append_printf(sql, "SELECT %d AS side, ", side);
    append_event(sql, identity);
    g_string_append(sql, " FROM (");
    g_autoptr(GPtrArray) own = parts_without(parts, others);
    g_autoptr(GPtrArray) present = parts_present(own);
    parts_select(present, identity, sql);
    g_string_append_c(sql, ')');
}

static void append_gains(GString *sql, const Job *job, const GPtrArray *before, const GPtrArray *after)
{
    g_autoptr(Schema) identity = identity_of_events(job);
    g_string_append(sql, "(SELECT event, sum(side)::BIGINT AS gain FROM (");
    append_side(sql, identity, before, after, -1);
    g_string_append(sql, " UNION ALL ");
    append_side(sql, identity, after, before, 1);
    g_string_append(sql, ") GROUP BY event HAVING gain <> 0)");
}

bool withheld_note(Job *job, Date date, const GPtrArray *before, const GPtrArray *after, GError **error)
{
    if (job->cube->kind != CUBE_EVENTS)
        return true;
    g_autoptr(GString) sql =
        g_string_new("CREATE TABLE IF NOT EXISTS withheld (day INTEGER, event UBIGINT, gain BIGINT);");
    g_string_append_printf(sql, "INSERT INTO withheld SELECT %d, * FROM ", date);
    append_gains(sql, job, before, after);
    job->has_withheld = true;
    return duck_run(job->loader->duck, sql->str, error);
}

bool withheld_check(Job *job, Date date, const GPtrArray *before, const GPtrArray *after, GError **error)
{
    if (!job->has_withheld)
        return true;
    g_autoptr(GString) sql = g_string_new("SELECT coalesce(min(day)::VARCHAR, '') FROM withheld JOIN ");
    append_gains(sql, job, before, after);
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

/* A relation of each event's day, with its `side`. */
static void append_dated(GString *sql, const Job *job, const GPtrArray *parts, int side)
{
    g_autoptr(Schema) identity = identity_of_events(job);
    g_autoptr(GPtrArray) present = parts_present(parts);
    sql_name(g_string_append(sql, "SELECT "), job->cube->date->name);
    g_string_append_printf(sql, " - DATE '1970-01-01' AS day, %d AS side, ", side);
    append_event(sql, identity);
    g_string_append(sql, " FROM (");
    schema_add(identity, job->cube->date->name, job->cube->date->type, NULL);
    parts_select(present, identity, sql);
    g_string_append_c(sql, ')');
}

GArray *withheld_find_gained(Job *job, const GPtrArray *before, const GPtrArray *after,
                             const GPtrArray *stored, GError **error)
{
    g_autoptr(GString) sql = g_string_new(
        "WITH gained AS (SELECT event, min(day) AS first, max(day) AS last FROM (SELECT day, event FROM (");
    append_dated(sql, job, before, -1);
    g_string_append(sql, " UNION ALL ");
    append_dated(sql, job, after, 1);
    g_string_append(sql, ") GROUP BY ALL HAVING sum(side) > 0) GROUP BY event), found AS (SELECT day, first, "
                         "last, count(*) AS n,"
                         " count(*) OVER (PARTITION BY event) AS days FROM (");
    append_dated(sql, job, stored, 0);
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
