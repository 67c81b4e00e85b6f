#include "mart/schema.h"

#include "mart/catalog_sql.h"
#include "model/former_names.h"

#include <jansson.h>

Schema *schema_new(void)
{
    return g_atomic_rc_box_new0(Schema);
}

Schema *schema_ref(Schema *schema)
{
    return g_atomic_rc_box_acquire(schema);
}

static void schema_clear(void *data)
{
    Schema *schema = data;
    for (size_t i = 0; i < schema->n_slots; i++) {
        g_free(schema->slots[i].name);
        g_free(schema->slots[i].origin);
        g_free(schema->slots[i].stored_as);
    }
    g_free(schema->slots);
}

void schema_unref(Schema *schema)
{
    if (schema)
        g_atomic_rc_box_release_full(schema, schema_clear);
}

void schema_add(Schema *schema, const char *name, Type type, const char *origin)
{
    schema_add_stored(schema, name, type, origin, name);
}

void schema_add_stored(Schema *schema, const char *name, Type type, const char *origin, const char *stored_as)
{
    type.precision = MIN(type.precision, DECIMAL_DIGITS);
    schema->slots = g_renew(Slot, schema->slots, schema->n_slots + 1);
    schema->slots[schema->n_slots++] = (Slot){g_strdup(name), type, g_strdup(origin), g_strdup(stored_as)};
}

const Slot *schema_find(const Schema *schema, const char *name)
{
    /* DuckDB does not tell names apart by case. */
    for (size_t i = 0; i < schema->n_slots; i++)
        if (g_ascii_strcasecmp(schema->slots[i].name, name) == 0)
            return &schema->slots[i];
    return NULL;
}

/* The slot that has the newest of the column's names. */
static const Slot *find_renamed(const Schema *stored, const Column *column)
{
    const Slot *slot = schema_find(stored, column->name);
    for (guint i = 0; !slot && column->former && i < column->former->len; i++)
        slot = schema_find(stored, column->former->pdata[i]);
    return slot;
}

static const char *oldest_name(const CubeModel *cube, const char *name)
{
    const Column *bearer = cube_stored_column(cube, name);
    for (size_t i = 0; i < cube->n_stored; i++)
        if (cube->columns->pdata[i] != bearer && column_was_named(cube->columns->pdata[i], name))
            return column_first_name(cube->columns->pdata[i]);
    return cube_first_name(cube, name);
}

/* The origin of the slot `name`, with the first names of its keys, and its own where the lookup has that. */
static char *lasting_origin(const CubeModel *cube, const char *name, const char *origin)
{
    const char *by = origin ? g_strrstr(origin, " by ") : NULL;
    if (!by)
        return g_strdup(origin);
    const Column *column = cube_stored_column(cube, name);
    GString *lasting = g_string_new_len(origin, by - origin);
    if (column && column->former && column_was_named(column, lasting->str))
        g_string_assign(lasting, oldest_name(cube, lasting->str));
    g_auto(GStrv) keys = g_strsplit(by + strlen(" by "), ", ", -1);
    for (char **key = keys; *key; key++)
        g_string_append_printf(lasting, "%s%s", key == keys ? " by " : ", ", oldest_name(cube, *key));
    return g_string_free(lasting, false);
}

static Schema *schema_renamed(const Schema *stored, const CubeModel *cube)
{
    Schema *schema = schema_new();
    for (const Slot *slot = stored->slots; slot < stored->slots + stored->n_slots; slot++) {
        const char *name = slot->name;
        for (size_t i = 0; i < cube->n_stored; i++) {
            const Column *column = cube->columns->pdata[i];
            if (column->former && g_ascii_strcasecmp(column->name, slot->name) != 0 &&
                find_renamed(stored, column) == slot)
                name = column->name;
        }
        g_autofree char *origin = lasting_origin(cube, name, slot->origin);
        schema_add_stored(schema, name, slot->type, origin, slot->stored_as);
    }
    return schema;
}

GPtrArray *schemas_renamed(const GPtrArray *stored, const CubeModel *cube)
{
    GPtrArray *schemas = g_ptr_array_new_with_free_func((GDestroyNotify)schema_unref);
    for (guint i = 0; i < stored->len; i++)
        g_ptr_array_add(schemas, schema_renamed(stored->pdata[i], cube));
    return schemas;
}

static char *origin_of(const CubeModel *cube, const char *name)
{
    for (guint i = 0; i < cube->lookups->len; i++) {
        const Lookup *lookup = cube->lookups->pdata[i];
        for (guint t = 0; t < lookup->take->len; t++) {
            const NamePair *take = &g_array_index(lookup->take, NamePair, t);
            if (g_ascii_strcasecmp(take->to, name) != 0)
                continue;
            g_autoptr(GString) origin = g_string_new(take->from);
            for (guint k = 0; k < lookup->on->len; k++)
                g_string_append_printf(origin, "%s%s", k ? ", " : " by ", (char *)lookup->on->pdata[k]);
            return lasting_origin(cube, name, origin->str);
        }
    }
    return NULL;
}

