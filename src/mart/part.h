/* One immutable Parquet file of the mart: the rows that one input of one feed gave for one date. */
#pragma once

#include "history/history_store.h"
#include "mart/schema.h"

#include <stdatomic.h>

/* Shared by counting references. */
typedef struct {
    int64_t id; /* in the catalog; 0 until it is published */
    Date date;
    char *feed;
    char *input; /* the name of the feed's file */
    char *path;
    int64_t rows, bytes;
    uint64_t digest; /* of the values that the feed supplied, whatever the order of the rows */
    Schema *schema;
    char *lookups;     /* JSON: {NAME: {"version": the file in AREA_LOOKUPS, "unmatched": rows}} */
    Date carried_from; /* the date whose rows it repeats on its feed's day off, or NO_DATE */
    bool is_away;      /* the mart does not have its file, and the cube does not have its date's rows */
    bool is_damaged;   /* it is away, and its copy was found to be missing or damaged */
    /* Its file in the history store, whose key is NULL if it has none. That has the same columns, and then
     * these derived ones, each with its lasting_id_of_field as its origin. NULL stands for none. */
    HistoryFile copy;
    Schema *derived;
    char *checksums; /* as checksum_compare takes them; NULL if it has none, or this process wrote it */
    atomic_bool is_checked;
    uint64_t own_checksum; /* once this process has moved it into the mart; else 0 */
} Part;

/* Takes a copy of each string, and a reference to the schema. */
Part *part_new(const Part *fields);
/* The fields of an unpublished part with the same rows in the file at `path`. They are borrowed. Nothing that
 * is known of the old file comes along: its size, its checksums or its copy. */
Part part_fields_anew(const Part *part, char *path);
Part *part_ref(Part *part);
void part_unref(Part *part);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Part, part_unref)

/* An array that holds a reference to each of its parts. */
GPtrArray *parts_new(void);
GPtrArray *parts_of_one(Part *part);
void parts_add_all(GPtrArray *parts, const GPtrArray *more);
/* The one from this input of this feed, or NULL. */
Part *parts_find(const GPtrArray *parts, const char *feed, const char *input);
/* Adds each, in place of any from the same input. */
void parts_put_all(GPtrArray *parts, const GPtrArray *more);
/* A new array of those of `parts` that are not among `others`. */
GPtrArray *parts_without(const GPtrArray *parts, const GPtrArray *others);
/* True also of none. */
bool parts_are_carried(const GPtrArray *parts);
/* A new array of those that the feed gave for the date itself: none that are carried. */
GPtrArray *parts_delivered_by(const GPtrArray *parts, const char *feed, Date date);
int64_t parts_rows(const GPtrArray *parts);

/* The slot of its copy that holds one of the model's derived columns as it is defined today, or NULL. */
const Slot *part_find_derived(const Part *part, const CubeModel *cube, const Column *column);
/* Whether it has a copy, with each of those. */
bool part_copy_is_complete(const Part *part, const CubeModel *cube);

/* A new array of those that are not away. */
GPtrArray *parts_at_home(const GPtrArray *parts);
/* False for none. */
bool parts_are_away(const GPtrArray *parts);

/* Whether its file should be in the mart and has been deleted, or it is damaged. */
bool part_is_lost(const Part *part);
/* Whether its file cannot be read at its path: it is lost, or away and not fetched. */
bool part_is_missing(const Part *part);
/* A new array of those that are not. */
GPtrArray *parts_present(const GPtrArray *parts);
/* Fails with DAYBOOK_ERROR_INPUT, and names the first that is missing. */
bool parts_check_present(const GPtrArray *parts, GError **error);

/* Checks the files of those that are in the mart, each once. A job's is checksum_vouch, and a reader's
 * checksum_compare. */
bool parts_vouch(const GPtrArray *parts, GError **error);
bool parts_check_sound(const GPtrArray *parts, GError **error);

/* A cube's live parts, by date. Call it inside a transaction, or as the cube's writer. */
GPtrArray *parts_load(Catalog *catalog, const CubeModel *cube, GError **error);
/* Those that a date had just before a version, as far as they are kept. */
GPtrArray *parts_load_before(Catalog *catalog, const CubeModel *cube, Date date, int64_t version,
                             GError **error);
/* A new array of those from `first` to `last`. Here and below, `parts` is ordered by date. */
GPtrArray *parts_between(const GPtrArray *parts, Date first, Date last);
bool parts_date_is_away(const GPtrArray *parts, Date date);
/* A new array of those of some ascending dates. */
GPtrArray *parts_on(const GPtrArray *parts, const Date *dates, size_t n_dates);
/* Puts `replacement` in place of those of the date. */
void parts_replace_date(GPtrArray *parts, Date date, const GPtrArray *replacement);
/* Their dates, as Date. */
GArray *parts_dates(const GPtrArray *parts);
