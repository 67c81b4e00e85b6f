#include "mart/mart_view.h"

#include "cube/store/manifest.h"
#include "mart/catalog_sql.h"
#include "mart/lock.h"
#include "mart/model_change.h"
#include "mart/part_sql.h"
#include "mart/stores.h"
#include "query/marks.h"

typedef struct {
    GPtrArray *parts; /* by date */
    Stores *stores;
    char *manifest;
    char *head;          /* the manifest without its lists of dates, which is quick to parse */
    GArray *marks;       /* of DateMark */
    GHashTable *lacking; /* see change_find_lacking; NULL if nothing is stored */
    GError *refusal;     /* see change_check_names */
} StoredCube;

struct MartView {
    char *home;
    int64_t version;
    Lock *lock;
    GHashTable *cubes; /* of StoredCube, by name */
    StoredCube *empty;
};

static StoredCube *stored_cube_new(GPtrArray *parts, Stores *stores, const char *manifest, const char *head)
{
    StoredCube *stored = g_new(StoredCube, 1);
    *stored = (StoredCube){parts, stores, g_strdup(manifest), g_strdup(head),
                           .marks = g_array_new(false, false, sizeof(DateMark))};
    return stored;
}

static void stored_cube_free(void *data)
{
    StoredCube *stored = data;
    g_ptr_array_unref(stored->parts);
    stores_free(stored->stores);
    g_array_unref(stored->marks);
    g_clear_pointer(&stored->lacking, g_hash_table_unref);
    g_clear_error(&stored->refusal);
    g_free(stored->manifest);
    g_free(stored->head);
    g_free(stored);
}

/* Begins to read a version that was still the newest after its lock was taken, so that the collector cannot
 * have missed the lock. */
static Transaction *hold_newest(MartView *view, Catalog *catalog, GError **error)
{
    if (!catalog_version(catalog, &view->version, error))
        return NULL;
    for (;;) {
        int64_t locked = view->version;
        g_clear_pointer(&view->lock, lock_release);
        view->lock = lock_version(view->home, locked, error);
        g_autoptr(Transaction) transaction = view->lock ? catalog_begin_read(catalog, error) : NULL;
        if (!transaction || !catalog_version(catalog, &view->version, error))
            return NULL;
        if (view->version == locked)
            return g_steal_pointer(&transaction);
    }
}

static bool load_marks(GArray *marks, Catalog *catalog, const char *cube, GError **error)
{
    g_auto(Rows) rows =
        catalog_rows(catalog,
                     "SELECT date, max(time), NULL, NULL FROM revisions WHERE cube = ?1 GROUP BY date HAVING "
                     "max(was_loaded)"
                     " UNION SELECT date, NULL, feed, carried_from FROM parts"
                     " WHERE cube = ?1 AND died IS NULL AND carried_from IS NOT NULL ORDER BY 1, 3",
                     BIND(TEXT(cube)));
    while (rows_next(&rows)) {
        DateMark mark = {(Date)rows_integer(&rows, 0), rows_integer(&rows, 1),
                         g_intern_string(rows_text(&rows, 2)), (Date)rows_integer(&rows, 3)};
        g_array_append_val(marks, mark);
    }
    return rows_finish(&rows, error);
}

static bool load_cube(MartView *view, Catalog *catalog, const CubeModel *cube, GError **error)
{
    g_auto(Rows) rows = catalog_rows(
        catalog,
        "SELECT manifest, json_replace(manifest, '$.segments', json('[]'), '$.summaries', json('[]'))"
        " FROM manifests WHERE cube = ? AND died IS NULL",
        BIND(TEXT(cube->name)));
    if (!rows_next(&rows))
        return rows_finish(&rows, error);
    g_autoptr(GPtrArray) parts = parts_load(catalog, cube, error);
    Stores *stores = parts ? stores_load(catalog, cube->name, parts, error) : NULL;
    if (!stores)
        return false;
    StoredCube *stored =
        stored_cube_new(g_steal_pointer(&parts), stores, rows_text(&rows, 0), rows_text(&rows, 1));
    g_hash_table_insert(view->cubes, g_strdup(cube->name), stored);
    stored->lacking = change_find_lacking(cube, stored->parts);
    change_check_names(catalog, cube, stored->parts, &stored->refusal);
    return load_marks(stored->marks, catalog, cube->name, error);
}

