#include "accounts/served_rights.h"

#include "accounts/audit.h"
#include "mart/catalog_sql.h"
#include "model/role.h"
#include "model/sign_in.h"

static json_t *describe_grant(const Grant *grant)
{
    json_t *hidden = json_array();
    for (guint i = 0; i < grant->cube->fields->len; i++) {
        const Field *field = grant->cube->fields->pdata[i];
        if (g_hash_table_contains(grant->hidden, field))
            json_array_append_new(hidden, json_string(field->name));
    }
    json_t *follow = grant->follows
                         ? json_pack("[s*s*]", grant->follows & FOLLOW_BORROWER ? "borrower" : NULL,
                                     grant->follows & FOLLOW_CONTRACT ? "contract" : NULL)
                         : NULL;
    return json_pack("{so*so*sosbso*}", "where", json_deep_copy(grant->where), "detail",
                     json_deep_copy(grant->detail), "hide", hidden, "export", grant->may_export, "follow",
                     follow);
}

/* By their place in the file, such as "roles.regional". */
static json_t *describe_rights(const Model *model)
{
    json_t *rights = json_object();
    for (guint i = 0; i < model->roles->len; i++) {
        const Role *role = model->roles->pdata[i];
        json_t *grants = json_object();
        for (guint k = 0; k < role->grants->len; k++) {
            const Grant *grant = role->grants->pdata[k];
            json_object_set_new(grants, grant->cube->name, describe_grant(grant));
        }
        g_autofree char *place = g_strconcat("roles.", role->name, NULL);
        json_object_set_new(rights, place, grants);
    }
    const Directory *directory = model->sign_in->directory;
    if (directory)
        json_object_set_new(rights, "sign_in.ldap",
                            json_pack("{ssssssss?soso}", "url", directory->url, "base", directory->base,
                                      "user_filter", directory->user_filter, "group_filter",
                                      directory->group_filter, "groups", json_deep_copy(directory->groups),
                                      "attributes", json_deep_copy(directory->attributes)));
    return rights;
}

static json_t *read_served(Catalog *catalog, GError **error)
{
    g_auto(Rows) rows = catalog_rows(catalog, "SELECT rights FROM served_rights", NULL);
    json_t *rights = rows_next(&rows) ? json_loads(rows_text(&rows, 0), 0, NULL) : NULL;
    return rows_finish(&rows, error) && !rights ? json_object() : rights;
}

static bool record_differences(Catalog *catalog, json_t *before, json_t *after, GError **error)
{
    json_auto_t *places = json_copy(before);
    json_object_update(places, after);
    const char *place;
    json_t *ignored;
    json_object_foreach(places, place, ignored)
    {
        json_t *old = json_object_get(before, place);
        json_t *new = json_object_get(after, place);
        if (!json_equal(old, new) &&
            !audit_record(catalog, (Actor){"(daybook.yaml)", NULL}, AUDIT_ROLES_CHANGED, NULL,
                          json_pack("{sssO?sO?}", "what", place, "before", old, "after", new), error))
            return false;
    }
    return true;
}

bool served_rights_note(Catalog *catalog, const Model *model, GError **error)
{
    json_auto_t *after = describe_rights(model);
    g_autofree char *text = json_dumps(after, JSON_COMPACT);
    g_autoptr(Transaction) transaction = catalog_begin_write(catalog, error);
    json_auto_t *before = transaction ? read_served(catalog, error) : NULL;
    return before && record_differences(catalog, before, after, error) &&
           catalog_run(catalog, "UPDATE served_rights SET rights = ?", BIND(TEXT(text)), error) &&
           transaction_commit(transaction, error);
}
