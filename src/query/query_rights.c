#include "query/query_rights.h"

#include "model/names.h"
#include "model/reach.h"

/* `add_measure` decides which of a measure's fields count. */
static GHashTable *fields_of(const Query *query, void (*add_measure)(const Measure *, GHashTable *))
{
    GHashTable *fields = g_hash_table_new(NULL, NULL);
    const Grouping *rows = query->groupings->pdata[0];
    for (guint i = 0; i < rows->fields->len; i++)
        reach_add_field(rows->fields->pdata[i], fields);
    for (guint i = 0; i < rows->order->len; i++)
        if (g_array_index(rows->order, OrderKey, i).field)
            reach_add_field(g_array_index(rows->order, OrderKey, i).field, fields);
    for (guint i = 0; i < query->measures->len; i++)
        add_measure(query->measures->pdata[i], fields);
    reach_add_condition(query->where, add_measure, fields);
    reach_add_condition(query->having, add_measure, fields);
    return fields;
}

static bool is_detail(const Query *query)
{
    g_autoptr(GHashTable) revealed = fields_of(query, reach_add_revealed);
    return query->is_list || reach_common(revealed, query->cube->identifying);
}

static bool refuse_fields(const Rights *rights, GHashTable *touched, GError **error)
{
    g_autoptr(GPtrArray) culprits = g_ptr_array_new();
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < rights->grants->len; i++) {
        const Field *field = reach_common(touched, ((const Grant *)rights->grants->pdata[i])->hidden);
        if (g_ptr_array_find(culprits, field, NULL))
            continue;
        g_string_append_printf(names, "%s%s", culprits->len ? " and " : "", quoted(field->name).text);
        g_ptr_array_add(culprits, (void *)field);
    }
    error_set(error, DAYBOOK_ERROR_DENIED, "none of your roles shows %s together", names->str);
    return error_hint(error, "ask for them in separate queries");
}

static GPtrArray *choose_grants(const Query *query, const Rights *rights, GError **error)
{
    g_autoptr(GHashTable) touched = fields_of(query, reach_add_measure);
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    bool is_shown = false;
    for (guint i = 0; i < rights->grants->len; i++) {
        const Grant *grant = rights->grants->pdata[i];
        if (reach_common(touched, grant->hidden))
            continue;
        is_shown = true;
        if (grant->may_export || !rights->is_export)
            g_ptr_array_add(chosen, (void *)grant);
    }
    if (chosen->len)
        return g_steal_pointer(&chosen);
    if (is_shown) {
        error_set(error, DAYBOOK_ERROR_DENIED, "your roles do not allow exporting this");
        error_hint(error, "ask an administrator for a role that does");
    } else {
        refuse_fields(rights, touched, error);
    }
    return NULL;
}

static const json_t *detail_of(const Query *query, const Grant *grant)
{
    return query->is_detail ? grant->detail : NULL;
}

/* Whether the chosen grants surely give every row that this one counts in totals. */
static bool covers(const Query *query, const GPtrArray *chosen, const Grant *other)
{
    for (guint i = 0; i < chosen->len; i++) {
        const Grant *grant = chosen->pdata[i];
        if (!detail_of(query, grant) && (!grant->where || json_equal(grant->where, other->where)))
            return true;
    }
    return false;
}

static bool add_condition(Condition *all, const Grant *grant, const json_t *spelling, const User *user,
                          GError **error)
{
    Condition *condition = spelling ? grant_condition(grant, spelling, user->attributes, error) : NULL;
    if (condition)
        g_ptr_array_add(all->children, condition);
    return condition || !spelling;
}

static bool restrict_rows(Query *query, const GPtrArray *chosen, const User *user, GError **error)
{
    g_autoptr(Condition) visible = condition_new_group(CONDITION_ANY);
    for (guint i = 0; i < chosen->len; i++) {
        const Grant *grant = chosen->pdata[i];
        if (!grant->where && !detail_of(query, grant))
            return true;
        Condition *rows = condition_new_group(CONDITION_ALL);
        g_ptr_array_add(visible->children, rows);
        if (!add_condition(rows, grant, grant->where, user, error) ||
            !add_condition(rows, grant, detail_of(query, grant), user, error))
            return false;
    }
    query->visible = visible;
    g_ptr_array_insert(query->where->children, 0, g_steal_pointer(&visible));
    return true;
}

static bool show_key(const CubeModel *cube, const GPtrArray *grants)
{
    for (guint i = 0; i < grants->len; i++)
        for (guint j = 0; j < cube->key->len; j++)
            if (g_hash_table_contains(((const Grant *)grants->pdata[i])->hidden,
                                      cube->fields->pdata[((const Column *)cube->key->pdata[j])->index]))
                return false;
    return true;
}

bool query_rights_apply(Query *query, const Rights *rights, GError **error)
{
    query->is_detail |= is_detail(query);

    if (!rights->grants)
        return true;
    g_autoptr(GPtrArray) chosen = choose_grants(query, rights, error);
    if (!chosen)
        return false;
    query->hides_key = !show_key(query->cube, chosen);
    for (guint i = 0; i < rights->grants->len; i++)
        query->is_narrowed |= !covers(query, chosen, rights->grants->pdata[i]);
    return restrict_rows(query, chosen, rights->user, error);
}
