#include "cube/store/manifest.h"

#include "base/sql.h"
#include "cube/store/stored_file.h"
#include "model/former_names.h"

#include <jansson.h>

static void entry_clear(void *data)
{
    ManifestEntry *entry = data;
    g_free(entry->rows);
    g_free(entry->base);
    g_free(entry->aggregates);
    g_free(entry->plan);
    g_free(entry->identity);
    g_free(entry->events.file);
    g_free(entry->events.after);
    g_free(entry->events.plan);
    g_free(entry->events.roles);
}

static void summary_clear(void *data)
{
    ManifestSummary *summary = data;
    g_free(summary->groups);
    g_free(summary->aggregates);
    g_free(summary->stamp);
}

/* A digest, and then the precision of each decimal. Those of an `earlier` shape, unless it is NULL, stand in
 * for any that have grown since, because a cube stores all precisions alike. */
static char *shape_of(const CubeModel *model, const char *earlier)
{
    g_autoptr(GString) shape = g_string_new(NULL);
    g_autoptr(GString) precisions = g_string_new(NULL);
    char *next = earlier ? strchr(earlier, ' ') : NULL;
    g_string_printf(shape, "%d %zu", (int)model->kind, model->date->index);
    for (guint i = 0; i < model->key->len; i++)
        g_string_append_printf(shape, " %zu", ((const Column *)model->key->pdata[i])->index);
    for (guint i = 0; i < model->columns->len; i++) {
        const Column *column = model->columns->pdata[i];
        Type type = column->type;
        if (type.kind == TYPE_DECIMAL) {
            int before = next ? (int)g_ascii_strtoll(next, &next, 10) : type.precision;
            type.precision = MIN(type.precision, before);
            g_string_append_printf(precisions, " %d", type.precision);
        }
        g_autofree char *sql = column_lasting_sql(model, column);
        sql_name(shape, column_first_name(column));
        sql_type(shape, type);
        sql_text(shape, sql);
    }
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, shape->str, -1);
    return g_strconcat(digest, precisions->str, NULL);
}

/* Only the digests count, since a shape may have no precisions after it. */
static bool shape_serves(const char *stored, const CubeModel *model)
{
    g_autofree char *shape = shape_of(model, stored);
    return stored && strncmp(stored, shape, strcspn(shape, " ")) == 0;
}

static Manifest *manifest_of_shape(char *shape, size_t n_columns)
{
    Manifest *manifest = g_new(Manifest, 1);
    manifest->shape = shape;
    manifest->leaves = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (size_t i = 0; i < n_columns; i++)
        g_ptr_array_add(manifest->leaves, g_ptr_array_new_with_free_func(g_free));
    manifest->entries = g_array_new(FALSE, FALSE, sizeof(ManifestEntry));
    g_array_set_clear_func(manifest->entries, entry_clear);
    manifest->summaries = g_array_new(FALSE, FALSE, sizeof(ManifestSummary));
    g_array_set_clear_func(manifest->summaries, summary_clear);
    return manifest;
}

Manifest *manifest_new(const CubeModel *model)
{
    return manifest_of_shape(shape_of(model, NULL), model->columns->len);
}

void manifest_free(Manifest *manifest)
{
    g_free(manifest->shape);
    g_ptr_array_unref(manifest->leaves);
    g_array_unref(manifest->entries);
    g_array_unref(manifest->summaries);
    g_free(manifest);
}

Manifest *manifest_without_entries(const Manifest *manifest)
{
    Manifest *copy = manifest_of_shape(g_strdup(manifest->shape), manifest->leaves->len);
    for (guint column = 0; column < manifest->leaves->len; column++) {
        const GPtrArray *names = manifest->leaves->pdata[column];
        for (guint i = 0; i < names->len; i++)
            g_ptr_array_add(copy->leaves->pdata[column], g_strdup(names->pdata[i]));
    }
    return copy;
}

/* Entries and summaries both start with their first and last date. */
static const Date *span_at(GArray *spans, size_t place)
{
    return (const Date *)(spans->data + place * g_array_get_element_size(spans));
}

