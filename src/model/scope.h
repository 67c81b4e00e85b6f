/* The names that one query may use: its cube's fields and measures, and each of them at another date. */
#pragma once

#include "model/definitions.h"

#define SCOPE_MAX_OTHER_DATES 16

typedef struct {
    const CubeModel *cube;
    const CubeModel *shown;   /* for finding names: the cube's that the user may name, and the query's own */
    Definitions *definitions; /* or NULL */
    GArray *loaded;           /* of Date, ascending */
    GPtrArray *other_dates;   /* of OtherDate, each different */
    /* By name, the copies at other dates. Each owns its name, and borrows the rest from the model. */
    GHashTable *fields, *measures;
} Scope;

/* Keeps a reference to `loaded`. */
Scope *scope_new(const CubeModel *cube, const CubeModel *shown, const GArray *loaded);
void scope_free(Scope *scope);

/* Adds a query's `define`, before any name is looked up. */
bool scope_define(Scope *scope, const json_t *json, GError **error);

/* One spelling always gives one pointer. Each fails with DAYBOOK_ERROR_QUERY, _DENIED or _LIMIT. */
const Field *scope_field(Scope *scope, const char *name, GError **error);
const Measure *scope_measure(Scope *scope, const char *name, GError **error);
/* A copy that gives the measure's unit. It may be made once, after all names have been looked up. */
const Measure *scope_unit(Scope *scope, const Measure *measure);
