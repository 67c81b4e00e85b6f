/* One version of one cube, mapped read-only. Any number of threads may query it. */
#pragma once

#include "base/budget.h"
#include "query/result.h"

typedef struct Cube Cube;

/* Maps the files in `folder` that `manifest` names; a NULL manifest gives an empty cube. Files that
 * `previous` (which may be NULL) has mapped are shared with it. Fails with DAYBOOK_ERROR_STALE if the cube
 * was built for other columns than the model's, and with DAYBOOK_ERROR_UNBUILT if a file is missing or
 * malformed. */
Cube *cube_open(const CubeModel *model, const char *folder, const char *manifest, const Cube *previous,
                GError **error);
Cube *cube_ref(Cube *cube);
void cube_unref(Cube *cube);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cube, cube_unref)

/* A NULL budget sets no limit. The result stays charged to the budget. */
Result *cube_run(const Cube *cube, const Query *query, Budget *budget, GError **error);

/* "avx2" or "scalar": the best that the processor has, capped by DAYBOOK_SIMD. A cube keeps the set that was
 * in force when it was opened. */
const char *cube_instruction_set(void);
