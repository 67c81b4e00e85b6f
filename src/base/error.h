/* Errors travel up as GError and are printed once. Each says where and what; its hint says what to do. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define DAYBOOK_ERROR (daybook_error_quark())
GQuark daybook_error_quark(void);

typedef enum {
    DAYBOOK_ERROR_FAILED,      /* the system or a library failed */
    DAYBOOK_ERROR_USAGE,       /* a wrong call */
    DAYBOOK_ERROR_UNKNOWN,     /* a call that names no user or token that exists */
    DAYBOOK_ERROR_MODEL,       /* a mistake in daybook.yaml */
    DAYBOOK_ERROR_QUERY,       /* a mistake in a query */
    DAYBOOK_ERROR_ARCHIVED,    /* a query needs detail that only the history store has */
    DAYBOOK_ERROR_LIMIT,       /* a request past a stated limit */
    DAYBOOK_ERROR_INPUT,       /* bad data in a feed or lookup */
    DAYBOOK_ERROR_STALE,       /* what is stored predates the model, and a refresh mends it */
    DAYBOOK_ERROR_DAMAGED,     /* a stored file cannot be trusted */
    DAYBOOK_ERROR_UNBUILT,     /* a file of the cube is missing or damaged, and a rebuild mends it */
    DAYBOOK_ERROR_DENIED,      /* the user's roles do not allow it */
    DAYBOOK_ERROR_BUSY,        /* others hold what the request needs, so it may pass later */
    DAYBOOK_ERROR_DIRECTORY,   /* the directory of users cannot be reached */
    DAYBOOK_ERROR_UNREACHABLE, /* a database, bucket or cluster cannot be reached, or the connection was lost
                                */
    DAYBOOK_ERROR_CANCELLED,   /* the client has gone, or the server is stopping */
} DaybookError;

/* These three return false, so that a failing function can end in `return error_set(...)`. */
bool error_set(GError **error, DaybookError code, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Gives a daybook error its hint, replacing any that it had. */
bool error_hint(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* "cannot VERB PATH: " and the text of errno. */
bool error_from_errno(GError **error, const char *verb, const char *path);

/* NULL if there is none. */
const char *error_get_hint(const GError *error);
