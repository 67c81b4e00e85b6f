/* Files that a test makes for itself. */
#pragma once

#include <stddef.h>

/* Writes a temporary file. The caller removes it, and frees the path. */
char *scratch_file(const char *bytes, size_t size);

/* How many names a folder holds: 0 if it is missing. */
size_t count_entries(const char *folder);
