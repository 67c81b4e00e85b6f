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

GHashTable *query_touched(const Query *query)
{
    return fields_of(query, reach_add_measure);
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
    g_autoptr(GHashTable) touched = query_touched(query);
    for (guint i = 0; rights->also_shown && i < rights->also_shown->len; i++)
        reach_add_field(rights->also_shown->pdata[i], touched);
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

/* Sets `rows` to the union of the grants' rows, or to NULL if that is all. A `detail` that tests `unless` is
 * left out, and so is any other grant that hides it. */
static bool unite_rows(const Query *query, const GPtrArray *chosen, const User *user, const Field *unless,
                       Condition **rows, GError **error)
{
    g_autoptr(Condition) any = condition_new_group(CONDITION_ANY);
    for (guint i = 0; i < chosen->len; i++) {
        const Grant *grant = chosen->pdata[i];
        g_autoptr(Condition) all = condition_new_group(CONDITION_ALL);
        if (!add_condition(all, grant, grant->where, user, error) ||
            !add_condition(all, grant, detail_of(query, grant), user, error))
            return false;
        if (unless && reach_tests(all, unless))
            g_ptr_array_remove_index(all->children, all->children->len - 1);
        else if (unless && g_hash_table_contains(grant->hidden, unless))
            continue;
        if (!all->children->len)
            return true;
        g_ptr_array_add(any->children, g_steal_pointer(&all));
    }
    *rows = g_steal_pointer(&any);
    return true;
}

static bool restrict_rows(Query *query, const GPtrArray *chosen, const User *user, GError **error)
{
    Condition *visible = NULL;
    if (!unite_rows(query, chosen, user, NULL, &visible, error))
        return false;
    query->visible = visible;
    if (visible)
        g_ptr_array_insert(query->where->children, 0, visible);
    return true;
}

/* `chosen` is NULL for an administrator. */
static bool choose_deciders(Query *query, const GPtrArray *chosen, const User *user, GError **error)
{
    const Loans *loans = query->cube->loans;
    g_autoptr(GHashTable) touched = cube_model_worst(query->cube) ? query_touched(query) : NULL;
    if (!touched || !g_hash_table_contains(touched, loans->worst))
        return true;
    query->deciders = condition_new_group(CONDITION_ALL);
    if (loans->closed) {
        Condition *is_open = condition_new_group(CONDITION_NOT);
        g_ptr_array_add(is_open->children, condition_copy(loans->closed));
        g_ptr_array_add(query->deciders->children, is_open);
    }
    Condition *seen = NULL;
    if (chosen && !unite_rows(query, chosen, user, loans->worst, &seen, error))
        return false;
    if (seen)
        g_ptr_array_add(query->deciders->children, seen);
    return true;
}

static bool show_key(const CubeModel *cube, const GPtrArray *grants)
{
    for (guint i = 0; i < grants->len; i++)
        for (guint j = 0; j < cube->key->len; j++)
            if (g_hash_table_contains(((const Grant *)grants->pdata[i])->hidden,
                                      cube_model_key_field(cube, j)))
                return false;
    return true;
}

bool query_rights_apply(Query *query, const Rights *rights, GError **error)
{
    query->is_detail |= rights->is_detail || is_detail(query);
    if (!rights->grants)
        return choose_deciders(query, NULL, NULL, error);
    g_autoptr(GPtrArray) chosen = choose_grants(query, rights, error);
    if (!chosen)
        return false;
    query->hides_key = !show_key(query->cube, chosen);
    for (guint i = 0; i < rights->grants->len; i++)
        query->is_narrowed |= !covers(query, chosen, rights->grants->pdata[i]);
    return restrict_rows(query, chosen, rights->user, error) &&
           choose_deciders(query, chosen, rights->user, error);
}
