#include "base/memory.h"
#include "cli/command.h"
#include "server/server.h"

#include <glib-unix.h>
#include <signal.h>
#include <stdio.h>

static gboolean on_stop_signal(void *loop)
{
    g_main_loop_quit(loop);
    return G_SOURCE_CONTINUE;
}

static gboolean on_tick(void *server)
{
    server_tick(server);
    return G_SOURCE_CONTINUE;
}

static bool print_link(const Server *server, GError **error)
{
    (void)fputs("Serving until Ctrl-C. Open this link to sign in:\n", stderr);
    return print_line(error, "%s", server_sign_in_link(server));
}

bool serve_folder(const char *folder, const ServerSettings *flags, GError **error)
{
    memory_keep_freed();
    (void)signal(SIGPIPE, SIG_IGN);
    g_autoptr(Server) server = server_start(folder, flags, error);
    if (!server)
        return false;

    g_autoptr(GMainLoop) loop = g_main_loop_new(NULL, FALSE);
    guint sources[] = {g_unix_signal_add(SIGINT, on_stop_signal, loop),
                       g_unix_signal_add(SIGTERM, on_stop_signal, loop),
                       g_timeout_add_seconds(1, on_tick, server)};
    bool printed = print_link(server, error);
    if (printed)
        g_main_loop_run(loop);
    /* From here a second signal ends the process, without waiting for the requests that are running. */
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++)
        g_source_remove(sources[i]);
    return printed;
}

bool cmd_serve(Call *call, GError **error)
{
    g_auto(ServerSettings) flags = {0};
    const GOptionEntry options[] = {
        {"listen", 0, 0, G_OPTION_ARG_FILENAME, &flags.listen, "Default: " SERVER_DEFAULT_ADDRESS,
         "HOST:PORT"},
        {"certificate", 0, 0, G_OPTION_ARG_FILENAME, &flags.certificate,
         "For TLS: the certificate and its chain, as PEM", "FILE"},
        {"key", 0, 0, G_OPTION_ARG_FILENAME, &flags.key, "For TLS: the private key, as PEM", "FILE"},
        {"url", 0, 0, G_OPTION_ARG_FILENAME, &flags.url, "Where users reach the server, with any path prefix",
         "URL"},
        {"proxy", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &flags.proxies,
         "A reverse proxy to believe. May be repeated", "ADDRESS"},
        G_OPTION_ENTRY_NULL};
    return call_parse(call, options, 0, 0, error) && serve_folder(call->folder, &flags, error);
}
