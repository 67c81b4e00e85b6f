/* What a report was asked, in plain words. Each appends lines to `out`. `scope` is that of its request. */
#pragma once

#include "loans/report.h"
#include "model/scope.h"

void wording_report_dates(GString *out, const LoanReport *report);
void wording_report_settings(GString *out, const LoanReport *report, Scope *scope);
/* `figure` is that of a query's `behind`, or NULL. */
void wording_report_figure(GString *out, const LoanReport *report, Scope *scope, const json_t *figure);
