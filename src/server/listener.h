/* The server's socket. */
#pragma once

#include "base/error.h"

typedef struct {
    int socket;
    int port;
    char host[64]; /* 127.0.0.1:8350 */
} Listener;

/* Fails with DAYBOOK_ERROR_USAGE unless it is HOST:PORT, where HOST is `localhost` or an IP address. */
bool listener_check(const char *address, GError **error);
/* Port 0 picks a free one. The caller closes the socket. */
bool listener_open(Listener *listener, const char *address, GError **error);
