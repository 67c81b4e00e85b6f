/* The date through which a cube is closed: any change up to it is held until it is accepted. */
#pragma once

#include "mart/catalog.h"
#include "model/model.h"

/* Gives NO_DATE if nothing is closed. */
bool closing_load(Catalog *catalog, const char *cube, Date *through, GError **error);

/* Takes the cube's writer lock, and logs the change. NO_DATE opens all dates. It refuses to open any unless
 * `may_reopen`. Returns what it did, for the caller to free. */
char *closing_set(const Model *model, const CubeModel *cube, Date through, bool may_reopen, GError **error);
