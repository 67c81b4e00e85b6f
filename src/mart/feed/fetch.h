/* The rows of a feed or a lookup that is in a database, as a Parquet file that can be read like any other. */
#pragma once

#include "mart/feed/source.h"
#include "sources/extract/extract.h"

Pool *fetch_open_pool(const Database *database, const SourceQuery *query, GError **error);

/* The columns that the reading uses, in a feed's rows of one date, or with NO_DATE in all of a lookup's.
 * Fails with DAYBOOK_ERROR_MODEL if nothing ties a feed's rows to a date. */
Relation *fetch_relation(Db *db, const SourceQuery *query, const Reading *reading, Date date, GError **error);

bool fetch_count(Db *db, const Relation *relation, int64_t *rows, GError **error);

/* A stamp for each Relation, which begins with its count of rows. */
GPtrArray *fetch_stamps(Pool *pool, const GPtrArray *relations, GError **error);
/* A stamp that tells only the count, for the caller to free. */
char *fetch_stamp_of_count(int64_t rows);
/* Whether the rows are the same for as long as this stamp is. */
bool fetch_stamp_is_exact(const char *stamp);

typedef struct {
    int64_t rows;
    char *warning; /* why it was slower than it could be, or NULL; for the caller to free */
} Fetched;

/* May leave half a file. */
bool fetch_rows(Pool *pool, const Relation *relation, const char *path, const ExtractOptions *options,
                Fetched *fetched, GError **error);
