#include "model/node.h"

#include "model/names.h"

#include <string.h>

enum {
    LONGEST_NAME = 128
};

const Node *node_get(const Node *map, const char *key)
{
    for (size_t i = 0; map->kind == NODE_MAP && i < map->n_children; i++)
        if (g_str_equal(map->children[i]->key, key))
            return map->children[i]->kind == NODE_NULL ? NULL : map->children[i];
    return NULL;
}

const Node *node_require(const Node *map, const char *key, GError **error)
{
    const Node *node = node_get(map, key);
    if (!node)
        mistake(error, map->line, "%s needs \"%s\"", quoted(map->key).text, key);
    return node;
}

static bool check_is_map(const Node *node, GError **error)
{
    if (node->kind == NODE_MAP)
        return true;
    mistake(error, node->line, "%s must be a map of keys and values", quoted(node->key).text);
    return error_hint(error, "indent `key: value` lines under it, or write {key: value}");
}

bool node_check_keys(const Node *map, const char *const *known, GError **error)
{
    if (!check_is_map(map, error))
        return false;
    for (size_t i = 0; i < map->n_children; i++) {
        const Node *entry = map->children[i];
        if (name_choose("key", entry->key, known, error) >= 0)
            continue;
        const Node *before = i ? map->children[i - 1] : NULL;
        if (entry->kind == NODE_NULL && before && before->text && before->line == entry->line)
            error_hint(error, "inside {...}, quote a value that holds a comma, such as \"decimal(18,2)\"");
        return mistake_at(error, entry->line);
    }
    return true;
}

/* Inside {...}, a comma or a missing space turns part of a secret into a key without a value. */
bool node_check_secret_keys(const Node *map, const char *const *known, GError **error)
{
    for (size_t i = 0; map->kind == NODE_MAP && i < map->n_children; i++) {
        const Node *entry = map->children[i];
        if (entry->kind != NODE_NULL || g_strv_contains(known, entry->key))
            continue;
        mistake(error, entry->line, "%s has an unknown key without a value", quoted(map->key).text);
        return error_hint(error, "put a space after each colon, and quote a value that holds a comma");
    }
    return node_check_keys(map, known, error);
}

const char *node_text(const Node *node, GError **error)
{
    if (!node)
        return NULL;
    if (node->kind == NODE_TEXT && *node->text)
        return node->text;
    if (node->text)
        mistake(error, node->line, "%s lacks a value", quoted(node->key).text);
    else
        mistake(error, node->line, "%s takes a word or a text here, not a %s", quoted(node->key).text,
                node->kind == NODE_MAP ? "map" : "list");
    return NULL;
}

int node_choose(const Node *node, const char *const *choices, GError **error)
{
    const char *text = node_text(node, error);
    if (!text)
        return -1;
    int chosen = name_choose(node->key, text, choices, error);
    if (chosen < 0)
        mistake_at(error, node->line);
    return chosen;
}

bool node_copy_text(const Node *map, const char *key, char **text, GError **error)
{
    const Node *node = node_get(map, key);
    if (!node)
        return true;
    g_free(*text);
    *text = g_strdup(node_text(node, error));
    return *text != NULL;
}

bool node_copy_label(const Node *node, char **label, GError **error)
{
    char first[8] = "";
    g_unichar_to_utf8(g_unichar_totitle(g_utf8_get_char(node->key)), first);
    *label = g_strdelimit(g_strconcat(first, g_utf8_next_char(node->key), NULL), "_", ' ');
    return node_copy_text(node, "label", label, error);
}

static bool each_child(const Node *node, NodeReader read, void *data, GError **error)
{
    if (node->n_children > NODE_MAX_ENTRIES)
        return mistake(error, node->line, "%s has more than %d entries", quoted(node->key).text,
                       NODE_MAX_ENTRIES);
    for (size_t i = 0; i < node->n_children; i++)
        if (!read(node->children[i], data, error))
            return false;
    return true;
}

bool node_each_entry(const Node *map, NodeReader read, void *data, GError **error)
{
    return !map || (check_is_map(map, error) && each_child(map, read, data, error));
}

