#include "cli/command.h"
#include "demo/demo.h"

#include <stdio.h>

enum {
    PROGRESS_LINES = 5
};

static void on_progress(size_t done, size_t total)
{
    if (done == 1 || done * PROGRESS_LINES % total < PROGRESS_LINES)
        (void)fprintf(stderr, "demo: wrote the files of %zu of %zu dates\n", done, total);
}

static bool read_contracts(const char *text, int64_t *contracts, GError **error)
{
    if (!text ||
        g_ascii_string_to_signed(text, 10, DEMO_FEWEST_CONTRACTS, DEMO_MOST_CONTRACTS, contracts, NULL))
        return true;
    error_set(error, DAYBOOK_ERROR_USAGE, "--contracts cannot be \"%s\"", text);
    return error_hint(error, "give a whole number from %d to %d", DEMO_FEWEST_CONTRACTS, DEMO_MOST_CONTRACTS);
}

bool cmd_demo(Call *call, GError **error)
{
    g_autofree char *contracts = NULL;
    g_autofree char *listen = NULL;
    gboolean no_serve = false;
    const GOptionEntry options[] = {
        {"contracts", 0, 0, G_OPTION_ARG_FILENAME, &contracts,
         "About how many a day. Default: 20000; 3000000 makes 350 million rows", "N"},
        {"no-serve", 0, 0, G_OPTION_ARG_NONE, &no_serve, "Stop once it is loaded", NULL},
        {"listen", 0, 0, G_OPTION_ARG_FILENAME, &listen, "Where to serve, as for `serve`", "HOST:PORT"},
        G_OPTION_ENTRY_NULL};
    DemoOptions demo = {.through = date_today() - 1, .on_progress = on_progress};
    if (!call_parse(call, options, 0, 1, error) || !read_contracts(contracts, &demo.contracts, error))
        return false;

    g_autofree char *parent = g_canonicalize_filename(call->folder, NULL);
    g_autofree char *folder =
        g_canonicalize_filename(call->n_arguments ? call->arguments[0] : "demo", parent);
    if (!demo_write(folder, &demo, error))
        return false;
    g_autoptr(Model) model = model_read(folder, error);
    return model && refresh_model(model, error) && demo_save_views(model, error) &&
           (no_serve || serve_folder(folder, &(ServerSettings){.listen = listen}, error));
}
