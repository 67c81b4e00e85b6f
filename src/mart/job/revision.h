/* The record of each date whose rows a batch changed, from which come `undo` and the mark "restated". */
#pragma once

#include "mart/feed/difference.h"

typedef struct {
    Date date;
    Difference difference;
    /* Only in an undo: */
    int64_t edition;  /* the one that comes back; see catalog_4.sql */
    bool is_follower; /* it changes only because its rows were carried from a date that is undone */
} Revision;

/* What a batch that undoes another, or withdraws dates, says of itself. */
typedef struct {
    int64_t batch;
    bool is_of_undo;        /* or of a withdrawal */
    const char *withdrawer; /* who withdraws the dates, or NULL in an undo */
} Undoing;

/* Where a revision is recorded. `before` and `after` are all the cube's parts. */
typedef struct {
    Catalog *catalog;
    const char *cube;
    int64_t version, batch;
    const Undoing *undoing; /* or NULL */
    const GPtrArray *before, *after;
} Ledger;

/* Inside the batch's transaction. Also notes what an undo takes out, so that no refresh brings it back. */
bool revision_record(const Ledger *ledger, const Revision *revision, GError **error);
