/* Which fields a figure is worked out from. Sets of fields are GHashTables of const Field *. */
#pragma once

#include "model/model.h"

/* Adds every field that is worked out from one in the set: derived columns, bands and parts of dates. */
void reach_add_dependents(const CubeModel *cube, GHashTable *fields);

/* These add the model's own field for one at another date. */
void reach_add_field(const Field *field, GHashTable *fields);
/* Its own field, its condition's and its operands'. */
void reach_add_measure(const Measure *measure, GHashTable *fields);
/* The same, but only those whose values the figure gives away: a count does not name what it counts. */
void reach_add_revealed(const Measure *measure, GHashTable *fields);
/* The fields that a condition tests. `add_measure` is one of the two above. NULL tests none. */
void reach_add_condition(const Condition *condition, void (*add_measure)(const Measure *, GHashTable *),
                         GHashTable *fields);

/* A set's fields, or a condition's, in no order, for the caller to unref. */
GPtrArray *reach_listed(GHashTable *set);
GPtrArray *reach_list(const Condition *condition);
bool reach_tests(const Condition *condition, const Field *field);

/* A field that is in both sets, or NULL. */
const Field *reach_common(GHashTable *fields, GHashTable *others);
