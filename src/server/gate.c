#include "server/gate.h"

#include "server/listener.h"
#include "server/secret.h"
#include "server/users.h"

#include <string.h>

struct Gate {
    Secret link, cookie;
    char *cookie_name; /* holds the port, since browsers share a host's cookies among its ports */
    GMutex lock;       /* guards the catalog */
    Catalog *catalog;
};

static const char SIGN_IN_PAGE[] =
    "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width\">\n<title>Sign in to daybook</title>\n"
    "<main>\n<h1>Sign in to daybook</h1>\n"
    "<p>Open the sign-in link that <code>daybook serve</code> printed. Each start of the server prints a new "
    "one.</p>\n"
    "<p>A script sends <code>Authorization: Bearer TOKEN</code>, with a token from "
    "<code>daybook user token NAME</code>.</p>\n</main>\n</html>\n";

Gate *gate_open(const char *home, int port, GError **error)
{
    Catalog *catalog = catalog_open(home, error);
    if (!catalog)
        return NULL;
    Gate *gate = g_new0(Gate, 1);
    gate->link = secret_new();
    gate->cookie = secret_new();
    gate->cookie_name = g_strdup_printf("daybook_%d", port);
    gate->catalog = catalog;
    g_mutex_init(&gate->lock);
    return gate;
}

void gate_close(Gate *gate)
{
    g_mutex_clear(&gate->lock);
    catalog_close(gate->catalog);
    g_free(gate->cookie_name);
    g_free(gate);
}

const char *gate_link_token(const Gate *gate)
{
    return gate->link.text;
}

static Reply sign_in_page(unsigned status)
{
    return reply_static(status, "text/html; charset=utf-8", SIGN_IN_PAGE, sizeof SIGN_IN_PAGE - 1);
}

static bool is_for_api(const Request *request)
{
    return g_str_has_prefix(request->path, "/api/");
}

/* Another site can point its own name at loopback, but the browser then sends that name. */
static bool check_host(const Request *request, Reply *refusal)
{
    const char *host = request_header(request, "Host");
    if (host && address_is_loopback(host))
        return true;
    *refusal = reply_refusal(MHD_HTTP_FORBIDDEN, "the Host header does not name this machine's loopback",
                             "open daybook at 127.0.0.1 or localhost");
    return false;
}

/* SameSite does not tell one port of a host from another. A link from elsewhere may still open the app. */
static bool check_origin(const Request *request, Reply *refusal)
{
    const char *origin = request_header(request, "Origin");
    const char *site = is_for_api(request) ? request_header(request, "Sec-Fetch-Site") : NULL;
    g_autofree char *own = g_strconcat("http://", request_header(request, "Host"), NULL);
    if ((!origin || strcmp(origin, own) == 0) &&
        (!site || strcmp(site, "same-origin") == 0 || strcmp(site, "none") == 0))
        return true;
    *refusal = reply_refusal(MHD_HTTP_FORBIDDEN, "the cookie is not accepted from another site's page",
                             "send a token from `daybook user token NAME` instead");
    return false;
}

Reply gate_sign_in(const Gate *gate, const Request *request)
{
    const char *token = MHD_lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND, "token");
    if (!secret_matches(&gate->link, token))
        return sign_in_page(token ? MHD_HTTP_UNAUTHORIZED : MHD_HTTP_OK);
    Reply reply;
    if (!check_host(request, &reply))
        return reply;
    g_autofree char *cookie =
        g_strdup_printf("%s=%s; Path=/; HttpOnly; SameSite=Lax", gate->cookie_name, gate->cookie.text);
    reply = reply_static(MHD_HTTP_SEE_OTHER, "text/plain", "", 0);
    return reply_with_header(reply_with_header(reply, "Location", "/"), "Set-Cookie", cookie);
}

static bool refuse_stranger(const Request *request, const char *message, Reply *refusal)
{
    *refusal =
        is_for_api(request)
            ? reply_refusal(MHD_HTTP_UNAUTHORIZED, message,
                            "open the link that `daybook serve` printed, or send `Authorization: Bearer "
                            "TOKEN` with a token from `daybook user token NAME`")
            : sign_in_page(MHD_HTTP_UNAUTHORIZED);
    return false;
}

/* The catalog is asked every time, so that a removed user is out at once. */
static bool check_bearer(Gate *gate, const Request *request, const char *authorization, Reply *refusal)
{
    static const char scheme[] = "Bearer ";
    if (g_ascii_strncasecmp(authorization, scheme, strlen(scheme)) != 0)
        return refuse_stranger(request, "the Authorization header is not a bearer token", refusal);
    const char *token = authorization + strlen(scheme);

    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&gate->lock);
    g_autoptr(GError) error = NULL;
    bool is_valid;
    if (!users_check_token(gate->catalog, token + strspn(token, " "), &is_valid, &error)) {
        *refusal = reply_error(error);
        return false;
    }
    return is_valid || refuse_stranger(request, "the token is not valid", refusal);
}

bool gate_admits(Gate *gate, const Request *request, Reply *refusal)
{
    const char *authorization = request_header(request, "Authorization");
    if (authorization)
        return check_bearer(gate, request, authorization, refusal);
    const char *cookie = MHD_lookup_connection_value(request->connection, MHD_COOKIE_KIND, gate->cookie_name);
    if (!secret_matches(&gate->cookie, cookie))
        return refuse_stranger(request, "you are not signed in", refusal);
    return check_host(request, refusal) && check_origin(request, refusal);
}
