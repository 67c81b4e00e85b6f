#include "server/listener.h"

#include "base/address.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <string.h>
#include <unistd.h>

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} Endpoint;

static bool read_host(const char *host, Endpoint *endpoint)
{
    if (host[0] == '[') {
        endpoint->v6 = (struct sockaddr_in6){.sin6_family = AF_INET6};
        return address_parse(host, &endpoint->v6.sin6_addr);
    }
    endpoint->v4 = (struct sockaddr_in){.sin_family = AF_INET};
    return inet_pton(AF_INET, g_str_equal(host, "localhost") ? "127.0.0.1" : host, &endpoint->v4.sin_addr) ==
           1;
}

static in_port_t *port_of(Endpoint *endpoint)
{
    return endpoint->any.sa_family == AF_INET ? &endpoint->v4.sin_port : &endpoint->v6.sin6_port;
}

static bool read_endpoint(const char *address, Endpoint *endpoint, GError **error)
{
    g_autofree char *host = host_name(address);
    const char *colon = address + strlen(host);
    guint64 port;
    if (!*colon || !g_ascii_string_to_unsigned(colon + 1, 10, 0, G_MAXUINT16, &port, NULL) ||
        !read_host(host, endpoint)) {
        error_set(error, DAYBOOK_ERROR_USAGE, "cannot listen on \"%s\", which is not HOST:PORT", address);
        return error_hint(
            error, "HOST is an IP address or localhost, as in 127.0.0.1:8350; port 0 picks a free one");
    }
    *port_of(endpoint) = htons((uint16_t)port);
    return true;
}

bool listener_check(const char *address, GError **error)
{
    return read_endpoint(address, &(Endpoint){0}, error);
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

    AddressText host = address_text(address_of_socket(&endpoint.any));
    listener->socket = fd;
    listener->port = ntohs(*port_of(&endpoint));
    g_snprintf(listener->host, sizeof listener->host, strchr(host.text, ':') ? "[%s]:%d" : "%s:%d", host.text,
               listener->port);
    return true;
}
