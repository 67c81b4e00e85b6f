/* The parts of binlog_capture that have files of their own. */
#pragma once

#include "replica/capture/capture.h"

bool binlog_check(Db *db, const CaptureSpec *spec, CaptureCheck *check, GError **error);
/* `account` is the user, as GRANT takes it. */
bool binlog_check_table(Db *db, const Shape *shape, const char *account, GPtrArray *findings, GError **error);
Pool *binlog_open_copy(const CaptureSpec *spec, Moment *moment, GError **error);
