/* One request for a report: who asks what of which data. */
#pragma once

#include "cube/store/narrowed.h"
#include "loans/report.h"

typedef struct {
    const json_t *request;
    const Rights *rights;
    const Cube *cube;
    const GArray *loaded; /* of Date, ascending */
    Budget *budget;
    /* NULL, or where to put the rows behind the request's `figure`, instead of writing any table. */
    Narrowed **behind;
} Survey;

/* The cube's `loans:`. Fails with DAYBOOK_ERROR_QUERY, and names what the report needs, unless the entry has
 * each of the `n` parts; and with DAYBOOK_ERROR_DENIED if the user's roles hide one. */
const Loans *survey_loans(const Survey *survey, const LoanPart *parts, size_t n, GError **error);

bool survey_check_snapshots(const Survey *survey, GError **error);
bool survey_check_shown(const Survey *survey, const Field *field, GError **error);

/* The field of an optional part, or NULL if the model has none or no role of the user's shows it. */
const Field *survey_part(const Survey *survey, LoanPart part);

/* Reads a key that holds a day, if the request has it. With `is_loaded`, it must be a loaded date. */
bool survey_date(const Survey *survey, const char *key, bool is_loaded, Date *date, GError **error);
/* The request's `to`, or else the latest loaded date. */
bool survey_to(const Survey *survey, Date *to, GError **error);

/* Answers an ordinary query within the survey's rights, on its cube. */
Result *survey_ask(const Survey *survey, const json_t *query, GError **error);
