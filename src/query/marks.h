/* What a reader of a date's figures should know: that they were restated, or carried from an earlier date. An
 * array of marks is ordered by date, and does not change once it is shared. */
#pragma once

#include "base/date.h"

#include <glib.h>
#include <jansson.h>

/* A date has one for its last restatement, and one for each feed that is carried. */
typedef struct {
    Date date;
    int64_t restated; /* in seconds since 1970 */
    const char *feed; /* interned; NULL for a restatement */
    Date carried_from;
} DateMark;

/* A new array of the marks of some ascending dates. */
GArray *marks_among(const GArray *marks, const GArray *dates);

/* {DATE: {"restated": TIME, "carried": {FEED: DATE}}}, for the caller to own; or NULL if there are none. */
json_t *marks_to_json(const GArray *marks);

/* A sentence for each, or beyond `most` of a kind, one that sums that kind up. */
char **marks_sentences(const GArray *marks, size_t most);

/* For a terminal. */
#define MARKS_TOLD_SINGLY 3

size_t marks_count(const GArray *marks, bool carried);
