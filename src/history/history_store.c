#include "history/history_store.h"

#include "base/draft.h"
#include "base/file.h"
#include "history/history_cache.h"
#include "history/history_driver.h"
#include "history/history_file.h"
#include "history/history_folder.h"

#define READ_ONLY_MARK "history-is-read-only"

bool history_forbid_changes(const char *home, GError **error)
{
    g_autofree char *mark = g_build_filename(home, READ_ONLY_MARK, NULL);
    return file_make_folder(mark, error);
}

static bool check_changeable(const HistoryStore *store, GError **error)
{
    return !store->is_read_only ||
           error_set(error, DAYBOOK_ERROR_FAILED, "a dry run cannot change %s", store->place);
}

HistoryStore *history_store_open(const Model *model, const CubeModel *cube, GError **error)
{
    if (!cube->keep) {
        error_set(error, DAYBOOK_ERROR_MODEL, "the cube %s has no history store", cube->name);
        error_hint(error, "give it `keep:` in daybook.yaml");
        return NULL;
    }
    g_autoptr(HistoryStore) store = g_new0(HistoryStore, 1);
    store->local = g_build_filename(model->home, "cache", cube->name, NULL);
    g_autofree char *mark = g_build_filename(model->home, READ_ONLY_MARK, NULL);
    store->is_read_only = g_file_test(mark, G_FILE_TEST_EXISTS);
    if (cube->keep->history.folder)
        history_open_folder(store, cube);
    else if (!history_open_bucket(store, model, cube, error))
        return NULL;
    return g_steal_pointer(&store);
}

void history_store_close(HistoryStore *store)
{
    g_clear_pointer(&store->bucket, s3_client_free);
    g_free(store->prefix);
    g_free(store->place);
    g_free(store->local);
    g_free(store);
}

void history_store_expect_files(HistoryStore *store)
{
    store->has_files = true;
}

char *history_store_address(const HistoryStore *store, const char *key)
{
    return *key ? g_strconcat(store->place, key, NULL) : g_strndup(store->place, strlen(store->place) - 1);
}

unsigned history_store_retries(const HistoryStore *store)
{
    return store->bucket ? s3_client_retries(store->bucket) : 0;
}

bool history_store_put(HistoryStore *store, const char *path, const char *key, GError **error)
{
    return check_changeable(store, error) && store->driver->put(store, path, key, error);
}

/* Gives the checked file, as a draft for `path`. */
static Draft *download(HistoryStore *store, const HistoryFile *file, const char *path,
                       const atomic_bool *abandon, GError **error)
{
    g_autofree char *address = history_store_address(store, file->key);
    g_autoptr(Draft) draft = draft_open_private(path, error);
    bool is_sound =
        draft &&
        store->driver->download(store, &(HistoryDownload){file, draft_fd(draft), path, abandon}, error) &&
        history_file_check(file, draft_own_path(draft), address, error);
    return is_sound ? g_steal_pointer(&draft) : NULL;
}

bool history_store_fetch(HistoryStore *store, const HistoryFile *file, const char *path, bool is_kept,
                         const atomic_bool *abandon, GError **error)
{
    g_autoptr(Draft) draft = download(store, file, path, abandon, error);
    return draft && (!is_kept || file_sync(draft_own_path(draft), error)) && draft_publish(draft, error);
}

bool history_store_get(HistoryStore *store, const HistoryFile *file, const char *path, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    return file_make_folder(folder, error) && history_store_fetch(store, file, path, true, NULL, error) &&
           file_sync(folder, error);
}

bool history_store_check(HistoryStore *store, const HistoryFile *file, GError **error)
{
    g_autofree char *address = history_store_address(store, file->key);
    if (!store->bucket)
        return history_folder_check(store, error) && history_file_check(file, address, address, error);
    g_autofree char *path = g_build_filename(store->local, "unpublished", NULL);
    g_autoptr(Draft) draft =
        file_make_folder(store->local, error) ? download(store, file, path, NULL, error) : NULL;
    return draft != NULL;
}

bool history_store_move(HistoryStore *store, const char *key, const char *new_key, GError **error)
{
    return check_changeable(store, error) && store->driver->move(store, key, new_key, error) &&
           history_cache_forget(store->local, key, error);
}

bool history_store_delete(HistoryStore *store, const char *key, GError **error)
{
    return check_changeable(store, error) && store->driver->delete (store, key, error) &&
           history_cache_forget(store->local, key, error);
}
