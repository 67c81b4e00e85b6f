/* The recorded events of a book, up to some date. */
#pragma once

#include "loans/book.h"

typedef struct {
    size_t n_dates;
    Date *dates;
    Roster *events[N_EVENT_KINDS]; /* each has a part for each of the dates, ready to be read */
    Filter *visible;               /* the book's, for events */
} History;

/* The events of the dates after `after` through `through`. Fails with DAYBOOK_ERROR_STALE if they were not
 * recorded for this model. */
History *history_open(const Book *book, Date after, Date through, GError **error);
void history_free(History *history);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(History, history_free)

/* Events are visited on all cores, but one date after another. A key has at most one on each date. */
typedef struct {
    void *data;
    size_t date; /* its place in History.dates */
    EventKind kind;
} Replay;

/* `visit` is given a Replay. */
void history_replay(const History *history, TileVisit *visit, void *data);
