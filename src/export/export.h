/* All the rows of a query, a pivot or a report, a chunk at a time, from the version of the data that was
 * newest at the start. For one thread at a time. docs/export.md describes the files that are made of them. */
#pragma once

#include "pivot/pivot.h"

/* Excel's. */
#define EXPORT_MAX_COLUMNS 16384

/* Whom an export is for. Both functions may be NULL. */
typedef struct {
    Asker asker;                       /* without a budget or a pin */
    const char *name;                  /* of who signed in, or runs the command */
    Budget *(*new_budget)(void *data); /* for one chunk; it should not limit cells */
    bool (*may_go_on)(void *data, GError **error);
    void *data;
} Recipient;

typedef struct {
    Engine *engine;
    json_t *request;
    Recipient recipient;
    const CubeModel *cube;
    const Plan *plan;         /* whose scope holds the names; NULL for a report */
    GArray *dates;            /* of Date: those that were read, without those compared with */
    GArray *marks;            /* of DateMark, for both */
    int64_t count, given;     /* rows in all and so far, without totals */
    const Coverage *coverage; /* of the store that it reads */
    bool is_narrowed, is_coarse;

    /* A pivot's chunk has all its columns. */
    Pivot *pivot;
    Page *page;

    /* A query's chunk has its rows in the first table. */
    Pin pin;
    Plan *query_plan;
    int64_t chunk_cells;
    Result *first; /* which has the totals */
    Result *chunk; /* at the start, the same */

    /* A report is one chunk. */
    LoanReport *report;
    const Table *table; /* the one that is counted, and that a CSV holds */

    /* The names in a report's request, or in a query's `behind`. Both are NULL for other exports. */
    Rights *rights;
    Scope *scope;
} Export;

/* Fetches the first chunk, which may have no rows. It borrows the engine and all that the recipient has. A
 * pivot's `window` is ignored, and so are a worklist's `offset` and `limit`. */
Export *export_open(Engine *engine, const json_t *request, const Recipient *recipient, GError **error);
void export_close(Export *export);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Export, export_close)

/* For a report that is to be a CSV of another table than its first. */
bool export_choose_table(Export *export, const char *name, GError **error);

static inline bool export_is_at_end(const Export *export)
{
    return export->given >= export->count;
}

/* Replaces the chunk with the next. */
bool export_advance(Export *export, GError **error);
/* Frees a last chunk that has been written out, which may be large. */
void export_drop_rows(Export *export);
/* Fails once the recipient has gone, or has lost the right. */
bool export_may_go_on(const Export *export, GError **error);

/* Fails with DAYBOOK_ERROR_LIMIT if that is more than EXPORT_MAX_COLUMNS. */
bool export_check_columns(size_t count, GError **error);

/* The first and the last of some dates, or the only one. The caller owns the result. */
json_t *dates_span_to_json(const GArray *dates);
/* What the audit trail keeps of a request. The caller owns the result. */
json_t *request_audit_detail(const json_t *request, const GArray *dates, int64_t rows);
json_t *report_audit_detail(const json_t *request, const LoanReport *report);
