/* The audit trail, in the catalog: who signed in, who saw single rows, and who changed whose rights. A
 * server's threads write it through gate_record. */
#pragma once

#include "mart/catalog.h"
#include "query/table.h"

#include <jansson.h>

typedef enum {
    AUDIT_SIGN_IN,
    AUDIT_SIGN_IN_FAILED,
    AUDIT_SIGN_IN_THROTTLED,
    AUDIT_SIGN_OUT,
    AUDIT_DRILL_THROUGH,
    AUDIT_FOLLOW,
    AUDIT_EXPORT,
    AUDIT_VIEW_AS,
    AUDIT_USER_ADDED,
    AUDIT_USER_CHANGED,
    AUDIT_USER_REMOVED,
    AUDIT_TOKEN_ADDED,
    AUDIT_TOKEN_REVOKED,
    AUDIT_ROLES_CHANGED,
    AUDIT_REFRESH_STARTED,
    AUDIT_REFRESH_CANCELLED,
    AUDIT_ARCHIVE_STARTED,
    AUDIT_RESTORE_STARTED,
    AUDIT_RESTORE_RELEASED,
    AUDIT_BATCH_RETRIED,
    AUDIT_TABLE_PAUSED,
    AUDIT_TABLE_RESUMED,
    AUDIT_TABLE_COPIED,
} AuditAction;

/* Who did it. */
typedef struct {
    const char *user;   /* NULL if they are not known */
    const char *client; /* their address, or NULL on the command line */
} Actor;

/* `cube` and `detail` may be NULL. It takes over `detail`. */
bool audit_record(Catalog *catalog, Actor actor, AuditAction action, const char *cube, json_t *detail,
                  GError **error);

/* What is NULL or 0 does not filter. */
typedef struct {
    const char *user, *action;
    const char *from, *to; /* YYYY-MM-DD in the local time zone, both included */
    const char *text;      /* found in the user, the address, the cube or the detail, in any case */
    int64_t before;        /* an id */
    int64_t limit;
} AuditFilter;

/* Newest first, with the columns id, time, user, action, client, cube and detail. */
Table *audit_list(Catalog *catalog, const AuditFilter *filter, GError **error);
