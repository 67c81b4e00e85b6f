/* Decides what a day on the agenda comes to: the parts that it is to have, or why it must stay as it is. */
#pragma once

#include "mart/job/job.h"

typedef struct {
    GPtrArray *parts; /* to publish, for the caller to unref; NULL if the date stays as it is */
    bool complete;    /* the mart then has all that the day's deliveries gave */
} Verdict;

/* A date that is held, waits or fails goes to the journal and the summary, and is no failure of this call. */
bool review_day(Job *job, const Day *day, Verdict *verdict, GError **error);

/* A trial of the same, which tells no one. */
bool review_would_pass(Job *job, const Day *day);

/* Whether the model has changed in a way that a loaded date must catch up with. */
bool review_needs_mending(const Job *job, Date date);
