/* `verify` and `backup`. Loads and queries may go on while either runs. */
#pragma once

#include "base/stop.h"
#include "model/model.h"
#include "query/table.h"

/* Where a run tells of what it meets. */
typedef struct {
    Stop *stop;
    void (*on_progress)(const char *message, size_t done, size_t total, void *data);
    void (*on_problem)(const GError *problem, void *data); /* something is lost, and stays so */
    void (*on_notice)(const char *message, void *data);
    void *data;
} Upkeep;

/* Checks the catalog and the files of one cube or, with NULL, everything. It makes again what it can, and
 * sets aside what is damaged. Gives a table of cube, place, files, bytes, mended and lost. */
Table *upkeep_verify(const Model *model, const CubeModel *only, const Upkeep *upkeep, GError **error);

typedef struct {
    int64_t files, bytes;               /* that the backup holds */
    int64_t copied_files, copied_bytes; /* of those, the new ones */
} BackupSummary;

/* `model_text` is what the model was read from. `folder` is absolute, and is new, empty or an earlier backup
 * of this home. Until this succeeds, that one stays whole. */
bool upkeep_backup(const Model *model, const GString *model_text, const char *folder, const Upkeep *upkeep,
                   BackupSummary *summary, GError **error);

/* Reads all the files of a cube, and builds again those that are missing or damaged. */
bool upkeep_mend_cube(const Model *model, const CubeModel *cube, const Upkeep *upkeep, GError **error);
/* Whether it can tell, without reading them, that files of the cube are missing or damaged. */
bool upkeep_cube_is_unbuilt(const Model *model, const CubeModel *cube);
