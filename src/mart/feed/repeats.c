#include "mart/feed/repeats.h"

#include "base/sql.h"
#include "mart/part_sql.h"

#include <string.h>

static bool all_have(const GPtrArray *parts, const Slot *slot)
{
    for (guint i = 0; i < parts->len; i++) {
        const Slot *stored = schema_find(((const Part *)parts->pdata[i])->schema, slot->name);
        if (!stored || !type_equal(stored->type, slot->type))
            return false;
    }
    return true;
}

/* The date is the first slot of `compared`. */
static void append_hashes(GString *sql, const GPtrArray *parts, const Schema *compared)
{
    g_string_append(sql, "(SELECT ");
    sql_name(sql, compared->slots[0].name);
    g_string_append(sql, " AS day, hash(1");
    for (size_t i = 1; i < compared->n_slots; i++) {
        g_string_append(sql, ", ");
        sql_name(sql, compared->slots[i].name);
        g_string_append(sql, compared->slots[i].type.kind == TYPE_TIMESTAMP ? "::TIME" : "");
    }
    g_string_append(sql, ") AS hash FROM (");
    parts_select(parts, compared, sql);
    g_string_append(sql, "))");
}

GPtrArray *repeats_find(Loader *loader, const Schema *schema, const char *date, const GPtrArray *lost,
                        const GPtrArray *gained, const GPtrArray *replaced, GError **error)
{
    if (lost->len == 0 || gained->len == 0)
        return parts_new();
    g_autoptr(Schema) compared = schema_new();
    schema_add(compared, date, (Type){.kind = TYPE_DATE}, NULL);
    for (size_t i = 0; i < schema->n_slots; i++) {
        const Slot *slot = &schema->slots[i];
        if (!slot->origin && !g_str_equal(slot->name, date) && all_have(lost, slot) &&
            all_have(replaced, slot))
            schema_add(compared, slot->name, slot->type, NULL);
    }

    g_autoptr(GString) sql = g_string_new("WITH lost AS (SELECT day, hash, count(*) AS n FROM ");
    append_hashes(sql, lost, compared);
    g_string_append(sql,
                    " GROUP BY ALL), gained AS (SELECT hash, sum(n) AS n FROM (SELECT hash, 1 AS n FROM ");
    append_hashes(sql, gained, compared);
    g_string_append(sql, " UNION ALL SELECT hash, -1 FROM ");
    append_hashes(sql, replaced, compared);
    g_string_append(sql, ") SEMI JOIN lost USING (hash) GROUP BY hash)"
                         " SELECT coalesce(string_agg(day), '') FROM (SELECT day FROM lost"
                         " LEFT JOIN gained USING (hash) GROUP BY day"
                         " HAVING 2 * sum(least(lost.n, greatest(gained.n, 0))) >= sum(lost.n))");
    g_autofree char *dates = loader_ask(loader, sql->str, error);
    if (!dates)
        return NULL;
    GPtrArray *found = parts_new();
    for (guint i = 0; i < lost->len; i++)
        if (strstr(dates, date_text(((const Part *)lost->pdata[i])->date).text))
            g_ptr_array_add(found, part_ref(lost->pdata[i]));
    return found;
}
