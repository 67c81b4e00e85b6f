/* Reads Trino's pages into a result. Every value arrives as text. */
#pragma once

#include "query/sql/executor.h"
#include "trino/client.h"

/* Runs the query's statements. The budget may be NULL. */
Result *trino_read_result(TrinoClient *client, const Query *query, const SqlTarget *target, Budget *budget,
                          GError **error);
