#include "model/model.h"

#include "base/file.h"
#include "model/backup_layout.h"
#include "model/check.h"
#include "model/names.h"
#include "model/role.h"
#include "model/sections.h"
#include "model/sign_in.h"
#include "model/watch.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static void cube_model_free(CubeModel *cube)
{
    GPtrArray *parts[] = {cube->operands, cube->measures, cube->hierarchies, cube->lookups, cube->feeds,
                          cube->fields,   cube->cluster,  cube->key,         cube->flows,   cube->columns};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        g_ptr_array_unref(parts[i]);
    g_ptr_array_unref(cube->checks);
    g_hash_table_unref(cube->identifying);
    g_clear_pointer(&cube->loans, loans_free);
    g_clear_pointer(&cube->keep, retention_free);
    schedule_clear(&cube->schedule);
    g_free(cube->name);
    g_free(cube->label);
    g_free(cube);
}

static CubeModel *cube_model_new(const char *name)
{
    CubeModel *cube = g_new(CubeModel, 1);
    *cube = (CubeModel){
        .name = g_strdup(name),
        .columns = g_ptr_array_new_with_free_func((GDestroyNotify)column_free),
        .key = g_ptr_array_new(),
        .cluster = g_ptr_array_new(),
        .flows = g_ptr_array_new(),
        .checks = g_ptr_array_new_with_free_func((GDestroyNotify)check_free),
        .fields = g_ptr_array_new_with_free_func((GDestroyNotify)field_free),
        .feeds = g_ptr_array_new_with_free_func((GDestroyNotify)feed_free),
        .lookups = g_ptr_array_new_with_free_func((GDestroyNotify)lookup_free),
        .hierarchies = g_ptr_array_new_with_free_func((GDestroyNotify)hierarchy_free),
        .measures = g_ptr_array_new_with_free_func((GDestroyNotify)measure_free),
        .operands = g_ptr_array_new_with_free_func((GDestroyNotify)measure_free),
        .identifying = g_hash_table_new(NULL, NULL),
    };
    return cube;
}

static bool read_cube(const Node *node, void *data, GError **error)
{
    Model *model = data;
    if (!node_check_plain_name(node, error) || !node_check_unique(node, model->cubes, error) ||
        !node_check_keys(node,
                         WORDS("kind", "label", "date", "key", "cluster", "columns", "feeds", "lookups",
                               "derived", "bands", "hierarchies", "measures", "loans", "identifying", "start",
                               "look_back", "undo_for", "flows", "schedule", "timezone", "keep", "checks"),
                         error))
        return false;
    if (!node_require(node, "kind", error))
        return error_hint(error, "write `kind: snapshots` for a state on each date, or `kind: events`");
    int kind = node_choose(node_get(node, "kind"), WORDS("snapshots", "events"), error);
    if (kind < 0)
        return false;
    CubeModel *cube = cube_model_new(node->key);
    cube->kind = (CubeKind)kind;
    g_ptr_array_add(model->cubes, cube);
    return node_copy_label(node, &cube->label, error) && read_columns(cube, node, error) &&
           read_bands(cube, node, error) && read_hierarchies(cube, node, error) &&
           read_feeds(model, cube, node, error) && read_dates_asked(cube, node, error) &&
           read_measures(cube, node, error) && read_loans(cube, node, error) &&
           read_flows(cube, node, error) && read_identifying(cube, node, error) &&
           read_schedule(&cube->schedule, node, "schedule", model->zone, error) &&
           read_keep(model, cube, node, error) && read_checks(cube, node, error);
}

/* A model may have only sources, to extract from or to replicate. */
static bool read_cubes(Model *model, const Node *root, GError **error)
{
    if (model->sources->len && !node_get(root, "cubes"))
        return true;
    const Node *cubes = node_require(root, "cubes", error);
    return cubes && node_each_entry(cubes, read_cube, model, error) &&
           (model->cubes->len || mistake(error, cubes->line, "\"cubes\" holds no cube"));
}

static bool read_root(Model *model, const Node *root, GError **error)
{
    g_autofree char *home = g_strdup(".daybook");
    if (!node_check_keys(root,
                         WORDS("title", "home", "sources", "cubes", "roles", "server", "sign_in", "timezone",
                               "alerts", "replicas", "trino"),
                         error) ||
        !node_copy_text(root, "title", &model->title, error) || !node_copy_text(root, "home", &home, error))
        return false;
    g_autofree char *mark = g_build_filename(model->folder, BACKUP_MARK, NULL);
    model->is_backup = g_file_test(mark, G_FILE_TEST_EXISTS);
    model->home = g_canonicalize_filename(model->is_backup ? "." : home, model->folder);
    return read_timezone(root, &model->zone, error) &&
           read_alerts(&model->alerts, node_get(root, "alerts"), error) && read_sources(model, root, error) &&
           read_replicas(model, root, error) && read_cubes(model, root, error) &&
           read_roles(model, root, error) && read_server(model, root, error) &&
           read_sign_in(model, node_get(root, "sign_in"), error) &&
           read_trino(model, node_get(root, "trino"), error);
}

