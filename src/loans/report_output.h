/* A report as text. */
#pragma once

#include "loans/report.h"

void report_append_json(GString *out, const LoanReport *report);
/* For a terminal: its dates, each table under its name, and its notes. The funnel is only of use to a chart,
 * and is left out. */
void report_append_aligned(GString *out, const LoanReport *report);

/* With a NULL name, the main one. Fails with DAYBOOK_ERROR_QUERY. */
const ReportTable *report_table_named(const LoanReport *report, const char *name, GError **error);

/* The report's own notes, and what its rights leave out, as sentences. Free it with g_strfreev. */
char **report_sentences(const LoanReport *report);
