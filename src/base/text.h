/* How daybook orders and matches text, which is always valid UTF-8. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Unicode's simple lower case. */
gunichar text_lower(gunichar code);

/* By lower-cased code points, then by bytes. */
int text_compare(const char *a, const char *b);

/* These two ignore case. */
bool text_starts(const char *text, const char *prefix);
bool text_contains(const char *text, const char *part);

/* One spelling for all that differ only in case or in Unicode's forms, for the caller to free. It takes any
 * bytes. */
char *text_fold(const char *text);

/* The candidate that `name` is most likely a misspelling of, or NULL if there are none. */
const char *text_nearest(const char *name, const char *const *candidates, size_t count);