static Model *parse_bytes(const char *folder, const char *yaml, size_t length, GError **error)
{
    g_autoptr(YamlTree) tree = yaml_tree_parse(yaml, length, error);
    if (!tree)
        return NULL;
    g_autoptr(Model) model = g_new0(Model, 1);
    model->title = g_strdup("daybook");
    model->zone = g_time_zone_new_local();
    model->folder = g_canonicalize_filename(folder, NULL);
    model->cubes = g_ptr_array_new_with_free_func((GDestroyNotify)cube_model_free);
    model->replicas = g_ptr_array_new_with_free_func((GDestroyNotify)replica_setting_free);
    model->sources = g_ptr_array_new_with_free_func((GDestroyNotify)source_setting_free);
    model->roles = g_ptr_array_new_with_free_func((GDestroyNotify)role_free);
    if (!read_root(model, yaml_tree_root(tree), error))
        return NULL;
    watches_choose(model);
    return g_steal_pointer(&model);
}

Model *model_parse(const char *folder, const char *yaml, GError **error)
{
    return parse_bytes(folder, yaml, strlen(yaml), error);
}

Model *model_parse_text(const char *folder, const GString *text, GError **error)
{
    return parse_bytes(folder, text->str, text->len, error);
}

GString *model_read_text(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, "daybook.yaml", NULL);
    g_autoptr(GString) yaml = g_string_new(NULL);
    g_autoptr(FILE) file = fopen(path, "rbe");
    if (file && file_read_bounded(file, YAML_TREE_MAX_BYTES, yaml))
        return g_steal_pointer(&yaml);
    int cause = errno;
    error_set(error, DAYBOOK_ERROR_MODEL, "cannot read %s: %s", path, g_strerror(cause));
    if (cause == ENOENT)
        error_hint(error, "name the model's folder with -C DIR, or try `daybook demo`");
    return NULL;
}

Model *model_read(const char *folder, GError **error)
{
    g_autoptr(GString) text = model_read_text(folder, error);
    return text ? model_parse_text(folder, text, error) : NULL;
}

void model_free(Model *model)
{
    if (!model)
        return;
    g_ptr_array_unref(model->roles);
    g_ptr_array_unref(model->cubes);
    g_ptr_array_unref(model->replicas);
    g_ptr_array_unref(model->sources);
    server_settings_clear(&model->server);
    sign_in_free(model->sign_in);
    g_clear_pointer(&model->trino, trino_setting_free);
    alert_settings_clear(&model->alerts);
    g_time_zone_unref(model->zone);
    g_free(model->title);
    g_free(model->folder);
    g_free(model->home);
    g_free(model);
}

const CubeModel *model_cube(const Model *model, const char *name, GError **error)
{
    const CubeModel *cube = name_find(model->cubes, name);
    if (!cube)
        name_unknown_among(error, "cube", name, model->cubes);
    return cube;
}

static const void *resolve(const char *what, const GPtrArray *items, const char *name, GError **error)
{
    const void *item = name_find(items, name);
    if (item)
        return item;
    if (!strchr(name, '@')) {
        name_unknown_among(error, what, name, items);
        return NULL;
    }
    error_set(error, DAYBOOK_ERROR_QUERY,
              "%s: in a model, a %s at another date is not supported in this version", quoted(name).text,
              what);
    error_hint(error, "name it in a query instead");
    return NULL;
}

static void hint_levels(const Hierarchy *hierarchy, GError **error)
{
    g_autoptr(GString) levels = g_string_new(NULL);
    for (guint i = 0; i < hierarchy->levels->len; i++)
        g_string_append_printf(levels, "%s%s", i ? ", " : "",
                               ((const Field *)hierarchy->levels->pdata[i])->name);
    error_hint(error, "%s is a hierarchy; name its levels: %s", quoted(hierarchy->name).text, levels->str);
}

const Field *cube_model_field(const CubeModel *cube, const char *name, GError **error)
{
    const Field *field = resolve("field", cube->fields, name, error);
    if (!field && name_find(cube->measures, name))
        error_hint(error, "%s is a measure, which belongs in `measures` or `having`", quoted(name).text);
    const Hierarchy *hierarchy = field ? NULL : name_find(cube->hierarchies, name);
    if (hierarchy)
        hint_levels(hierarchy, error);
    return field;
}

const Measure *cube_model_measure(const CubeModel *cube, const char *name, GError **error)
{
    const Measure *measure = resolve("measure", cube->measures, name, error);
    if (!measure && name_find(cube->fields, name))
        error_hint(error, "%s is a field; add a measure of it to daybook.yaml, or use it in `by` or `where`",
                   quoted(name).text);
    return measure;
}
