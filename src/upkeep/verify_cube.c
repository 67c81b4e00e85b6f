/* The cube's files, and its rows against the mart's. */
#include "upkeep/verification.h"

#include "cube/cube_check.h"
#include "mart/checksums.h"
#include "mart/mart_view.h"
#include "mart/part_sql.h"
#include "mart/rebuild.h"

enum {
    FAULTS_NAMED = 5
};

static bool rebuild(const Model *model, const CubeModel *cube, const Upkeep *upkeep, GError **error)
{
    RefreshOptions options = {.stop = upkeep->stop, .on_progress = upkeep->on_progress, .data = upkeep->data};
    if (rebuild_cube(model, cube, &options, &(RefreshSummary){0}, error))
        return true;
    g_prefix_error(error, "the cube %s cannot be rebuilt now: ", cube->name);
    return false;
}

static MartView *newest_view(const Model *model, GError **error)
{
    g_autoptr(Catalog) catalog = catalog_open(model->home, error);
    return catalog ? mart_view_open(catalog, model, error) : NULL;
}

bool upkeep_cube_is_unbuilt(const Model *model, const CubeModel *cube)
{
    g_autoptr(MartView) view = newest_view(model, NULL);
    g_autoptr(GError) failure = NULL;
    g_autoptr(Cube) opened = view ? mart_view_open_cube(view, cube, NULL, &failure) : NULL;
    return !opened && g_error_matches(failure, DAYBOOK_ERROR, DAYBOOK_ERROR_UNBUILT);
}

static bool find_faults(const Model *model, const CubeModel *cube, CubeFindings *findings, GError **error)
{
    g_autoptr(MartView) view = newest_view(model, error);
    g_autofree char *folder = view ? mart_view_cube_folder(view, cube) : NULL;
    return view && mart_view_check_current(view, cube, error) &&
           cube_check_files(cube, folder, mart_view_manifest(view, cube), findings, error);
}

static void tell_faults(const CubeModel *cube, const GPtrArray *faults, const Upkeep *upkeep)
{
    for (guint i = 0; faults->len <= FAULTS_NAMED && i < faults->len; i++)
        upkeep->on_notice(((const GError *)faults->pdata[i])->message, upkeep->data);
    g_autofree char *note =
        g_strdup_printf("%s lacks %u of its files, and is rebuilt from the mart", cube->name, faults->len);
    upkeep->on_notice(note, upkeep->data);
}

static bool mend_files(const Model *model, const CubeModel *cube, const Upkeep *upkeep, FileCounts *counts,
                       GError **error)
{
    g_auto(CubeFindings) findings = {0};
    if (!find_faults(model, cube, &findings, error))
        return false;
    counts->files = findings.files;
    counts->bytes = findings.bytes;
    if (findings.faults->len == 0)
        return true;
    tell_faults(cube, findings.faults, upkeep);
    if (!rebuild(model, cube, upkeep, error))
        return false;
    counts->mended += findings.faults->len;
    return true;
}

bool upkeep_mend_cube(const Model *model, const CubeModel *cube, const Upkeep *upkeep, GError **error)
{
    return mend_files(model, cube, upkeep, &(FileCounts){0}, error);
}

static bool seal_unsealed(const Verification *verification, const CubeModel *cube, const GPtrArray *parts,
                          GError **error)
{
    for (guint i = 0; i < parts->len; i++) {
        const Part *part = parts->pdata[i];
        g_autofree char *name = g_path_get_basename(part->path);
        uint64_t checksum = 0;
        if (!part->checksums &&
            !(checksum_seal(part->path, &checksum, error) &&
              checksum_note(verification->catalog, AREA_MART, cube->name, name, checksum, error)))
            return false;
    }
    return true;
}

/* The cube's checksums have passed, so without one of its own it is the part that has changed. */
static bool blame_unsealed(const Verification *verification, const GPtrArray *parts, FileCounts *counts)
{
    int64_t before = counts->lost;
    for (guint i = 0; i < parts->len; i++) {
        const Part *part = parts->pdata[i];
        if (part->checksums)
            continue;
        GError *problem = NULL;
        error_set(&problem, DAYBOOK_ERROR_DAMAGED,
                  "%s may be damaged: it has no checksum yet, and the cube has other rows than the mart",
                  part->path);
        error_hint(&problem, "copy it from a backup, or delete it and run `daybook refresh` while %s has %s",
                   part->input, date_text(part->date).text);
        verification_report(verification, counts, problem);
    }
    return counts->lost > before;
}

typedef struct {
    Verification *verification;
    const CubeModel *model;
    const MartView *view;
    const Cube *cube;
    FileCounts *counts;
    int64_t discarded;
} Comparison;

static GPtrArray *parts_of_segment(const Comparison *comparison, Date first, Date last)
{
    g_autoptr(GPtrArray) all = mart_view_parts(comparison->view, comparison->model,
                                               mart_view_dates(comparison->view, comparison->model));
    return parts_between(all, first, last);
}

static bool compare_segment(Comparison *comparison, Date first, Date last, GError **error)
{
    const Verification *verification = comparison->verification;
    const CubeModel *model = comparison->model;
    g_autoptr(GPtrArray) parts = parts_of_segment(comparison, first, last);
    for (guint i = 0; i < parts->len; i++)
        if (g_hash_table_contains(verification->doubted, ((const Part *)parts->pdata[i])->path))
            return true;
    g_autoptr(GString) select = g_string_new(NULL);
    parts_select_columns(parts, model, model->columns->len, select);
    bool matches;
    if (!cube_segment_matches(comparison->cube, first, verification->duck, select->str, verification->scratch,
                              &matches, error))
        return false;
    if (matches)
        return seal_unsealed(verification, model, parts, error);
    if (blame_unsealed(verification, parts, comparison->counts))
        return true;
    g_autofree char *note =
        g_strdup_printf("the cube %s has other rows than the mart from %s to %s, and is rebuilt", model->name,
                        date_text(first).text, date_text(last).text);
    verification->upkeep->on_notice(note, verification->upkeep->data);
    cube_segment_discard(comparison->cube, first);
    comparison->discarded++;
    return true;
}

static bool compare_rows(Comparison *comparison, GError **error)
{
    const Verification *verification = comparison->verification;
    const CubeModel *model = comparison->model;
    g_autoptr(MartView) view = mart_view_open(verification->catalog, verification->model, error);
    g_autoptr(Cube) cube = view ? mart_view_open_cube(view, model, NULL, error) : NULL;
    if (!cube)
        return false;
    comparison->view = view;
    comparison->cube = cube;
    const GArray *dates = mart_view_dates(view, model);
    for (Date first, last = DATE_MIN - 1; cube_next_segment(cube, last + 1, &first, &last);) {
        g_autofree char *message =
            g_strdup_printf("%s: comparing %s with the mart", model->name, date_text(first).text);
        verification->upkeep->on_progress(message, dates_through(dates, first - 1), dates->len,
                                          verification->upkeep->data);
        if (!compare_segment(comparison, first, last, error))
            return false;
    }
    return true;
}

bool verify_cube(Verification *verification, const CubeModel *cube, FileCounts *counts, GError **error)
{
    Comparison comparison = {verification, cube, .counts = counts};
    if (!mend_files(verification->model, cube, verification->upkeep, counts, error) ||
        !compare_rows(&comparison, error) ||
        (comparison.discarded && !rebuild(verification->model, cube, verification->upkeep, error)))
        return false;
    counts->mended += comparison.discarded;
    return true;
}
