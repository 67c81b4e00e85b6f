/* Turns the events inside a transaction into notes on the tables that are wanted. */
#pragma once

#include "replica/capture/binlog/charsets.h"
#include "replica/capture/binlog/events.h"
#include "replica/capture/binlog/statement.h"
#include "replica/capture/capture.h"

typedef struct Notary Notary;

/* All three must outlive it. */
Notary *notary_new(const Db *db, const CaptureSpec *spec, Charsets *charsets, GError **error);
void notary_free(Notary *notary);

/* At each transaction. */
void notary_begin(Notary *notary);

/* For table maps and rows. An event of an unknown type fails. */
bool notary_note_event(Notary *notary, const BinlogEvent *event, Spool *spool, GError **error);

/* It is valid until the next event. */
LoggedStatement *notary_read_statement(Notary *notary, const BinlogEvent *event, GError **error);
bool notary_note_statement(const Notary *notary, const LoggedStatement *statement, Spool *spool,
                           GError **error);

/* Notes that any table may have changed. */
bool notary_doubt_all(const Notary *notary, Spool *spool, GError **error);
