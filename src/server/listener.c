#include "server/listener.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <string.h>
#include <unistd.h>

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} Endpoint;

/* The colon before the port, or NULL. */
static const char *port_colon(const char *address)
{
    const char *colon = strrchr(address, ':');
    return colon && !strchr(colon, ']') ? colon : NULL;
}

static bool read_loopback(const char *address, Endpoint *endpoint)
{
    const char *colon = port_colon(address);
    g_autofree char *host = colon ? g_strndup(address, (size_t)(colon - address)) : g_strdup(address);
    if (strcmp(host, "[::1]") == 0) {
        endpoint->v6 = (struct sockaddr_in6){.sin6_family = AF_INET6, .sin6_addr = IN6ADDR_LOOPBACK_INIT};
        return true;
    }
    endpoint->v4 = (struct sockaddr_in){.sin_family = AF_INET};
    const char *numeric = g_ascii_strcasecmp(host, "localhost") == 0 ? "127.0.0.1" : host;
    return inet_pton(AF_INET, numeric, &endpoint->v4.sin_addr) == 1 &&
           ntohl(endpoint->v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

bool address_is_loopback(const char *address)
{
    Endpoint endpoint;
    return read_loopback(address, &endpoint);
}

static in_port_t *port_of(Endpoint *endpoint)
{
    return endpoint->any.sa_family == AF_INET ? &endpoint->v4.sin_port : &endpoint->v6.sin6_port;
}

static bool read_endpoint(const char *address, Endpoint *endpoint, GError **error)
{
    const char *colon = port_colon(address);
    guint64 port;
    if (!colon || !g_ascii_string_to_unsigned(colon + 1, 10, 0, G_MAXUINT16, &port, NULL)) {
        error_set(error, DAYBOOK_ERROR_USAGE, "--listen \"%s\" is not HOST:PORT", address);
        return error_hint(error, "write it like 127.0.0.1:8350; port 0 picks a free one");
    }
    if (!read_loopback(address, endpoint)) {
        error_set(error, DAYBOOK_ERROR_USAGE,
                  "will not listen on %s: with no passwords or TLS, daybook serves on loopback only",
                  address);
        return error_hint(error, "use 127.0.0.1, localhost or [::1], and an SSH tunnel from other machines");
    }
    *port_of(endpoint) = htons((uint16_t)port);
    return true;
}

static bool start_listening(int fd, Endpoint *endpoint)
{
    const int on = 1;
    socklen_t size = sizeof *endpoint;
    /* Accepted sockets inherit TCP_NODELAY. */
    return setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
           setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) == 0 &&
           bind(fd, &endpoint->any, size) == 0 && listen(fd, SOMAXCONN) == 0 &&
           getsockname(fd, &endpoint->any, &size) == 0;
}

bool listener_open(Listener *listener, const char *address, GError **error)
{
    Endpoint endpoint = {0};
    if (!read_endpoint(address, &endpoint, error))
        return false;
    int fd = socket(endpoint.any.sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0)
        return error_from_errno(error, "listen on", address);
    if (!start_listening(fd, &endpoint)) {
        error_from_errno(error, "listen on", address);
        close(fd);
        return error_hint(error, "choose another port, or a free one with --listen 127.0.0.1:0");
    }

    char host[INET_ADDRSTRLEN] = "[::1]";
    if (endpoint.any.sa_family == AF_INET)
        inet_ntop(AF_INET, &endpoint.v4.sin_addr, host, sizeof host);
    listener->socket = fd;
    listener->port = ntohs(*port_of(&endpoint));
    g_snprintf(listener->origin, sizeof listener->origin, "http://%s:%d", host, listener->port);
    return true;
}
