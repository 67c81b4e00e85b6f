/* A temporary home in which a refresh runs as it would in the real one. It has a copy of the catalog, and a
 * symbolic link for each stored file. Stored files never change, so a refresh can only remove the links. */
#pragma once

#include "base/stop.h"
#include "model/model.h"

typedef struct Rehearsal Rehearsal;

/* To the real home it is one more reader. The arguments must outlive it, and a stop removes it. */
Rehearsal *rehearsal_open(const Model *model, Stop *stop, GError **error);
void rehearsal_close(Rehearsal *rehearsal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rehearsal, rehearsal_close)

/* The model, with the temporary home. */
const Model *rehearsal_model(const Rehearsal *rehearsal);

/* Appends a line for each run of dates that the cube's refresh, of those dates, has treated alike. */
bool rehearsal_describe(const Rehearsal *rehearsal, const char *cube, Date from, Date to, GString *out,
                        GError **error);
