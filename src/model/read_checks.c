#include "model/check.h"
#include "model/literal.h"
#include "model/sections.h"

#include <string.h>

static bool read_leeway(Leeway *leeway, Type type, const Node *node, GError **error)
{
    static const Type percentage = {.kind = TYPE_DECIMAL, .precision = 18, .scale = SHARE_DECIMALS - 2};
    if (!node)
        return true;
    const char *text = node_text(node, error);
    if (!text)
        return false;
    bool is_share = g_str_has_suffix(text, "%");
    g_autofree char *number = g_strchomp(g_strndup(text, strlen(text) - is_share));
    Literal most;
    if (*number == '-' ||
        !literal_parse(is_share ? percentage : type, is_share ? LITERAL_STORED : LITERAL_SUMMED, number,
                       &most, NULL) ||
        most.side != LITERAL_EXACT) {
        mistake(error, node->line, "\"%s\" does not say how far the figure may move", text);
        return error_hint(error,
                          "write a share such as 5%%, or an amount with no more decimals than the figure "
                          "has, or {down: 2%%, up: 10%%}; none has a sign");
    }
    *leeway = (Leeway){is_share ? LEEWAY_SHARE : LEEWAY_AMOUNT, most.value, g_strdup(text)};
    return true;
}

static bool read_moves(Check *check, const Node *node, GError **error)
{
    bool is_map = node->kind == NODE_MAP;
    if (is_map && !node_check_keys(node, WORDS("down", "up"), error))
        return false;
    const Node *down = is_map ? node_get(node, "down") : node, *up = is_map ? node_get(node, "up") : node;
    if (!down && !up)
        return mistake(error, node->line, "the check %s needs `down`, `up` or both", check->name);
    Type type = check_figure_type(check);
    return read_leeway(&check->down, type, down, error) && read_leeway(&check->up, type, up, error);
}

static bool read_watched(const CubeModel *cube, Check *check, const Node *node, GError **error)
{
    const char *name = node_text(node, error);
    if (!name)
        return false;
    check->measure = cube_model_measure(cube, name, error);
    if (!check->measure)
        return mistake_at(error, node->line);
    return type_is_numeric(check->measure->date_type) ||
           mistake(error, node->line, "the measure %s is not a number, so a check cannot watch it move",
                   name);
}

static bool read_every_row(const CubeModel *cube, Check *check, const Node *node, GError **error)
{
    check->every_row =
        read_condition(&(ConditionParser){.cube = cube, .use = CONDITION_FOR_CHECK}, node, NULL, error);
    return check->every_row && (check->every_row->children->len ||
                                mistake(error, node->line, "the check %s tests nothing", check->name));
}

static bool read_check(const Node *node, void *data, GError **error)
{
    CubeModel *cube = data;
    if (!node_check_plain_name(node, error) || !node_check_unique(node, cube->checks, error) ||
        !node_check_keys(node, WORDS("every_row", "rows", "measure", "moves"), error))
        return false;
    const Node *every_row = node_get(node, "every_row"), *rows = node_get(node, "rows");
    const Node *measure = node_get(node, "measure"), *moves = node_get(node, "moves");
    if (!!every_row + !!rows + !!measure != 1 || !measure != !moves) {
        mistake(error, node->line, "the check %s needs one of `every_row`, `rows`, or `measure` with `moves`",
                node->key);
        return error_hint(error, "write {every_row: {balance: {gte: 0}}}, {rows: 5%%} or "
                                 "{measure: balance, moves: 5%%}");
    }
    Check *check = g_new0(Check, 1);
    check->name = g_strdup(node->key);
    g_ptr_array_add(cube->checks, check);
    if (every_row)
        return read_every_row(cube, check, every_row, error);
    return (rows || read_watched(cube, check, measure, error)) &&
           read_moves(check, rows ? rows : moves, error);
}

bool read_checks(CubeModel *cube, const Node *node, GError **error)
{
    return node_each_entry(node_get(node, "checks"), read_check, cube, error);
}
