/* Keeps amounts with different currency signs out of one column, unless its measures keep currencies apart.
 */
#pragma once

#include "mart/feed/faults.h"
#include "mart/feed/typing.h"

/* Adds a kind for each column of the input that has two signs. The arrays are by slot. */
void signs_check_input(const Source *source, const Supply *supplies, const Evidence *evidence,
                       Faults *faults);

/* Puts in `evidence` the signs of the source's first rows. It must be the one that was opened last. */
void signs_sample(Loader *loader, const Source *source, const Supply *supplies, Evidence *evidence);

/* Fails if a column has another sign than an input of this loader had. Otherwise its signs are remembered. */
bool signs_agree(Loader *loader, const Source *source, const Evidence *evidence, GError **error);
