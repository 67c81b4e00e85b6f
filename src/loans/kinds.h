/* Each report. It fills in a LoanReport that is new, for a request whose keys are known to be its own. */
#pragma once

#include "loans/inquiry.h"

bool report_roll(const Inquiry *inquiry, LoanReport *report, GError **error);
