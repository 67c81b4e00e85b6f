/* What one transaction did to the tables that are wanted. Only its end says whether it, or which part of it,
 * counts, so it is kept until then: in memory while it is small, and then compressed, in a file without a
 * name. All is written before any is read. */
#pragma once

#include "replica/capture/binlog/bytes.h"

typedef enum {
    NOTE_END,
    NOTE_MAP,    /* the body of a table map, from its count of columns on */
    NOTE_INSERT, /* these three: the body of a rows event, from its count of columns on */
    NOTE_UPDATE,
    NOTE_DELETE,
    NOTE_TRUNCATE,
    NOTE_ALTERED,
    NOTE_REWRITTEN, /* its rows may have changed in a way that the binlog does not tell */
} NoteKind;

typedef struct {
    NoteKind kind;
    size_t table;
    Bytes body; /* valid until the next note */
} SpoolNote;

typedef struct Spool Spool;

Spool *group_spool_new(void);
void group_spool_free(Spool *spool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Spool, group_spool_free)

bool group_spool_add(Spool *spool, SpoolNote note, GError **error);
/* How many notes were added. */
size_t spool_count(const Spool *spool);
/* Takes back those that came after there were `count`. */
void spool_cancel(Spool *spool, size_t count);

bool spool_next(Spool *spool, SpoolNote *note, GError **error);
