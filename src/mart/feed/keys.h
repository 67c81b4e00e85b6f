/* Compares the keys of parts. A key is an array of the names of slots. */
#pragma once

#include "mart/feed/faults.h"
#include "mart/feed/loader.h"
#include "mart/part.h"

/* Fails with DAYBOOK_ERROR_INPUT, and names the key and its lines, if two rows have one key. */
bool keys_check_unique(Loader *loader, const GPtrArray *parts, const Schema *schema, const GPtrArray *key,
                       GError **error);

/* The same, as a kind of fault. Keys with a blank are passed over. */
bool keys_find_repeated(Loader *loader, const GPtrArray *parts, const Schema *schema, const GPtrArray *key,
                        Faults *faults, GError **error);

/* Counts the rows of `part` that have a match of their own among `others`. */
bool keys_count_shared(Loader *loader, Part *part, const GPtrArray *others, const Schema *schema,
                       const GPtrArray *key, int64_t *count, GError **error);

/* Appends the names, separated by commas. */
void keys_append_names(GString *sql, const GPtrArray *key);
