/* Bands: their bounds, and their labels, stated or not. */
#include "model/literal.h"
#include "model/names.h"
#include "model/sections.h"

static bool read_bound(const Node *node, void *data, GError **error)
{
    Field *band = data;
    Type type = band->column->type;
    const char *text = node_text(node, error);
    if (!text)
        return false;
    Literal bound;
    if (!literal_parse(type, LITERAL_STORED, text, &bound, error))
        return mistake_at(error, node->line);
    if (bound.side != LITERAL_EXACT) {
        mistake(error, node->line, "the column %s cannot hold the bound %s", quoted(band->column->name).text,
                quoted(text).text);
        return error_hint(error, "a bound has no more digits or decimals than its column's type");
    }
    if (band->n_bounds && value_compare(type, &band->bounds[band->n_bounds - 1], &bound.value) >= 0) {
        mistake(error, node->line, "the bound %s is not above the one before it", quoted(text).text);
        return error_hint(error, "list the lower bounds in ascending order");
    }
    band->bounds = g_renew(Value, band->bounds, band->n_bounds + 1);
    band->bounds[band->n_bounds++] = bound.value;
    return true;
}

/* A decimal goes without the zeros that end it. */
static void append_bound(GString *out, Type type, Value bound)
{
    for (; type.scale && bound.number % 10 == 0; type.scale--)
        bound.number /= 10;
    value_append(out, type, &bound);
}

static void append_range(GString *out, Type type, Value from, Value next)
{
    append_bound(out, type, from);
    if (type.kind == TYPE_FLOAT || type.kind == TYPE_TIMESTAMP) {
        g_string_append(out, type.kind == TYPE_FLOAT ? " to under " : " to before ");
        append_bound(out, type, next);
    } else if (next.number - 1 > from.number) {
        g_string_append(out, type.kind == TYPE_DATE || from.number < 0 ? " to " : "-");
        append_bound(out, type, VALUE_NUMBER(next.number - 1));
    }
}

static char *default_label(const Field *band, size_t index)
{
    Type type = band->column->type;
    bool is_numeric = type_is_numeric(type);
    GString *out = g_string_new(NULL);
    if (index == 0) {
        append_bound(g_string_append(out, is_numeric ? "Under " : "Before "), type, band->bounds[0]);
    } else if (index < band->n_bounds) {
        append_range(out, type, band->bounds[index - 1], band->bounds[index]);
    } else {
        append_bound(g_string_append(out, is_numeric ? "" : "From "), type, band->bounds[index - 1]);
        g_string_append(out, is_numeric ? "+" : "");
    }
    return g_string_free(out, FALSE);
}

static bool read_label(const Node *node, void *data, GError **error)
{
    GPtrArray *labels = data;
    const char *text = node_text(node, error);
    if (!text)
        return false;
    if (g_ptr_array_find_with_equal_func(labels, text, g_str_equal, NULL)) {
        mistake(error, node->line, "two bands have the label %s", quoted(text).text);
        return error_hint(error, "to name the band below the first bound, put one more label first");
    }
    g_ptr_array_add(labels, g_strdup(text));
    return true;
}

static bool read_labels(Field *band, const Node *stated, GError **error)
{
    size_t n_stated = stated ? MAX(stated->n_children, 1) : 0;
    if (stated && n_stated != band->n_bounds && n_stated != band->n_bounds + 1) {
        mistake(error, stated->line, "%s has %zu bounds but %zu labels", quoted(band->name).text,
                band->n_bounds, stated->n_children);
        return error_hint(error, "give one label for each bound in `from`");
    }
    g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
    while (labels->len + n_stated <= band->n_bounds)
        g_ptr_array_add(labels, default_label(band, labels->len));
    if (!node_each_item(stated, read_label, labels, error))
        return false;
    g_ptr_array_add(labels, NULL);
    band->type.labels = (char **)g_ptr_array_steal(labels, NULL);
    return true;
}

static bool read_band(const Node *node, void *data, GError **error)
{
    CubeModel *cube = data;
    if (!node_check_name(node, error) || !node_check_unique(node, cube->fields, error) ||
        !node_check_keys(node, WORDS("of", "from", "labels", "label"), error))
        return false;
    const Node *of = node_require(node, "of", error);
    const Column *column = column_named(cube, of, error);
    if (!column)
        return false;
    if (column->type.kind == TYPE_TEXT || column->type.kind == TYPE_BOOLEAN) {
        mistake(error, of->line, "a band needs a number, a date or a timestamp, and %s has the type %s",
                quoted(column->name).text, type_kind_name(column->type.kind));
        return error_hint(error, "to group its values, use a lookup or a derived column");
    }
    Field *band = g_new(Field, 1);
    *band = (Field){
        .name = g_strdup(node->key), .kind = FIELD_BAND, .type = {.kind = TYPE_BAND}, .column = column};
    g_ptr_array_add(cube->fields, band);
    const Node *from = node_require(node, "from", error);
    return from && node_each_item(from, read_bound, band, error) &&
           read_labels(band, node_get(node, "labels"), error) && node_copy_label(node, &band->label, error);
}

bool read_bands(CubeModel *cube, const Node *node, GError **error)
{
    return node_each_entry(node_get(node, "bands"), read_band, cube, error);
}
