/* The rows that a statement reads. */
#pragma once

#include "query/sql/statement.h"

/* Appends a SELECT of the rows of some loaded dates that pass `where`, with the columns that expression.h
 * describes. The dates may repeat, and come in any order. */
void sql_rows(GString *sql, const Query *query, const GArray *dates, const SqlTarget *target);
