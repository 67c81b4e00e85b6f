#include "model/sections.h"

/* `nodes` receives the node behind each JSON value. */
static json_t *node_to_json(const Node *node, GHashTable *nodes)
{
    if (node->kind == NODE_NULL)
        return json_null();
    json_t *json = node->kind == NODE_MAP ? json_object()
                   : node->text           ? json_string(node->text)
                                          : json_array();
    for (size_t i = 0; i < node->n_children; i++) {
        json_t *child = node_to_json(node->children[i], nodes);
        if (node->kind == NODE_MAP)
            json_object_set_new(json, node->children[i]->key, child);
        else
            json_array_append_new(json, child);
    }
    g_hash_table_insert(nodes, json, (Node *)node);
    return json;
}

Condition *read_condition(ConditionParser *parser, const Node *node, json_t **spelling, GError **error)
{
    g_autoptr(GHashTable) nodes = g_hash_table_new(NULL, NULL);
    json_auto_t *json = node_to_json(node, nodes);
    Condition *condition = condition_parse(parser, json, error);
    if (!condition)
        mistake_at(error, ((const Node *)g_hash_table_lookup(nodes, parser->at))->line);
    else if (spelling)
        *spelling = json_incref(json);
    return condition;
}
