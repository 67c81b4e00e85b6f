/* A history store in a folder. */
#pragma once

#include "history/history_driver.h"

/* Fails with DAYBOOK_ERROR_UNREACHABLE if the cube's own folder is not there. */
bool history_folder_check(const HistoryStore *store, GError **error);
