#include "base/address.h"

#include <arpa/inet.h>
#include <string.h>

enum {
    V4_OFFSET = 12, /* of an IPv4 address's bytes */
    ADDRESS_BITS = 128,
};

static Address from_v4(struct in_addr v4)
{
    Address address = {.s6_addr = {[10] = 0xff, [11] = 0xff}};
    memcpy(&address.s6_addr[V4_OFFSET], &v4, sizeof v4);
    return address;
}

bool address_parse(const char *text, Address *address)
{
    struct in_addr v4;
    if (inet_pton(AF_INET, text, &v4) == 1) {
        *address = from_v4(v4);
        return true;
    }
    bool has_brackets = text[0] == '[' && g_str_has_suffix(text, "]");
    g_autofree char *bare = has_brackets ? g_strndup(text + 1, strlen(text) - 2) : g_strdup(text);
    return inet_pton(AF_INET6, bare, address) == 1;
}

Address address_of_socket(const struct sockaddr *socket)
{
    return socket->sa_family == AF_INET ? from_v4(((const struct sockaddr_in *)socket)->sin_addr)
                                        : ((const struct sockaddr_in6 *)socket)->sin6_addr;
}

AddressText address_text(Address address)
{
    AddressText out;
    if (IN6_IS_ADDR_V4MAPPED(&address))
        inet_ntop(AF_INET, &address.s6_addr[V4_OFFSET], out.text, sizeof out.text);
    else
        inet_ntop(AF_INET6, &address, out.text, sizeof out.text);
    return out;
}

bool address_is_loopback(Address address)
{
    return IN6_IS_ADDR_V4MAPPED(&address) ? address.s6_addr[V4_OFFSET] == IN_LOOPBACKNET
                                          : IN6_IS_ADDR_LOOPBACK(&address);
}

char *host_name(const char *host)
{
    const char *colon = strrchr(host, ':');
    return g_ascii_strdown(host, colon && !strchr(colon, ']') ? colon - host : -1);
}

bool host_is_loopback(const char *host)
{
    g_autofree char *name = host_name(host);
    Address address;
    return g_str_equal(name, "localhost") || (address_parse(name, &address) && address_is_loopback(address));
}

bool network_parse(const char *text, Network *network, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text, "/", 2);
    guint64 most = strchr(text, ':') ? ADDRESS_BITS : 32, bits = most;
    if (!parts[0] || !address_parse(parts[0], &network->first) ||
        (parts[1] && !g_ascii_string_to_unsigned(parts[1], 10, 1, most, &bits, NULL))) {
        error_set(error, DAYBOOK_ERROR_USAGE, "\"%s\" is not the address of a proxy", text);
        return error_hint(error, "write an address like 127.0.0.1, or a range like 10.0.0.0/24");
    }
    network->bits = (unsigned)(ADDRESS_BITS - most + bits);
    return true;
}

bool network_holds(Network network, Address address)
{
    for (unsigned bit = 0; bit < network.bits; bit++)
        if ((network.first.s6_addr[bit / 8] ^ address.s6_addr[bit / 8]) & (0x80U >> (bit % 8)))
            return false;
    return true;
}

static bool is_plain_url(GUri *uri)
{
    return uri && g_regex_match_simple("^https?$", g_uri_get_scheme(uri), 0, 0) && g_uri_get_host(uri) &&
           g_regex_match_simple("^[A-Za-z0-9_.:-]+$", g_uri_get_host(uri), 0, 0) &&
           !g_uri_get_userinfo(uri) && !g_uri_get_query(uri) && !g_uri_get_fragment(uri) &&
           g_regex_match_simple("^(/[A-Za-z0-9_~-][A-Za-z0-9_.~-]*)*/?$", g_uri_get_path(uri), 0, 0);
}

static bool check_url(const PublicUrl *url, GError **error)
{
    if (!url->is_secure && !host_is_loopback(url->host)) {
        error_set(error, DAYBOOK_ERROR_USAGE, "%s would carry passwords in the clear", url->origin);
        return error_hint(error, "serve it by https, and write https:// in the URL");
    }
    /* A proxy may or may not strip the prefix, and with these the two could not be told apart. */
    if (!g_regex_match_simple("^/(api|assets|healthz|metrics|signin|signout)(/|$)", url->prefix, 0, 0))
        return true;
    error_set(error, DAYBOOK_ERROR_USAGE, "the path %s starts like one of daybook's own", url->prefix);
    return error_hint(error, "choose another, such as /daybook");
}

PublicUrl *public_url_parse(const char *text, GError **error)
{
    g_autoptr(GUri) uri = g_uri_parse(text, G_URI_FLAGS_ENCODED | G_URI_FLAGS_SCHEME_NORMALIZE, NULL);
    if (!is_plain_url(uri)) {
        error_set(error, DAYBOOK_ERROR_USAGE, "the server's URL must be a scheme, a host and perhaps a path");
        error_hint(error, "write it like https://bank.example or https://bank.example:8443/daybook");
        return NULL;
    }
    g_autoptr(PublicUrl) url = g_new0(PublicUrl, 1);
    const char *scheme = g_uri_get_scheme(uri), *path = g_uri_get_path(uri);
    g_autofree char *host = g_ascii_strdown(g_uri_get_host(uri), -1);
    url->is_secure = g_str_equal(scheme, "https");
    int port = g_uri_get_port(uri) == (url->is_secure ? 443 : 80) ? -1 : g_uri_get_port(uri);
    url->host = strchr(host, ':') ? g_strconcat("[", host, "]", NULL) : g_strdup(host);
    url->origin = g_uri_join(G_URI_FLAGS_NONE, scheme, NULL, host, port, "", NULL, NULL);
    url->prefix = g_strndup(path, strlen(path) - g_str_has_suffix(path, "/"));
    return check_url(url, error) ? g_steal_pointer(&url) : NULL;
}

void public_url_free(PublicUrl *url)
{
    g_free(url->host);
    g_free(url->origin);
    g_free(url->prefix);
    g_free(url);
}
