#include "model/role.h"

#include "model/condition_parse.h"
#include "model/names.h"
#include "model/user.h"

void grant_free(Grant *grant)
{
    json_decref(grant->where);
    json_decref(grant->detail);
    g_hash_table_unref(grant->hidden);
    g_free(grant);
}

void role_free(Role *role)
{
    g_ptr_array_unref(role->grants);
    g_ptr_array_unref(role->attributes);
    g_free(role->name);
    g_free(role);
}

Condition *grant_condition(const Grant *grant, const json_t *spelling, const json_t *attributes,
                           GError **error)
{
    ConditionParser parser = {.cube = grant->cube, .use = CONDITION_FOR_ROLE, .attributes = attributes};
    return condition_parse(&parser, spelling, error);
}

bool model_check_role(const Model *model, const char *name, GError **error)
{
    if (g_str_equal(name, ROLE_ADMIN) || name_find(model->roles, name))
        return true;
    g_autoptr(GString) names = g_string_new(ROLE_ADMIN);
    for (guint i = 0; i < model->roles->len; i++)
        g_string_append_printf(names, ", %s", ((const Role *)model->roles->pdata[i])->name);
    error_set(error, DAYBOOK_ERROR_USAGE, "there is no role %s", quoted(name).text);
    return error_hint(error, "choose among %s, or add it under `roles:` in daybook.yaml", names->str);
}

static void find_misfit(const Grant *grant, const json_t *spelling, const json_t *attributes, GError **misfit)
{
    ConditionParser parser = {
        .cube = grant->cube, .use = CONDITION_FOR_ROLE, .attributes = attributes, .misfit = misfit};
    if (spelling)
        condition_free(condition_parse(&parser, spelling, NULL));
}

bool model_check_attribute(const Model *model, const char *name, const char *value, GError **error)
{
    json_auto_t *attributes = json_pack("{s[s]}", name, value);
    for (guint i = 0; i < model->roles->len; i++) {
        const Role *role = model->roles->pdata[i];
        g_autoptr(GError) misfit = NULL;
        for (guint j = 0; j < role->grants->len; j++) {
            const Grant *grant = role->grants->pdata[j];
            find_misfit(grant, grant->where, attributes, &misfit);
            find_misfit(grant, grant->detail, attributes, &misfit);
        }
        if (!misfit)
            continue;
        error_set(error, DAYBOOK_ERROR_USAGE, "the role %s cannot use this value of %s: %s",
                  quoted(role->name).text, quoted(name).text, misfit->message);
        return error_get_hint(misfit) && error_hint(error, "%s", error_get_hint(misfit));
    }
    return true;
}