static guint seek(GArray *spans, Date date)
{
    guint low = 0, high = spans->len;
    while (low < high) {
        guint middle = (low + high) / 2;
        if (span_at(spans, middle)[1] < date)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static const void *find(GArray *spans, Date date)
{
    guint place = seek(spans, date);
    return place < spans->len && span_at(spans, place)[0] <= date ? span_at(spans, place) : NULL;
}

/* Returns the place that they had. */
static guint remove_overlapping(GArray *spans, Date first, Date last)
{
    guint place = seek(spans, first), end = place;
    while (end < spans->len && span_at(spans, end)[0] <= last)
        end++;
    if (end > place)
        g_array_remove_range(spans, place, end - place);
    return place;
}

size_t manifest_seek(const Manifest *manifest, Date date)
{
    return seek(manifest->entries, date);
}

const ManifestEntry *manifest_find(const Manifest *manifest, Date date)
{
    return find(manifest->entries, date);
}

void manifest_put(Manifest *manifest, const ManifestEntry *entry)
{
    ManifestEntry copy = {entry->first,
                          entry->last,
                          g_strdup(entry->rows),
                          g_strdup(entry->base),
                          g_strdup(entry->aggregates),
                          g_strdup(entry->plan),
                          g_strdup(entry->identity ? entry->identity : entry->rows),
                          {g_strdup(entry->events.file), g_strdup(entry->events.after),
                           g_strdup(entry->events.plan), g_strdup(entry->events.roles)}};
    guint place = remove_overlapping(manifest->entries, copy.first, copy.last);
    g_array_insert_val(manifest->entries, place, copy);
}

void manifest_remove(Manifest *manifest, Date first, Date last)
{
    remove_overlapping(manifest->entries, first, last);
}

const ManifestSummary *manifest_find_summary(const Manifest *manifest, Date date)
{
    return find(manifest->summaries, date);
}

void manifest_put_summary(Manifest *manifest, const ManifestSummary *summary)
{
    ManifestSummary copy = {summary->first, summary->last, g_strdup(summary->groups),
                            g_strdup(summary->aggregates), g_strdup(summary->stamp)};
    guint place = remove_overlapping(manifest->summaries, copy.first, copy.last);
    g_array_insert_val(manifest->summaries, place, copy);
}

void manifest_remove_summaries(Manifest *manifest, Date first, Date last)
{
    remove_overlapping(manifest->summaries, first, last);
}

void manifest_absorb(Manifest *manifest, Manifest *changes)
{
    g_ptr_array_unref(manifest->leaves);
    manifest->leaves = g_ptr_array_ref(changes->leaves);
    for (guint i = 0; i < changes->entries->len; i++)
        manifest_put(manifest, manifest_entry(changes, i));
    for (guint i = 0; i < changes->summaries->len; i++)
        manifest_put_summary(manifest, manifest_summary(changes, i));
}

ManifestEvents manifest_events_wanted(const Manifest *manifest, size_t place, const CubeModel *model)
{
    const Loans *loans = model->loans;
    if (!loans || !loans->watches)
        return (ManifestEvents){0};
    return (ManifestEvents){NULL, place ? manifest_entry(manifest, place - 1)->identity : "",
                            loans->events_plan, loans->events_roles};
}

bool manifest_has_events(const Manifest *manifest, size_t place, const CubeModel *model, bool for_roles)
{
    ManifestEvents has = manifest_entry(manifest, place)->events,
                   wanted = manifest_events_wanted(manifest, place, model);
    return !g_strcmp0(has.after, wanted.after) && !g_strcmp0(has.plan, wanted.plan) &&
           (!for_roles || !g_strcmp0(has.roles, wanted.roles));
}

static bool read_leaves(Manifest *manifest, const json_t *leaves)
{
    for (guint column = 0; column < manifest->leaves->len; column++) {
        const json_t *names = json_array_get(leaves, column);
        for (size_t i = 0; i < json_array_size(names); i++) {
            const char *name = json_string_value(json_array_get(names, i));
            if (!name)
                return false;
            g_ptr_array_add(manifest->leaves->pdata[column], g_strdup(name));
        }
    }
    return json_array_size(leaves) == manifest->leaves->len;
}

static bool read_entries(Manifest *manifest, const json_t *entries)
{
    for (size_t i = 0; i < json_array_size(entries); i++) {
        ManifestEntry entry = {0};
        if (json_unpack(json_array_get(entries, i), "{si si s?s s?s s?s s?s s?s s?{ss ss ss ss}}", "first",
                        &entry.first, "last", &entry.last, "rows", &entry.rows, "base", &entry.base,
                        "aggregates", &entry.aggregates, "plan", &entry.plan, "identity", &entry.identity,
                        "events", "file", &entry.events.file, "after", &entry.events.after, "plan",
                        &entry.events.plan, "roles", &entry.events.roles) != 0 ||
            !(entry.rows ? entry.aggregates && entry.plan : entry.identity != NULL))
            return false;
        manifest_put(manifest, &entry);
    }
    return json_is_array(entries);
}

static bool read_summaries(Manifest *manifest, const json_t *summaries)
{
    for (size_t i = 0; i < json_array_size(summaries); i++) {
        ManifestSummary summary;
        if (json_unpack(json_array_get(summaries, i), "{si si ss ss ss}", "first", &summary.first, "last",
                        &summary.last, "groups", &summary.groups, "aggregates", &summary.aggregates, "stamp",
                        &summary.stamp) != 0)
            return false;
        manifest_put_summary(manifest, &summary);
    }
    return true;
}

static bool read_manifest(Manifest *manifest, const CubeModel *model, const json_t *json, GError **error)
{
    json_int_t format = json_integer_value(json_object_get(json, "format"));
    if (format > CUBE_FORMAT) {
        error_set(error, DAYBOOK_ERROR_FAILED, "cube %s was built by a newer daybook", model->name);
        return error_hint(error, "upgrade this daybook");
    }
    if (format < CUBE_FORMAT)
        error_set(error, DAYBOOK_ERROR_STALE, "cube %s was built by an older daybook", model->name);
    else if (!shape_serves(json_string_value(json_object_get(json, "shape")), model))
        error_set(error, DAYBOOK_ERROR_STALE, "the columns of cube %s have changed since it was built",
                  model->name);
    else if (!read_leaves(manifest, json_object_get(json, "leaves")) ||
             !read_entries(manifest, json_object_get(json, "segments")) ||
             !read_summaries(manifest, json_object_get(json, "summaries")))
        error_set(error, DAYBOOK_ERROR_UNBUILT, "the list of the files of cube %s is damaged", model->name);
    else
        return true;
    return error_hint(error, "run `daybook refresh`, which rebuilds it");
}

Manifest *manifest_parse(const CubeModel *model, const char *text, GError **error)
{
    json_auto_t *json = json_loads(text, 0, NULL);
    g_autoptr(Manifest) manifest = manifest_new(model);
    return read_manifest(manifest, model, json, error) ? g_steal_pointer(&manifest) : NULL;
}

static json_t *summaries_json(const Manifest *manifest)
{
    json_t *list = manifest->summaries->len ? json_array() : NULL;
    for (guint i = 0; i < manifest->summaries->len; i++) {
        const ManifestSummary *summary = manifest_summary(manifest, i);
        json_array_append_new(list, json_pack("{si si ss ss ss}", "first", summary->first, "last",
                                              summary->last, "groups", summary->groups, "aggregates",
                                              summary->aggregates, "stamp", summary->stamp));
    }
    return list;
}

char *manifest_text(const Manifest *manifest)
{
    json_t *leaves = json_array();
    for (guint column = 0; column < manifest->leaves->len; column++) {
        const GPtrArray *names = manifest->leaves->pdata[column];
        json_t *list = json_array();
        for (guint i = 0; i < names->len; i++)
            json_array_append_new(list, json_string(names->pdata[i]));
        json_array_append_new(leaves, list);
    }
    json_t *entries = json_array();
    for (guint i = 0; i < manifest->entries->len; i++) {
        const ManifestEntry *entry = manifest_entry(manifest, i);
        const ManifestEvents *made = &entry->events;
        json_t *events = made->file ? json_pack("{ss ss ss ss}", "file", made->file, "after", made->after,
                                                "plan", made->plan, "roles", made->roles)
                                    : NULL;
        json_array_append_new(entries,
                              json_pack("{si si ss* ss* ss* ss* ss* so*}", "first", entry->first, "last",
                                        entry->last, "rows", entry->rows, "base", entry->base, "aggregates",
                                        entry->aggregates, "plan", entry->plan, "identity",
                                        g_strcmp0(entry->identity, entry->rows) ? entry->identity : NULL,
                                        "events", events));
    }
    json_auto_t *json =
        json_pack("{si ss so so so*}", "format", CUBE_FORMAT, "shape", manifest->shape, "leaves", leaves,
                  "segments", entries, "summaries", summaries_json(manifest));
    return json_dumps(json, JSON_COMPACT);
}
