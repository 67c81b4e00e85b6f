/* The open connections. Each holds a thread, so one that only keeps the server waiting is closed: at its
 * deadline, or when its place is needed. Any number of threads may use it. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct Connections Connections;
typedef struct Connection Connection;

Connections *connections_new(size_t most);
void connections_free(Connections *all);

/* If there are too many, it shuts down the one that has waited longest, as a rule a stranger's. The
 * socket must stay open until connection_remove. */
Connection *connections_add(Connections *all, int socket);
void connection_remove(Connection *connection);

/* The server waits for the client until `deadline`, on g_get_monotonic_time's clock. */
void connection_await(Connection *connection, int64_t deadline, bool is_stranger);
/* The server is at work for the client, and keeps the connection until the next connection_await. */
void connection_hold(Connection *connection);

/* Shuts down those whose deadline is before `now`. */
void connections_sweep(Connections *all, int64_t now);
size_t connections_count(Connections *all);
