/* The answer of a report on a book of loans: some named tables. docs/reports.md defines every column. */
#pragma once

#include "model/model.h"
#include "query/coverage.h"
#include "query/table.h"

typedef struct {
    const char *name;
    Table *table;
    size_t count; /* of rows before `offset` and `limit` */
} ReportTable;

/* It borrows from the model, and from nothing else that it does not hold. */
typedef struct {
    const char *name;
    const CubeModel *cube;
    bool has_from;
    Date from, to;
    GArray *tables;              /* of ReportTable, the main one first */
    GPtrArray *notes;            /* of char *: sentences that a reader of the figures needs */
    json_t *settings;            /* the report's own keys, with their defaults filled in */
    GPtrArray *kept;             /* of Definitions, whose labels the tables borrow */
    bool is_restricted;          /* the user's roles show only some of the book */
    bool is_detail, is_narrowed; /* as in Result */
    bool is_followed;            /* a role's `follow` showed it, which must be audited */
    const Field *mixed;          /* or NULL: some amounts differ in this field, and are VALUE_MIXED */
    GArray *marks;               /* of DateMark, for the dates used; NULL until the engine sets it */
    Horizons horizons;           /* NO_HORIZONS unless it leaves out archived days */
    int64_t version;
    double ms;
} LoanReport;

LoanReport *loan_report_new(const char *name, const CubeModel *cube);
void loan_report_free(LoanReport *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LoanReport, loan_report_free)

/* An empty table, which the report owns. Its count is its number of rows, unless the caller sets another. */
ReportTable *loan_report_add_table(LoanReport *report, const char *name);
void loan_report_note(LoanReport *report, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A new array of those of the loaded dates on which its figures rest. */
GArray *loan_report_dates_used(const LoanReport *report, const Coverage *coverage);

static inline size_t report_table_count(const ReportTable *table)
{
    return MAX(table->count, table->table->n_rows);
}
