#include "mart/feed/lookups_private.h"

#include "base/sql.h"
#include "mart/checksums.h"
#include "mart/feed/fetch.h"
#include "mart/feed/import.h"
#include "mart/feed/keys.h"
#include "mart/feed/typing.h"
#include "mart/part_sql.h"
#include "model/former_names.h"

#include <unistd.h>
#include <xxhash.h>

void lookups_free(Lookups *lookups)
{
    for (size_t i = 0; i < lookups->count; i++) {
        schema_unref(lookups->loaded[i].schema);
        g_free(lookups->loaded[i].version);
    }
    g_free(lookups->folder);
    g_free(lookups->joins);
    g_free(lookups);
}

static Schema *schema_of_lookup(const Lookup *lookup, const Schema *cube)
{
    Schema *schema = schema_new();
    for (guint i = 0; i < lookup->on->len + lookup->take->len; i++) {
        const char *name = i < lookup->on->len
                               ? lookup->on->pdata[i]
                               : g_array_index(lookup->take, NamePair, i - lookup->on->len).to;
        schema_add(schema, name, schema_find(cube, name)->type, NULL);
    }
    return schema;
}

static Part *read_file(Loader *loader, const Reading *reading, Schema *schema, const Input *input,
                       GError **error)
{
    g_autofree char *path = loader_new_path(loader);
    g_autoptr(Import) import = import_open(loader, reading, input, error);
    if (!import || !import_run(import, path, error))
        return NULL;
    const DateTally *all = tally_date(&loader->tally, NO_DATE);
    if (!import_check_date(import, all, error))
        return NULL;
    return part_new(&(Part){
        .input = input->name, .path = path, .rows = all->rows, .digest = all->digest, .schema = schema});
}

static bool fetch_lookup(const Lookups *lookups, const Lookup *lookup, const Reading *reading,
                         const Model *model, const char *path, GError **error)
{
    g_autoptr(Database) database = database_of_source(model, lookup->query.source, lookups->stop, error);
    g_autoptr(Pool) pool = database ? fetch_open_pool(database, &lookup->query, error) : NULL;
    g_autoptr(Relation) relation =
        pool ? fetch_relation(pool_db(pool), &lookup->query, reading, NO_DATE, error) : NULL;
    Fetched fetched;
    if (!relation || !fetch_rows(pool, relation, path, &(ExtractOptions){.scratch = lookups->loader->folder},
                                 &fetched, error)) {
        g_prefix_error(error, "lookup %s: ", lookup->name);
        return false;
    }
    g_free(fetched.warning);
    return true;
}

static GPtrArray *read_database(const Lookups *lookups, const LoadedLookup *loaded, const Reading *reading,
                                const Model *model, GError **error)
{
    const Lookup *lookup = loaded->lookup;
    g_autoptr(Input) input =
        input_to_fetch(g_strdup_printf("lookup %s (%s)", lookup->name, lookup->query.source->name), NO_DATE);
    input->path = loader_new_path(lookups->loader);
    Part *file = fetch_lookup(lookups, lookup, reading, model, input->path, error)
                     ? read_file(lookups->loader, reading, loaded->schema, input, error)
                     : NULL;
    unlink(input->path);
    if (!file)
        return NULL;
    GPtrArray *files = parts_new();
    g_ptr_array_add(files, file);
    return files;
}

static GPtrArray *read_files(const Lookups *lookups, const LoadedLookup *loaded, const Model *model,
                             GError **error)
{
    const Lookup *lookup = loaded->lookup;
    Reading reading = {.schema = loaded->schema,
                       .date = lookups->cube->date->name,
                       .key = lookup->on,
                       .rename = lookup->take,
                       .date_format = lookup->notation.date_format,
                       .is_lookup = true,
                       .cube = lookups->cube,
                       .line = lookup->line};
    if (!lookup->files)
        return read_database(lookups, loaded, &reading, model, error);
    g_autoptr(GPtrArray) inputs = inputs_find(model->folder, lookup->files, &lookup->notation);
    if (inputs->len == 0) {
        error_set(error, DAYBOOK_ERROR_INPUT, "no file matches %s, for the lookup %s", lookup->files,
                  lookup->name);
        error_hint(error, "paths are relative to %s", model->folder);
        return NULL;
    }
    g_autoptr(GPtrArray) files = parts_new();
    for (guint i = 0; i < inputs->len; i++) {
        Part *file = read_file(lookups->loader, &reading, loaded->schema, inputs->pdata[i], error);
        if (!file)
            return NULL;
        g_ptr_array_add(files, file);
    }
    return g_steal_pointer(&files);
}

static char *version_of(const Lookups *lookups, const LoadedLookup *loaded, const GPtrArray *files)
{
    g_autoptr(GString) shape = g_string_new(NULL);
    for (size_t i = 0; i < loaded->schema->n_slots; i++) {
        const Slot *slot = schema_find(lookups->schema, loaded->schema->slots[i].name);
        g_string_append_printf(shape, "%s %s ", cube_first_name(lookups->cube, slot->name),
                               slot->origin ? slot->origin : "");
        sql_type(shape, slot->type);
    }
    uint64_t digest = 0;
    for (guint i = 0; i < files->len; i++)
        digest += ((const Part *)files->pdata[i])->digest;
    return g_strdup_printf("%016" G_GINT64_MODIFIER "x-%016" G_GINT64_MODIFIER "x.parquet",
                           (guint64)XXH3_64bits(shape->str, shape->len), (guint64)digest);
}

Schema *lookup_version_schema(const Lookups *lookups, const LoadedLookup *loaded)
{
    Schema *schema = schema_new();
    for (size_t i = 0; i < loaded->schema->n_slots; i++) {
        const Slot *slot = &loaded->schema->slots[i];
        schema_add_stored(schema, slot->name, slot->type, NULL, cube_first_name(lookups->cube, slot->name));
    }
    return schema;
}

