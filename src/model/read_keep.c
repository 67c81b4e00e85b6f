/* A cube's `keep:`, but for its `history`. */
#include "model/names.h"
#include "model/sections.h"

#define FOREVER ((Age){.is_forever = true})
#define DAYS_IN_A_MONTH 30.4375
#define RESTORE_DAYS 7

static bool parse_age(const char *text, Age *age)
{
    g_auto(GStrv) parts = g_regex_split_simple("^([1-9][0-9]{0,3}) (day|week|month|year)s?\\z", text, 0, 0);
    if (g_strv_length(parts) < 3)
        return false;
    int count = (int)g_ascii_strtoll(parts[1], NULL, 10);
    char unit = *parts[2];
    *age = unit == 'd' || unit == 'w' ? (Age){.days = unit == 'w' ? 7 * count : count}
                                      : (Age){.months = unit == 'y' ? 12 * count : count};
    return true;
}

/* `endless` is the word for no limit, which is also the default. */
static bool read_age(const Node *map, const char *key, const char *endless, Age *age, GError **error)
{
    *age = FOREVER;
    const Node *node = node_get(map, key);
    const char *text = node_text(node, error);
    if (!text)
        return !node;
    if (g_str_equal(text, endless) || parse_age(text, age))
        return true;
    mistake(error, node->line, "%s is not an age", quoted(text).text);
    return error_hint(error, "write 1 to 9999 days, weeks, months or years, such as `3 months`, or `%s`",
                      endless);
}

static double days_of(Age age)
{
    return age.is_forever ? G_MAXDOUBLE : age.days + age.months * DAYS_IN_A_MONTH;
}

static bool check_order(const Node *map, const char *key, Age age, const char *key_before, Age before,
                        GError **error)
{
    if (days_of(age) >= days_of(before))
        return true;
    const Node *node = node_get(map, key), *earlier = node_get(map, key_before);
    mistake(error, node->line, "\"%s\" (%s) is shorter than \"%s\" (%s)", key, node->text, key_before,
            earlier ? earlier->text : "by default forever");
    return error_hint(error, "each age is counted back from today, so lengthen \"%s\" or shorten \"%s\"", key,
                      key_before);
}

static bool read_ages(Retention *keep, const Node *map, GError **error)
{
    if (!node_require(map, "daily", error))
        return error_hint(error, "say how long every date stays in the mart, as in `daily: 3 months`");
    return read_age(map, "daily", "forever", &keep->daily, error) &&
           read_age(map, "monthly", "forever", &keep->monthly, error) &&
           read_age(map, "yearly", "forever", &keep->yearly, error) &&
           read_age(map, "purge_after", "never", &keep->purge_after, error) &&
           check_order(map, "monthly", keep->monthly, "daily", keep->daily, error) &&
           check_order(map, "yearly", keep->yearly, "monthly", keep->monthly, error) &&
           check_order(map, "purge_after", keep->purge_after, "daily", keep->daily, error);
}

static bool read_restore_for(Retention *keep, const Node *node, GError **error)
{
    Age age = {.days = RESTORE_DAYS};
    if (node && (!node->text || !parse_age(node->text, &age) || !age.days)) {
        mistake(error, node->line, "\"restore_for\" takes a number of days or weeks");
        return error_hint(error, "write it like `7 days`");
    }
    keep->restore_days = age.days;
    return true;
}

static bool read_period_day(const Node *node, void *data, GError **error)
{
    Retention *keep = data;
    int day = node_choose(node, WORDS("first", "last"), error);
    keep->keeps_first |= day == 0;
    keep->keeps_last |= day == 1;
    return day >= 0;
}

static bool read_period_days(const CubeModel *cube, const Node *node, GError **error)
{
    if (!node) {
        cube->keep->keeps_first = cube->keep->keeps_last = true;
        return true;
    }
    if (cube->kind == CUBE_EVENTS) {
        mistake(error, node->line, "\"period_days\" is for snapshots");
        return error_hint(error, "remove it: old events stay as summaries of whole months and years");
    }
    return node_each_item(node, read_period_day, cube->keep, error) ||
           error_hint(error, "write [first], [last] or [first, last]");
}

static bool read_summary_field(const Node *node, void *data, GError **error)
{
    const CubeModel *cube = data;
    const Field *field = field_named(cube, node, error);
    if (!field)
        return false;
    if (field == cube_model_worst(cube)) {
        mistake(error, node->line, "a summary cannot hold %s, which depends on the borrower's other rows",
                quoted(field->name).text);
        return error_hint(error, "remove it from \"summary_by\"");
    }
    if (field->column == cube->date) {
        mistake(error, node->line, "\"summary_by\" cannot use the cube's date, as %s does",
                quoted(field->name).text);
        return error_hint(error, "remove it: every summary is by month or by year");
    }
    if (g_ptr_array_find(cube->keep->summary_by, field, NULL))
        return mistake(error, node->line, "\"summary_by\" names %s twice", quoted(field->name).text);
    g_ptr_array_add(cube->keep->summary_by, (Field *)field);
    return true;
}

static bool read_summary_by(CubeModel *cube, const Node *node, GError **error)
{
    cube->keep->summary_by = node ? g_ptr_array_new() : NULL;
    return node_is_empty_list(node) || node_each_item(node, read_summary_field, cube, error);
}

bool read_keep(const Model *model, CubeModel *cube, const Node *node, GError **error)
{
    const Node *map = node_get(node, "keep");
    if (!map)
        return true;
    cube->keep = g_new0(Retention, 1);
    cube->keep->line = map->line;
    return node_check_keys(map,
                           WORDS("daily", "monthly", "yearly", "period_days", "summary_by", "restore_for",
                                 "purge_after", "history"),
                           error) &&
           read_ages(cube->keep, map, error) &&
           read_restore_for(cube->keep, node_get(map, "restore_for"), error) &&
           read_period_days(cube, node_get(map, "period_days"), error) &&
           read_summary_by(cube, node_get(map, "summary_by"), error) && read_history(model, cube, map, error);
}
