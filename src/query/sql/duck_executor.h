/* Answers a query in DuckDB. It shares no arithmetic with the cube, so each can check the other. */
#pragma once

#include "base/duck.h"
#include "query/result.h"
#include "query/sql/statement.h"

Result *duck_execute(Duck *duck, const Query *query, const RowSource *source, Budget *budget, GError **error);
