/* One connection to a database that a replica writes, for one thread at a time.
 *
 * A table is named as a user would write it, such as staging.payments, and has the columns of a source's
 * Shape in the target's own types. A value or a row that the target refuses, or a table that has gone or
 * changed there, fails with DAYBOOK_ERROR_INPUT; a value is never altered to fit. Any failure leaves it good
 * only for closing, which rolls back. */
#pragma once

#include "replica/findings.h"
#include "sources/extract/sink.h"
#include "sources/shape.h"

typedef struct Target Target;

/* Its commits are durable. A SQLite file is made if it is not there. The database must outlive it. */
Target *target_open(const Database *database, GError **error);
void target_close(Target *target);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Target, target_close)

/* For plain SQL, which joins the transaction. */
Db *target_db(const Target *target);
/* The table's name as FROM and db_find_table take it, for the caller to free. */
char *target_quote(const Target *target, const char *table);

bool target_has(Target *target, const char *table, bool *is_there, GError **error);
/* Whether it could be made and filled: rights, names and keys. It changes nothing. */
bool target_check(Target *target, const char *table, const Shape *shape, GPtrArray *findings, GError **error);

/* These come outside a transaction. Each can be killed, and run again. */

/* Makes the table, and its schema, unless they are there. Its key may be left to target_add_key. */
bool target_create(Target *target, const char *table, const Shape *shape, bool needs_key, GError **error);
bool target_add_key(Target *target, const char *table, const Shape *shape, GError **error);
/* For a change that is SHAPE_WIDER. */
bool target_widen(Target *target, const char *table, const Shape *before, const Shape *after, GError **error);
bool target_drop(Target *target, const char *table, GError **error);

/* Puts the rows of a filled table in place of another's. */
typedef struct {
    const char *table, *filled; /* in one schema */
    const Shape *shape;
    bool is_alike; /* `table` was made with this shape. If it is still there, its grants, indexes and views
                      stay */
} Replacement;

/* Does what the database cannot do inside a transaction. */
bool target_prepare_replacement(Target *target, const Replacement *replacement, GError **error);

bool target_begin(Target *target, GError **error);
bool target_commit(Target *target, GError **error);

/* These come inside a transaction, and readers see none of them before it commits. */

/* Afterwards `filled` is to be dropped, though it may have gone already. */
bool target_replace(Target *target, const Replacement *replacement, GError **error);
bool target_empty(Target *target, const char *table, GError **error);

typedef enum {
    WRITE_INSERT,     /* rows that are known to be new */
    WRITE_UPSERT,     /* each takes the place of the row with its key, if there is one. No key comes twice */
    WRITE_DELETE,     /* by key, if it is there. Only the key's cells count; the others are NULL */
    WRITE_REMOVE_ONE, /* for a table with no key: one equal row goes for each, if there is one */
} WriteKind;

/* Puts rows into the batch, whose columns are the shape's. The caller flushes it. It must not use
 * the target, whose connection may be in the middle of a statement. */
typedef bool RowSupplier(RowBatch *batch, void *data, GError **error);

/* `rows` is how many will be supplied, which may be one or hundreds of thousands. */
bool target_write(Target *target, const char *table, const Shape *shape, WriteKind kind, size_t rows,
                  RowSupplier *supply, void *data, GError **error);

/* Fills an empty table that nobody reads yet, as fast as it can, over connections of its own. All is durable
 * once the sink is closed. The arguments must outlive it. */
Sink *target_sink_new(const Database *database, const char *table, const Shape *shape);

/* The products that target_schema knows: postgresql, mysql, sqlite, oracle, sqlserver. It ends in NULL. */
extern const char *const target_dialects[];
const char *target_dialect(const Target *target);
/* Appends the statements that would make the table there, for a person to read or run. */
void target_schema(GString *out, const char *dialect, const char *table, const Shape *shape);
