/* A replica, as monitor_read gives it, in words. */
#pragma once

#include "query/table.h"
#include "schedule/monitor.h"

/* Adds to the rows of `status`: one for the replica, and one for each of its streams and tables. */
void monitor_add_status(Table *table, const Model *model, const json_t *replica);
