/* The logical query as SQL. Nothing here runs it. */
#pragma once

#include "query/query.h"
#include "query/sql/dialect.h"

/* Where a statement's rows come from. */
typedef struct {
    /* Appends a SELECT of all the cube's columns, in order, on some of its loaded dates or on none. */
    void (*select)(const CubeModel *cube, const Date *dates, size_t n_dates, GString *sql, void *data);
    void *data;
} RowSource;

/* The database that a statement is written for. */
typedef struct {
    const SqlDialect *dialect;
    const RowSource *rows;
    const char *with; /* NULL, or subqueries that the rows may name: `a AS (...), b AS (...)` */
} SqlTarget;

/* One of the result's tables, ordered and cut to its page, with values as expression.h describes them. An
 * extra first column holds the number of rows before the cut, or NULL in a list, where that would be slow. If
 * sql_statement_has_states, the values are followed by their states, in the same order. It has
 * more rows than the limit if that is past SqlDialect.most_kept. */
char *sql_statement_rows(const Query *query, size_t table, const SqlTarget *target);

bool sql_statement_has_states(const Query *query);

/* The number of rows of the first table, before offset and limit. */
char *sql_statement_count(const Query *query, const SqlTarget *target);
