/* Fields, conditions and measures as DuckDB SQL expressions, over rows whose columns are named c0, c1, ...
 *
 * A field has its sql_type. So has a measure, except that an integer or decimal is a HUGEINT that holds its
 * Value.number: DuckDB's own decimal arithmetic would round, or overflow early. */
#pragma once

#include "query/query.h"

/* Appends the value of one of a formula's measures, or of a condition's. */
typedef void (*MeasureWriter)(GString *sql, const Measure *measure, void *data);

/* Follows a subquery of all the cube's columns, to give them those names. */
void sql_column_aliases(GString *sql, const CubeModel *cube);

void sql_field(GString *sql, const Field *field);

/* Never NULL, as conditions have two values. `write_measure` is needed only for `having`. */
void sql_condition(GString *sql, const Condition *condition, MeasureWriter write_measure, void *data);

/* A literal, as a measure of that type is held. */
void sql_measure_value(GString *sql, Type type, const Value *value);

void sql_formula(GString *sql, const Formula *formula, MeasureWriter write_measure, void *data);

/* Aggregates a measure, whatever its `over_time`, over those rows of a group that pass `scope`, which is an
 * expression or NULL. It takes for granted that there are some. */
void sql_aggregate(GString *sql, const Measure *measure, const char *scope);

/* Aggregates a group's rows of (day, n_days, `daily`): one for each of the n_days on which it has rows. */
void sql_fold(GString *sql, const Measure *measure, const char *daily);

/* The terms of ORDER BY for an expression. */
void sql_order(GString *sql, const char *expression, Type type, bool descending);
