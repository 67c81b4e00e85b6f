/* What stays of a column when it is renamed. All that is stored about one goes by its first name. */
#pragma once

#include "model/model.h"

/* Whether the column has that name, or once had it. */
bool column_was_named(const Column *column, const char *name);
/* The oldest of its names. No two columns of a cube have the same. */
const char *column_first_name(const Column *column);

/* The stored column that has this name today, in any case, or NULL. */
const Column *cube_stored_column(const CubeModel *cube, const char *name);
/* That column's first name. Any other name stays as it is. */
const char *cube_first_name(const CubeModel *cube, const char *name);

/* A derived column's SQL with the first names of the columns in it, or "". For the caller to free. */
char *column_lasting_sql(const CubeModel *cube, const Column *column);
