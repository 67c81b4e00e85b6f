/* A Shape in memory, and as JSON. */
#include "sources/shape.h"

#include "sources/driver.h"

static const char *const KIND_NAMES[] = {
    [DB_TEXT] = "text",           [DB_BINARY] = "binary",   [DB_NUMBER] = "number", [DB_BOOLEAN] = "boolean",
    [DB_INTEGER] = "integer",     [DB_DECIMAL] = "decimal", [DB_FLOAT] = "float",   [DB_DATE] = "date",
    [DB_TIMESTAMP] = "timestamp", [DB_INSTANT] = "instant",
};

static void detail_clear(void *detail)
{
    g_free(((ShapeDetail *)detail)->declared);
}

Shape *shape_new(const char *product, const char *schema, const char *table, const char *quoted)
{
    Shape *shape = g_atomic_rc_box_new(Shape);
    *shape = (Shape){.product = g_strdup(product),
                     .schema = g_strdup(schema),
                     .table = g_strdup(table),
                     .name = schema ? g_strconcat(schema, ".", table, NULL) : g_strdup(table),
                     .quoted = g_strdup(quoted),
                     .columns = db_columns_new(),
                     .details = g_array_new(false, false, sizeof(ShapeDetail)),
                     .key = g_array_new(false, false, sizeof(guint)),
                     .parts = g_array_new(false, false, sizeof(ShapePart))};
    g_array_set_clear_func(shape->details, detail_clear);
    return shape;
}

void shape_add(Shape *shape, const DbColumn *column, const ShapeDetail *detail)
{
    DbColumn own_column = *column;
    own_column.name = g_strdup(column->name);
    own_column.table = g_strdup(column->table);
    own_column.origin = g_strdup(column->origin);
    g_array_append_val(shape->columns, own_column);
    ShapeDetail own_detail = *detail;
    own_detail.declared = g_strdup(detail->declared ? detail->declared : "");
    g_array_append_val(shape->details, own_detail);
}

Shape *shape_ref(Shape *shape)
{
    return g_atomic_rc_box_acquire(shape);
}

static void shape_clear(void *data)
{
    Shape *shape = data;
    g_free(shape->product);
    g_free(shape->schema);
    g_free(shape->table);
    g_free(shape->name);
    g_free(shape->quoted);
    g_array_unref(shape->columns);
    g_array_unref(shape->details);
    g_array_unref(shape->key);
    g_array_unref(shape->parts);
}

void shape_unref(Shape *shape)
{
    g_atomic_rc_box_release_full(shape, shape_clear);
}

static int compare_parts(const void *a, const void *b)
{
    const ShapePart *x = a, *y = b;
    return (x->id > y->id) - (x->id < y->id);
}

const ShapePart *shape_find_part(const Shape *shape, int64_t id)
{
    guint found;
    return g_array_binary_search(shape->parts, &(ShapePart){.id = id}, compare_parts, &found)
               ? &g_array_index(shape->parts, ShapePart, found)
               : NULL;
}

static bool add_to_key(Shape *narrow, const Shape *whole, const char *name, GError **error)
{
    int found = db_columns_find(whole->columns, name);
    if (found < 0)
        return error_set(error, DAYBOOK_ERROR_QUERY, "%s has no column %s for its key", whole->name, name);
    for (guint i = 0; i < narrow->columns->len; i++) {
        if (g_str_equal(DB_COLUMN(narrow->columns, i)->name, DB_COLUMN(whole->columns, found)->name)) {
            g_array_append_val(narrow->key, i);
            return true;
        }
    }
    error_set(error, DAYBOOK_ERROR_QUERY, "the column %s of %s is in its key, so it cannot be skipped", name,
              whole->name);
    return error_hint(error, "take it out of `skip`, or name another `key`");
}

Shape *shape_narrow(const Shape *shape, char *const *skip, char *const *key, GError **error)
{
    g_autoptr(Shape) narrow = shape_new(shape->product, shape->schema, shape->table, shape->quoted);
    narrow->id = shape->id;
    narrow->storage = shape->storage;
    narrow->definition = shape->definition;
    g_array_append_vals(narrow->parts, shape->parts->data, shape->parts->len);
    for (guint i = 0; i < shape->columns->len; i++)
        if (!db_column_is_among(shape->columns, i, skip))
            shape_add(narrow, DB_COLUMN(shape->columns, i), SHAPE_DETAIL(shape, i));
    for (guint i = 0; key ? key[i] != NULL : i < shape->key->len; i++)
        if (!add_to_key(narrow, shape, key ? key[i] : DB_COLUMN(shape->columns, SHAPE_KEY(shape, i))->name,
                        error))
            return NULL;
    return g_steal_pointer(&narrow);
}

