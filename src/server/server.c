#include "server/server.h"

#include "base/file.h"
#include "server/exchange.h"
#include "server/listener.h"
#include "server/log.h"
#include "server/site.h"

#include <unistd.h>

#define MOST_CONNECTIONS 4096U
/* Less than a huge page, so that a thread holds only the pages that it has used. */
#define STACK_BYTES ((size_t)1536 << 10)
/* For how long a user's client may leave a reply unread. */
#define STALLED_SECONDS 300U
#define GRACE_SECONDS 10
#define EXPORTS_PER_USER 4
#define EXPORTS_IN_ALL 32
#define BODY_BYTES_PER_USER (2 * (size_t)QUERY_MAX_BYTES)
#define BODY_BYTES_IN_ALL (6 * (size_t)QUERY_MAX_BYTES)

#define REBUILD_PAUSE_MICROS 5000000

struct Server {
    int64_t next_rebuild; /* by the monotonic clock */
    Site site;
    unsigned most_connections;
    Listener listener;
    struct MHD_Daemon *daemon;
    char *link;
};

static Server *server_new(void)
{
    Server *server = g_new0(Server, 1);
    QueueLimits limits = queue_default_limits();
    server->listener.socket = -1;
    /* Half of the descriptors are left for files, and for connections that are being closed. */
    server->most_connections = (unsigned)MIN(MOST_CONNECTIONS, file_raise_open_limit() / 2);
    server->site = (Site){.queue = queue_new(limits),
                          .budget = queue_default_budget(&limits),
                          .connections = connections_new(server->most_connections),
                          .bodies = quota_new(BODY_BYTES_PER_USER, BODY_BYTES_IN_ALL),
                          .exports = quota_new(EXPORTS_PER_USER, EXPORTS_IN_ALL),
                          .downloads = downloads_new(),

                          .metrics = metrics_new()};
    return server;
}

static char *either(char *first, char *second)
{
    return first ? first : second;
}

/* It borrows from both. */
static ServerSettings merge_settings(const ServerSettings *flags, const ServerSettings *stated)
{
    return (ServerSettings){.listen = either(flags->listen, either(stated->listen, SERVER_DEFAULT_ADDRESS)),
                            .url = either(flags->url, stated->url),
                            .certificate = either(flags->certificate, stated->certificate),
                            .key = either(flags->key, stated->key),
                            .proxies = flags->proxies ? flags->proxies : stated->proxies};
}

/* The site's own gate needs the port, which is not bound until the front has passed its checks. */
static Front *open_front(const Model *model, const ServerSettings *settings, GError **error)
{
    Gate *gate = gate_open(model->home, 0, error);
    if (!gate)
        return NULL;
    bool has_users = gate_has_users(gate, model);
    gate_close(gate);
    return front_open(settings, has_users, error);
}

/* The socket's own address, unless the certificate is for another name. */
static char *direct_origin(const Listener *listener, Tls *tls)
{
    g_autofree char *host = host_name(listener->host);
    g_autofree char *name = tls && !tls_names(tls, host) ? tls_first_name(tls) : NULL;
    return g_strdup_printf("%s://%s:%d", tls ? "https" : "http", name ? name : host, listener->port);
}

/* A link with a token is for this machine, not for the public URL. */
static char *make_link(const Server *server, const Model *model)
{
    const PublicUrl *url = server->site.front->url;
    g_autofree char *path = gate_link_path(server->site.gate, model);
    g_autofree char *direct = direct_origin(&server->listener, server->site.front->tls);
    return g_strconcat(url && !strchr(path, '?') ? url->origin : direct, url ? url->prefix : "", path, NULL);
}

/* libmicrohttpd wants a certificate of its own, but tls_equip gives each connection the current one. */
static int no_certificate(void)
{
    return -1;
}

static bool start_daemon(Server *server, GError **error)
{
    Site *site = &server->site;
    struct MHD_OptionItem tls[] = {{MHD_OPTION_HTTPS_CERT_CALLBACK, 0, no_certificate},
                                   {MHD_OPTION_HTTPS_PRIORITIES, 0, TLS_PRIORITIES},
                                   {MHD_OPTION_END, 0, NULL}};
    /* clang-format off */
    server->daemon = MHD_start_daemon(
        MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC |
            (site->front->tls ? MHD_USE_TLS : 0),
        0, NULL, NULL, exchange_on_request, site,
        MHD_OPTION_LISTEN_SOCKET, server->listener.socket,
        MHD_OPTION_CONNECTION_LIMIT, server->most_connections * 3 / 2,
        MHD_OPTION_CONNECTION_TIMEOUT, STALLED_SECONDS,
        MHD_OPTION_THREAD_STACK_SIZE, STACK_BYTES,
        MHD_OPTION_NOTIFY_CONNECTION, exchange_on_connection, site,
        MHD_OPTION_NOTIFY_COMPLETED, exchange_on_end, site,
        site->front->tls ? MHD_OPTION_ARRAY : MHD_OPTION_END, tls,
        MHD_OPTION_END);
    /* clang-format on */
    return server->daemon || error_from_errno(error, "serve at", server->listener.host);
}

