#include "server/front.h"

#include "server/listener.h"

#include <string.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Front, front_close)

static bool check_pairs(const ServerSettings *settings, GError **error)
{
    if (!settings->certificate != !settings->key) {
        error_set(error, DAYBOOK_ERROR_USAGE, "TLS needs both a certificate and its key");
        return error_hint(error, "give --certificate and --key, or `certificate` and `key` under `server:`");
    }
    if (!settings->proxies || settings->url)
        return true;
    error_set(error, DAYBOOK_ERROR_USAGE, "a proxy is stated, but not the URL at which users reach it");
    return error_hint(error, "give --url, or `url` under `server:`, such as https://bank.example/daybook");
}

static bool check_privacy(const Front *front, const char *listen, GError **error)
{
    const char *promised = front->url && front->url->is_secure ? front->url->origin : NULL;
    if (front->tls || (promised ? front->proxies->len > 0 : host_is_loopback(listen)))
        return true;
    if (promised && host_is_loopback(listen))
        error_set(error, DAYBOOK_ERROR_USAGE, "nothing provides the https of %s", promised);
    else
        error_set(error, DAYBOOK_ERROR_USAGE, "will not listen on %s: passwords would travel in the clear",
                  listen);
    return error_hint(error,
                      "give --certificate and --key, or state a proxy with --proxy and an https --url");
}

static bool check_users(const char *listen, bool has_users, GError **error)
{
    if (has_users || host_is_loopback(listen))
        return true;
    error_set(error, DAYBOOK_ERROR_USAGE,
              "will not listen on %s: with no users, daybook serves on loopback only", listen);
    return error_hint(error, "add one with `daybook user add NAME --role admin --password-stdin`");
}

Front *front_open(const ServerSettings *settings, bool has_users, GError **error)
{
    if (!listener_check(settings->listen, error) || !check_pairs(settings, error) ||
        !check_users(settings->listen, has_users, error))
        return NULL;
    g_autoptr(Front) front = g_new0(Front, 1);
    front->proxies = g_array_new(FALSE, FALSE, sizeof(Network));
    for (char **proxy = settings->proxies; proxy && *proxy; proxy++) {
        Network network;
        if (!network_parse(*proxy, &network, error))
            return NULL;
        g_array_append_val(front->proxies, network);
    }
    front->url = settings->url ? public_url_parse(settings->url, error) : NULL;
    if (settings->url && !front->url)
        return NULL;
    front->tls = settings->key ? tls_open(settings->certificate, settings->key, error) : NULL;
    if (settings->key && !front->tls)
        return NULL;
    return check_privacy(front, settings->listen, error) ? g_steal_pointer(&front) : NULL;
}

void front_close(Front *front)
{
    g_clear_pointer(&front->url, public_url_free);
    g_clear_pointer(&front->tls, tls_close);
    g_array_unref(front->proxies);
    g_free(front);
}

static bool is_proxy(const Front *front, Address address)
{
    for (guint i = 0; i < front->proxies->len; i++)
        if (network_holds(g_array_index(front->proxies, Network, i), address))
            return true;
    return false;
}

static Address peer_of(const Request *request)
{
    return address_of_socket(
        MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr);
}

typedef struct {
    const char *name;
    GPtrArray *items;
} ListHeader;

static enum MHD_Result add_items(void *data, G_GNUC_UNUSED enum MHD_ValueKind kind, const char *name,
                                 const char *value)
{
    const ListHeader *header = data;
    g_auto(GStrv) items = g_ascii_strcasecmp(name, header->name) == 0 ? g_strsplit(value, ",", -1) : NULL;
    for (char **item = items; item && *item; item++)
        g_ptr_array_add(header->items, g_strdup(g_strstrip(*item)));
    return MHD_YES;
}

/* The items of all headers of that name, or none unless a stated proxy sent them. A proxy adds its word after
 * what the client sent, so they are read from the end. */
static GPtrArray *forwarded(const Front *front, const Request *request, const char *name)
{
    ListHeader header = {name, g_ptr_array_new_with_free_func(g_free)};
    if (is_proxy(front, peer_of(request)))
        MHD_get_connection_values(request->connection, MHD_HEADER_KIND, add_items, &header);
    return header.items;
}