bool node_each_item(const Node *list, NodeReader read, void *data, GError **error)
{
    if (!list)
        return true;
    if (list->kind == NODE_MAP)
        return mistake(error, list->line, "%s takes a list, such as [a, b]", quoted(list->key).text);
    if (list->kind != NODE_LIST)
        return read(list, data, error);
    if (!list->n_children)
        return mistake(error, list->line, "the list %s is empty", quoted(list->key).text);
    return each_child(list, read, data, error);
}

static bool check_spelling(const Node *node, bool (*allows)(gunichar), const char *rule, GError **error)
{
    const char *name = node->key;
    size_t length = strlen(name);
    bool valid = length && length <= LONGEST_NAME && *name != '-' && *name != ' ' && name[length - 1] != ' ';
    for (const char *at = name; valid && *at; at = g_utf8_next_char(at))
        valid = allows(g_utf8_get_char(at));
    if (valid)
        return true;
    mistake(error, node->line, "%s cannot be a name", quoted(name).text);
    return error_hint(error, "a name has at most %d bytes, does not start with -, and %s", LONGEST_NAME,
                      rule);
}

static bool fits_query(gunichar code)
{
    return !g_unichar_iscntrl(code) && code != '.' && code != '@' && code != ',';
}

static bool fits_file(gunichar code)
{
    return g_unichar_isalnum(code) || g_unichar_ismark(code) || code == '_' || code == '-';
}

bool node_check_name(const Node *node, GError **error)
{
    if (!g_strv_contains(WORDS("any", "all"), node->key))
        return check_spelling(node, fits_query, "holds no dot, comma or @", error);
    mistake(error, node->line, "\"%s\" cannot be a name, since conditions use that word", node->key);
    return error_hint(error, "choose another name; `label` sets what people see");
}

bool node_check_plain_name(const Node *node, GError **error)
{
    return check_spelling(node, fits_file, "holds only letters, digits, _ and -", error);
}

bool node_check_unique(const Node *node, const GPtrArray *items, GError **error)
{
    for (guint i = 0; i < items->len; i++) {
        const char *name = *(const char *const *)items->pdata[i];
        if (g_ascii_strcasecmp(name, node->key) == 0) {
            mistake(error, node->line, "the name %s clashes with %s", quoted(node->key).text,
                    quoted(name).text);
            return error_hint(error, "rename one; names must differ by more than their case");
        }
    }
    return true;
}

bool node_duration(const Node *map, const char *key, int64_t *seconds, GError **error)
{
    static const struct {
        const char *pattern;
        int64_t seconds;
    } units[] = {{"^[1-9]\\d{0,3} seconds?\\z", 1},
                 {"^[1-9]\\d{0,3} minutes?\\z", 60},
                 {"^[1-9]\\d{0,3} hours?\\z", 3600},
                 {"^[1-9]\\d{0,2} days?\\z", 86400}};
    const Node *node = node_get(map, key);
    const char *text = node_text(node, error);
    if (!text)
        return !node;
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        if (g_regex_match_simple(units[i].pattern, text, 0, 0)) {
            *seconds = g_ascii_strtoll(text, NULL, 10) * units[i].seconds;
            return true;
        }
    }
    mistake(error, node->line, "%s is not a length of time", quoted(text).text);
    return error_hint(error, "write a number of seconds, minutes, hours or days, such as `30 minutes`");
}

bool node_flag(const Node *map, const char *key, bool *flag, GError **error)
{
    const Node *node = node_get(map, key);
    int choice = node ? node_choose(node, WORDS("false", "true"), error) : *flag;
    *flag = choice == 1;
    return choice >= 0;
}

bool node_count(const Node *map, const char *key, unsigned most, unsigned *count, GError **error)
{
    const Node *node = node_get(map, key);
    guint64 number = *count;
    if (node && (!node->text || !g_ascii_string_to_unsigned(node->text, 10, 1, most, &number, NULL)))
        return mistake(error, node->line, "\"%s\" takes a number from 1 to %u", key, most);
    *count = (unsigned)number;
    return true;
}