MartView *mart_view_open(Catalog *catalog, const Model *model, GError **error)
{
    g_autoptr(MartView) view = g_atomic_rc_box_new0(MartView);
    view->home = g_strdup(catalog_home(catalog));
    view->cubes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, stored_cube_free);
    GPtrArray *none = parts_new();
    view->empty = stored_cube_new(none, stores_load(NULL, NULL, none, NULL), NULL, NULL);
    g_autoptr(Transaction) transaction = hold_newest(view, catalog, error);
    for (guint i = 0; transaction && i < model->cubes->len; i++)
        if (!load_cube(view, catalog, model->cubes->pdata[i], error))
            return NULL;
    return transaction ? g_steal_pointer(&view) : NULL;
}

MartView *mart_view_ref(MartView *view)
{
    return g_atomic_rc_box_acquire(view);
}

static void mart_view_clear(void *data)
{
    MartView *view = data;
    g_clear_pointer(&view->lock, lock_release);
    g_hash_table_unref(view->cubes);
    stored_cube_free(view->empty);
    g_free(view->home);
}

void mart_view_unref(MartView *view)
{
    g_atomic_rc_box_release_full(view, mart_view_clear);
}

int64_t mart_view_version(const MartView *view)
{
    return view->version;
}

static const StoredCube *find(const MartView *view, const CubeModel *cube)
{
    const StoredCube *stored = g_hash_table_lookup(view->cubes, cube->name);
    return stored ? stored : view->empty;
}

const GArray *mart_view_dates(const MartView *view, const CubeModel *cube)
{
    return mart_view_coverage(view, cube, STORE_CURRENT)->detailed;
}

const Coverage *mart_view_coverage(const MartView *view, const CubeModel *cube, StoreKind store)
{
    return stores_coverage(find(view, cube)->stores, store);
}

GPtrArray *mart_view_parts(const MartView *view, const CubeModel *cube, const GArray *dates)
{
    return parts_on(find(view, cube)->parts, (const Date *)dates->data, dates->len);
}

GArray *mart_view_marks(const MartView *view, const CubeModel *cube, const GArray *dates)
{
    return marks_among(find(view, cube)->marks, dates);
}

GHashTable *mart_view_lacking(const MartView *view, const CubeModel *cube)
{
    return find(view, cube)->lacking;
}

bool mart_view_check_names(const MartView *view, const CubeModel *cube, GError **error)
{
    const GError *refusal = find(view, cube)->refusal;
    if (refusal)
        g_propagate_error(error, g_error_copy(refusal));
    return !refusal;
}

bool mart_view_check_current(const MartView *view, const CubeModel *cube, GError **error)
{
    if (!mart_view_check_names(view, cube, error))
        return false;
    const char *text = find(view, cube)->head;
    g_autoptr(GError) problem = NULL;
    g_autoptr(Manifest) manifest = text ? manifest_parse(cube, text, &problem) : NULL;
    if (manifest || !g_error_matches(problem, DAYBOOK_ERROR, DAYBOOK_ERROR_STALE))
        return true;
    g_propagate_error(error, g_steal_pointer(&problem));
    return false;
}

bool mart_view_check_files(const MartView *view, const CubeModel *cube, GError **error)
{
    g_autoptr(GError) problem = NULL;
    g_autoptr(GPtrArray) parts = parts_at_home(find(view, cube)->parts);
    if (parts_check_present(parts, &problem))
        return true;
    error_set(error, DAYBOOK_ERROR_DAMAGED, "%s", problem->message);
    return error_hint(error, "run `daybook refresh`, which loads it again if the feed's file is still there");
}

const char *mart_view_manifest(const MartView *view, const CubeModel *cube)
{
    return find(view, cube)->manifest;
}

char *mart_view_cube_folder(const MartView *view, const CubeModel *cube)
{
    return home_folder(view->home, AREA_CUBE, cube->name);
}

Cube *mart_view_open_cube(const MartView *view, const CubeModel *cube, const Cube *previous, GError **error)
{
    g_autofree char *folder = mart_view_cube_folder(view, cube);
    return cube_open(cube, folder, mart_view_manifest(view, cube), previous, error);
}
