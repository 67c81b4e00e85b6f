/* The catalog: which files are live in each numbered version, and the batch log. SQLite, in WAL mode. */
#pragma once

#include "mart/home.h"

#include <stdint.h>

/* For one thread at a time. */
typedef struct Catalog Catalog;

/* Opens the catalog in `home`, and makes both if they are not there. */
Catalog *catalog_open(const char *home, GError **error);
void catalog_close(Catalog *catalog);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Catalog, catalog_close)

/* The newest version's number. It is cheap enough to ask before every query. */
bool catalog_version(Catalog *catalog, int64_t *version, GError **error);

const char *catalog_home(const Catalog *catalog);

/* Fails with DAYBOOK_ERROR_DAMAGED if SQLite's own check does. */
bool catalog_check(Catalog *catalog, GError **error);

/* A commit that failed, in any process, may still lie in SQLite's log and come to count when the catalog is
 * next recovered. This writes over it, so that what the catalog does not name now it never will. */
bool catalog_settle(Catalog *catalog, GError **error);
