#include "replica/installs.h"

#include "base/file.h"
#include "model/names.h"
#include "sources/url.h"

enum {
    NAME_CHARACTERS = 18,
    BUSY_TRIES = 50, /* the server takes a moment to notice that a connection has gone */
    BUSY_MICROS = 100000,
};

static char *note_path(const char *home, const char *replica, unsigned stream)
{
    g_autofree char *folder = replica_folder(home, replica);
    return g_strdup_printf("%s/stream-%u.json", folder, stream);
}

uint32_t installs_streams(const char *home, const char *replica)
{
    uint32_t streams = 0;
    for (unsigned stream = 1; stream <= REPLICA_MOST_STREAMS; stream++) {
        g_autofree char *path = note_path(home, replica, stream);
        streams |= (uint32_t)g_file_test(path, G_FILE_TEST_EXISTS) << (stream - 1);
    }
    return streams;
}

/* Two replicas of one source must not share a capture, even if two models give them one name. */
char *install_name(const Replica *replica, unsigned stream)
{
    g_autofree char *target = url_for_messages(replica->target->url);
    g_autofree char *whole =
        g_strjoin("\n", replica->setting->name, target,
                  g_str_has_prefix(target, "sqlite:") ? replica->model->folder : "", NULL);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, whole, -1);
    g_autofree char *name = g_ascii_strdown(replica->setting->name, -1);
    return g_strdup_printf("daybook_%.*s_%u_%.8s", NAME_CHARACTERS, g_strdelimit(name, "-", '_'), stream,
                           digest);
}

static const char *text_in(const json_t *note, const char *key)
{
    return json_string_value(json_object_get(note, key));
}

static bool uninstall(const Model *model, const json_t *note, Stop *stop, GError **error)
{
    const CaptureKind *kind = capture_kind_named(text_in(note, "kind"));
    const char *from = text_in(note, "from"), *name = text_in(note, "name");
    const SourceSetting *source = from ? name_find(model->sources, from) : NULL;
    if (!kind || !name || !source) {
        error_set(error, DAYBOOK_ERROR_FAILED, "the source %s still keeps changes under the name %s", from,
                  name);
        return error_hint(error, "put it back among the model's `sources`, so that daybook can remove that");
    }
    g_autoptr(Database) database = database_of_source(model, source, stop, error);
    if (!database)
        return false;
    database->is_writable = true;
    ReplicaSetting setting = {.from = source, .queue = (char *)text_in(note, "queue")};
    for (int tries = 1;; tries++, g_usleep(BUSY_MICROS)) {
        g_autoptr(GError) failure = NULL;
        g_autoptr(Db) db = db_connect(database, &failure);
        if (db && kind->uninstall(db, &(CaptureSpec){database, &setting, .name = name}, &failure))
            return true;
        if (failure->code != DAYBOOK_ERROR_BUSY || tries == BUSY_TRIES) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return false;
        }
    }
}

bool install_remove(const Model *model, const char *replica, unsigned stream, Stop *stop, GError **error)
{
    g_autofree char *path = note_path(model->home, replica, stream);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    json_auto_t *note = json_load_file(path, 0, NULL);
    if (text_in(note, "from") && text_in(note, "name"))
        return uninstall(model, note, stop, error) && file_remove_tree(path, error);
    error_set(error, DAYBOOK_ERROR_DAMAGED,
              "cannot read %s, which names what the source keeps for the replica", path);
    return error_hint(error, "running the replica writes it again; or drop its slot or its triggers "
                             "yourself, and delete the file");
}

bool install_note(const Replica *replica, unsigned stream, const char *name, GError **error)
{
    const ReplicaSetting *setting = replica->setting;
    g_autofree char *path = note_path(replica->model->home, setting->name, stream);
    json_auto_t *former = json_load_file(path, 0, NULL);
    json_auto_t *note = json_pack("{ss ss ss ss*}", "from", setting->from->name, "kind",
                                  replica->capture->name, "name", name, "queue", setting->queue);
    if (json_equal(former, note))
        return true;
    /* Under another name the source may still be the same, and then the capture is the one in use. */
    bool is_other = former && (g_strcmp0(text_in(former, "name"), name) != 0 ||
                               g_strcmp0(text_in(former, "kind"), replica->capture->name) != 0);
    g_autofree char *text = json_dumps(note, 0);
    return (!is_other || uninstall(replica->model, former, replica->source->stop, error)) &&
           file_replace(path, text, error);
}
