/* Reads a bounded share of a family's files, however many and large they are. */
#pragma once

#include "init/proposal.h"

/* Adds their rows to the sample, which may have the same columns from another family. `budget` is in bytes. A
 * file with no header gives the notation one. Columns that some files lack are dropped, and told of. */
bool sample_family(const Proposal *proposal, Sample *sample, const Family *family, Notation *notation,
                   int64_t budget, GError **error);
