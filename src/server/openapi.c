#include "server/openapi.h"

#include "embedded.h"
#include "model/yaml_tree.h"

#include <string.h>

/* The tree does not know of quotes, so no text in the file may look like a boolean or an integer. */
static json_t *scalar_to_json(const char *text)
{
    gint64 number;
    if (g_str_equal(text, "true") || g_str_equal(text, "false"))
        return json_boolean(g_str_equal(text, "true"));
    return g_ascii_string_to_signed(text, 10, G_MININT64, G_MAXINT64, &number, NULL) ? json_integer(number)
                                                                                     : json_string(text);
}

static json_t *node_to_json(const Node *node)
{
    if (node->kind == NODE_NULL || node->kind == NODE_TEXT)
        return node->kind == NODE_TEXT ? scalar_to_json(node->text) : json_null();
    json_t *json = node->kind == NODE_MAP ? json_object() : json_array();
    for (size_t i = 0; i < node->n_children; i++) {
        const Node *child = node->children[i];
        if (node->kind == NODE_MAP)
            json_object_set_new(json, child->key, node_to_json(child));
        else
            json_array_append_new(json, node_to_json(child));
    }
    return json;
}

json_t *openapi_to_json(GError **error)
{
    g_autoptr(YamlTree) tree = yaml_tree_parse(server_openapi_yaml, strlen(server_openapi_yaml), error);
    return tree ? node_to_json(yaml_tree_root(tree)) : NULL;
}
