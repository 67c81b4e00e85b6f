/* The queries behind a pivot. Each is an ordinary one, so rights, dates and budgets hold as they do for any.
 */
#pragma once

#include "pivot/layout.h"

/* What some answers had in common. */
typedef struct {
    bool is_detail, is_narrowed, is_coarse; /* any of them */
    bool is_fresh;                          /* any was not in a cache */
} Remarks;

void remarks_add(Remarks *remarks, Remarks more);

typedef struct {
    Engine *engine;
    const Layout *layout;
    const Asker *asker; /* with a pin */
    Remarks remarks;
} Inquiry;

/* A query on the layout's cube, under its conditions, that asks for nothing yet. */
json_t *question_new(const Layout *layout);
void question_by(json_t *question, const Field *field);
void question_by_first(json_t *question, const GPtrArray *fields, size_t depth);
void question_measure(json_t *question, const Measure *measure);
/* Has the measures followed by their units, one for each. */
void question_units(json_t *question);
bool layout_has_units(const Layout *layout);
/* Takes the test. */
void question_where(json_t *question, const Field *field, json_t *test);
void question_where_path(json_t *question, const GPtrArray *fields, const Value *path, size_t depth);
/* Asks for the members that have rows on any of these dates, in place of the dates that its conditions allow.
 */
void question_on_dates(json_t *question, const Layout *layout, const GArray *dates);

Result *inquiry_ask(Inquiry *inquiry, const json_t *question, GError **error);
Plan *inquiry_plan(const Inquiry *inquiry, const json_t *question, GError **error);

/* Which of a cell's dates a measure reads, as a set: two measures with the same make the same rows appear. */
uint64_t measure_reads(const Measure *measure);
/* Whether that set has all of a cell's own dates. */
bool reads_every_date(uint64_t reads);
/* The dates whose rows make the rows of a query appear. With `own_only`, not those of measures at other
 * dates. */
GArray *query_row_dates(const Query *query, bool own_only);
/* The one that stands for these ascending dates in a measure that reads one: the last that is not gone. */
bool coverage_last_kept(const Coverage *coverage, const GArray *dates, Date *last);
