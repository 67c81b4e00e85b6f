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

static void append_side(GString *sql, const Schema *identity, const GPtrArray *parts, const GPtrArray *others,
                        int side)
{
    g_string_append_printf(sql, "SELECT %d AS side, hash(1", side);
    for (size_t i = 0; i < identity->n_slots; i++) {
        sql_name(g_string_append(sql, ", "), identity->slots[i].name);
        g_string_append(sql, identity->slots[i].type.kind == TYPE_TIMESTAMP ? "::TIME" : "");
    }
    g_string_append(sql, ") AS event FROM (");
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
