/* The sheets that lay a report out as its page does. */
#pragma once

#include "export/workbook.h"

/* Opening buckets by where they went: contracts and balances, and the shares of each. */
bool grid_write_roll(Workbook *workbook, const LoanReport *report, GError **error);
/* Cohorts by months on book: a sheet by count, and one by amount. */
bool grid_write_vintage(Workbook *workbook, const LoanReport *report, GError **error);
