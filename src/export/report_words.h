/* A report's tables, columns and words as people read them. */
#pragma once

#include "loans/report.h"
#include "model/scope.h"

/* The readable form of one of the reports' own names: of a report, a table, a setting or a word in a cell.
 * The caller frees it. */
char *report_word(const char *name);

/* The caller frees it. */
char *report_heading(const LoanReport *report, Scope *scope, const ReportTable *table, guint column);
/* For a cell that holds one of the reports' own words, its readable form, which the caller frees. Else NULL.
 */
char *report_cell_word(const LoanReport *report, const ReportTable *table, const Value *row, guint column);
/* Whether the column counts or measures, where another holds a code or a name. */
bool report_column_is_figure(const LoanReport *report, const ReportTable *table, guint column);
