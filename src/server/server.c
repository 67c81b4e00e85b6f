#include "server/server.h"

#include "server/listener.h"
#include "server/dispatch.h"

#include <unistd.h>

#define MOST_CONNECTIONS 256U
#define IDLE_SECONDS 300U
/* A client that is still sending may miss an early refusal, so a body that is too large is read and dropped,
 * up to this size. */
#define LARGEST_DROPPED_BODY (4 * (size_t)QUERY_MAX_BYTES)

struct Server {
    Site site;
    Listener listener;
    struct MHD_Daemon *daemon; /* owns the socket */
};

typedef struct {
    GString *body;
    size_t received;
} Upload;

static Reply refuse_size(void)
{
    g_autofree char *message = g_strdup_printf("the request is larger than %d MB", QUERY_MAX_BYTES >> 20);
    return reply_refusal(MHD_HTTP_CONTENT_TOO_LARGE, message, "shorten its lists of values");
}

static enum MHD_Result start_upload(const Request *request, void **state)
{
    const char *length = request_header(request, "Content-Length");
    if (length && g_ascii_strtoull(length, NULL, 10) > LARGEST_DROPPED_BODY)
        return reply_send(refuse_size(), request->connection);
    Upload *upload = g_new0(Upload, 1);
    upload->body = g_string_new(NULL);
    *state = upload;
    return MHD_YES;
}

static enum MHD_Result continue_upload(Upload *upload, const char *bytes, size_t *size)
{
    upload->received += *size;
    if (upload->received <= QUERY_MAX_BYTES)
        g_string_append_len(upload->body, bytes, (gssize)*size);
    *size = 0;
    return upload->received <= LARGEST_DROPPED_BODY ? MHD_YES : MHD_NO;
}

/* Called for a request's headers, then for each piece of its body, then once more. */
static enum MHD_Result on_request(void *site, struct MHD_Connection *connection, const char *path,
                                  const char *method, G_GNUC_UNUSED const char *version, const char *bytes,
                                  size_t *size, void **state)
{
    Upload *upload = *state;
    Request request = {connection, method, path, "", "127.0.0.1", false, true, upload ? upload->body : NULL};
    if (!upload)
        return start_upload(&request, state);
    if (*size)
        return continue_upload(upload, bytes, size);
    return reply_send(upload->received > QUERY_MAX_BYTES ? refuse_size() : routes_answer(site, &request),
                      connection);
}

static void on_request_end(G_GNUC_UNUSED void *data, G_GNUC_UNUSED struct MHD_Connection *connection,
                           void **state, G_GNUC_UNUSED enum MHD_RequestTerminationCode reason)
{
    Upload *upload = g_steal_pointer(state);
    if (upload)
        g_string_free(upload->body, TRUE);
    g_free(upload);
}

static bool start_daemon(Server *server, GError **error)
{
    /* clang-format off */
    server->daemon = MHD_start_daemon(
        MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL,
        on_request, &server->site,
        MHD_OPTION_LISTEN_SOCKET, server->listener.socket,
        MHD_OPTION_CONNECTION_LIMIT, MOST_CONNECTIONS,
        MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS,
        MHD_OPTION_NOTIFY_COMPLETED, on_request_end, NULL,
        MHD_OPTION_END);
    /* clang-format on */
    return server->daemon || error_from_errno(error, "serve at", server->listener.origin);
}

Server *server_start(const Model *model, const char *address, GError **error)
{
    Listener listener;
    if (!listener_open(&listener, address, error))
        return NULL;
    g_autoptr(Server) server = g_new0(Server, 1);
    server->listener = listener;
    server->site.model = model;
    server->site.engine = engine_open(model, error);
    if (!server->site.engine)
        return NULL;
    server->site.gate = gate_open(model->home, listener.port, error);
    return server->site.gate && start_daemon(server, error) ? g_steal_pointer(&server) : NULL;
}

void server_stop(Server *server)
{
    if (server->daemon)
        MHD_stop_daemon(server->daemon);
    else
        close(server->listener.socket);
    g_clear_pointer(&server->site.gate, gate_close);
    g_clear_pointer(&server->site.engine, engine_close);
    g_free(server);
}

char *server_sign_in_link(const Server *server)
{
    g_autofree char *path = gate_link_path(server->site.gate, server->site.model);
    return g_strconcat(server->listener.origin, path, NULL);
}

void server_follow_data(Server *server)
{
    MartView *view = engine_view(server->site.engine, NULL);
    if (view)
        mart_view_unref(view);
}
