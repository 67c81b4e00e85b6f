/* One request for a report: who asks what of which data. */
#pragma once

#include "cube/cube.h"
#include "loans/report.h"

typedef struct {
    const json_t *request;
    const Rights *rights;
    const Cube *cube;
    const GArray *loaded; /* of Date, ascending */
    Budget *budget;
} Inquiry;

/* The cube's `loans:`. Fails with DAYBOOK_ERROR_QUERY, and names what the report needs, unless the entry has
 * each of the `n` parts; and with DAYBOOK_ERROR_DENIED if the user's roles hide one. */
const Loans *inquiry_loans(const Inquiry *inquiry, const LoanPart *parts, size_t n, GError **error);

/* The field of an optional part, or NULL if the model has none or no role of the user's shows it. */
const Field *inquiry_part(const Inquiry *inquiry, LoanPart part);

/* Reads a key that holds a day, if the request has it. With `is_loaded`, it must be a loaded date. */
bool inquiry_date(const Inquiry *inquiry, const char *key, bool is_loaded, Date *date, GError **error);
/* The request's `to`, or else the latest loaded date. */
bool inquiry_to(const Inquiry *inquiry, Date *to, GError **error);

/* Answers an ordinary query within the inquiry's rights, on its cube. */
Result *inquiry_ask(const Inquiry *inquiry, const json_t *query, GError **error);
