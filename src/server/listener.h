/* The server's socket, which only this machine can reach. */
#pragma once

#include "base/error.h"

typedef struct {
    int socket;
    int port;
    char origin[64]; /* http://127.0.0.1:8350 */
} Listener;

/* `address` is HOST:PORT, where port 0 picks a free one. The caller closes the socket. */
bool listener_open(Listener *listener, const char *address, GError **error);

/* Whether HOST or HOST:PORT is `localhost` or a loopback address. No name is looked up. */
bool address_is_loopback(const char *address);
