/* A table of a target, written out as Parquet in the types that it has in the source. */
#pragma once

#include "replica/target/target.h"

/* The file appears whole, and its bytes are durable. No value fails it: a column with one that its type
 * cannot hold is written as text. */
bool table_file_write(Target *target, const char *table, const Shape *shape, const char *path,
                      GError **error);
