#include "model/yaml_tree.h"

#include "model/names.h"

#include <string.h>
#include <yaml.h>

enum {
    MAX_DEPTH = 80,
    /* With aliases expanded, a node weighs the length of its text and this much more. */
    NODE_WEIGHT = 16,
    MAX_WEIGHT = 2 * YAML_TREE_MAX_BYTES,
};

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(yaml_parser_t, yaml_parser_delete)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(yaml_event_t, yaml_event_delete)

struct YamlTree {
    GPtrArray *blocks; /* every node and array of children */
    GStringChunk *texts;
    Node *root;
};

typedef struct {
    YamlTree *tree;
    const char *text;
    yaml_parser_t *parser;
    GHashTable *anchors; /* of Node, by name, once complete */
    size_t weight;
} Builder;

bool mistake_at(GError **error, int line)
{
    if (error && *error)
        (*error)->code = line ? DAYBOOK_ERROR_MODEL : DAYBOOK_ERROR_QUERY;
    if (line)
        g_prefix_error(error, "daybook.yaml, line %d: ", line);
    return false;
}

bool mistake(GError **error, int line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(DAYBOOK_ERROR, DAYBOOK_ERROR_MODEL, format, arguments));
    va_end(arguments);
    return mistake_at(error, line);
}

static int line_of(const yaml_event_t *event)
{
    return (int)event->start_mark.line + 1;
}

static bool next_event(Builder *builder, yaml_event_t *event, GError **error)
{
    yaml_parser_t *parser = builder->parser;
    if (yaml_parser_parse(parser, event))
        return true;
    int line = (int)parser->problem_mark.line + 1;
    /* A fault in the encoding has only an offset. */
    for (size_t i = 0; parser->error == YAML_READER_ERROR && i < parser->problem_offset; i++)
        line += builder->text[i] == '\n';
    if (parser->context)
        mistake(error, line, "not valid YAML: %s, %s from line %zu", parser->problem, parser->context,
                parser->context_mark.line + 1);
    else
        mistake(error, line, "not valid YAML: %s", parser->problem);
    return error_hint(error,
                      "save as UTF-8, indent with spaces, and quote a value that holds any of : # , { [ *");
}

static void *keep(Builder *builder, void *block)
{
    g_ptr_array_add(builder->tree->blocks, block);
    return block;
}

static bool weigh(Builder *builder, const Node *node, int depth, int line, GError **error)
{
    builder->weight += NODE_WEIGHT + (node->text ? strlen(node->text) : 0);
    if (depth > MAX_DEPTH)
        return mistake(error, line, "nested more than %d deep", MAX_DEPTH);
    if (builder->weight > MAX_WEIGHT)
        return mistake(error, line, "the model is too large, with its aliases expanded");
    for (size_t i = 0; i < node->n_children; i++) {
        builder->weight += strlen(node->children[i]->key);
        if (!weigh(builder, node->children[i], depth + 1, line, error))
            return false;
    }
    return true;
}

static bool read_alias(Builder *builder, const yaml_event_t *event, Node *node, int depth, GError **error)
{
    const char *name = (const char *)event->data.alias.anchor;
    const Node *anchored = g_hash_table_lookup(builder->anchors, name);
    if (!anchored) {
        mistake(error, line_of(event), "the alias %s has no complete anchor before it", quoted(name).text);
        return error_hint(error, "quote a value that starts with *");
    }
    *node = (Node){anchored->kind, node->key,          node->line,
                   anchored->text, anchored->children, anchored->n_children};
    return weigh(builder, node, depth, line_of(event), error);
}

static bool read_scalar(Builder *builder, const yaml_event_t *event, Node *node, GError **error)
{
    static const char *const nulls[] = {"", "~", "null", "Null", "NULL", NULL};
    const char *text = (const char *)event->data.scalar.value;
    if (strlen(text) != event->data.scalar.length)
        return mistake(error, line_of(event), "a text holds a zero byte");
    bool is_plain = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE && !event->data.scalar.tag;
    node->kind = is_plain && g_strv_contains(nulls, text) ? NODE_NULL : NODE_TEXT;
    node->text = g_string_chunk_insert(builder->tree->texts, text);
    return true;
}

static Node *read_node(Builder *builder, const yaml_event_t *event, const Node *place, int depth,
                       GError **error);

