/* What fixes a synthetic bank, kept in its folder so that a later run continues the same one. */
#pragma once

#include "base/date.h"
#include "base/error.h"

typedef struct {
    int64_t contracts;
    Date anchor; /* the last date of its first run */
} Bank;

/* Reads the bank that `folder` holds. If the folder is missing or empty, it becomes the home of `bank` as
 * given. Fails with DAYBOOK_ERROR_USAGE if it holds anything else. */
bool bank_claim_folder(Bank *bank, const char *folder, GError **error);

/* Its dates up to `through`, ascending, as Date. The first is the month end before its first snapshot. */
GArray *bank_dates(const Bank *bank, Date through);
