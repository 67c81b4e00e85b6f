/* The `was` of a cube's stored columns. Names are compared as Parquet's readers do, whatever their case. */
#include "model/names.h"
#include "model/sections.h"

typedef struct {
    Column *column;
    GHashTable *places; /* each stored column's node, by its name in lower case */
    GHashTable *owners; /* the column that had each former name, likewise */
} Renaming;

static void add_former(Column *column, char *name)
{
    if (!column->former)
        column->former = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(column->former, name);
}

static bool read_former_name(const Node *node, void *data, GError **error)
{
    Renaming *renaming = data;
    const char *name = node_text(node, error);
    if (!name)
        return false;
    g_autofree char *folded = g_ascii_strdown(name, -1);
    const Column *owner = g_hash_table_lookup(renaming->owners, folded);
    if (owner) {
        mistake(error, node->line, "%s is already a former name of %s", quoted(name).text,
                quoted(owner->name).text);
        return error_hint(error, "an old file's column can become only one of today's, so remove one");
    }
    const Node *bearer = g_hash_table_lookup(renaming->places, folded);
    if (bearer && g_str_equal(bearer->key, renaming->column->name)) {
        mistake(error, node->line, "%s is the column's own name", quoted(name).text);
        return error_hint(error, "`was` lists its earlier names; a change of case needs none");
    }
    if (bearer && node_get(bearer, "was")) {
        mistake(error, node->line, "the former name %s now belongs to a column that was itself renamed",
                quoted(name).text);
        return error_hint(error, "old files could be read in two ways, so give that column another name");
    }
    g_hash_table_insert(renaming->owners, g_steal_pointer(&folded), renaming->column);
    add_former(renaming->column, g_strdup(name));
    return true;
}

bool read_former_names(CubeModel *cube, const Node *columns, GError **error)
{
    g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) owners = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < columns->n_children; i++)
        g_hash_table_insert(places, g_ascii_strdown(columns->children[i]->key, -1), columns->children[i]);
    for (size_t i = 0; i < columns->n_children; i++)
        if (!node_each_item(node_get(columns->children[i], "was"), read_former_name,
                            &(Renaming){cube->columns->pdata[i], places, owners}, error))
            return false;
    /* A column that takes over a former name gets a first name that no file has. */
    for (size_t i = 0; i < columns->n_children; i++) {
        Column *column = cube->columns->pdata[i];
        g_autofree char *folded = g_ascii_strdown(column->name, -1);
        if (g_hash_table_contains(owners, folded))
            add_former(column, g_strconcat(column->name, " (anew)", NULL));
    }
    return true;
}
