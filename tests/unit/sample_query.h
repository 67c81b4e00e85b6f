/* Queries on the sample model, with the loaded dates given as text. */
#pragma once

#include "query/query.h"
#include "sample_model.h"

/* From the YYYY-MM-DD with which the text begins. */
Date sample_date(const char *text);
/* From dates with a space between each two. */
GArray *sample_dates(const char *text);

/* `keys` is a request without its braces, as sample_json reads it. It is for `book` unless it names a cube.
 * `loaded` is as for sample_dates. */
Query *sample_query_try(const Model *model, const char *loaded, const char *keys, GError **error);
/* The same, but it fails the test if the query is refused. */
Query *sample_query(const Model *model, const char *loaded, const char *keys);
