/* What a user has asked of a replica's tables. The process that runs it notices within a second. */
#pragma once

#include "base/error.h"

typedef enum {
    WISH_PAUSE,
    WISH_RESUME,    /* also tries a stopped table again */
    WISH_COPY,      /* again, in place of what the target has */
    WISH_OVERWRITE, /* it may replace a table that daybook did not make */
} WishKind;

typedef struct {
    char *file;
    WishKind kind;
    char *table; /* Shape.name */
} Wish;

bool wish_make(const char *home, const char *replica, WishKind kind, const char *table, GError **error);

/* An array of the Wish that are still to be granted, the oldest first. */
GArray *wishes_read(const char *home, const char *replica);
/* Once it is recorded in the target. */
void wish_forget(const Wish *wish);
/* Waits a few seconds at most, until all are granted. */
void wishes_await(const char *home, const char *replica);
