/* IP addresses, and the names and URLs of a server. No name is ever looked up. */
#pragma once

#include "base/error.h"

#include <netinet/in.h>

/* An IPv4 address is held in its IPv6 form. */
typedef struct in6_addr Address;

typedef struct {
    char text[INET6_ADDRSTRLEN];
} AddressText;

/* Reads 10.0.0.1, ::1 or [::1]. */
bool address_parse(const char *text, Address *address);
Address address_of_socket(const struct sockaddr *socket);
AddressText address_text(Address address);
bool address_is_loopback(Address address);

/* The HOST of HOST or HOST:PORT, in lower case, for the caller to free. */
char *host_name(const char *host);
/* Whether HOST or HOST:PORT is `localhost` or a loopback address. */
bool host_is_loopback(const char *host);

typedef struct {
    Address first;
    unsigned bits;
} Network;

/* Reads an address, or a range such as 10.0.0.0/24. Fails with DAYBOOK_ERROR_USAGE. */
bool network_parse(const char *text, Network *network, GError **error);
bool network_holds(Network network, Address address);

/* Where users reach a server. */
typedef struct {
    char *host;   /* bank.example, as host_name gives it */
    char *origin; /* https://bank.example, as a browser spells it */
    char *prefix; /* "" or "/daybook" */
    bool is_secure;
} PublicUrl;

/* Only a URL on loopback may be plain http. Fails with DAYBOOK_ERROR_USAGE. */
PublicUrl *public_url_parse(const char *text, GError **error);
void public_url_free(PublicUrl *url);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PublicUrl, public_url_free)
