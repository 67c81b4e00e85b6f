/* Where today's model and a cube's stored files disagree, and what of that must be refused. */
#pragma once

#include "mart/part.h"

/* Fails with DAYBOOK_ERROR_STALE if some parts have a column that the model no longer names and lack one that
 * it has, unless the user has accepted that the two are unrelated. */
bool change_check_names(Catalog *catalog, const CubeModel *cube, const GPtrArray *parts, GError **error);
/* Records that for each such pair. */
bool change_accept_names(Catalog *catalog, const CubeModel *cube, const GPtrArray *parts, GError **error);

/* Whether the user has accepted that a stored column and one of the model's are unrelated or, given one name
 * twice, that its text becomes a number. Names are the first names, in any case. */
bool change_is_accepted(Catalog *catalog, const char *cube, const char *stored, const char *wanted,
                        bool *is_accepted, GError **error);
bool change_accept(Catalog *catalog, const char *cube, const char *stored, const char *wanted,
                   GError **error);

/* The first names of the cube's key, as the catalog notes them, for the caller to free. */
char *change_spell_key(const CubeModel *cube);

/* The set of the const Field * of each stored column that some rows were loaded without. */
GHashTable *change_find_lacking(const CubeModel *cube, const GPtrArray *parts);
