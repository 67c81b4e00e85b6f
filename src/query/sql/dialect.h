/* What DuckDB and Trino spell differently. All else in a statement is SQL that both read alike. */
#pragma once

#include "base/value.h"

/* The text on each side of an expression. */
typedef struct {
    const char *before, *after;
} SqlWrap;

typedef struct {
    void (*type)(GString *sql, Type type);
    void (*value)(GString *sql, Type type, const Value *value);
    /* A test for a join, under which two blanks are equal. */
    void (*same)(GString *sql, Type type, const char *left, const char *right);
    /* `function` is least or greatest, and passes over NULL. */
    void (*extreme)(GString *sql, const char *function, const char *left, const char *right);
    /* The sum of a float over a group's rows, added in the order of `day`. */
    void (*sum_by_day)(GString *sql, const char *daily);
    /* A query that gives these rows, and perhaps one whose dates are NULL. `cells` holds int32_t, row after
     * row, and each kind is a date, an integer or a boolean. */
    void (*constants)(GString *sql, const TypeKind *kinds, size_t n_columns, const GArray *cells);
    SqlWrap exact;       /* from an integer, or its digits, to a type that holds 38 digits */
    SqlWrap summand;     /* an integer, so that its sum may pass 64 bits */
    SqlWrap finite;      /* a float, or NULL if it is not finite. The expression is written once */
    SqlWrap contains;    /* around two arguments */
    SqlWrap array;       /* around its elements */
    SqlWrap shown;       /* a column of the result */
    const char *inlined; /* follows AS, where a named subquery must not be stored */
    bool unites_by_name;
    int64_t most_kept; /* a limit is left out where, with the offset, it would be larger */
} SqlDialect;

extern const SqlDialect DIALECT_DUCKDB, DIALECT_TRINO;

/* Puts the text around what has been written since `start`. */
void sql_wrap(GString *sql, size_t start, SqlWrap wrap);
