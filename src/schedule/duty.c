#include "schedule/duty.h"

#include "mart/catalog_sql.h"
#include "model/names.h"
#include "model/timetable.h"

/* A clock that is set back by less repeats no run. One that is set back by more was wrong, and what it
 * recorded must not silence the schedule until then. */
#define MOST_SET_BACK 86400

static const char *const TURNS[] = {"scheduled", "retry", "poll", NULL};

const char *turn_name(TurnKind kind)
{
    return TURNS[kind];
}

Turn duty_next(const Duty *duty, const Schedule *schedule, int64_t now)
{
    int64_t latest = timetable_latest(schedule, now);
    if (latest > duty->served || duty->served > now + MOST_SET_BACK)
        return (Turn){TURN_SCHEDULED, latest};
    Turn next = {TURN_SCHEDULED, timetable_next(schedule, MAX(now, duty->served))};
    if (duty->follow_up == TURN_SCHEDULED)
        return next;
    int64_t pause = duty->follow_up == TURN_POLL
                        ? back_off(schedule->poll, duty->failures - schedule->retries)
                        : back_off(schedule->retry_after, duty->failures);
    int64_t time = duty->finished > now ? now : duty->finished + pause;
    return time < next.time ? (Turn){duty->follow_up, time} : next;
}

Duty duty_after(Duty duty, const Schedule *schedule, Turn turn, bool failed, bool awaits, int64_t now)
{
    if (turn.kind == TURN_SCHEDULED)
        duty = (Duty){.served = turn.time};
    duty.finished = now;
    duty.failures = failed ? duty.failures + 1 : 0;
    if (failed && duty.failures <= schedule->retries)
        duty.follow_up = TURN_RETRY;
    else
        duty.follow_up = awaits ? TURN_POLL : TURN_SCHEDULED;
    return duty;
}

bool duty_load(Catalog *catalog, const char *task, const char *subject, Duty *duty, GError **error)
{
    g_auto(Rows) rows = catalog_rows(
        catalog, "SELECT served, finished, failures, follow_up FROM duties WHERE task = ? AND subject = ?",
        BIND(TEXT(task), TEXT(subject)));
    *duty = (Duty){0};
    if (rows_next(&rows)) {
        int kind = name_choose("turn", rows_text(&rows, 3), TURNS, NULL);
        *duty = (Duty){rows_integer(&rows, 0), rows_integer(&rows, 1), rows_integer(&rows, 2),
                       (TurnKind)MAX(kind, 0)};
    }
    return rows_finish(&rows, error);
}

bool duty_store(Catalog *catalog, const char *task, const char *subject, const Duty *duty, GError **error)
{
    return catalog_run(catalog, "REPLACE INTO duties VALUES (?, ?, ?, ?, ?, ?)",
                       BIND(TEXT(task), TEXT(subject), INTEGER(duty->served), INTEGER(duty->finished),
                            INTEGER(duty->failures), TEXT(TURNS[duty->follow_up])),
                       error);
}
