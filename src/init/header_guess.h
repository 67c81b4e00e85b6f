/* Finds a text file's delimiter and header where no names are expected yet. */
#pragma once

#include "mart/feed/csv.h"

/* Returns the names, of which any may be empty or come twice, and sets the header's line. If the first row is
 * data, that is the line before it, and the notation gains made-up names. */
GPtrArray *header_guess(const Input *input, Notation *notation, char *delimiter, int64_t *line,
                        GError **error);
