#include "upkeep/verification.h"

#include "base/file.h"
#include "mart/catalog_sql.h"
#include "mart/report.h"
#include "upkeep/inventory.h"

static void verification_clear(Verification *verification)
{
    g_clear_pointer(&verification->duck, duck_close);
    if (verification->scratch)
        file_remove_tree(verification->scratch, NULL);
    g_free(verification->scratch);
    g_hash_table_unref(verification->doubted);
    g_clear_pointer(&verification->catalog, catalog_close);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Verification, verification_clear)

void verification_report(const Verification *verification, FileCounts *counts, GError *problem)
{
    counts->lost++;
    verification->upkeep->on_problem(problem, verification->upkeep->data);
    g_error_free(problem);
}

static Table *table_of_places(void)
{
    static const Heading headings[] = {{"name", TYPE_TEXT},      {"place", TYPE_TEXT},
                                       {"files", TYPE_INTEGER},  {"bytes", TYPE_INTEGER},
                                       {"mended", TYPE_INTEGER}, {"lost", TYPE_INTEGER}};
    return report_table(headings, G_N_ELEMENTS(headings));
}

static void add_place(Table *table, const char *name, const char *place, FileCounts counts)
{
    if (counts.files == 0 && counts.lost == 0)
        return;
    Value cells[] = {table_text(table, name, -1), table_text(table, place, -1), VALUE_NUMBER(counts.files),
                     VALUE_NUMBER(counts.bytes),  VALUE_NUMBER(counts.mended),  VALUE_NUMBER(counts.lost)};
    memcpy(table_add_rows(table, 1), cells, sizeof cells);
}

static bool verify_catalog(const Verification *verification, Table *table, GError **error)
{
    FileCounts counts = {.files = 1};
    if (!catalog_check(verification->catalog, error) ||
        !catalog_integer(verification->catalog,
                         "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size", NULL,
                         &counts.bytes, error))
        return false;
    add_place(table, "catalog.db", "catalog", counts);
    return true;
}

/* A place that cannot be read counts as one loss, and the others are still checked. */
static void verify_one(Verification *verification, const CubeModel *cube, const GPtrArray *all, Table *table)
{
    static const char *const places[] = {"mart", "lookups", "summaries", "history"};
    for (size_t place = 0; place < G_N_ELEMENTS(places); place++) {
        g_autoptr(GPtrArray) items = g_ptr_array_new();
        for (guint i = 0; i < all->len; i++) {
            StoredItem *item = all->pdata[i];
            if (g_str_equal(item->cube, cube->name) && g_str_equal(stored_item_place(item), places[place]))
                g_ptr_array_add(items, item);
        }
        FileCounts counts = {0};
        GError *failure = NULL;
        if (!verify_items(verification, cube, items, &counts, &failure))
            verification_report(verification, &counts, failure);
        add_place(table, cube->name, places[place], counts);
    }
    FileCounts counts = {0};
    GError *failure = NULL;
    if (!verify_cube(verification, cube, &counts, &failure))
        verification_report(verification, &counts, failure);
    add_place(table, cube->name, "cube", counts);
}

static bool begin(Verification *verification, GError **error)
{
    const char *home = verification->model->home;
    verification->catalog =
        home_check_not_intruding(home, error) ? inventory_open_catalog(home, "verify", error) : NULL;
    verification->scratch = verification->catalog ? home_scratch(home, error) : NULL;
    if (!verification->scratch || !file_make_folder(verification->scratch, error))
        return false;
    g_autofree char *spill = g_build_filename(verification->scratch, "spill", NULL);
    verification->duck = duck_open(spill, error);
    return verification->duck &&
           duck_run(verification->duck, "SET enable_external_file_cache = false", error);
}

static void note_unknown_cubes(const Verification *verification, const GPtrArray *items)
{
    for (guint i = 0; i < items->len; i++) {
        const char *name = ((const StoredItem *)items->pdata[i])->cube;
        if ((i && g_str_equal(name, ((const StoredItem *)items->pdata[i - 1])->cube)) ||
            model_cube(verification->model, name, NULL))
            continue;
        g_autofree char *note =
            g_strdup_printf("the files of %s are not checked, since the model has no such cube", name);
        verification->upkeep->on_notice(note, verification->upkeep->data);
    }
}

Table *upkeep_verify(const Model *model, const CubeModel *only, const Upkeep *upkeep, GError **error)
{
    g_auto(Verification) verification = {
        model, upkeep, .doubted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    g_autoptr(Table) table = table_of_places();
    if (!begin(&verification, error) || !verify_catalog(&verification, table, error))
        return NULL;
    g_autoptr(GPtrArray) items = inventory_load(verification.catalog, error);
    if (!items)
        return NULL;
    for (guint i = 0; i < model->cubes->len; i++) {
        const CubeModel *cube = model->cubes->pdata[i];
        if (!only || cube == only)
            verify_one(&verification, cube, items, table);
    }
    for (guint i = 0; !only && i < model->replicas->len; i++) {
        const char *name = ((const ReplicaSetting *)model->replicas->pdata[i])->name;
        FileCounts counts = {0};
        verify_replica(&verification, name, &counts);
        add_place(table, name, "replica", counts);
    }
    if (!only)
        note_unknown_cubes(&verification, items);
    return g_steal_pointer(&table);
}
