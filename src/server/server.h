/* The web app and the API. Each connection has a thread, so a slow query holds up no other. */
#pragma once

#include "model/model.h"

#define SERVER_DEFAULT_ADDRESS "127.0.0.1:8350"

typedef struct Server Server;

/* Answers from now on. The model must outlive the server. */
Server *server_start(const Model *model, const char *address, GError **error);
/* Waits for the queries that are running. */
void server_stop(Server *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Server, server_stop)

/* For the caller to free. */
char *server_sign_in_link(const Server *server);

/* Moves on to the newest data. Each request does so too, but an idle server would keep replaced files on
 * disk. */
void server_follow_data(Server *server);
