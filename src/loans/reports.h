/* The reports on a book of loans. */
#pragma once

#include "loans/survey.h"

/* Answers the report that the request names. Fails as a query does. */
LoanReport *reports_answer(const Survey *survey, GError **error);

/* Whether there is a report of this name, and it does not take the key. */
bool reports_refuse_key(const char *name, const char *key);

/* For a survey whose request is a query with `behind`: finds those rows, and gives the query to run on
 * them. The caller frees what it puts in `behind` and in `source`, the report itself, also if it fails. */
Query *reports_query_behind(const Survey *survey, LoanReport **source, GError **error);
