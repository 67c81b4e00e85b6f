#include "replica/runner.h"

#include "base/file.h"
#include "replica/installs.h"
#include "replica/report.h"

#define TELL_MICROS 200000

struct Runner {
    Charter *charter;
    const StreamOptions *options;
    Stop *stop;
    Lock *lock;
    Stream *streams[REPLICA_MOST_STREAMS];
    int64_t next_telling;
};

void runner_free(Runner *runner)
{
    for (size_t i = 0; i < REPLICA_MOST_STREAMS; i++)
        g_clear_pointer(&runner->streams[i], stream_free);
    g_clear_pointer(&runner->lock, lock_release);
    g_clear_pointer(&runner->charter, charter_unref);
    g_free(runner);
}

/* A stream that the model no longer has runs once more, to let go of the source. */
static void start_streams(Runner *runner)
{
    const Replica *replica = runner->charter->replica;
    uint32_t wanted =
        charter_streams(runner->charter) | installs_streams(replica->model->home, replica->setting->name);
    for (unsigned i = 0; i < REPLICA_MOST_STREAMS; i++) {
        if (runner->streams[i] && stream_has_ended(runner->streams[i]))
            g_clear_pointer(&runner->streams[i], stream_free);
        if (runner->streams[i])
            stream_follow(runner->streams[i], runner->charter);
        else if (wanted >> i & 1)
            runner->streams[i] = stream_start(runner->charter, i + 1, runner->options);
    }
}

Runner *runner_start(const char *folder, const GString *text, const char *name, const StreamOptions *options,
                     Stop *stop, GError **error)
{
    g_autoptr(Runner) runner = g_new(Runner, 1);
    *runner = (Runner){charter_new(folder, text, name, stop, error), options, .stop = stop};
    runner->lock = runner->charter ? replica_lock(runner->charter->model->home, name, error) : NULL;
    if (!runner->lock || !file_make_folder(runner->charter->replica->folder, error))
        return NULL;
    start_streams(runner);
    return g_steal_pointer(&runner);
}

bool runner_follow(Runner *runner, const GString *text, GError **error)
{
    const Replica *replica = runner->charter->replica;
    Charter *charter = charter_new(replica->model->folder, text, replica->setting->name, runner->stop, error);
    if (!charter)
        return false;
    charter_unref(runner->charter);
    runner->charter = charter;
    start_streams(runner);
    return true;
}

bool runner_tend(Runner *runner)
{
    bool has_ended = true;
    for (size_t i = 0; i < REPLICA_MOST_STREAMS; i++)
        has_ended &= !runner->streams[i] || stream_has_ended(runner->streams[i]);
    if (!has_ended && g_get_monotonic_time() < runner->next_telling)
        return false;
    runner->next_telling = g_get_monotonic_time() + TELL_MICROS;
    json_t *streams = json_array();
    for (size_t i = 0; i < REPLICA_MOST_STREAMS; i++)
        if (runner->streams[i] && charter_streams(runner->charter) >> i & 1)
            json_array_append_new(streams, stream_report(runner->streams[i]));
    replica_tell(runner->charter->model->home, runner->charter->replica->setting->name, streams);
    return has_ended;
}

bool runner_outcome(const Runner *runner, GError **error)
{
    for (size_t i = 0; i < REPLICA_MOST_STREAMS; i++) {
        const GError *failure = runner->streams[i] ? stream_failure(runner->streams[i]) : NULL;
        if (failure) {
            g_propagate_error(error, g_error_copy(failure));
            return false;
        }
    }
    return true;
}

GPtrArray *replica_check(Charter *charter, bool overwrites, GError **error)
{
    g_autoptr(GPtrArray) findings = findings_new();
    for (unsigned i = 0; i < REPLICA_MOST_STREAMS; i++)
        if (charter_streams(charter) >> i & 1 && !stream_check(charter, i + 1, overwrites, findings, error))
            return NULL;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < findings->len;) {
        char *problem = ((const Finding *)findings->pdata[i])->problem;
        if (g_hash_table_contains(seen, problem))
            g_ptr_array_remove_index(findings, i);
        else
            i += g_hash_table_add(seen, problem);
    }
    return g_steal_pointer(&findings);
}
