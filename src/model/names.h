/* Users' words in error messages. */
#pragma once

#include "base/error.h"

/* Returned by value, so that `quoted(name).text` can be an argument of printf. */
typedef struct {
    char text[104];
} Quoted;

/* In double quotes, cut short if long, and with `?` for each control character. */
Quoted quoted(const char *text);

/* Fails with DAYBOOK_ERROR_QUERY: `unknown WHAT "name"`, and the nearest choice as its hint. */
bool name_unknown(GError **error, const char *what, const char *name, const char *const *choices,
                  size_t count);
/* The same among structs whose first member is their name. */
bool name_unknown_among(GError **error, const char *what, const char *name, const GPtrArray *items);

/* The position of `name` in a list that ends in NULL. Fails as name_unknown, with -1. */
int name_choose(const char *what, const char *name, const char *const *choices, GError **error);
/* The struct of that name, among structs whose first member is their name, or NULL. */
void *name_find(const GPtrArray *items, const char *name);
