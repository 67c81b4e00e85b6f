#include "query/rights.h"

#include "model/names.h"
#include "model/reach.h"

static GPtrArray *grants_of(const Model *model, const CubeModel *cube, const User *user)
{
    GPtrArray *grants = g_ptr_array_new();
    for (guint i = 0; i < model->roles->len; i++) {
        const Role *role = model->roles->pdata[i];
        if (!g_strv_contains((const char *const *)user->roles, role->name))
            continue;
        for (guint j = 0; j < role->grants->len; j++)
            if (((const Grant *)role->grants->pdata[j])->cube == cube)
                g_ptr_array_add(grants, role->grants->pdata[j]);
    }
    return grants;
}

static bool some_grant_shows(const Rights *rights, GHashTable *fields)
{
    for (guint i = 0; rights->grants && i < rights->grants->len; i++)
        if (!reach_common(fields, ((const Grant *)rights->grants->pdata[i])->hidden))
            return true;
    return !rights->grants;
}

bool rights_show_field(const Rights *rights, const Field *field)
{
    g_autoptr(GHashTable) fields = g_hash_table_new(NULL, NULL);
    reach_add_field(field, fields);
    return some_grant_shows(rights, fields);
}

bool rights_show_measure(const Rights *rights, const Measure *measure)
{
    g_autoptr(GHashTable) fields = g_hash_table_new(NULL, NULL);
    reach_add_measure(measure, fields);
    return some_grant_shows(rights, fields);
}

/* Whether some grant that hides nothing surely lists every row that this one does. */
static bool is_covered(const Rights *rights, const Grant *grant)
{
    for (guint i = 0; i < rights->grants->len; i++) {
        const Grant *other = rights->grants->pdata[i];
        if (!g_hash_table_size(other->hidden) && !other->detail &&
            (!other->where || json_equal(other->where, grant->where)))
            return true;
    }
    return false;
}

bool rights_field_narrows(const Rights *rights, const Field *field)
{
    for (guint i = 0; rights->grants && i < rights->grants->len; i++) {
        const Grant *grant = rights->grants->pdata[i];
        if (g_hash_table_contains(grant->hidden, field) && !is_covered(rights, grant))
            return true;
    }
    return false;
}

static bool shows_every_field(const Rights *rights)
{
    for (guint i = 0; rights->grants && i < rights->grants->len; i++)
        if (!g_hash_table_size(((const Grant *)rights->grants->pdata[i])->hidden))
            return true;
    return !rights->grants;
}

static bool shows_hierarchy(const Rights *rights, const Hierarchy *hierarchy)
{
    for (guint i = 0; i < hierarchy->levels->len; i++)
        if (!rights_show_field(rights, hierarchy->levels->pdata[i]))
            return false;
    return true;
}

static CubeModel *shown_copy(const Rights *rights)
{
    const CubeModel *cube = rights->cube;
    CubeModel *shown = g_new(CubeModel, 1);
    *shown = (CubeModel){
        .fields = g_ptr_array_new(), .hierarchies = g_ptr_array_new(), .measures = g_ptr_array_new()};
    for (guint i = 0; i < cube->fields->len; i++)
        if (rights_show_field(rights, cube->fields->pdata[i]))
            g_ptr_array_add(shown->fields, cube->fields->pdata[i]);
    for (guint i = 0; i < cube->hierarchies->len; i++)
        if (shows_hierarchy(rights, cube->hierarchies->pdata[i]))
            g_ptr_array_add(shown->hierarchies, cube->hierarchies->pdata[i]);
    for (guint i = 0; i < cube->measures->len; i++)
        if (rights_show_measure(rights, cube->measures->pdata[i]))
            g_ptr_array_add(shown->measures, cube->measures->pdata[i]);
    return shown;
}

Rights *rights_new(const Model *model, const CubeModel *cube, const User *user)
{
    Rights *rights = g_new(Rights, 1);
    *rights = (Rights){cube, user, user_is_admin(user) ? NULL : grants_of(model, cube, user), cube, false,
                       NULL, false};
    if (!shows_every_field(rights))
        rights->shown = shown_copy(rights);
    return rights;
}

void rights_free(Rights *rights)
{
    if (rights->shown != rights->cube) {
        g_ptr_array_unref(rights->shown->fields);
        g_ptr_array_unref(rights->shown->hierarchies);
        g_ptr_array_unref(rights->shown->measures);
        g_free((void *)rights->shown);
    }
    g_clear_pointer(&rights->grants, g_ptr_array_unref);
    g_free(rights);
}

RightsSummary rights_summary(const Rights *rights)
{
    if (!rights->grants)
        return (RightsSummary){true, true, true, true};
    RightsSummary summary = {.has_grant = rights->grants->len > 0};
    bool has_limit = false, has_everything = false;
    for (guint i = 0; i < rights->grants->len; i++) {
        const Grant *grant = rights->grants->pdata[i];
        summary.has_all_rows |= !grant->where;
        summary.may_export |= grant->may_export;
        has_limit |= grant->detail != NULL;
        has_everything |= !grant->where && !grant->detail;
    }
    summary.has_all_detail = summary.has_grant && (has_everything || !has_limit);
    return summary;
}

bool rights_check_grant(const Rights *rights, GError **error)
{
    if (!rights->grants || rights->grants->len)
        return true;
    error_set(error, DAYBOOK_ERROR_DENIED, "none of your roles shows the cube %s",
              quoted(rights->cube->name).text);
    return error_hint(error, "ask an administrator for a role that does");
}
