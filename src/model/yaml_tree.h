/* daybook.yaml as a tree that knows its lines. Scalars stay text: what they mean depends on where they stand.
 */
#pragma once

#include "base/error.h"

#define YAML_TREE_MAX_BYTES (8 << 20)

typedef enum {
    NODE_NULL,
    NODE_TEXT,
    NODE_LIST,
    NODE_MAP,
} NodeKind;

typedef struct Node {
    NodeKind kind;
    const char *key; /* its key in a map; an item of a list has the list's */
    int line;        /* of that key, or of the item */
    const char *text;
    struct Node **children;
    size_t n_children;
} Node;

typedef struct YamlTree YamlTree;

/* Expands aliases. Refuses duplicate keys, and whatever is too large or too deep once expanded. */
YamlTree *yaml_tree_parse(const char *text, size_t length, GError **error);
void yaml_tree_free(YamlTree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(YamlTree, yaml_tree_free)

const Node *yaml_tree_root(const YamlTree *tree);

/* Fails with DAYBOOK_ERROR_MODEL, naming the line. Nodes that were made from a query have the line 0, and
 * fail with DAYBOOK_ERROR_QUERY. Returns false. */
bool mistake(GError **error, int line, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Turns an error that is already set into such a mistake. Returns false. */
bool mistake_at(GError **error, int line);
