/* The statements that answer a query, in their order, for any database to run. */
#pragma once

#include "query/result.h"
#include "query/sql/statement.h"

typedef struct {
    /* Adds the rows of a sql_statement_rows to that table, and sets the count if the first table has one. */
    bool (*read_table)(const char *sql, Result *result, size_t table, void *data, GError **error);
    /* Runs a sql_statement_count. */
    bool (*read_count)(const char *sql, int64_t *count, void *data, GError **error);
    void *data;
} SqlRunner;

Result *sql_execute(const Query *query, const SqlTarget *target, const SqlRunner *runner, GError **error);
