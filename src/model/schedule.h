/* `timezone:`, `schedule:` and `alerts:` in daybook.yaml. Lengths of time are in seconds. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define NEVER INT64_MAX

typedef struct {
    GTimeZone *zone; /* never NULL. It also says which day it is */
    GArray *times;   /* of int: seconds after midnight on that zone's clocks, ascending. May be empty */
    int64_t poll;
    int64_t retries, retry_after;
    int64_t overdue_after; /* from the first time, or else midnight, of the day after a date; or NEVER */
} Schedule;

typedef struct {
    char *webhook; /* as written, with its ${NAME}s, or NULL. It is a secret */
    char *command; /* for /bin/sh, or NULL */
    int64_t timeout, retry_after;
} AlertSettings;

static inline bool alerts_are_set(const AlertSettings *alerts)
{
    return alerts->webhook || alerts->command;
}

void schedule_clear(Schedule *schedule);
void alert_settings_clear(AlertSettings *alerts);
