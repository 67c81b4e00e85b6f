/* The fields that tell single contracts or borrowers apart, and so fall under a role's `detail`. */
#include "model/reach.h"
#include "model/sections.h"

static bool is_set_by_every_feed(const CubeModel *cube, const Column *column)
{
    size_t setters = 0;
    for (guint i = 0; i < cube->feeds->len; i++) {
        const GArray *set = ((const Feed *)cube->feeds->pdata[i])->set;
        for (guint j = 0; j < set->len; j++)
            setters += g_str_equal(g_array_index(set, NamePair, j).from, column->name);
    }
    return setters > 0 && setters == cube->feeds->len;
}

static bool heads_a_level(const CubeModel *cube, const Column *column)
{
    for (guint i = 0; i < cube->hierarchies->len; i++) {
        const GPtrArray *levels = ((const Hierarchy *)cube->hierarchies->pdata[i])->levels;
        for (guint j = 1; j < levels->len; j++) {
            const Field *above = levels->pdata[j - 1], *below = levels->pdata[j];
            if (above->column == column && !g_ptr_array_find(cube->key, below->column, NULL))
                return true;
        }
    }
    return false;
}

static void add_column(CubeModel *cube, const Column *column)
{
    g_hash_table_add(cube->identifying, cube->fields->pdata[column->index]);
}

/* A part of a key that only says what sort of contract it is, such as `kind`, identifies none. */
static void add_key(CubeModel *cube)
{
    for (guint i = 0; i < cube->key->len; i++)
        if (!is_set_by_every_feed(cube, cube->key->pdata[i]) && !heads_a_level(cube, cube->key->pdata[i]))
            add_column(cube, cube->key->pdata[i]);
    if (g_hash_table_size(cube->identifying))
        return;
    for (guint i = 0; i < cube->key->len; i++)
        add_column(cube, cube->key->pdata[i]);
}

static bool add_stated(const Node *node, void *cube, GError **error)
{
    const Column *column = column_named(cube, node, error);
    if (column)
        add_column(cube, column);
    return column != NULL;
}

static bool check_has_key(const CubeModel *cube, const Node *stated, GError **error)
{
    for (guint i = 0; i < cube->key->len; i++)
        if (g_hash_table_contains(cube->identifying, cube_model_key_field(cube, i)))
            return true;
    if (!cube->key->len)
        return true;
    mistake(error, stated->line, "\"identifying\" names no column of the key");
    return error_hint(error,
                      "it replaces the default, so add the part of the key that tells contracts apart");
}

bool read_identifying(CubeModel *cube, const Node *node, GError **error)
{
    const Node *stated = node_get(node, "identifying");
    if (!stated)
        add_key(cube);
    else if (!node_each_item(stated, add_stated, cube, error) || !check_has_key(cube, stated, error))
        return false;
    if (cube->borrower)
        add_column(cube, cube->borrower->column);
    reach_add_dependents(cube, cube->identifying);
    return true;
}