static const Model *take_model(void *data, void **hold)
{
    Site *site = data;
    Edition *edition = *hold = editions_take(site->editions, site->gate, NULL);
    return edition ? edition->model : NULL;
}

static void release_model(void *hold)
{
    edition_unref(hold);
}

Server *server_start(const char *folder, const ServerSettings *flags, GError **error)
{
    g_autoptr(Server) server = server_new();
    Site *site = &server->site;
    const Model *model;
    site->editions = editions_open(folder, &model, error);
    if (!site->editions)
        return NULL;
    ServerSettings settings = merge_settings(flags, &model->server);
    site->front = open_front(model, &settings, error);
    if (!site->front || !listener_open(&server->listener, settings.listen, error))
        return NULL;
    site->gate = gate_open(model->home, server->listener.port, error);
    g_autoptr(Edition) edition = site->gate ? editions_take(site->editions, site->gate, error) : NULL;
    if (!edition)
        return NULL;
    server->link = make_link(server, edition->model);
    g_autofree char *note = g_strconcat("listening on ", server->listener.host, NULL);
    log_note(note);
    site->scheduler = scheduler_start((SchedulerHost){take_model, release_model, log_note, log_error, site});
    return start_daemon(server, error) ? g_steal_pointer(&server) : NULL;
}

static void stop_daemon(Server *server)
{
    server->site.is_stopping = true;
    MHD_quiesce_daemon(server->daemon);
    shutdown(server->listener.socket, SHUT_RDWR);
    int64_t deadline = g_get_monotonic_time() + (int64_t)GRACE_SECONDS * G_USEC_PER_SEC;
    while (server->site.at_work && g_get_monotonic_time() < deadline)
        g_usleep(G_USEC_PER_SEC / 100);
    queue_close(server->site.queue);
    MHD_stop_daemon(server->daemon);
}

void server_stop(Server *server)
{
    Site *site = &server->site;
    if (site->scheduler)
        scheduler_halt(site->scheduler);
    if (server->daemon)
        stop_daemon(server);
    g_clear_pointer(&site->scheduler, scheduler_free);
    if (server->listener.socket >= 0)
        close(server->listener.socket);
    downloads_free(site->downloads);
    g_clear_pointer(&site->gate, gate_close);
    g_clear_pointer(&site->editions, editions_close);
    g_clear_pointer(&site->front, front_close);
    queue_free(site->queue);
    connections_free(site->connections);
    quota_free(site->bodies);
    quota_free(site->exports);

    metrics_free(site->metrics);
    g_free(server->link);
    g_free(server);
}

const char *server_sign_in_link(const Server *server)
{
    return server->link;
}

/* A rebuild that fails is tried again only when another query needs it, and after a pause. */
static void rebuild_if_needed(Server *server, const Edition *edition)
{
    int64_t now = g_get_monotonic_time();
    if (now < server->next_rebuild)
        return;
    for (guint i = 0; i < edition->model->cubes->len; i++) {
        const CubeModel *cube = edition->model->cubes->pdata[i];
        if (!engine_take_unbuilt(edition->engine, cube))
            continue;
        scheduler_request(server->site.scheduler, cube->name, JOB_REBUILD, (const char *[]){NULL});
        server->next_rebuild = now + REBUILD_PAUSE_MICROS;
    }
}

void server_tick(Server *server)
{
    Site *site = &server->site;
    connections_sweep(site->connections, g_get_monotonic_time());
    downloads_sweep(site->downloads);
    g_autoptr(GError) error = NULL;
    if (site->front->tls && !tls_follow(site->front->tls, &error))
        log_error("the previous certificate stays in use", error);
    g_autoptr(Edition) edition = editions_take(site->editions, site->gate, NULL);
    MartView *view = edition ? engine_view(edition->engine, NULL) : NULL;
    if (view)
        mart_view_unref(view);
    if (edition)
        rebuild_if_needed(server, edition);
}