json_t *shape_to_json(const Shape *shape)
{
    json_t *columns = json_array(), *key = json_array(), *parts = json_array();
    for (guint i = 0; i < shape->columns->len; i++) {
        const DbColumn *column = DB_COLUMN(shape->columns, i);
        const ShapeDetail *detail = SHAPE_DETAIL(shape, i);
        json_array_append_new(columns,
                              json_pack("{ss ss si si sb sI ss sb sI sb sb sI}", "name", column->name, "kind",
                                        KIND_NAMES[column->kind], "precision", column->precision, "scale",
                                        column->scale, "splits", column->can_split, "native",
                                        (json_int_t)column->native, "declared", detail->declared, "portable",
                                        detail->is_portable, "length", (json_int_t)detail->length, "required",
                                        detail->is_required, "generated", detail->is_generated, "id",
                                        (json_int_t)detail->id));
    }
    for (guint i = 0; i < shape->key->len; i++)
        json_array_append_new(key, json_integer(SHAPE_KEY(shape, i)));
    for (guint i = 0; i < shape->parts->len; i++) {
        const ShapePart *part = &g_array_index(shape->parts, ShapePart, i);
        json_array_append_new(
            parts, json_pack("[IIb]", (json_int_t)part->id, (json_int_t)part->version, part->is_new));
    }
    return json_pack("{ss ss? ss ss sI sI sI so so so}", "product", shape->product, "schema", shape->schema,
                     "table", shape->table, "quoted", shape->quoted, "id", (json_int_t)shape->id, "storage",
                     (json_int_t)shape->storage, "definition", (json_int_t)shape->definition, "columns",
                     columns, "key", key, "parts", parts);
}

static bool add_from_json(Shape *shape, json_t *json)
{
    DbColumn column = {.table = shape->quoted};
    const char *kind = NULL;
    char *declared = NULL;
    int splits = 0, portable = 0, required = 0, generated = 0;
    json_int_t native = 0, length = 0, id = 0;
    if (json_unpack(json, "{ss ss si si sb sI ss sb sI sb sb sI}", "name", &column.name, "kind", &kind,
                    "precision", &column.precision, "scale", &column.scale, "splits", &splits, "native",
                    &native, "declared", &declared, "portable", &portable, "length", &length, "required",
                    &required, "generated", &generated, "id", &id))
        return false;
    while (column.kind < G_N_ELEMENTS(KIND_NAMES) && !g_str_equal(kind, KIND_NAMES[column.kind]))
        column.kind++;
    if (column.kind == G_N_ELEMENTS(KIND_NAMES) || column.scale < 0 || column.scale > column.precision ||
        (column.kind == DB_DECIMAL && column.precision > DECIMAL_DIGITS))
        return false;
    column.origin = column.name;
    column.can_split = splits;
    column.native = (uint32_t)native;
    shape_add(shape, &column, &(ShapeDetail){declared, portable, length, required, generated, id});
    return true;
}

static bool add_parts_from_json(Shape *shape, const json_t *parts)
{
    for (size_t i = 0; i < json_array_size(parts); i++) {
        json_int_t id = 0, version = 0;
        int is_new = 0;
        if (json_unpack(json_array_get(parts, i), "[IIb]", &id, &version, &is_new))
            return false;
        g_array_append_val(shape->parts, ((ShapePart){id, version, is_new}));
    }
    return true;
}

Shape *shape_from_json(const json_t *json)
{
    const char *product = NULL, *table = NULL, *quoted = NULL;
    json_t *schema = NULL, *columns = NULL, *key = NULL;
    json_int_t id = 0;
    if (json_unpack((json_t *)json, "{ss so ss ss sI so so}", "product", &product, "schema", &schema, "table",
                    &table, "quoted", &quoted, "id", &id, "columns", &columns, "key", &key) ||
        !json_is_array(columns) || !json_is_array(key))
        return NULL;
    g_autoptr(Shape) shape = shape_new(product, json_string_value(schema), table, quoted);
    shape->id = id;
    shape->storage = json_integer_value(json_object_get(json, "storage"));
    shape->definition = json_integer_value(json_object_get(json, "definition"));
    for (size_t i = 0; i < json_array_size(columns); i++)
        if (!add_from_json(shape, json_array_get(columns, i)))
            return NULL;
    for (size_t i = 0; i < json_array_size(key); i++) {
        const json_t *position = json_array_get(key, i);
        if (!json_is_integer(position) || (uint64_t)json_integer_value(position) >= shape->columns->len)
            return NULL;
        g_array_append_val(shape->key, (guint){(guint)json_integer_value(position)});
    }
    return add_parts_from_json(shape, json_object_get(json, "parts")) ? g_steal_pointer(&shape) : NULL;
}

bool table_is_meant(const char *name, const char *written)
{
    g_auto(GStrv) parts = db_split_name(written);
    g_autofree char *plain = g_strjoinv(".", parts);
    size_t rest = strlen(name) - MIN(strlen(name), strlen(plain));
    return g_ascii_strcasecmp(name + rest, plain) == 0 && (rest == 0 || name[rest - 1] == '.');
}