static void add_once(Schema *schema, const CubeModel *cube, const char *name, Type type)
{
    g_autofree char *origin = origin_of(cube, name);
    if (!schema_find(schema, name))
        schema_add(schema, name, type, origin);
}

Schema *schema_of_cube(const CubeModel *cube)
{
    Schema *schema = schema_new();
    for (size_t i = 0; i < cube->n_stored; i++) {
        const Column *column = cube->columns->pdata[i];
        add_once(schema, cube, column->name, column->type);
    }
    for (guint i = 0; i < cube->lookups->len; i++) {
        const Lookup *lookup = cube->lookups->pdata[i];
        for (guint k = 0; k < lookup->on->len; k++)
            add_once(schema, cube, lookup->on->pdata[k], (Type){.kind = TYPE_TEXT});
        for (guint t = 0; t < lookup->take->len; t++)
            add_once(schema, cube, g_array_index(lookup->take, NamePair, t).to, (Type){.kind = TYPE_TEXT});
    }
    return schema;
}

bool type_equal(Type a, Type b)
{
    return a.kind == b.kind && a.precision == b.precision && a.scale == b.scale;
}

static bool is_same_or_wider(Type wanted, Type stored)
{
    if (wanted.kind != TYPE_DECIMAL)
        return type_equal(wanted, stored);
    return stored.kind == TYPE_INTEGER ||
           (stored.kind == TYPE_DECIMAL && wanted.precision >= stored.precision &&
            wanted.scale >= stored.scale);
}

static bool covers(const Schema *schema, const Schema *wanted, bool looked_up, bool (*fits)(Type, Type))
{
    for (size_t i = 0; i < wanted->n_slots; i++) {
        const Slot *want = &wanted->slots[i];
        if ((want->origin != NULL) != looked_up)
            continue;
        const Slot *have = schema_find(schema, want->name);
        if (!have || !fits(want->type, have->type) || g_strcmp0(have->origin, want->origin) != 0)
            return false;
    }
    return true;
}

bool schema_covers_feeds(const Schema *schema, const Schema *wanted)
{
    return covers(schema, wanted, false, type_equal);
}

bool schema_serves_feeds(const Schema *schema, const Schema *wanted)
{
    return covers(schema, wanted, false, is_same_or_wider);
}

bool schema_covers_lookups(const Schema *schema, const Schema *wanted)
{
    return covers(schema, wanted, true, is_same_or_wider);
}

bool schema_store(const Schema *schema, Catalog *catalog, int64_t *id, GError **error)
{
    json_auto_t *slots = json_array();
    for (size_t i = 0; i < schema->n_slots; i++) {
        const Slot *slot = &schema->slots[i];
        json_array_append_new(slots,
                              json_pack("{ss ss si si ss*}", "name", slot->stored_as, "type",
                                        type_kind_name(slot->type.kind), "precision", slot->type.precision,
                                        "scale", slot->type.scale, "origin", slot->origin));
    }
    g_autofree char *text = json_dumps(slots, JSON_COMPACT);
    return catalog_run(catalog, "INSERT OR IGNORE INTO schemas (columns) VALUES (?)", BIND(TEXT(text)),
                       error) &&
           catalog_integer(catalog, "SELECT id FROM schemas WHERE columns = ?", BIND(TEXT(text)), id, error);
}

static TypeKind kind_named(const char *name)
{
    TypeKind kind = TYPE_BOOLEAN;
    while (kind > TYPE_TEXT && g_strcmp0(type_kind_name(kind), name) != 0)
        kind--;
    return kind;
}

GPtrArray *schemas_load(Catalog *catalog, GError **error)
{
    g_autoptr(GPtrArray) schemas = g_ptr_array_new_with_free_func((GDestroyNotify)schema_unref);
    g_auto(Rows) rows = catalog_rows(catalog,
                                     "SELECT schemas.id, value ->> 'name', value ->> 'type',"
                                     " value ->> 'precision', value ->> 'scale', value ->> 'origin'"
                                     " FROM schemas, json_each(columns) ORDER BY schemas.id, key",
                                     NULL);
    while (rows_next(&rows)) {
        int64_t id = rows_integer(&rows, 0);
        while (schemas->len <= id)
            g_ptr_array_add(schemas, schema_new());
        Type type = {.kind = kind_named(rows_text(&rows, 2)),
                     .precision = (int)rows_integer(&rows, 3),
                     .scale = (int)rows_integer(&rows, 4)};
        schema_add(schemas->pdata[id], rows_text(&rows, 1), type, rows_text(&rows, 5));
    }
    return rows_finish(&rows, error) ? g_steal_pointer(&schemas) : NULL;
}