/* Reads the value that follows a key of a map. */
static Node *read_entry(Builder *builder, const Node *key, GHashTable *seen, int depth, GError **error)
{
    if (!key->text) {
        mistake(error, key->line, "a key must be a word, not a list or a map");
        error_hint(error, "quote a value that starts with { or [");
        return NULL;
    }
    const Node *first = g_hash_table_lookup(seen, key->text);
    if (first) {
        mistake(error, key->line, "duplicate key %s", quoted(key->text).text);
        error_hint(error, "it is also on line %d; remove or rename one", first->line);
        return NULL;
    }
    g_hash_table_insert(seen, (char *)key->text, (Node *)key);
    g_auto(yaml_event_t) event = {0};
    if (!next_event(builder, &event, error))
        return NULL;
    return read_node(builder, &event, &(Node){.key = key->text, .line = key->line}, depth, error);
}

static bool read_children(Builder *builder, Node *node, int depth, GError **error)
{
    g_autoptr(GPtrArray) children = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (;;) {
        g_auto(yaml_event_t) event = {0};
        if (!next_event(builder, &event, error))
            return false;
        if (event.type == YAML_SEQUENCE_END_EVENT || event.type == YAML_MAPPING_END_EVENT)
            break;
        Node place = {.key = node->key, .line = line_of(&event)};
        Node *child = read_node(builder, &event, &place, depth + 1, error);
        if (child && node->kind == NODE_MAP)
            child = read_entry(builder, child, seen, depth + 1, error);
        if (!child)
            return false;
        g_ptr_array_add(children, child);
    }
    node->n_children = children->len;
    node->children = keep(builder, g_ptr_array_steal(children, NULL));
    return true;
}

/* `place` gives the node its key and line. */
static Node *read_node(Builder *builder, const yaml_event_t *event, const Node *place, int depth,
                       GError **error)
{
    Node *node = keep(builder, g_memdup2(place, sizeof *place));
    if (event->type == YAML_ALIAS_EVENT)
        return read_alias(builder, event, node, depth, error) ? node : NULL;

    /* Scalars, lists and maps all start with an anchor and a tag. */
    const char *anchor = (const char *)event->data.scalar.anchor;
    const char *tag = (const char *)event->data.scalar.tag;
    if (tag && !g_str_equal(tag, YAML_STR_TAG)) {
        mistake(error, line_of(event), "unknown tag %s", quoted(tag).text);
        error_hint(error, "quote a value that starts with !");
        return NULL;
    }
    bool is_scalar = event->type == YAML_SCALAR_EVENT;
    node->kind = event->type == YAML_MAPPING_START_EVENT ? NODE_MAP : NODE_LIST;
    if ((is_scalar && !read_scalar(builder, event, node, error)) ||
        !weigh(builder, node, depth, line_of(event), error) ||
        (!is_scalar && !read_children(builder, node, depth, error)))
        return NULL;
    if (anchor)
        g_hash_table_insert(builder->anchors, g_strdup(anchor), node);
    return node;
}

static bool read_stream(Builder *builder, GError **error)
{
    YamlTree *tree = builder->tree;
    for (;;) {
        g_auto(yaml_event_t) event = {0};
        if (!next_event(builder, &event, error))
            return false;
        if (event.type == YAML_STREAM_END_EVENT)
            return tree->root || mistake(error, 1, "the model is empty");
        if (event.type == YAML_DOCUMENT_START_EVENT && tree->root)
            return mistake(error, line_of(&event), "a second YAML document starts here; a model is only one");
        if (event.type == YAML_STREAM_START_EVENT || event.type == YAML_DOCUMENT_START_EVENT ||
            event.type == YAML_DOCUMENT_END_EVENT)
            continue;
        tree->root =
            read_node(builder, &event, &(Node){.key = "daybook.yaml", .line = line_of(&event)}, 0, error);
        if (!tree->root)
            return false;
    }
}

YamlTree *yaml_tree_parse(const char *text, size_t length, GError **error)
{
    if (length > YAML_TREE_MAX_BYTES) {
        error_set(error, DAYBOOK_ERROR_MODEL, "daybook.yaml is larger than %d MB", YAML_TREE_MAX_BYTES >> 20);
        return NULL;
    }
    g_autoptr(YamlTree) tree = g_new0(YamlTree, 1);
    tree->blocks = g_ptr_array_new_with_free_func(g_free);
    tree->texts = g_string_chunk_new(4096);
    g_auto(yaml_parser_t) parser = {0};
    if (!yaml_parser_initialize(&parser))
        g_error("out of memory");
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, length);
    g_autoptr(GHashTable) anchors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Builder builder = {.tree = tree, .text = text, .parser = &parser, .anchors = anchors};
    return read_stream(&builder, error) ? g_steal_pointer(&tree) : NULL;
}

void yaml_tree_free(YamlTree *tree)
{
    g_ptr_array_unref(tree->blocks);
    g_string_chunk_free(tree->texts);
    g_free(tree);
}

const Node *yaml_tree_root(const YamlTree *tree)
{
    return tree->root;
}
