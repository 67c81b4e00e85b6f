/* The columns of a part's file in the history store, in Trino's SQL. */
#pragma once

#include "mart/part.h"

/* Their names and types as they are in the file, for CREATE TABLE. */
void trino_stored_columns(GString *sql, const Part *part);

/* A list for SELECT of all the cube's columns as c0, c1, ..., for the caller to free. A column that the file
 * lacks is blank. One of another type is converted, and fails the statement where a value does not fit. */
char *trino_read_columns(const CubeModel *cube, const Part *part, GError **error);
