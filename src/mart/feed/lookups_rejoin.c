#include "mart/feed/lookups_private.h"

#include "base/sql.h"
#include "mart/checksums.h"
#include "mart/feed/keys.h"
#include "mart/feed/typing.h"
#include "mart/part_sql.h"

#include <string.h>

#define KEPT_TABLE "\"kept %zu\""

/* Whether the date's parts got this slot from the same lookup column that supplies it today. */
static bool was_looked_up(const Lookups *lookups, const GPtrArray *first, const char *name)
{
    const char *origin = schema_find(lookups->schema, name)->origin;
    for (guint i = 0; i < first->len; i++) {
        const Slot *stored = schema_find(((const Part *)first->pdata[i])->schema, name);
        if (!stored || g_strcmp0(stored->origin, origin) != 0)
            return false;
    }
    return first->len > 0;
}

static bool keeps_any(const Lookups *lookups, const Lookup *lookup, const GPtrArray *first)
{
    for (guint i = 0; i < lookup->take->len; i++)
        if (was_looked_up(lookups, first, g_array_index(lookup->take, NamePair, i).to))
            return true;
    return false;
}

static void append_kept_columns(GString *sql, const Lookups *lookups, size_t index, const GPtrArray *first)
{
    const Lookup *lookup = lookups->loaded[index].lookup;
    g_autoptr(GString) has_value = g_string_new(NULL);
    keys_append_names(sql, lookup->on);
    for (guint i = 0; i < lookup->take->len; i++) {
        const char *taken = g_array_index(lookup->take, NamePair, i).to;
        g_autoptr(GString) name = g_string_new(NULL);
        sql_name(name, taken);
        if (!was_looked_up(lookups, first, taken)) {
            g_string_append_printf(sql, ", today.%s", name->str);
            continue;
        }
        g_string_append_printf(sql,
                               ", CASE WHEN stored." LINE_COLUMN " IS NOT NULL THEN stored.%s"
                               " WHEN pinned." LINE_COLUMN
                               " IS NOT NULL THEN pinned.%s ELSE today.%s END AS %s",
                               name->str, name->str, name->str, name->str);
        g_string_append_printf(has_value, " OR stored.%s IS NOT NULL", name->str);
    }
    g_string_append_printf(
        sql, ", stored." LINE_COLUMN " IS NULL OR pinned." LINE_COLUMN " IS NOT NULL%s AS " MATCHED_COLUMN,
        has_value->str, index);
}

/* The rows of an earlier version, or none if it has gone or its columns are not today's. */
static void append_pinned(GString *sql, const Lookups *lookups, const LoadedLookup *loaded,
                          const char *version)
{
    g_autofree char *path = g_build_filename(lookups->folder, version, NULL);
    g_autoptr(Schema) schema = lookup_version_schema(lookups, loaded);
    g_autoptr(GPtrArray) files = parts_new();
    if (strncmp(version, loaded->version, VERSION_SHAPE_LENGTH) == 0 && g_file_test(path, G_FILE_TEST_EXISTS))
        g_ptr_array_add(files, part_new(&(Part){.path = path, .schema = schema}));
    parts_select(files, loaded->schema, sql);
}

static bool create_kept_table(const Lookups *lookups, size_t index, const GPtrArray *first,
                              const char *version, GError **error)
{
    if (!checksum_vouch(lookups->loader->catalog, AREA_LOOKUPS, lookups->cube->name, version, error))
        return false;
    const LoadedLookup *loaded = &lookups->loaded[index];
    g_autoptr(GString) on = g_string_new(NULL);
    keys_append_names(on, loaded->lookup->on);
    g_autoptr(GString) sql = g_string_new(NULL);
    g_string_printf(sql, "CREATE OR REPLACE TABLE " KEPT_TABLE " AS SELECT ", index);
    append_kept_columns(sql, lookups, index, first);
    g_string_append_printf(sql, " FROM (SELECT DISTINCT ON (%s) * FROM (", on->str);
    g_autoptr(GPtrArray) present = parts_present(first);
    parts_select(present, loaded->schema, sql);
    g_string_append(sql, ")) AS stored FULL JOIN (");
    append_pinned(sql, lookups, loaded, version);
    g_string_append_printf(sql, ") AS pinned USING (%s) FULL JOIN " TODAY_TABLE " AS today USING (%s)",
                           on->str, index, on->str);
    return duck_run(lookups->loader->duck, sql->str, error);
}

/* Today's slots, and whatever else the part holds: the model may want it back. */
static Schema *widened_schema(const Schema *today, const Schema *stored)
{
    Schema *schema = schema_new();
    for (size_t i = 0; i < today->n_slots + stored->n_slots; i++) {
        const Slot *slot = i < today->n_slots ? &today->slots[i] : &stored->slots[i - today->n_slots];
        if (!schema_find(schema, slot->name))
            schema_add(schema, slot->name, slot->type, slot->origin);
    }
    return schema;
}

