#include "query/lacking_rights.h"

#include "model/reach.h"

typedef struct {
    const Field *field;  /* the lacking column's own */
    GHashTable *reached; /* it, and all that is worked out from it */
} Lack;

static Value blank_of(G_GNUC_UNUSED const Condition *leaf, G_GNUC_UNUSED void *data)
{
    return VALUE_NONE;
}

/* Whether the blank could let a row through. Without `is_wanted`, failing the condition lets it through. */
static bool may_admit(const Lack *lack, const Condition *condition, bool is_wanted)
{
    g_autoptr(GPtrArray) tested = reach_list(condition);
    bool is_reached = false, is_all_blank = true;
    for (guint i = 0; i < tested->len; i++) {
        const Field *field = tested->pdata[i];
        is_reached |= g_hash_table_contains(lack->reached, field);
        is_all_blank &= field->column == lack->field->column;
    }
    if (!is_reached || is_all_blank)
        return is_reached && condition_holds(condition, blank_of, NULL) == is_wanted;
    for (guint i = 0; condition->children && i < condition->children->len; i++)
        if (may_admit(lack, condition->children->pdata[i], is_wanted ^ (condition->kind == CONDITION_NOT)))
            return true;
    return !condition->children;
}

/* Replaces one of the grant's conditions, if it has it. */
static bool narrow(const Rights *rights, const Grant *grant, json_t **spelling, GHashTable *lacking,
                   GError **error)
{
    if (!*spelling)
        return true;
    g_autoptr(Condition) condition = grant_condition(grant, *spelling, rights->user->attributes, error);
    if (!condition)
        return false;
    json_auto_t *all = json_pack("[O]", *spelling);
    GHashTableIter each;
    g_hash_table_iter_init(&each, lacking);
    for (void *field; g_hash_table_iter_next(&each, &field, NULL);) {
        g_autoptr(GHashTable) reached = g_hash_table_new(NULL, NULL);
        g_hash_table_add(reached, field);
        reach_add_dependents(grant->cube, reached);
        if (may_admit(&(Lack){field, reached}, condition, true))
            json_array_append_new(all, json_pack("{s{sn}}", ((const Field *)field)->name, "not"));
    }
    if (json_array_size(all) > 1) {
        json_decref(*spelling);
        *spelling = json_pack("{sO}", "all", all);
    }
    return true;
}

bool rights_bar_lacking(Rights *rights, GHashTable *lacking, GError **error)
{
    if (!rights->grants || !lacking || g_hash_table_size(lacking) == 0)
        return true;
    g_autoptr(GPtrArray) given = rights->grants;
    rights->grants = g_ptr_array_new_with_free_func((GDestroyNotify)grant_free);
    for (guint i = 0; i < given->len; i++) {
        Grant *grant = g_memdup2(given->pdata[i], sizeof(Grant));
        json_incref(grant->where);
        json_incref(grant->detail);
        g_hash_table_ref(grant->hidden);
        g_ptr_array_add(rights->grants, grant);
        if (!narrow(rights, grant, &grant->where, lacking, error) ||
            !narrow(rights, grant, &grant->detail, lacking, error))
            return false;
    }
    return true;
}
