/* The reports on a book of loans. */
#pragma once

#include "loans/inquiry.h"

/* Answers the report that the request names. Fails as a query does. */
LoanReport *reports_answer(const Inquiry *inquiry, GError **error);
