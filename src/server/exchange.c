#include "server/exchange.h"

#include "server/dispatch.h"
#include "server/log.h"

/* How long the server waits: for a stranger to send or read anything whole, for a user's body, and for a
 * user's next request. */
#define STRANGER_SECONDS 15
#define BODY_SECONDS 60
#define IDLE_SECONDS 300

/* Up to this size, anyone may send a body to a route that is open, and a user's counts against no quota. */
#define SMALL_BODY ((size_t)16 << 10)
/* A client that is still sending may miss an early refusal, so a refused body is read and dropped, up to this
 * size. */
#define LARGEST_DROPPED_BODY (4 * (size_t)QUERY_MAX_BYTES)

typedef struct {
    Site *site;
    Connection *connection;
    Request request;
    char *method, *path; /* libmicrohttpd may drop its own before the end */
    AddressText client;
    int64_t start;
    Admission admission;
    GString *body;
    size_t received, charged; /* bytes of the body, and those of them taken from the quota */
    Reply refusal;            /* with a status, it waits for the end of the body */
    bool is_at_work;
    unsigned status;
    size_t sent;
} Exchange;

static void await(Connection *connection, int seconds, bool is_stranger)
{
    connection_await(connection, g_get_monotonic_time() + (int64_t)seconds * G_USEC_PER_SEC, is_stranger);
}

static void await_client(const Exchange *exchange, int user_seconds)
{
    bool is_stranger = !exchange->admission.visitor;
    await(exchange->connection, is_stranger ? STRANGER_SECONDS : user_seconds, is_stranger);
}

void exchange_on_connection(void *site, struct MHD_Connection *connection, void **state,
                            enum MHD_ConnectionNotificationCode event)
{
    const Site *shared = site;
    if (event == MHD_CONNECTION_NOTIFY_CLOSED) {
        connection_remove(*state);
        return;
    }
    *state = connections_add(shared->connections, client_socket(connection));
    await(*state, STRANGER_SECONDS, true);
    if (shared->front->tls)
        tls_equip(shared->front->tls,
                  MHD_get_connection_info(connection, MHD_CONNECTION_INFO_GNUTLS_SESSION)->tls_session);
}

