/* Reading the nodes of daybook.yaml. Whatever fails here sets a mistake with its line. */
#pragma once

#include "model/yaml_tree.h"

/* The most columns, bands, measures and so on in one section. */
#define NODE_MAX_ENTRIES 1000

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The value under a key, or NULL if the key is missing or has no value. */
const Node *node_get(const Node *map, const char *key);
const Node *node_require(const Node *map, const char *key, GError **error);

/* Checks for a map with only `known` keys. */
bool node_check_keys(const Node *map, const char *const *known, GError **error);
/* The same for a map that may hold a secret, which no mistake may repeat. */
bool node_check_secret_keys(const Node *map, const char *const *known, GError **error);

/* The text of a scalar that is not empty. A NULL node gives NULL and leaves the error as it is. */
const char *node_text(const Node *node, GError **error);
/* The position of the node's text among `choices`, or -1. A NULL node is treated as by node_text. */
int node_choose(const Node *node, const char *const *choices, GError **error);
/* If the map has that key, replaces `*text` with a copy of its value. */
bool node_copy_text(const Node *map, const char *key, char **text, GError **error);
/* If the map has that key, reads it as `30 minutes` is. */
bool node_duration(const Node *map, const char *key, int64_t *seconds, GError **error);
/* If the map has that key, these read its value: true or false, and a number from 1 to `most`. */
bool node_flag(const Node *map, const char *key, bool *flag, GError **error);
bool node_count(const Node *map, const char *key, unsigned most, unsigned *count, GError **error);
/* The map's `label`, or else its key made readable. */
bool node_copy_label(const Node *node, char **label, GError **error);

typedef bool (*NodeReader)(const Node *node, void *data, GError **error);
/* Reads each entry of a map, which may be NULL. */
bool node_each_entry(const Node *map, NodeReader read, void *data, GError **error);
/* Reads each item of a list, which may be NULL, or else the one scalar that stands for it. */
bool node_each_item(const Node *list, NodeReader read, void *data, GError **error);

/* node_each_item refuses such a list. The node may be NULL. */
static inline bool node_is_empty_list(const Node *node)
{
    return node && node->kind == NODE_LIST && node->n_children == 0;
}

/* Checks that the key can name a column, band or measure in a query. */
bool node_check_name(const Node *node, GError **error);
/* Checks that the key can name a file: letters, digits, _ and -. */
bool node_check_plain_name(const Node *node, GError **error);
/* Checks that none of these structs, whose first member is their name, has the key in any case. */
bool node_check_unique(const Node *node, const GPtrArray *items, GError **error);
