#include "replica/replica.h"

#include "model/names.h"
#include "model/yaml_tree.h"
#include "sources/driver.h"

void replica_free(Replica *replica)
{
    g_clear_pointer(&replica->source, database_free);
    g_clear_pointer(&replica->target, database_free);
    g_free(replica->folder);
    g_free(replica);
}

const ReplicaSetting *replica_named(const Model *model, const char *name, GError **error)
{
    const ReplicaSetting *setting = name_find(model->replicas, name);
    if (!setting)
        name_unknown_among(error, "replica", name, model->replicas);
    return setting;
}

const CaptureKind *capture_kind_named(const char *name)
{
    const CaptureKind *const kinds[] = {&pgoutput_capture, &binlog_capture, &queue_capture};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (g_strcmp0(kinds[i]->name, name) == 0)
            return kinds[i];
    return NULL;
}

static const CaptureKind *choose_capture(const ReplicaSetting *setting, const Database *source,
                                         GError **error)
{
    const CaptureKind *log = source->driver == &postgres_driver ? &pgoutput_capture
                             : source->driver == &mysql_driver  ? &binlog_capture
                                                                : NULL;
    if (setting->capture == CAPTURE_QUEUE || (setting->capture == CAPTURE_BEST && !log))
        return &queue_capture;
    if (!log) {
        mistake(error, setting->line, "daybook cannot read the log of %s", source->name);
        error_hint(error,
                   "that takes a postgresql:// or mysql:// URL; for any other, write `capture: queue`");
    }
    return log;
}

Replica *replica_open(const Model *model, const ReplicaSetting *setting, Stop *stop, GError **error)
{
    g_autoptr(Replica) replica = g_new(Replica, 1);
    *replica = (Replica){model, setting, .folder = replica_folder(model->home, setting->name)};
    replica->source = database_of_source(model, setting->from, stop, error);
    replica->capture = replica->source ? choose_capture(setting, replica->source, error) : NULL;
    if (!replica->capture)
        return NULL;
    g_autofree char *copy = g_build_filename(replica->folder, "copy.db", NULL);
    replica->target = setting->to ? database_of_source(model, setting->to, stop, error)
                                  : database_of_file("the mart", copy, stop);
    if (!replica->target)
        return NULL;
    replica->source->is_writable = true;
    return g_steal_pointer(&replica);
}