static Exchange *exchange_new(Site *site, Request request)
{
    Exchange *exchange = g_new0(Exchange, 1);
    exchange->site = site;
    exchange->connection =
        MHD_get_connection_info(request.connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    exchange->start = g_get_monotonic_time();
    exchange->body = g_string_new(NULL);
    request.method = exchange->method = g_strdup(request.method);
    request.path = exchange->path = g_strdup(request.path);
    exchange->request = request;
    front_receive(site->front, &exchange->request, &exchange->client);
    return exchange;
}

static void drop_body(Exchange *exchange)
{
    if (exchange->admission.visitor && exchange->charged)
        quota_give_back(exchange->site->bodies, exchange->admission.visitor->name, exchange->charged);
    exchange->charged = 0;
    if (exchange->body)
        g_string_free(g_steal_pointer(&exchange->body), TRUE);
}

static enum MHD_Result send_reply(Exchange *exchange, Reply reply)
{
    const Visitor *visitor = exchange->admission.visitor;
    if (reply.cause)
        log_error("a request failed", reply.cause);
    if (visitor && user_is_admin(visitor->user))
        reply = reply_with_cause(reply);
    if (reply.status == MHD_HTTP_SERVICE_UNAVAILABLE && client_has_gone(exchange->request.connection))
        reply.status = STATUS_CLIENT_GONE;
    if (exchange->site->is_stopping)
        reply_with_header(reply, "Connection", "close");
    exchange->status = reply.status;
    exchange->sent = reply.size;
    drop_body(exchange);
    if (!visitor)
        await(exchange->connection, STRANGER_SECONDS, true);
    return reply_send(reply, &exchange->request);
}

static enum MHD_Result send_refusal(Exchange *exchange)
{
    Reply refusal = exchange->refusal;
    exchange->refusal = (Reply){0};
    return send_reply(exchange, refusal);
}

static void check_size(Exchange *exchange, size_t size)
{
    size_t most = exchange->admission.visitor ? QUERY_MAX_BYTES : SMALL_BODY;
    if (exchange->refusal.status || size <= most)
        return;
    g_autofree char *message = most == SMALL_BODY
                                   ? g_strdup_printf("the request is larger than %zu kB", most >> 10)
                                   : g_strdup_printf("the request is larger than %zu MB", most >> 20);
    exchange->refusal = reply_refusal(MHD_HTTP_CONTENT_TOO_LARGE, message, "shorten its lists of values");
}

static enum MHD_Result take_headers(Exchange *exchange)
{
    const Request *request = &exchange->request;
    const char *length = request_header(request, "Content-Length");
    size_t size = length ? g_ascii_strtoull(length, NULL, 10) : 0;
    connection_hold(exchange->connection);
    dispatch_admit(exchange->site, request, &exchange->admission, &exchange->refusal);
    await_client(exchange, BODY_SECONDS);
    check_size(exchange, size);
    bool need_not_wait = size > LARGEST_DROPPED_BODY || request_header(request, "Expect");
    return exchange->refusal.status && need_not_wait ? send_refusal(exchange) : MHD_YES;
}

static void charge_body(Exchange *exchange, size_t size)
{
    if (exchange->refusal.status || exchange->received <= SMALL_BODY)
        return;
    if (quota_take(exchange->site->bodies, exchange->admission.visitor->name, size))
        exchange->charged += size;
    else
        exchange->refusal = reply_refusal(MHD_HTTP_TOO_MANY_REQUESTS, "too many large requests are under way",
                                          "send them one after another, or shorten their lists of values");
}

static enum MHD_Result take_piece(Exchange *exchange, const char *bytes, size_t *size)
{
    exchange->received += *size;
    check_size(exchange, exchange->received);
    charge_body(exchange, *size);
    if (exchange->refusal.status)
        drop_body(exchange);
    else
        g_string_append_len(exchange->body, bytes, (gssize)*size);
    *size = 0;
    return exchange->received <= LARGEST_DROPPED_BODY ? MHD_YES : MHD_NO;
}

static enum MHD_Result answer(Exchange *exchange)
{
    if (exchange->refusal.status)
        return send_refusal(exchange);
    connection_hold(exchange->connection);
    exchange->is_at_work = true;
    exchange->site->at_work++;
    exchange->request.body = exchange->body;
    return send_reply(
        exchange, dispatch_answer(exchange->site, &exchange->request, &exchange->admission, &exchange->sent));
}

enum MHD_Result exchange_on_request(void *site, struct MHD_Connection *connection, const char *path,
                                    const char *method, const char *version, const char *bytes, size_t *size,
                                    void **state)
{
    if (*state)
        return *size ? take_piece(*state, bytes, size) : answer(*state);
    *state = exchange_new(
        site, (Request){.connection = connection, .method = method, .path = path, .version = version});
    return take_headers(*state);
}

static void report(const Exchange *exchange, bool is_whole)
{
    const Admission *admission = &exchange->admission;
    const Route *route = admission->route;
    unsigned status = exchange->status ? exchange->status : STATUS_CLIENT_GONE;
    double seconds = (double)(g_get_monotonic_time() - exchange->start) / G_USEC_PER_SEC;
    log_request(&exchange->request, admission->visitor ? admission->visitor->name : NULL, status,
                exchange->sent, seconds * 1000, is_whole);
    metrics_count_request(exchange->site->metrics, route ? route->method : "other",
                          route ? route->path : "other", status, seconds);
}

void exchange_on_end(G_GNUC_UNUSED void *site, G_GNUC_UNUSED struct MHD_Connection *connection, void **state,
                     enum MHD_RequestTerminationCode reason)
{
    g_autofree Exchange *exchange = g_steal_pointer(state);
    if (!exchange)
        return;
    report(exchange, reason == MHD_REQUEST_TERMINATED_COMPLETED_OK);
    await_client(exchange, IDLE_SECONDS);
    drop_body(exchange);
    reply_clear(&exchange->refusal);
    admission_clear(&exchange->admission);
    exchange->site->at_work -= exchange->is_at_work;
    g_free(exchange->method);
    g_free(exchange->path);
}
