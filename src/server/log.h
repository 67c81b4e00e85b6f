/* The server's log, on stderr. Each call writes one whole line, which starts with the time. */
#pragma once

#include "server/http.h"

/* `user` may be NULL. */
void log_request(const Request *request, const char *user, unsigned status, size_t bytes, double ms,
                 bool is_whole);
/* `context` says what follows from the error. */
void log_error(const char *context, const GError *error);
void log_note(const char *note);