static bool keep_version(const Lookups *lookups, const LoadedLookup *loaded, const char *select,
                         GError **error)
{
    g_autofree char *path = g_build_filename(lookups->folder, loaded->version, NULL);
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    g_autoptr(Schema) schema = lookup_version_schema(lookups, loaded);
    g_autoptr(GString) renamed = g_string_new("SELECT ");
    for (size_t i = 0; i < schema->n_slots; i++) {
        sql_name(renamed, schema->slots[i].name);
        sql_name(g_string_append(renamed, " AS "), schema->slots[i].stored_as);
        g_string_append(renamed, ", ");
    }
    g_string_append_printf(renamed, LINE_COLUMN " FROM (%s)", select);
    g_autofree char *staged = loader_new_path(lookups->loader);
    return loader_write(lookups->loader, renamed->str, schema, staged, error) &&
           checksum_store(lookups->loader->catalog, AREA_LOOKUPS, lookups->cube->name, loaded->version,
                          staged, error);
}

static bool load_one(Lookups *lookups, size_t index, const Model *model, GError **error)
{
    LoadedLookup *loaded = &lookups->loaded[index];
    loaded->lookup = lookups->cube->lookups->pdata[index];
    loaded->schema = schema_of_lookup(loaded->lookup, lookups->schema);
    g_autoptr(GPtrArray) files = read_files(lookups, loaded, model, error);
    if (!files || !keys_check_unique(lookups->loader, files, loaded->schema, loaded->lookup->on, error))
        return false;
    loaded->version = version_of(lookups, loaded, files);

    g_autoptr(GString) select = g_string_new(NULL);
    parts_select(files, loaded->schema, select);
    g_autofree char *create = g_strdup_printf("CREATE TABLE " TODAY_TABLE " AS SELECT * EXCLUDE (" LINE_COLUMN
                                              "), true AS " MATCHED_COLUMN " FROM (%s)",
                                              index, index, select->str);
    return duck_run(lookups->loader->duck, create, error) &&
           keep_version(lookups, loaded, select->str, error);
}

void lookup_append_join(GString *sql, const char *table, const Lookup *lookup)
{
    g_string_append_printf(sql, " LEFT JOIN %s USING (", table);
    keys_append_names(sql, lookup->on);
    g_string_append_c(sql, ')');
}

Lookups *lookups_load(Loader *loader, const Model *model, const CubeModel *cube, Schema *schema, Stop *stop,
                      GError **error)
{
    g_autoptr(Lookups) lookups = g_malloc0(sizeof(Lookups) + cube->lookups->len * sizeof(LoadedLookup));
    lookups->loader = loader;
    lookups->cube = cube;
    lookups->schema = schema;
    lookups->stop = stop;
    lookups->folder = home_folder(model->home, AREA_LOOKUPS, cube->name);
    lookups->count = cube->lookups->len;
    g_autoptr(GString) joins = g_string_new(NULL);
    for (size_t i = 0; i < lookups->count; i++) {
        if (!load_one(lookups, i, model, error))
            return NULL;
        g_autofree char *table = g_strdup_printf(TODAY_TABLE, i);
        lookup_append_join(joins, table, lookups->loaded[i].lookup);
    }
    lookups->joins = g_strdup(joins->str);
    return g_steal_pointer(&lookups);
}

const char *lookups_joins(const Lookups *lookups)
{
    return lookups->joins;
}

char *lookups_describe_versions(const Lookups *lookups, const char *const *versions, const DateTally *tally)
{
    json_auto_t *described = json_object();
    for (size_t i = 0; i < lookups->count; i++)
        json_object_set_new(described, lookups->loaded[i].lookup->name,
                            json_pack("{ss sI}", "version",
                                      versions ? versions[i] : lookups->loaded[i].version, "unmatched",
                                      (json_int_t)tally->unmatched[i]));
    return json_dumps(described, JSON_COMPACT);
}

char *lookups_describe(const Lookups *lookups, const DateTally *tally)
{
    return lookups_describe_versions(lookups, NULL, tally);
}

const char *lookup_version_in(const json_t *described, const Lookup *lookup)
{
    const char *version =
        json_string_value(json_object_get(json_object_get(described, lookup->name), "version"));
    return version ? version : "";
}

bool lookups_are_current(const Lookups *lookups, const Part *part)
{
    json_auto_t *described = json_loads(part->lookups, 0, NULL);
    for (size_t i = 0; i < lookups->count; i++)
        if (!g_str_equal(lookup_version_in(described, lookups->loaded[i].lookup), lookups->loaded[i].version))
            return false;
    return schema_covers_lookups(part->schema, lookups->schema);
}

/* The digest of no rows is 0. */
static bool is_empty_version(const char *version)
{
    return !*version || g_str_has_suffix(version, "-0000000000000000.parquet");
}

bool lookups_check_not_emptied(const Lookups *lookups, const Part *part, GError **error)
{
    json_auto_t *described = json_loads(part->lookups, 0, NULL);
    for (const LoadedLookup *loaded = lookups->loaded; loaded < lookups->loaded + lookups->count; loaded++) {
        const Lookup *lookup = loaded->lookup;
        if (lookup->files || !is_empty_version(loaded->version) ||
            is_empty_version(lookup_version_in(described, lookup)))
            continue;
        error_set(error, DAYBOOK_ERROR_INPUT, "lookup %s (%s) has no rows, and had some for %s", lookup->name,
                  lookup->query.source->name, date_text(part->date).text);
        return error_hint(error,
                          "its table may be being filled; if it is right, run `daybook refresh --accept`");
    }
    return true;
}
