/* The logical query: parsed, checked against the model and given its dates once, for any engine to run. */
#pragma once

#include "model/scope.h"
#include "query/coverage.h"
#include "query/rights.h"

#include <jansson.h>

#define QUERY_NO_LIMIT INT64_MAX
/* An engine refuses, with DAYBOOK_ERROR_LIMIT, to build a result with more cells than this. */
#define QUERY_MAX_CELLS 50000000
#define QUERY_MAX_BYTES (16 << 20)
#define QUERY_MAX_BY 32
#define QUERY_MAX_TOTALS 256
/* In `list`, `measures` or `order`. */
#define QUERY_MAX_NAMES 1000

/* Blanks come last in both directions, and after them the absent, the moved and the unloaded. */
typedef struct {
    const Field *field; /* one of these two */
    const Measure *measure;
    bool descending;
} OrderKey;

/* What stands in for a cell's dates when a measure is read at another date. If any part of the measure is
 * left without a date, it is VALUE_UNLOADED; the parts that have dates still make rows appear. */
typedef struct {
    bool has_last;
    Date last;     /* for OVER_TIME_LAST */
    GArray *dates; /* for the other rules: of Date, ascending, and perhaps empty */
} DatesThen;

/* The allowed dates that agree on those of a grouping's fields that are functions of the cube's date. */
typedef struct {
    GArray *dates; /* of Date, ascending, never empty */
    GArray *then;  /* of DatesThen, by OtherDate.index; NULL if no measure has another date */
    Date last;     /* for OVER_TIME_LAST: the last of them or, if that is gone, the last that has its rows */
} DateCell;

/* One table of the result: the rows, or one entry of `totals`. */
typedef struct {
    GPtrArray *fields; /* of const Field *: `by` or `list` */
    /* Of OrderKey: the stated keys that this table has, then enough others that rows which still tie look the
     * same. In a list these may be fields that are not listed. */
    GArray *order;
    GArray *cells; /* of DateCell; empty if no date is allowed. A list has at most one, and reads all of it */
} Grouping;

typedef struct {
    const CubeModel *cube;
    Scope *scope; /* owns the other dates, and the fields and measures at them */
    bool is_list;
    GPtrArray *groupings; /* of Grouping: the rows, then the totals */
    GPtrArray *measures;  /* of const Measure *, the result's last columns */
    /* With no measures, a row appears if it has rows under this rule: OVER_TIME_LAST or OVER_TIME_POOL. */
    OverTime members;
    Condition *where; /* never NULL. Its outermost tests of the cube's date have moved into the cells */
    /* NULL, or the part of `where` that the user's rights added. A key whose row at another date fails it is
     * VALUE_MOVED. */
    const Condition *visible;
    /* NULL unless the query reads the borrower's worst bucket. Then the rows that count for their borrowers:
     * those in the book that the user may see. */
    Condition *deciders;
    bool hides_key;              /* one of the grants in use does */
    bool is_detail, is_narrowed; /* as in Result */
    Condition *having;           /* or NULL. It may name other measures, and those make no row appear */
    int64_t offset, limit;
    GPtrArray *other_dates; /* of OtherDate, each different */
    bool skip_cache, skip_aggregates;
    bool wants_version;
    /* Of Date, ascending: all that the query reads. Where some that a measure pools or folds are gone, they
     * are all the dates of one Summary, which can give that measure. */
    GArray *dates;
    GArray *gone;   /* those of them that are; or NULL */
    bool is_coarse; /* summaries or period days stand in for gone dates, or some are left out */
} Query;

/* Parses JSON text, within the limits on size and nesting. */
json_t *query_read_json(const char *text, size_t length, GError **error);
/* The cube that a request names, or the model's only one. */
const CubeModel *query_cube(const Model *model, const json_t *request, GError **error);
/* `loaded` holds the cube's loaded dates, ascending, and must not change while the query lives. Nor may the
 * rights. Fails with DAYBOOK_ERROR_QUERY, _DENIED or _LIMIT. */
Query *query_parse(const Rights *rights, const json_t *request, const GArray *loaded, GError **error);
/* The same where some dates may be gone. It also fails with DAYBOOK_ERROR_ARCHIVED. */
Query *query_parse_within(const Rights *rights, const json_t *request, const Coverage *coverage,
                          GError **error);
void query_free(Query *query);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Query, query_free)
