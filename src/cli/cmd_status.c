#include "cli/command.h"
#include "mart/report.h"
#include "schedule/monitor_status.h"
#include "schedule/outlook.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define GLANCE_MICROS 200000
/* Between lines, where they cannot be redrawn. */
#define LINE_MICROS 1000000
/* For a refresh that is just starting, or going on to its next cube. */
#define QUIET_MICROS 1500000

typedef struct {
    FILE *stream;
    bool is_terminal;
    guint n_drawn;
    int64_t next_lines;
} Display;

static GPtrArray *describe_jobs(const Model *model, const char *only)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < model->cubes->len; i++) {
        const char *cube = ((const CubeModel *)model->cubes->pdata[i])->name;
        g_autofree char *progress =
            !only || g_str_equal(only, cube) ? report_progress(model->home, cube) : NULL;
        if (!progress)
            continue;
        GString *line = g_string_new(cube);
        output_printable(g_string_append(line, ": "), progress);
        g_ptr_array_add(lines, g_string_free(line, false));
    }
    return lines;
}

/* Adds the lines of the replicas that run. True if one is to be waited for: a replica has no end, so that is
 * one that is copying, or the one that was named. */
static bool describe_replicas(GPtrArray *lines, Catalog *catalog, const Model *model, const char *only)
{
    json_auto_t *replicas = monitor_read_all(catalog, model, NULL);
    g_autoptr(Table) table = report_status_table();
    bool is_awaited = false;
    for (size_t i = 0; i < json_array_size(replicas); i++) {
        const json_t *replica = json_array_get(replicas, i);
        if (!monitor_is(replica, "running") || (only && !g_str_equal(only, monitor_text(replica, "name"))))
            continue;
        monitor_add_status(table, model, replica);
        is_awaited |= only || monitor_is_settling(replica);
    }
    for (size_t row = 0; row < table->n_rows; row++) {
        g_autofree char *text =
            g_strdup_printf("%s: %s, %s", table_cell(table, row, "cube")->text,
                            table_cell(table, row, "state")->text, table_cell(table, row, "detail")->text);
        GString *line = g_string_new(NULL);
        output_printable(line, text);
        g_ptr_array_add(lines, g_string_free(line, false));
    }
    return is_awaited;
}

/* A line that wrapped, or scrolled away, could not be erased. */
static void redraw(Display *display, const GPtrArray *lines)
{
    struct winsize window = {0};
    ioctl(fileno(display->stream), TIOCGWINSZ, &window);
    glong width = window.ws_col ? window.ws_col - 1 : G_MAXINT;
    guint count = window.ws_row > 1 ? MIN(lines->len, window.ws_row - 1U) : lines->len;
    if (display->n_drawn)
        (void)fprintf(display->stream, "\033[%uA\r\033[J", display->n_drawn);
    for (guint i = 0; i < count; i++) {
        g_autofree char *shown =
            g_utf8_substring(lines->pdata[i], 0, MIN(g_utf8_strlen(lines->pdata[i], -1), width));
        (void)fprintf(display->stream, "%s\n", shown);
    }
    display->n_drawn = count;
}

static void show(Display *display, const GPtrArray *lines)
{
    if (display->is_terminal) {
        redraw(display, lines);
    } else if (lines->len && g_get_monotonic_time() >= display->next_lines) {
        display->next_lines = g_get_monotonic_time() + LINE_MICROS;
        for (guint i = 0; i < lines->len; i++)
            (void)fprintf(display->stream, "%s\n", (const char *)lines->pdata[i]);
    }
    (void)fflush(display->stream);
}

static void watch_jobs(Catalog *catalog, const Model *model, const char *only, FILE *stream)
{
    Display display = {stream, .is_terminal = isatty(fileno(stream))};
    for (int64_t seen = g_get_monotonic_time(); g_get_monotonic_time() < seen + QUIET_MICROS;
         g_usleep(GLANCE_MICROS)) {
        g_autoptr(GPtrArray) lines = describe_jobs(model, only);
        bool has_jobs = lines->len, has_replicas = describe_replicas(lines, catalog, model, only);
        show(&display, lines);
        if (has_jobs || has_replicas)
            seen = g_get_monotonic_time();
    }
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    show(&display, none);
}

bool cmd_status(Call *call, GError **error)
{
    gboolean watch = false;
    const GOptionEntry entries[] = {
        {"watch", 0, 0, G_OPTION_ARG_NONE, &watch, "First follow the running jobs until they end", NULL},
        G_OPTION_ENTRY_NULL};
    if (!call_parse(call, entries, 0, 1, error))
        return false;
    const char *cube = call->arguments[0];
    g_autoptr(Model) model = model_read(call->folder, error);
    g_auto(GStrv) replicas = model ? monitor_names(model) : NULL;
    if (!model ||
        (cube && !g_strv_contains((const char **)replicas, cube) && !model_cube(model, cube, error)))
        return false;
    g_autoptr(Catalog) catalog = catalog_open(model->home, error);
    if (catalog && watch)
        watch_jobs(catalog, model, cube, call->format == OUTPUT_TABLE ? stdout : stderr);
    g_autoptr(Table) table = catalog ? outlook_status(catalog, model, cube, error) : NULL;
    return table && print_with_details(table, call->format, error);
}
