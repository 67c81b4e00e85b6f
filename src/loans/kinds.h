/* Each report. It fills in a LoanReport that is new, for a request whose keys are known to be its own. */
#pragma once

#include "loans/survey.h"

bool report_roll(const Survey *survey, LoanReport *report, GError **error);
bool report_bridge(const Survey *survey, LoanReport *report, GError **error);
bool report_vintage(const Survey *survey, LoanReport *report, GError **error);
bool report_managers(const Survey *survey, LoanReport *report, GError **error);
bool report_worklist(const Survey *survey, LoanReport *report, GError **error);
bool report_find(const Survey *survey, LoanReport *report, GError **error);
bool report_contract(const Survey *survey, LoanReport *report, GError **error);
bool report_borrower(const Survey *survey, LoanReport *report, GError **error);
