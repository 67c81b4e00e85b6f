/* Puts queries into the audit trail. */
#pragma once

#include "loans/report.h"
#include "server/routes.h"

/* Records a list once, however it is paged or sorted. */
bool record_drill(const Visit *visit, const json_t *query, const GArray *dates, int64_t rows, GError **error);

/* Records any query, with the dates that it read and its count of rows. */
bool record_query(const Visit *visit, AuditAction action, const json_t *query, const GArray *dates,
                  int64_t rows, GError **error);

/* Records a report that shows single contracts, and every look that a role's `follow` allowed. */
bool record_report(const Visit *visit, const json_t *request, const LoanReport *report, GError **error);
