/* What the files of PostgreSQL's logical decoding share. A publication and a slot, both named
 * CaptureSpec.name, keep the changes.
 *
 * A Position is an LSN. A transaction's own is where its commit record starts, and that of its EVENT_COMMIT
 * is where the record ends. A table is known by its OID, which is Shape.id. */
#pragma once

#include "replica/capture/capture.h"
#include "sources/drivers/postgres.h"

#define PGOUTPUT_EPOCH (POSTGRES_EPOCH_DAYS * MICROS_PER_DAY)

static inline bool pgoutput_is_true(const PGresult *result, int row, const char *column)
{
    return *PQgetvalue(result, row, PQfnumber(result, column)) == 't';
}

static inline const char *pgoutput_text(const PGresult *result, int row, const char *column)
{
    return PQgetvalue(result, row, PQfnumber(result, column));
}

static inline int64_t pgoutput_number(const PGresult *result, int row, const char *column)
{
    return g_ascii_strtoll(pgoutput_text(result, row, column), NULL, 10);
}

/* Reads the form 16/B374D848. */
Position pgoutput_position(const char *text);

typedef struct {
    bool exists;
    bool is_foreign; /* it belongs to another database, or another plugin */
    bool is_active;
    bool is_lost;       /* the server has removed log that it needed */
    Position confirmed; /* 0 while it is being made */
} PgoutputSlot;

bool pgoutput_read_slot(Db *db, const char *name, PgoutputSlot *slot, GError **error);
/* The same, after a short wait for it to be free: the server takes a moment to notice that a reader has gone.
 */
bool pgoutput_await_slot(Db *db, const char *name, PgoutputSlot *slot, GError **error);
/* One row: see pgoutput_publication.sql. */
PGresult *pgoutput_read_publication(Db *db, const CaptureSpec *spec, GError **error);

/* Appends the statements that put such a publication right, each after a space. */
void pgoutput_add_mends(GString *script, const char *name, const PGresult *publication);

bool pgoutput_check(Db *db, const CaptureSpec *spec, CaptureCheck *check, GError **error);
Capture *pgoutput_start(const CaptureSpec *spec, Position from, GError **error);
bool pgoutput_next(Capture *capture, int milliseconds, Event *event, GError **error);
void pgoutput_read_ahead(Capture *capture, const atomic_bool *is_enough);
bool pgoutput_locate(Capture *capture, Db *db, SourceState *state, GError **error);
bool pgoutput_confirm(Capture *capture, Position applied, Position needed, GError **error);
void pgoutput_close(Capture *capture);
