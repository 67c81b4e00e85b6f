/* A cube's columns, and the fields and hierarchies that are made of them. */
#include "model/names.h"
#include "model/sections.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_PRECISION = 38
};

const Column *column_named(const CubeModel *cube, const Node *node, GError **error)
{
    const char *name = node_text(node, error);
    const Column *column = name ? name_find(cube->columns, name) : NULL;
    if (name && !column) {
        name_unknown_among(error, "column", name, cube->columns);
        mistake_at(error, node->line);
    }
    return column;
}

const Field *field_named(const CubeModel *cube, const Node *node, GError **error)
{
    const char *name = node_text(node, error);
    const Field *field = name ? cube_model_field(cube, name, error) : NULL;
    if (name && !field)
        mistake_at(error, node->line);
    return field;
}

static bool read_decimal(const Node *node, Type *type, GError **error)
{
    g_auto(GStrv) parts =
        g_regex_split_simple("^decimal *\\( *([0-9]{1,4}) *, *([0-9]{1,4}) *\\)$", node->text, 0, 0);
    if (g_strv_length(parts) < 3) {
        mistake(error, node->line, "the type %s needs a precision and a scale", quoted(node->text).text);
        return error_hint(error, "write it like decimal(18,2), in quotes if it stands inside {...}");
    }
    *type = (Type){TYPE_DECIMAL, (int)strtol(parts[1], NULL, 10), (int)strtol(parts[2], NULL, 10), NULL};
    if (type->precision >= 1 && type->precision <= MAX_PRECISION &&
        type->scale <= MIN(type->precision, DECIMAL_DIGITS))
        return true;
    mistake(error, node->line, "the type %s is out of range", quoted(node->text).text);
    return error_hint(error,
                      "the precision is from 1 to %d, and the scale at most the precision and at most %d",
                      MAX_PRECISION, DECIMAL_DIGITS);
}

static bool read_type(const Node *node, Type *type, GError **error)
{
    /* In the order of TypeKind. */
    const char *const *names =
        WORDS("text", "float", "integer", "decimal(18,2)", "date", "timestamp", "boolean");
    const char *text = node_text(node, error);
    if (!text)
        return false;
    if (g_str_has_prefix(text, "decimal"))
        return read_decimal(node, type, error);
    int kind = name_choose("type", text, names, error);
    if (kind >= 0) {
        type->kind = (TypeKind)kind;
        return true;
    }
    if (g_str_has_prefix(text, "numeric") || g_strv_contains(WORDS("money", "number"), text))
        error_hint(error, "did you mean \"decimal(18,2)\"?");
    else if (g_str_has_prefix(text, "varchar") || g_str_equal(text, "string"))
        error_hint(error, "did you mean \"text\"?");
    else if (g_strv_contains(WORDS("int", "bigint"), text))
        error_hint(error, "did you mean \"integer\"?");
    return mistake_at(error, node->line);
}

/* Adds a column with its field, from a type alone or from a map with these keys. */
static Column *add_column(CubeModel *cube, const Node *node, const char *const *keys, GError **error)
{
    bool is_map = node->kind == NODE_MAP;
    Type type = {0};
    if (!node_check_name(node, error) || !node_check_unique(node, cube->columns, error) ||
        (is_map && !node_check_keys(node, keys, error)) ||
        !read_type(is_map ? node_require(node, "type", error) : node, &type, error))
        return NULL;
    Column *column = g_new(Column, 1);
    *column =
        (Column){.name = g_strdup(node->key), .type = type, .index = cube->columns->len, .line = node->line};
    g_ptr_array_add(cube->columns, column);
    Field *field = g_new(Field, 1);
    *field = (Field){.name = g_strdup(node->key), .kind = FIELD_COLUMN, .type = type, .column = column};
    g_ptr_array_add(cube->fields, field);
    return node_copy_label(node, &field->label, error) ? column : NULL;
}

static bool read_stored(const Node *node, void *cube, GError **error)
{
    return add_column(cube, node, WORDS("type", "label", "was"), error) != NULL;
}

static bool read_derived(const Node *node, void *cube, GError **error)
{
    const char *const *keys = WORDS("type", "sql", "label");
    Column *column = node_check_keys(node, keys, error) ? add_column(cube, node, keys, error) : NULL;
    return column && node_require(node, "sql", error) && node_copy_text(node, "sql", &column->sql, error);
}

static void add_date_parts(CubeModel *cube, const Field *whole)
{
    static const struct {
        const char *name;
        FieldKind kind;
        TypeKind type;
    } parts[] = {{"year", FIELD_YEAR, TYPE_YEAR},
                 {"quarter", FIELD_QUARTER, TYPE_QUARTER},
                 {"month", FIELD_MONTH, TYPE_MONTH},
                 {"day", FIELD_DAY, TYPE_INTEGER}};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        Field *field = g_new(Field, 1);
        *field =
            (Field){.name = g_strconcat(whole->name, ".", parts[i].name, NULL),
                    .label = g_strdup_printf("%s (%s)", whole->label,
                                             parts[i].kind == FIELD_DAY ? "day of month" : parts[i].name),
                    .kind = parts[i].kind,
                    .type = {.kind = parts[i].type},
                    .column = whole->column};
        g_ptr_array_add(cube->fields, field);
    }
}

