#include "query/query_order.h"

#include "model/names.h"

#include <string.h>

/* A key that is there already has settled every tie that it could. */
static void add_key(Grouping *grouping, OrderKey key)
{
    for (guint i = 0; i < grouping->order->len; i++) {
        const OrderKey *earlier = &g_array_index(grouping->order, OrderKey, i);
        if (earlier->field == key.field && earlier->measure == key.measure)
            return;
    }
    g_array_append_val(grouping->order, key);
}

static bool refuse_name(const Query *query, const char *name, GError **error)
{
    g_autofree char *stem = g_strndup(name, strcspn(name, "@"));
    if (name_find(query->cube->measures, stem) || name_find(query->cube->fields, stem)) {
        error_set(error, DAYBOOK_ERROR_QUERY, "\"order\" names %s, which is not a column of the result",
                  quoted(name).text);
        return error_hint(error, "add it to `by` or `measures`");
    }
    g_autoptr(GPtrArray) columns = g_ptr_array_copy(query->measures, NULL, NULL);
    g_ptr_array_extend(columns, ((Grouping *)query->groupings->pdata[0])->fields, NULL, NULL);
    name_unknown_among(error, "column", name, columns);
    g_prefix_error(error, "in \"order\": ");
    return false;
}

static bool read_key(const Query *query, const char *name, OrderKey *key, GError **error)
{
    *key = (OrderKey){.descending = *name == '-'};
    name += key->descending;
    if (query->is_list) {
        key->field = scope_field(query->scope, name, error);
        return key->field != NULL;
    }
    key->measure = name_find(query->measures, name);
    if (!key->measure)
        key->field = name_find(((Grouping *)query->groupings->pdata[0])->fields, name);
    return key->measure || key->field || refuse_name(query, name, error);
}

/* For a key that is written as in SQL. Returns false. */
static bool hint_direction(const char *name, GError **error)
{
    const char *last = strrchr(name, ' ');
    bool descending = last && g_ascii_strcasecmp(last, " desc") == 0;
    if (!descending && !(last && g_ascii_strcasecmp(last, " asc") == 0))
        return false;
    g_autofree char *key = g_strdup_printf("%s%.*s", descending ? "-" : "", (int)(last - name), name);
    return error_hint(error, "write %s; a leading - sorts downwards", quoted(key).text);
}

static void add_column(Grouping *grouping, const CubeModel *cube, const Column *column)
{
    add_key(grouping, (OrderKey){.field = cube->fields->pdata[column->index]});
}

static void break_ties(const Query *query, Grouping *grouping)
{
    const CubeModel *cube = query->cube;
    if (query->is_list) {
        add_column(grouping, cube, cube->date);
        for (guint i = 0; !query->hides_key && i < cube->key->len; i++)
            add_column(grouping, cube, cube->key->pdata[i]);
        if (!query->hides_key && cube->key->len)
            return;
    }
    for (guint i = 0; i < grouping->fields->len; i++)
        add_key(grouping, (OrderKey){.field = grouping->fields->pdata[i]});
}

bool query_order_apply(Query *query, const json_t *names, GError **error)
{
    for (size_t i = 0; i < json_array_size(names); i++) {
        OrderKey key;
        const char *name = json_string_value(json_array_get(names, i));
        if (!read_key(query, name, &key, error))
            return hint_direction(name, error);
        for (guint table = 0; table < query->groupings->len; table++) {
            Grouping *grouping = query->groupings->pdata[table];
            if (query->is_list || key.measure || g_ptr_array_find(grouping->fields, key.field, NULL))
                add_key(grouping, key);
        }
    }
    return true;
}

void query_order_break_ties(Query *query)
{
    for (guint table = 0; table < query->groupings->len; table++)
        break_ties(query, query->groupings->pdata[table]);
}
