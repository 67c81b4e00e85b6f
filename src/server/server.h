/* The web app and the API. Each connection has a thread, in which its queries wait for their turn. */
#pragma once

#include "model/model.h"

#define SERVER_DEFAULT_ADDRESS "127.0.0.1:8350"

typedef struct Server Server;

/* Answers from now on, by the model in `folder`. What `flags` states overrides the model's `server:`. */
Server *server_start(const char *folder, const ServerSettings *flags, GError **error);
/* Takes no more requests, gives those that are running some seconds to end, and cancels the rest. */
void server_stop(Server *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Server, server_stop)

const char *server_sign_in_link(const Server *server);

/* To be called every second. It closes overdue connections, and follows the certificate, the model and the
 * data. Each request follows the last two as well, but an idle server would keep replaced files on disk. */
void server_tick(Server *server);
