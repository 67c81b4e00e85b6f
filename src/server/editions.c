#include "server/editions.h"

#include "server/log.h"
#include "server/model_file.h"

struct Editions {
    GMutex lock; /* guards the rest */
    ModelFile *file;
    Model *next;      /* read, but not yet in force; or NULL */
    Edition *current; /* NULL until the first is taken */
    GError *fault;
};

static void edition_clear(void *data)
{
    Edition *edition = data;
    lru_free(edition->outlines);
    engine_close(edition->engine);
    model_free(edition->model);
}

Edition *edition_ref(Edition *edition)
{
    return g_atomic_rc_box_acquire(edition);
}

void edition_unref(Edition *edition)
{
    g_atomic_rc_box_release_full(edition, edition_clear);
}

Editions *editions_open(const char *folder, const Model **first, GError **error)
{
    Editions *editions = g_new0(Editions, 1);
    g_mutex_init(&editions->lock);
    editions->file = model_file_open(folder);
    *first = editions->next = model_file_take_change(editions->file, error);
    if (editions->next)
        return editions;
    editions_close(editions);
    return NULL;
}

void editions_close(Editions *editions)
{
    model_file_close(editions->file);
    model_free(editions->next);
    g_clear_pointer(&editions->current, edition_unref);
    g_clear_error(&editions->fault);
    g_mutex_clear(&editions->lock);
    g_free(editions);
}

/* The users and the audit trail are in the home that the server started with. */
static bool check_home(const Model *before, const Model *model, GError **error)
{
    if (g_str_equal(before->home, model->home))
        return true;
    error_set(error, DAYBOOK_ERROR_MODEL, "daybook.yaml names another `home`");
    return error_hint(error, "restart `daybook serve`");
}

static void read_change(Editions *editions)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Model) model = model_file_take_change(editions->file, &error);
    if (!model && !error)
        return;
    g_clear_error(&editions->fault);
    if (model && check_home(editions->next ? editions->next : editions->current->model, model, &error)) {
        model_free(editions->next);
        editions->next = g_steal_pointer(&model);
        return;
    }
    log_error("the previous model stays in force", error);
    editions->fault = g_steal_pointer(&error);
}

static bool listen_alike(const ServerSettings *a, const ServerSettings *b)
{
    return g_strcmp0(a->listen, b->listen) == 0 && g_strcmp0(a->url, b->url) == 0 &&
           g_strcmp0(a->certificate, b->certificate) == 0 && g_strcmp0(a->key, b->key) == 0 &&
           (a->proxies && b->proxies ? g_strv_equal((const char **)a->proxies, (const char **)b->proxies)
                                     : a->proxies == b->proxies);
}

static void report_change(const Model *before, const Edition *edition)
{
    log_note("daybook.yaml has changed, and is in force");
    if (!listen_alike(&before->server, &edition->model->server))
        log_note("a change of listen, url, certificate, key or proxies needs a restart");
    g_autoptr(MartView) view = engine_view(edition->engine, NULL);
    for (guint i = 0; view && i < edition->model->cubes->len; i++) {
        g_autoptr(GError) error = NULL;
        if (!mart_view_check_current(view, edition->model->cubes->pdata[i], &error))
            log_error("a cube needs a refresh", error);
    }
}

static bool bring_into_force(Editions *editions, Gate *gate, GError **error)
{
    g_autoptr(Engine) engine = engine_open(editions->next, error);
    if (!engine || !gate_note_model(gate, editions->next, error))
        return false;
    g_autoptr(Edition) before = editions->current;
    editions->current = g_atomic_rc_box_new(Edition);
    *editions->current =
        (Edition){g_steal_pointer(&editions->next), g_steal_pointer(&engine), pivot_cache_new()};
    if (before)
        report_change(before->model, editions->current);
    return true;
}

Edition *editions_take(Editions *editions, Gate *gate, GError **error)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&editions->lock);
    read_change(editions);
    return !editions->next || bring_into_force(editions, gate, error) ? edition_ref(editions->current) : NULL;
}

GError *editions_fault(Editions *editions)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&editions->lock);
    return editions->fault ? g_error_copy(editions->fault) : NULL;
}
