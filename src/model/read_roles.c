#include "model/names.h"
#include "model/reach.h"
#include "model/role.h"
#include "model/sections.h"
#include "model/user.h"

typedef struct {
    const Model *model;
    Role *role;
} Reading;

/* Elsewhere a key without a value counts as missing. Here that would grant what it was meant to limit. */
static bool check_values(const Node *grant, GError **error)
{
    for (size_t i = 0; i < grant->n_children; i++) {
        if (grant->children[i]->kind != NODE_NULL)
            continue;
        mistake(error, grant->children[i]->line, "%s has no value", quoted(grant->children[i]->key).text);
        return error_hint(error, "check the indentation of what follows it, or take it out");
    }
    return true;
}

static bool read_rows(Role *role, const Grant *grant, const Node *node, json_t **spelling, GError **error)
{
    if (!node || (node->kind == NODE_MAP && !node->n_children))
        return true;
    ConditionParser parser = {
        .cube = grant->cube, .use = CONDITION_FOR_ROLE, .attributes_read = role->attributes};
    g_autoptr(Condition) condition = read_condition(&parser, node, spelling, error);
    const Field *worst = cube_model_worst(grant->cube);
    if (!condition || spelling != &grant->where || !reach_tests(condition, worst))
        return condition != NULL;
    mistake(error, node->line, "a role's `where` cannot test %s, which depends on the role's rows",
            quoted(worst->name).text);
    return error_hint(error, "test it under `detail`");
}

static bool read_hidden(const Node *node, void *data, GError **error)
{
    Grant *grant = data;
    const Field *field = field_named(grant->cube, node, error);
    if (!field && node->text && name_find(grant->cube->measures, node->text))
        return error_hint(error, "%s is a measure; hide a field that it reads, and it goes too",
                          quoted(node->text).text);
    if (!field)
        return false;
    if (field->column == grant->cube->date)
        return mistake(error, node->line, "%s comes from the cube's date, which cannot be hidden",
                       quoted(field->name).text);
    g_hash_table_add(grant->hidden, (void *)field);
    return true;
}

static void hide_worst(Grant *grant)
{
    const Loans *loans = grant->cube->loans;
    g_autoptr(GHashTable) inputs = g_hash_table_new(NULL, NULL);
    reach_add_field(loans->fields[LOAN_BORROWER], inputs);
    reach_add_field(loans->fields[LOAN_BUCKET], inputs);
    reach_add_condition(loans->closed, reach_add_measure, inputs);
    if (reach_common(inputs, grant->hidden))
        g_hash_table_add(grant->hidden, (void *)loans->worst);
}

static bool read_hide(Grant *grant, const Node *node, GError **error)
{
    if (!node_is_empty_list(node) && !node_each_item(node, read_hidden, grant, error))
        return false;
    reach_add_dependents(grant->cube, grant->hidden);
    if (cube_model_worst(grant->cube))
        hide_worst(grant);
    return true;
}

static bool read_followed(const Node *node, void *data, GError **error)
{
    Grant *grant = data;
    const CubeModel *cube = grant->cube;
    int chosen = node_choose(node, WORDS("borrower", "contract"), error);
    if (chosen < 0)
        return false;
    Follow kind = chosen ? FOLLOW_CONTRACT : FOLLOW_BORROWER;
    grant->follows |= kind;
    if (cube->kind != CUBE_SNAPSHOTS)
        return mistake(error, node->line, "`follow` needs a cube of snapshots");
    if (kind == FOLLOW_BORROWER && !(cube->loans && cube->loans->fields[LOAN_BORROWER]))
        return mistake(error, node->line,
                       "following a borrower needs a valid `loans:` that names `borrower`, in cube %s",
                       cube->name);
    return true;
}

static bool read_grant(const Node *node, void *data, GError **error)
{
    const Reading *reading = data;
    const CubeModel *cube = model_cube(reading->model, node->key, error);
    if (!cube) {
        if (g_strv_contains(WORDS("where", "detail", "hide", "export", "follow"), node->key))
            error_hint(error, "name the cube first: %s: {CUBE: {%s: ...}}", reading->role->name, node->key);
        return mistake_at(error, node->line);
    }
    if (node->kind == NODE_NULL) {
        mistake(error, node->line, "the role %s does not say what it shows of %s",
                quoted(reading->role->name).text, quoted(cube->name).text);
        return error_hint(error, "write {} for all of it");
    }
    Grant *grant = g_new(Grant, 1);
    *grant = (Grant){.cube = cube, .hidden = g_hash_table_new(NULL, NULL), .may_export = true};
    g_ptr_array_add(reading->role->grants, grant);
    if (!node_check_keys(node, WORDS("where", "detail", "hide", "export", "follow"), error) ||
        !check_values(node, error) ||
        !read_rows(reading->role, grant, node_get(node, "where"), &grant->where, error) ||
        !read_rows(reading->role, grant, node_get(node, "detail"), &grant->detail, error) ||
        !read_hide(grant, node_get(node, "hide"), error))
        return false;

    return node_flag(node, "export", &grant->may_export, error) &&
           node_each_item(node_get(node, "follow"), read_followed, grant, error);
}

static bool read_role(const Node *node, void *data, GError **error)
{
    Model *model = data;
    if (!node_check_plain_name(node, error) || !node_check_unique(node, model->roles, error))
        return false;
    if (g_ascii_strcasecmp(node->key, ROLE_ADMIN) == 0) {
        mistake(error, node->line, "the role \"%s\" is built in, and cannot be changed", ROLE_ADMIN);
        return error_hint(error, "give this one another name");
    }
    Role *role = g_new(Role, 1);
    *role = (Role){g_strdup(node->key), g_ptr_array_new_with_free_func((GDestroyNotify)grant_free),
                   g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_add(model->roles, role);
    return node_each_entry(node, read_grant, &(Reading){model, role}, error);
}

bool read_roles(Model *model, const Node *root, GError **error)
{
    return node_each_entry(node_get(root, "roles"), read_role, model, error);
}
