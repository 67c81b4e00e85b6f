/* The server's certificate and key, which follow their files. Any number of threads may use it. */
#pragma once

#include "base/error.h"

#include <gnutls/gnutls.h>

#define TLS_PRIORITIES "SECURE128:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2:-RSA:-SHA1:%SERVER_PRECEDENCE"

typedef struct Tls Tls;

/* Both files are PEM. The server's own certificate comes first, then its chain. */
Tls *tls_open(const char *certificate, const char *key, GError **error);
/* Only after the last connection has closed. */
void tls_close(Tls *tls);

/* Takes up files that have changed. If they are no pair, the old ones stay, and it fails once. */
bool tls_follow(Tls *tls, GError **error);

/* Gives the current pair to a connection, before its handshake. */
void tls_equip(Tls *tls, gnutls_session_t session);

/* Whether the certificate is for this host name or address. */
bool tls_names(Tls *tls, const char *host);
/* The first host name that the certificate is for, for the caller to free, or NULL. */
char *tls_first_name(Tls *tls);
/* In seconds since 1970. */
int64_t tls_expiry(Tls *tls);
