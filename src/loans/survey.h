/* One request for a report: who asks what of which data. */
#pragma once

#include "cube/store/narrowed.h"
#include "loans/report.h"

typedef struct {
    const json_t *request;
    const Rights *rights;
    const Cube *cube;
    const Coverage *coverage; /* of the request's store */
    const GArray *loaded;     /* its dates that have rows */
    Budget *budget;
    /* NULL, or where to put the rows behind the request's `figure`, instead of writing any table. */
    Narrowed **behind;
    /* Runs a query on dates whose rows the cube may lack. If it is NULL, the cube does. */
    Result *(*run)(void *runner, const Query *query, Budget *budget, GError **error);
    void *runner;
} Survey;

/* The cube's `loans:`. Fails with DAYBOOK_ERROR_QUERY, and names what the report needs, unless the entry has
 * each of the `n` parts; and with DAYBOOK_ERROR_DENIED if the user's roles hide one. */
const Loans *survey_loans(const Survey *survey, const LoanPart *parts, size_t n, GError **error);

bool survey_check_snapshots(const Survey *survey, GError **error);
bool survey_check_shown(const Survey *survey, const Field *field, GError **error);

/* The field of an optional part, or NULL if the model has none or no role of the user's shows it. */
const Field *survey_part(const Survey *survey, LoanPart part);
/* Whether one of the user's grants hides the field: `only` or, if that is NULL, any. */
bool survey_role_hides(const Survey *survey, const Grant *only, const Field *field);

/* What a date that a request names must be. */
typedef enum {
    DAY_ANY,
    DAY_RECORDED, /* loaded, though its rows may be archived */
    DAY_IN_CUBE,  /* with its rows, for a report that reads only the cube */
    DAY_IN_STORE, /* with its rows, for one that takes "store" */
} DayNeed;

bool survey_check_day(const Survey *survey, Date date, DayNeed need, GError **error);
/* Reads a key that holds a day, if the request has it. */
bool survey_date(const Survey *survey, const char *key, DayNeed need, Date *date, GError **error);
/* The request's `to`, or else the latest date with rows. */
bool survey_to(const Survey *survey, DayNeed need, Date *to, GError **error);

/* Takes "store" out of the hint of a DAYBOOK_ERROR_ARCHIVED, where only a restore helps. Returns false. */
bool survey_hint_restore(GError **error);

/* Whether the history store has, and the survey lacks, the rows of any day from `first` to `last`. */
bool survey_has_gap(const Survey *survey, Date first, Date last);
/* Fails with DAYBOOK_ERROR_STALE unless the cube knows each loaded date in that range, if only by its events.
 */
bool survey_check_recorded(const Survey *survey, Date first, Date last, GError **error);
/* The first loaded date, whether or not it has rows. That check must have passed. */
static inline Date survey_first_date(const Survey *survey)
{
    return manifest_entry(survey->cube->manifest, 0)->first;
}

/* Answers an ordinary query within the survey's rights, on its dates that have rows. */
Result *survey_ask(const Survey *survey, const json_t *query, GError **error);
Result *survey_run(const Survey *survey, const Query *query, GError **error);
