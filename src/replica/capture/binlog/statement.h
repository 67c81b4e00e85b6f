/* What a statement in the binlog does to transactions and to tables. Whatever is not known to leave a table's
 * rows alone is taken to change them. */
#pragma once

#include "replica/capture/binlog/spool.h"
#include "sources/shape.h"

typedef enum {
    STATEMENT_OTHER,
    STATEMENT_BEGIN, /* XA START too */
    STATEMENT_COMMIT,
    STATEMENT_ROLLBACK,
    STATEMENT_SAVEPOINT,
    STATEMENT_ROLLBACK_TO,
    STATEMENT_XA_END,
    STATEMENT_XA_COMMIT,
    STATEMENT_XA_ROLLBACK,
} StatementRole;

/* All in UTF-8. */
typedef struct {
    const char *text;
    size_t length;
    const char *schema; /* the session's own */
    bool has_escapes;   /* a backslash in a string escapes what follows */
    bool has_ansi_quotes;
    bool ignores_case; /* of tables and schemas */
    bool uses_temporary;
} LoggedSql;

typedef struct LoggedStatement LoggedStatement;

/* `sql` must outlive it. */
LoggedStatement *logged_statement_read(const LoggedSql *sql);
void logged_statement_free(LoggedStatement *statement);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LoggedStatement, logged_statement_free)

StatementRole logged_statement_role(const LoggedStatement *statement);
/* The savepoint or the XA transaction that it names, in lower case, for the caller to free. */
char *logged_statement_subject(const LoggedStatement *statement);
/* NOTE_TRUNCATE, NOTE_ALTERED, NOTE_REWRITTEN, or NOTE_END for none. */
NoteKind logged_statement_effect(const LoggedStatement *statement, const Shape *shape);
