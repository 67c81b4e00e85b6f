/* A report's own keys. Each reader also writes the key, or its default, into the report's settings. */
#pragma once

#include "loans/survey.h"

#define SETTING_MAX_DAYS 100000

/* `*count` holds the default. */
bool setting_count(const Survey *survey, LoanReport *report, const char *key, size_t most, size_t *count,
                   GError **error);
/* The first choice is the default. */
bool setting_choice(const Survey *survey, LoanReport *report, const char *key, const char *const *choices,
                    int *chosen, GError **error);
/* `*name` holds the default, which may be NULL. */
bool setting_name(const Survey *survey, LoanReport *report, const char *key, const char **name,
                  GError **error);

typedef enum {
    FROM_MONTH_BEFORE,
    FROM_DATE_BEFORE,
} FromDefault;

/* Sets the report's `from` to a loaded date before its `to`. */
bool setting_earlier_date(const Survey *survey, LoanReport *report, FromDefault otherwise, GError **error);
/* Sets it to the first day that counts, which need not be loaded, or to DATE_MIN. */
bool setting_first_day(const Survey *survey, LoanReport *report, GError **error);

/* Reads a story's `store` and `to`, and tells of the archived days that it leaves out. */
bool setting_story_dates(const Survey *survey, LoanReport *report, GError **error);
