/* Fields, conditions and measures as SQL expressions, over rows whose columns are named c0, c1, ...
 *
 * At another date, a row also has its key's columns then, and a state: VALUE_ABSENT, VALUE_MOVED,
 * VALUE_UNLOADED or else VALUE_SET. With any but the last, those columns are NULL. A measure at another date,
 * or with a `per`, has a state too.
 *
 * A field has its sql_type. So has a measure, except that an integer or decimal is a whole number, its
 * Value.number: the database's own decimal arithmetic would round, or overflow early. */
#pragma once

#include "query/query.h"
#include "query/sql/dialect.h"

/* Appends the value of one of a formula's measures, or of a condition's. */
typedef void (*MeasureWriter)(GString *sql, const Measure *measure, void *data);

/* Follows the name of such a measure, to name its state. */
#define SQL_STATE_SUFFIX "_state"

bool sql_measure_has_state(const Measure *measure);

/* Returned by value, so that `.text` can be an argument of printf. */
typedef struct {
    char text[48];
} SqlName;

/* `at` is NULL for the row's own date. */
SqlName sql_column(const Column *column, const OtherDate *at);
SqlName sql_state(const OtherDate *at);
/* Follows a subquery of all the cube's columns, to give them those names. */
void sql_column_aliases(GString *sql, const CubeModel *cube);
/* An item's position in a set, which it joins if it is new: the number in its name. */
guint sql_number_in(GPtrArray *set, const void *item);

void sql_date(GString *sql, const SqlDialect *dialect, Date date);
void sql_field(GString *sql, const SqlDialect *dialect, const Field *field);
/* The same, with an expression in place of its column. */
void sql_field_of(GString *sql, const SqlDialect *dialect, const Field *field, const char *column);
/* The state of a field or, if that is NULL, of a measure. */
void sql_state_of(GString *sql, const Field *field, const Measure *measure, MeasureWriter write_measure,
                  void *data);

/* Never NULL, as conditions have two values. `write_measure` is needed only for `having`. */
void sql_condition(GString *sql, const SqlDialect *dialect, const Condition *condition,
                   MeasureWriter write_measure, void *data);

/* A literal, as a measure of that type is held. */
void sql_measure_value(GString *sql, const SqlDialect *dialect, Type type, const Value *value);

void sql_formula(GString *sql, const SqlDialect *dialect, const Formula *formula, MeasureWriter write_measure,
                 void *data);

/* Aggregates a measure, whatever its `over_time`, over those rows of a group that pass `scope`, which is an
 * expression or NULL. It takes for granted that there are some. */
void sql_aggregate(GString *sql, const SqlDialect *dialect, const Measure *measure, const char *scope);

/* Aggregates a group's rows of (day, n_days, `daily`): one for each of the n_days on which it has rows. */
void sql_fold(GString *sql, const SqlDialect *dialect, const Measure *measure, const char *daily);

/* Aggregates the least or the greatest unit of the rows of `facts` that a measure with a measure_per reads.
 */
void sql_unit_bound(GString *sql, const SqlDialect *dialect, const Measure *measure, bool is_least);
/* From such a bound to the text that a query gives. */
void sql_unit_spelled(GString *sql, const char *bound);

/* The terms of ORDER BY for an expression. */
void sql_order(GString *sql, const char *expression, Type type, bool descending);
