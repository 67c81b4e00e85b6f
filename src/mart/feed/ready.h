/* A feed's `ready` query. */
#pragma once

#include "sources/db.h"

bool ready_ask(Db *db, const Feed *feed, Date date, bool *is_ready, GError **error);
