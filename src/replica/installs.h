/* What each stream has made in its source. It is noted in the home first, so that it can be taken away when
 * the model no longer has the stream or the replica. */
#pragma once

#include "replica/replica.h"

/* Bit N - 1 is set for each stream N that has one. */
uint32_t installs_streams(const char *home, const char *replica);

/* The name under which a stream that has no ledger yet installs its capture, for the caller to free. */
char *install_name(const Replica *replica, unsigned stream);

/* Comes before the capture is installed. One that the stream had elsewhere, or of another kind, is removed.
 */
bool install_note(const Replica *replica, unsigned stream, const char *name, GError **error);

/* Removes the stream's capture from its source, if it has one. */
bool install_remove(const Model *model, const char *replica, unsigned stream, Stop *stop, GError **error);