/* Without those that the feed never gave, which would pass for blanks that it did. */
static Schema *written_schema(const Schema *widened, const Schema *stored)
{
    Schema *schema = schema_new();
    for (const Slot *slot = widened->slots; slot < widened->slots + widened->n_slots; slot++)
        if (slot->origin || schema_find(stored, slot->name))
            schema_add(schema, slot->name, slot->type, slot->origin);
    return schema;
}

/* A blank flow stays blank. */
static void append_carried_values(GString *sql, const CubeModel *cube, const Schema *supplied,
                                  const char *date)
{
    g_string_append(sql, "SELECT * REPLACE (" LINE_COLUMN " AS " LINE_COLUMN);
    if (schema_find(supplied, cube->date->name))
        sql_name(g_string_append(g_string_append(g_string_append(sql, ", "), date), " AS "),
                 cube->date->name);
    for (guint i = 0; i < cube->flows->len; i++) {
        const char *name = ((const Column *)cube->flows->pdata[i])->name;
        sql_name(g_string_append(sql, ", CASE WHEN "), name);
        g_string_append(sql, " IS NOT NULL THEN ");
        Type type = schema_find(supplied, name)->type;
        sql_value(sql, type, type.kind == TYPE_FLOAT ? &VALUE_REAL(0) : &VALUE_NUMBER(0));
        sql_name(g_string_append(sql, " END AS "), name);
    }
    g_string_append(sql, ") FROM ");
}

/* The rows get the date `to`, also where a lookup gave theirs. */
static void append_select(GString *sql, const Lookups *lookups, Part *part, Date to, const Schema *schema,
                          const Schema *written)
{
    g_autoptr(Schema) supplied = schema_new();
    g_autoptr(GString) date = g_string_new(NULL);
    sql_value(date, lookups->cube->date->type, &VALUE_NUMBER(to));
    g_string_append(sql, "SELECT ");
    for (size_t i = 0; i < schema->n_slots; i++) {
        const Slot *slot = &schema->slots[i];
        if (!slot->origin || i >= lookups->schema->n_slots)
            schema_add(supplied, slot->name, slot->type, NULL);
        if (!schema_find(written, slot->name))
            continue;
        if (i == lookups->cube->date->index)
            g_string_append_printf(sql, "%s AS ", date->str);
        sql_name(sql, slot->name);
        g_string_append(sql, ", ");
    }
    g_string_append_printf(sql, "daybook_tally(%s, " LINE_COLUMN ", 0, false", date->str);
    typing_append_unmatched(sql, lookups->cube->lookups);
    g_string_append(sql, ") AS " LINE_COLUMN " FROM (");
    g_autoptr(GPtrArray) one = parts_of_one(part);
    if (to != part->date)
        append_carried_values(sql, lookups->cube, supplied, date->str);
    g_string_append_c(sql, '(');
    parts_select(one, supplied, sql);
    g_string_append(sql, "))");
}

Part *lookups_carry(Lookups *lookups, Part *part, Date date, const GPtrArray *first, GError **error)
{
    Loader *loader = lookups->loader;
    json_auto_t *described = first->len ? json_loads(((Part *)first->pdata[0])->lookups, 0, NULL) : NULL;
    g_autoptr(Schema) widened = widened_schema(lookups->schema, part->schema);
    g_autoptr(Schema) schema = written_schema(widened, part->schema);
    g_autofree const char **versions = g_new(const char *, lookups->count);
    g_autoptr(GString) select = g_string_new(NULL);
    append_select(select, lookups, part, date, widened, schema);
    for (size_t i = 0; i < lookups->count; i++) {
        const Lookup *lookup = lookups->loaded[i].lookup;
        bool keeps = keeps_any(lookups, lookup, first);
        versions[i] = keeps ? lookup_version_in(described, lookup) : lookups->loaded[i].version;
        if (keeps && !create_kept_table(lookups, i, first, versions[i], error))
            return NULL;
        g_autofree char *table = g_strdup_printf(keeps ? KEPT_TABLE : TODAY_TABLE, i);
        lookup_append_join(select, table, lookup);
    }

    g_autofree char *path = loader_new_path(loader);
    tally_reset(&loader->tally, lookups->count);
    if (!loader_write(loader, select->str, schema, path, error))
        return NULL;
    g_autofree char *used = lookups_describe_versions(lookups, versions, tally_date(&loader->tally, date));
    Part copy = part_fields_anew(part, path);
    copy.date = date;
    copy.carried_from = date == part->date ? part->carried_from : part->date;
    copy.schema = schema;
    copy.lookups = used;
    return part_new(&copy);
}

Part *lookups_rejoin(Lookups *lookups, Part *part, const GPtrArray *first, GError **error)
{
    return lookups_carry(lookups, part, part->date, first, error);
}
