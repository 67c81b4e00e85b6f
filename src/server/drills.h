/* Records drill-throughs in the audit trail: each list once, however it is paged or sorted, for up to ten
 * minutes. Any number of threads may use it. */
#pragma once

#include "server/routes.h"

typedef struct Drills Drills;

Drills *drills_new(void);
void drills_free(Drills *drills);

bool drills_record(Drills *drills, const Visit *visit, const json_t *query, const GArray *dates, int64_t rows,
                   GError **error);

/* Records any query, with the dates that it read and its count of rows. */
bool record_query(const Visit *visit, AuditAction action, const json_t *query, const GArray *dates,
                  int64_t rows, GError **error);