static char *last_forwarded(const Front *front, const Request *request, const char *name)
{
    g_autoptr(GPtrArray) items = forwarded(front, request, name);
    return items->len ? g_ptr_array_steal_index(items, items->len - 1) : NULL;
}

/* Some proxies add the client's port. */
static bool parse_hop(const char *text, Address *address)
{
    g_autofree char *name = host_name(text);
    return address_parse(text, address) || address_parse(name, address);
}

static Address client_of(const Front *front, const Request *request)
{
    g_autoptr(GPtrArray) hops = forwarded(front, request, "X-Forwarded-For");
    Address client = peer_of(request), hop;
    for (guint i = hops->len; i > 0 && is_proxy(front, client) && parse_hop(hops->pdata[i - 1], &hop); i--)
        client = hop;
    return client;
}

/* HOST or HOST:PORT, or empty. */
static char *host_of(const Front *front, const Request *request)
{
    char *host = last_forwarded(front, request, "X-Forwarded-Host");
    const char *own = request_header(request, "Host");
    return host ? host : g_strdup(own ? own : "");
}

/* Whether it never left this machine. */
static bool is_local(const Front *front, const Request *request, Address client)
{
    g_autofree char *host = host_of(front, request);
    return address_is_loopback(peer_of(request)) && address_is_loopback(client) && host_is_loopback(host);
}

void front_receive(const Front *front, Request *request, AddressText *client)
{
    Address address = client_of(front, request);
    *client = address_text(address);
    request->client = client->text;

    g_autofree char *scheme = last_forwarded(front, request, "X-Forwarded-Proto");
    request->is_secure = scheme ? g_ascii_strcasecmp(scheme, "https") == 0 : front->tls != NULL;
    bool should_be_secure = scheme && front->url && front->url->is_secure;
    request->is_private = request->is_secure || (!should_be_secure && is_local(front, request, address));

    request->prefix = front->url ? front->url->prefix : "";
    const char *rest =
        g_str_has_prefix(request->path, request->prefix) ? request->path + strlen(request->prefix) : NULL;
    if (rest && (*rest == '/' || !*rest))
        request->path = rest;
}

/* Another site can point its own name at this server, but the browser then sends that name. */
static bool is_own_host(const Front *front, const char *host)
{
    g_autofree char *name = host_name(host);
    if (host_is_loopback(host))
        return true;
    return front->url ? g_str_equal(name, front->url->host) : front->tls && tls_names(front->tls, name);
}

/* SameSite tells neither one port of a host from another, nor a bank's sites from each other. */
static bool is_from_own_page(const Front *front, const Request *request, const char *host)
{
    const char *origin = request_header(request, "Origin"), *site = request_header(request, "Sec-Fetch-Site");
    g_autofree char *own = g_strconcat(request->is_secure ? "https://" : "http://", host, NULL);
    if (origin && g_ascii_strcasecmp(origin, own) != 0 &&
        !(front->url && g_ascii_strcasecmp(origin, front->url->origin) == 0))
        return false;
    bool may_be_a_link = request_only_reads(request) && !g_str_has_prefix(request->path, "/api/");
    return may_be_a_link || !site || g_str_equal(site, "same-origin") || g_str_equal(site, "none");
}

static bool forbid(Reply *refusal, const char *message, const char *hint)
{
    *refusal = reply_refusal(MHD_HTTP_FORBIDDEN, message, hint);
    return false;
}

bool front_allows(const Front *front, const Request *request, bool has_token, Reply *refusal)
{
    g_autofree char *host = host_of(front, request);
    if (!is_own_host(front, host))
        return forbid(refusal, "the Host header does not name this server",
                      "open daybook at its own URL; a proxy must pass Host on, and `url` must name it");
    if (!request->is_private)
        return forbid(refusal, "this request came in the clear, so no password, cookie or token is taken",
                      "use https; a proxy must be among `proxies`, and must send X-Forwarded-Proto");
    return has_token || is_from_own_page(front, request, host) ||
           forbid(refusal, "this request came from another site's page",
                  "send a token from `daybook user token NAME` instead");
}
