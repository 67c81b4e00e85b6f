/* The inputs of a cube's feeds, and which of them the mart already holds. */
#pragma once

#include "mart/feed/input.h"
#include "mart/part.h"

typedef enum {
    DELIVERY_LOADED,  /* the mart holds it as it is */
    DELIVERY_PENDING, /* new or changed, and not read yet */
    DELIVERY_STAGED,  /* read, with every date so far published or still to come */
    DELIVERY_PARTIAL, /* some of it was not published, so the next refresh reads it again */
} DeliveryState;

/* What a database has said of a date in this refresh. */
typedef enum {
    ANSWER_NONE,
    ANSWER_GIVEN, /* the input has its stamp */
    ANSWER_NOT_READY,
    ANSWER_FAILED,
} SourceAnswer;

typedef struct {
    const Feed *feed;
    Input *input;
    DeliveryState state;
    uint64_t checksum; /* once it is staged */
    Date first, last;  /* no date of it lies outside these */
    GArray *dates;     /* ascending; NULL if they are not known */
    GArray *former; /* ascending: those that it has had since it was last loaded in full; NULL if not known */
    Schema
        *loaded_as;  /* if it is pending only because of new columns or types, those that it has; else NULL */
    char *original;  /* the input whose rows it was found to repeat on some date, or NULL */
    size_t n_open;   /* of its dates, those on the agenda */
    bool is_clipped; /* it has dates outside its feed's `from` and `until`, which are not among `dates` */

    /* Only of a database's, which is for the one date `first`: */
    char *recorded;      /* the stamp that the mart holds it by, under today's model; or NULL */
    int64_t source_rows; /* by the answer, or else as recorded; -1 if that is not known */
    SourceAnswer answer;
    bool is_base;     /* it is before the first date asked for, and only needed to be carried forward */
    bool was_fetched; /* or the fetch was tried */
    bool is_traced, is_withheld; /* see shifts.h */
} Delivery;

typedef struct {
    Catalog *catalog;
    const CubeModel *cube;
    const Schema *schema;
    GPtrArray *all;    /* of Delivery, feed by feed */
    GPtrArray *inputs; /* for each feed, its array of Input */
    GHashTable *by_name;
} Deliveries;

/* Lists the files, and reads only those that were touched but have their old size. With `reread`, every one
 * is pending. A feed in a database gets one for each of its dates from `first` to `last`, which asking_plan
 * has yet to give their states. One of a replica gets its snapshots up to `last`. The arguments must outlive
 * the result. */
Deliveries *deliveries_find(Catalog *catalog, const Model *model, const CubeModel *cube, const Schema *schema,
                            Date first, Date last, bool reread, GError **error);
void deliveries_free(Deliveries *deliveries);

/* NULL if the file, or the feed, has gone. */
Delivery *deliveries_get(const Deliveries *deliveries, const char *feed, const char *input);

/* NULL if the feed is not in a database, or is not asked for that date. */
Delivery *deliveries_of_date(const Deliveries *deliveries, const Feed *feed, Date date);

/* Takes a database's answer. */
void delivery_set_stamp(Delivery *delivery, const char *stamp);

/* False only if the file is known to have nothing for the date. */
bool delivery_may_hold(const Delivery *delivery, Date date);

/* False only if the file is known to have dropped the date earlier, or never to have had it. */
bool delivery_may_have_held(const Delivery *delivery, Date date);

/* Makes it pending, whatever is recorded. */
void delivery_reopen(Delivery *delivery);

/* Comes before any of the file is published. Otherwise a file that is half applied, and then put back as it
 * was, would pass for loaded. Its dates, and those of the parts in `lost`, become its former ones. */
bool deliveries_forget(Deliveries *deliveries, const Delivery *delivery, const GPtrArray *lost,
                       GError **error);

/* Records that a database's date is not loaded as it is. */
bool deliveries_keep_asking(Deliveries *deliveries, const Delivery *delivery, GError **error);

/* Records as loaded the staged ones that have no date left on the agenda. */
bool deliveries_record(Deliveries *deliveries, GError **error);
