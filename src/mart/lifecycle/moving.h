/* The steps that move rows. Each takes parts of one month, by date, with all those of each date. */
#pragma once

#include "mart/lifecycle/keeper.h"

/* Copies those of `uncopied` to the history store, and takes `leaving` out of the mart and the cube once
 * their copies have been read back. Horizons.days rises to `days`, if that is later. */
bool move_out(Keeper *keeper, const GPtrArray *uncopied, const GPtrArray *leaving, Date days, GError **error);

/* Brings parts back. Unless `until` is NO_DATE, their dates are held through that day. */
bool move_back(Keeper *keeper, const GPtrArray *parts, Date until, GError **error);
/* Holds the dates of parts that are in the mart, of any months. */
bool hold_dates(Keeper *keeper, const GPtrArray *parts, Date until, GError **error);

/* Deletes the month's history, and those of its dates that the mart does not keep. */
bool purge_month(Keeper *keeper, Date month, GError **error);
