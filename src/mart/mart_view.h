/* One version of everything stored. Its files stay on disk while it is held. Any number of threads may read
 * it. */
#pragma once

#include "cube/cube.h"
#include "mart/catalog.h"
#include "query/coverage.h"

typedef struct MartView MartView;

/* The newest version. The view needs the catalog no longer, and has the names of this model. */
MartView *mart_view_open(Catalog *catalog, const Model *model, GError **error);
MartView *mart_view_ref(MartView *view);
void mart_view_unref(MartView *view);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MartView, mart_view_unref)

int64_t mart_view_version(const MartView *view);

/* The dates whose rows are in the mart, ascending, as Date. Never NULL. */
const GArray *mart_view_dates(const MartView *view, const CubeModel *cube);

/* What a store answers for. It lasts as long as the view. */
const Coverage *mart_view_coverage(const MartView *view, const CubeModel *cube, StoreKind store);

/* A new array of the Parts of some ascending dates. See readable.h. */
GPtrArray *mart_view_parts(const MartView *view, const CubeModel *cube, const GArray *dates);

/* A new array of the DateMark of some loaded dates, which are ascending. */
GArray *mart_view_marks(const MartView *view, const CubeModel *cube, const GArray *dates);

/* Fails with DAYBOOK_ERROR_STALE if the cube's columns have changed since its last refresh. */
bool mart_view_check_current(const MartView *view, const CubeModel *cube, GError **error);
/* Fails with DAYBOOK_ERROR_DAMAGED if one of the cube's files is missing from the mart. */
bool mart_view_check_files(const MartView *view, const CubeModel *cube, GError **error);

/* What cube_open takes. The manifest is NULL until the first load; the caller frees the folder. */
const char *mart_view_manifest(const MartView *view, const CubeModel *cube);
char *mart_view_cube_folder(const MartView *view, const CubeModel *cube);

/* `previous` is as for cube_open. */
Cube *mart_view_open_cube(const MartView *view, const CubeModel *cube, const Cube *previous, GError **error);

/* These are as change_check_names and change_find_lacking, for a cube of the view's own model. The second is
 * NULL if nothing is stored. */
bool mart_view_check_names(const MartView *view, const CubeModel *cube, GError **error);
GHashTable *mart_view_lacking(const MartView *view, const CubeModel *cube);
