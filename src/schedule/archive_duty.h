/* Whether a cube is owed the archive that follows its scheduled refresh. The catalog remembers it, so one
 * that a server's end cut short is made by the next server. */
#pragma once

#include "mart/run.h"
#include "schedule/duty.h"

/* Notes that one of the schedule's refreshes has ended. Whoever cancels that wants no archive either. */
bool archive_duty_follow(Catalog *catalog, const CubeModel *cube, Turn turn, RunOutcome outcome,
                         GError **error);
/* `refresh` is where the cube's refresh stands: the archive waits while that is being retried. */
bool archive_duty_is_due(Catalog *catalog, const CubeModel *cube, const Duty *refresh, bool *is_due,
                         GError **error);
/* However it ended, there is no other until the schedule's next time. */
bool archive_duty_end(Catalog *catalog, const CubeModel *cube, GError **error);
