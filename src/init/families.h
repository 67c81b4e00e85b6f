/* Sorts the user's files into families, by their names. */
#pragma once

#include "init/proposal.h"

/* Of Family, the one with the most bytes first. A folder stands for the data files in it and below it. */
GPtrArray *families_find(const InitOptions *options, GError **error);

/* A glob for its files, for the caller to free. With `is_dated` it has {date}. */
char *family_pattern(const Family *family, bool is_dated);

/* Whether its files are named by month. */
bool family_is_monthly(const Family *family);

/* A name for a cube or a feed, from any text. For the caller to free. */
char *plain_name_of(const char *text);
