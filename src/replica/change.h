/* What a capture tells of its source: whole transactions, in the order in which they committed. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A place in the source's changes. It only grows, and is never 0. A copy that is at a position has exactly
 * the transactions whose EVENT_BEGIN has a smaller one. */
typedef int64_t Position;

typedef struct {
    Position position;
    int64_t time; /* by the source's clock, in microseconds since 1970 */
} Moment;

typedef enum {
    SPELLED_SET,
    SPELLED_NULL,
    SPELLED_UNCHANGED, /* an update did not touch it, and the source did not send it */
    SPELLED_ODD,       /* the text of a DB_ODD, which the text alone may not show: bytes in SQLite's TEXT */
} SpelledState;

/* A value as row_batch_put_spelled reads it, so binary is its own bytes. Through that call it must give what
 * db_read gives for the same value. Within one capture, one value always has one spelling. */
typedef struct {
    const char *text; /* need not end in NUL */
    uint32_t length;
    SpelledState state;
} Spelled;

typedef enum {
    EVENT_NONE,     /* nothing came in time */
    EVENT_BEGIN,    /* `moment`: the transaction's position, and when it committed */
    EVENT_ROW,      /* `table`, `before`, `after` */
    EVENT_TRUNCATE, /* `table` */
    /* `table`: its next rows have other columns than its Shape, or may have. It can come inside a transaction
     * or between two. The rows follow all the same: cells are matched by name, and those that they lack are
     * NULL. */
    EVENT_ALTERED,
    EVENT_COMMIT, /* `moment.position`: above that of its EVENT_BEGIN, and not above that of the next */
    /* Between transactions: none that is still to come has a position below `moment.position`. Unless
     * `moment.time` is 0, none committed before that. */
    EVENT_PROGRESS,
} EventKind;

typedef struct {
    EventKind kind;
    Moment moment;
    size_t table; /* among CaptureSpec.tables */
    /* One cell for each column of the table's Shape, valid until the next event.
     *
     * With a key, `after` is the row as it now is, whether or not it was there before. `before` is the row
     * that goes: it is needed for a delete and a changed key, and only its key's cells need be there (the
     * others are then SPELLED_UNCHANGED). Without a key, each is a whole row, and one copy of it comes or
     * goes. */
    const Spelled *before, *after;
    bool lacks_column; /* of EVENT_ALTERED: the rows lack a column of the Shape */
    /* Of EVENT_ALTERED: only a copy from after this transaction is right. Its rows are in a part that the
     * Shape lacks, which may since have gone with them; or the source does not say which rows it changed. */
    bool needs_copy;
} Event;
