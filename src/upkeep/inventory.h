/* The files that one state of the catalog names, but for those that can be rebuilt. */
#pragma once

#include "history/history_store.h"
#include "mart/catalog.h"

typedef struct {
    char *cube;
    bool is_copy;     /* it is in the history store, */
    Area area;        /* or else here */
    char *name;       /* within the cube's folder or place there */
    bool is_live;     /* or else only `undo` and the record need it */
    Date date;        /* of a part or a copy; the first of a summary */
    char *input;      /* of a part */
    char *checksums;  /* as checksum_compare takes them; NULL if it has none yet */
    HistoryFile copy; /* its key is `name` */
} StoredItem;

/* Refuses a home that has no data, as when its disk is not mounted, and makes nothing there. `verb` is for
 * the message. */
Catalog *inventory_open_catalog(const char *home, const char *verb, GError **error);

/* Of StoredItem, cube by cube. */
GPtrArray *inventory_load(Catalog *catalog, GError **error);

/* "history", or its area's name. */
const char *stored_item_place(const StoredItem *item);
/* Of one that is not a copy, for the caller to free. */
char *stored_item_path(const StoredItem *item, const char *home);

/* Whether a job has let go of the file since it was listed, so that it is no loss if it has gone. */
bool inventory_has_dropped(Catalog *catalog, const StoredItem *item);
