/* What differs between a folder and a bucket. history_store.h has the contracts. */
#pragma once

#include "history/history_store.h"
#include "history/s3_client.h"

/* One file on its way from the store. */
typedef struct {
    const HistoryFile *file;
    int fd;                     /* empty, and open for writing */
    const char *path;           /* of that, for messages */
    const atomic_bool *abandon; /* or NULL */
} HistoryDownload;

typedef struct {
    bool (*put)(HistoryStore *store, const char *path, const char *key, GError **error);
    /* It need not check what it copies. */
    bool (*download)(HistoryStore *store, const HistoryDownload *download, GError **error);
    bool (*move)(HistoryStore *store, const char *key, const char *new_key, GError **error);
    bool (*delete)(HistoryStore *store, const char *key, GError **error);
} HistoryDriver;

struct HistoryStore {
    const HistoryDriver *driver;
    S3Client *bucket; /* NULL for a folder */
    char *prefix;     /* of the cube's keys in the bucket */
    char *place;      /* the address of the cube's files, which ends in a slash */
    char *local;      /* the folder in the home for what this machine remembers of them */
    int64_t cache_bytes;
    bool is_read_only;
    bool has_files;
};

/* Each sets all but `local`. */
void history_open_folder(HistoryStore *store, const CubeModel *cube);
bool history_open_bucket(HistoryStore *store, const Model *model, const CubeModel *cube, GError **error);

/* history_store_get, but for the syncing if `is_kept` is false. */
bool history_store_fetch(HistoryStore *store, const HistoryFile *file, const char *path, bool is_kept,
                         const atomic_bool *abandon, GError **error);
