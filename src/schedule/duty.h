/* Where one scheduled task stands, such as the refresh of one cube, and when it runs next. */
#pragma once

#include "mart/catalog.h"
#include "model/schedule.h"

typedef enum {
    TURN_SCHEDULED, /* for one of the schedule's times, however late */
    TURN_RETRY,
    TURN_POLL,
} TurnKind;

typedef struct {
    TurnKind kind;
    int64_t time; /* may be past */
} Turn;

const char *turn_name(TurnKind kind);

/* It is stored only when a run has ended, so one that a server's end cut short is made again. */
typedef struct {
    int64_t served;     /* the latest of the schedule's times that has had its run, or 0 */
    int64_t finished;   /* when the last run ended */
    int64_t failures;   /* in a row, since `served` */
    TurnKind follow_up; /* TURN_SCHEDULED for none */
} Duty;

/* These two read no clock. The schedule must have times. */
Turn duty_next(const Duty *duty, const Schedule *schedule, int64_t now);
/* What a turn leaves behind. `awaits` says that there is something to poll for. */
Duty duty_after(Duty duty, const Schedule *schedule, Turn turn, bool failed, bool awaits, int64_t now);

bool duty_load(Catalog *catalog, const char *task, const char *subject, Duty *duty, GError **error);
bool duty_store(Catalog *catalog, const char *task, const char *subject, const Duty *duty, GError **error);
