/* Writes a summary's groups as one part, which has every column and is scanned like an aggregate. */
#pragma once

#include "cube/cube_writer.h"
#include "cube/store/manifest.h"

/* `manifest` has no entries. It gains the summary, and the new texts. */
bool summary_file_write(const CubeModel *model, const char *folder, Duck *duck, const CubeSummary *summary,
                        Manifest *manifest, GError **error);