static const Column *stored_column_named(const CubeModel *cube, const Node *node, GError **error)
{
    const Column *column = column_named(cube, node, error);
    if (!column || !column->sql)
        return column;
    mistake(error, node->line, "\"%s\" cannot use the derived column %s", node->key,
            quoted(column->name).text);
    error_hint(error, "list it under `columns`, and compute it in the feed's `reshape`");
    return NULL;
}

static bool read_date(CubeModel *cube, const Node *node, GError **error)
{
    cube->date = stored_column_named(cube, node, error);
    if (!cube->date || cube->date->type.kind == TYPE_DATE)
        return cube->date != NULL;
    mistake(error, node->line, "the cube's date %s has the type %s", quoted(cube->date->name).text,
            type_kind_name(cube->date->type.kind));
    return error_hint(error, "name a column of the type date");
}

static bool add_once(GPtrArray *items, const void *item, const Node *node, GError **error)
{
    if (g_ptr_array_find(items, item, NULL))
        return mistake(error, node->line, "%s names %s twice", quoted(node->key).text,
                       quoted(node->text).text);
    g_ptr_array_add(items, (void *)item);
    return true;
}

/* The date is part of every key and of every order, whether or not they name it. */
static bool read_key_column(const Node *node, void *data, GError **error)
{
    CubeModel *cube = data;
    const Column *column = stored_column_named(cube, node, error);
    return column && (column == cube->date || add_once(cube->key, column, node, error));
}

static bool read_cluster_column(const Node *node, void *data, GError **error)
{
    CubeModel *cube = data;
    const Column *column = column_named(cube, node, error);
    return column && (column == cube->date || add_once(cube->cluster, column, node, error));
}

static bool read_key(CubeModel *cube, const Node *node, GError **error)
{
    const Node *key = node_get(node, "key");
    if (cube->kind == CUBE_EVENTS && (!key || node_is_empty_list(key)))
        return true;
    if (!node_require(node, "key", error))
        return error_hint(error,
                          "name the columns that tell one date's rows apart, as in `key: [contract_no]`");
    if (!node_each_item(key, read_key_column, cube, error))
        return false;
    return cube->key->len || mistake(error, key->line, "\"key\" needs a column other than the cube's date");
}

bool read_columns(CubeModel *cube, const Node *node, GError **error)
{
    const Node *columns = node_require(node, "columns", error);
    if (!columns || !node_each_entry(columns, read_stored, cube, error) ||
        !read_former_names(cube, columns, error))
        return false;
    cube->n_stored = cube->columns->len;
    if (!node_each_entry(node_get(node, "derived"), read_derived, cube, error))
        return false;
    for (guint i = 0; i < cube->columns->len; i++) {
        const Field *field = cube->fields->pdata[i];
        if (field->type.kind == TYPE_DATE || field->type.kind == TYPE_TIMESTAMP)
            add_date_parts(cube, field);
    }
    return read_date(cube, node_require(node, "date", error), error) && read_key(cube, node, error) &&
           node_each_item(node_get(node, "cluster"), read_cluster_column, cube, error);
}

void hierarchy_free(Hierarchy *hierarchy)
{
    g_free(hierarchy->name);
    g_free(hierarchy->label);
    g_ptr_array_unref(hierarchy->levels);
    g_free(hierarchy);
}

static bool read_level(const Node *node, void *data, GError **error)
{
    CubeModel *cube = data;
    Hierarchy *hierarchy = cube->hierarchies->pdata[cube->hierarchies->len - 1];
    const Field *field = field_named(cube, node, error);
    return field && add_once(hierarchy->levels, field, node, error);
}

static bool read_hierarchy(const Node *node, void *data, GError **error)
{
    CubeModel *cube = data;
    if (!node_check_name(node, error))
        return false;
    Hierarchy *hierarchy = g_new(Hierarchy, 1);
    *hierarchy = (Hierarchy){.name = g_strdup(node->key), .levels = g_ptr_array_new()};
    g_ptr_array_add(cube->hierarchies, hierarchy);
    const Node *levels = node;
    if (node->kind == NODE_MAP)
        levels = node_check_keys(node, WORDS("levels", "label"), error) ? node_require(node, "levels", error)
                                                                        : NULL;
    return levels && node_copy_label(node, &hierarchy->label, error) &&
           node_each_item(levels, read_level, cube, error);
}

bool read_hierarchies(CubeModel *cube, const Node *node, GError **error)
{
    return node_each_entry(node_get(node, "hierarchies"), read_hierarchy, cube, error);
}
