#include "cli/command.h"
#include "server/server.h"

#include <glib-unix.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>

#define FOLLOW_SECONDS 5

static gboolean on_stop_signal(void *loop)
{
    g_main_loop_quit(loop);
    return G_SOURCE_CONTINUE;
}

typedef struct {
    Server *server;
    const char *model_path;
    int64_t model_time;
} Watch;

/* In nanoseconds, or 0 if the file is not there. */
static int64_t time_of_change(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 ? file.st_mtim.tv_sec * INT64_C(1000000000) + file.st_mtim.tv_nsec : 0;
}

static gboolean on_tick(void *data)
{
    Watch *watch = data;
    server_follow_data(watch->server);
    int64_t model_time = time_of_change(watch->model_path);
    if (model_time != watch->model_time)
        (void)fputs(
            "note: daybook.yaml has changed; to use it, run `daybook refresh` and restart this server\n",
            stderr);
    watch->model_time = model_time;
    return G_SOURCE_CONTINUE;
}

static bool print_link(const Server *server, GError **error)
{
    g_autofree char *link = server_sign_in_link(server);
    g_autoptr(GString) line = g_string_new(link);
    (void)fputs("Serving until Ctrl-C. Open this link to sign in:\n", stderr);
    return print_text(g_string_append_c(line, '\n'), error);
}

/* By default each query's memory goes back to the system, and the next one pays a fault for every page. */
static void keep_freed_memory(void)
{
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
    mallopt(M_ARENA_MAX, 2 * (int)g_get_num_processors());
}

bool serve_model(const Model *model, const char *listen, GError **error)
{
    keep_freed_memory();
    (void)signal(SIGPIPE, SIG_IGN);
    g_autoptr(Server) server = server_start(model, listen ? listen : SERVER_DEFAULT_ADDRESS, error);
    if (!server)
        return false;

    g_autofree char *model_path = g_build_filename(model->folder, "daybook.yaml", NULL);
    Watch watch = {server, model_path, time_of_change(model_path)};
    g_autoptr(GMainLoop) loop = g_main_loop_new(NULL, FALSE);
    guint sources[] = {g_unix_signal_add(SIGINT, on_stop_signal, loop),
                       g_unix_signal_add(SIGTERM, on_stop_signal, loop),
                       g_timeout_add_seconds(FOLLOW_SECONDS, on_tick, &watch)};
    bool printed = print_link(server, error);
    if (printed)
        g_main_loop_run(loop);
    /* From here a second signal ends the process, without waiting for the queries that are running. */
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++)
        g_source_remove(sources[i]);
    return printed;
}

bool cmd_serve(Call *call, GError **error)
{
    g_autofree char *listen = NULL;
    const GOptionEntry options[] = {{"listen", 0, 0, G_OPTION_ARG_STRING, &listen,
                                     "A loopback address; " SERVER_DEFAULT_ADDRESS " by default",
                                     "HOST:PORT"},
                                    G_OPTION_ENTRY_NULL};
    if (!call_parse(call, options, 0, 0, error))
        return false;
    g_autoptr(Model) model = model_read(call->folder, error);
    return model && serve_model(model, listen, error);
}
