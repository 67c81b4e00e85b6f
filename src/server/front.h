/* How requests reach the server: on loopback, by TLS, or through a stated proxy. It tells who is at the other
 * end, and refuses what came in the clear, for another host, or from another site's page. */
#pragma once

#include "base/address.h"
#include "model/server_settings.h"
#include "server/http.h"
#include "server/tls.h"

typedef struct {
    PublicUrl *url;  /* or NULL */
    GArray *proxies; /* of Network */
    Tls *tls;        /* or NULL */
} Front;

/* Fails with DAYBOOK_ERROR_USAGE if the settings do not go together, or would let passwords travel in the
 * clear. With no users, only loopback may be served. */
Front *front_open(const ServerSettings *settings, bool has_users, GError **error);
void front_close(Front *front);

/* Fills in a request that has its connection, method and whole path. It borrows `client`. */
void front_receive(const Front *front, Request *request, AddressText *client);

/* If not, `refusal` is set. A request that is proved by a token, which no browser sends unasked, may come
 * from any origin. */
bool front_allows(const Front *front, const Request *request, bool has_token, Reply *refusal);
