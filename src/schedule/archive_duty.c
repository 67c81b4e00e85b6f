#include "schedule/archive_duty.h"

/* Its duty's `served` is the time that it is owed for, or 0. */
#define TASK_ARCHIVE "archive"

bool archive_duty_follow(Catalog *catalog, const CubeModel *cube, Turn turn, RunOutcome outcome,
                         GError **error)
{
    if (!cube->keep || outcome == RUN_CANCELLED)
        return archive_duty_end(catalog, cube, error);
    return turn.kind != TURN_SCHEDULED ||
           duty_store(catalog, TASK_ARCHIVE, cube->name, &(Duty){.served = turn.time}, error);
}

bool archive_duty_is_due(Catalog *catalog, const CubeModel *cube, const Duty *refresh, bool *is_due,
                         GError **error)
{
    Duty duty = {0};
    if (cube->keep && !duty_load(catalog, TASK_ARCHIVE, cube->name, &duty, error))
        return false;
    *is_due = duty.served && refresh->follow_up != TURN_RETRY;
    return true;
}

bool archive_duty_end(Catalog *catalog, const CubeModel *cube, GError **error)
{
    return duty_store(catalog, TASK_ARCHIVE, cube->name, &(Duty){0}, error);
}
