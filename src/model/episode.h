/* The one rule for where a spell in arrears starts and ends. */
#pragma once

#include "base/date.h"

/* Days past due beyond these count as these, so that a missed due date fits its type. */
static inline int32_t days_late(int64_t dpd)
{
    return dpd <= 0 ? 0 : dpd > 1000000 ? 1000000 : (int32_t)dpd;
}

/* The missed due date of a late row. */
static inline Date missed_due_date(Date date, int64_t dpd)
{
    return date - days_late(dpd);
}

/* Whether a late row belongs to the episode that was last seen late on an earlier date, with no cure seen
 * since. It does not if its oldest unpaid sum fell due after that date: the contract has then cured and
 * relapsed between the two. */
static inline bool episode_goes_on(Date last_seen_late, Date missed_due)
{
    return missed_due <= last_seen_late;
}
