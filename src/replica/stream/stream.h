/* One stream of a replica, on a thread of its own. It connects again by itself. */
#pragma once

#include "replica/stream/charter.h"

typedef struct {
    bool until_caught_up;
    bool overwrites;
    /* From any thread. `label` is "note", "copied", "warning" or "error". `hint` may be NULL. */
    void (*on_news)(const char *label, const char *message, const char *hint);
} StreamOptions;

typedef struct Stream Stream;

/* The options must outlive it. */
Stream *stream_start(Charter *charter, unsigned number, const StreamOptions *options);
/* Ends it at its next transaction, and waits. */
void stream_free(Stream *stream);

/* It goes on under another version of the model. If that has no tables for it, it removes its capture and
 * ends. */
void stream_follow(Stream *stream, Charter *charter);

bool stream_has_ended(const Stream *stream);
/* Once it has: why, or NULL if it has done its work. */
const GError *stream_failure(const Stream *stream);

/* Its entry in the "streams" of replica_report. */
json_t *stream_report(Stream *stream);

/* Checks the settings, rights and keys of a stream's databases, and changes nothing. Adds to `findings`. */
bool stream_check(Charter *charter, unsigned number, bool overwrites, GPtrArray *findings, GError **error);
