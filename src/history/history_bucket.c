/* A history store in an S3 bucket. An object appears whole or not at all, so a kill leaves nothing there. */
#include "base/file.h"
#include "base/variables.h"
#include "history/history_driver.h"

#include <stdio.h>
#include <sys/stat.h>

/* S3's limit for one request. */
#define MOST_OBJECT_BYTES INT64_C(5000000000)

/* With it the server refuses what was spoilt on the way. A bucket with Object Lock demands it. */
static char *md5_of(FILE *stream)
{
    g_autoptr(GChecksum) md5 = g_checksum_new(G_CHECKSUM_MD5);
    guchar block[1 << 16];
    gsize size;
    while ((size = fread(block, 1, sizeof block, stream)) > 0)
        g_checksum_update(md5, block, (gssize)size);
    size = sizeof block;
    g_checksum_get_digest(md5, block, &size);
    return g_base64_encode(block, size);
}

static bool put_object(HistoryStore *store, const char *path, const char *key, GError **error)
{
    g_autoptr(FILE) stream = fopen(path, "re");
    struct stat status;
    if (!stream || fstat(fileno(stream), &status) != 0)
        return error_from_errno(error, "read", path);
    if (status.st_size > MOST_OBJECT_BYTES) {
        error_set(error, DAYBOOK_ERROR_LIMIT,
                  "%s%s would be larger than 5 GB, the most for one file in a bucket", store->place, key);
        return error_hint(error, "keep this cube's history in a folder, or split its rows among more feeds");
    }
    g_autofree char *object = g_strconcat(store->prefix, key, NULL), *md5 = md5_of(stream);
    return s3_client_send(
        store->bucket,
        &(S3Request){S3_PUT, object, .fd = fileno(stream), .bytes = status.st_size, .path = path, .md5 = md5},
        error);
}

static bool download_object(HistoryStore *store, const HistoryDownload *download, GError **error)
{
    g_autofree char *object = g_strconcat(store->prefix, download->file->key, NULL);
    return s3_client_send(store->bucket,
                          &(S3Request){S3_GET, object, .fd = download->fd, .bytes = download->file->bytes,
                                       .path = download->path, .abandon = download->abandon},
                          error);
}

static bool delete_object(HistoryStore *store, const char *key, GError **error)
{
    g_autofree char *object = g_strconcat(store->prefix, key, NULL);
    return s3_client_send(store->bucket, &(S3Request){.action = S3_DELETE, .key = object}, error);
}

static bool move_object(HistoryStore *store, const char *key, const char *new_key, GError **error)
{
    g_autofree char *source = g_strconcat(store->prefix, key, NULL);
    g_autofree char *target = g_strconcat(store->prefix, new_key, NULL);
    g_autoptr(GError) failure = NULL;
    if (s3_client_send(store->bucket, &(S3Request){.action = S3_COPY, .key = target, .source = source},
                       &failure))
        return delete_object(store, key, error);
    if (g_error_matches(failure, DAYBOOK_ERROR, DAYBOOK_ERROR_DAMAGED))
        return true;
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

bool history_open_bucket(HistoryStore *store, const Model *model, const CubeModel *cube, GError **error)
{
    static const HistoryDriver driver = {put_object, download_object, move_object, delete_object};
    const HistorySetting *setting = &cube->keep->history;
    g_autofree char *bucket = variables_fill(setting->bucket, NULL, error);
    g_autofree char *prefix = bucket ? variables_fill(setting->prefix, NULL, error) : NULL;
    if (!prefix)
        return false;
    g_autofree char *path = g_strconcat(bucket, "/", prefix, NULL);
    if (!g_regex_match_simple("^[\\w.-]+\\z", bucket, G_REGEX_RAW, 0) ||
        g_regex_match_simple("(^|/)\\.{0,2}/", path, G_REGEX_RAW, 0))
        return error_set(error, DAYBOOK_ERROR_USAGE,
                         "with its variables filled in, `history` is not of the form s3://BUCKET/PREFIX");
    store->driver = &driver;
    store->bucket = s3_client_new(setting, bucket, model->folder);
    store->prefix = g_strconcat(prefix, cube->name, "/", NULL);
    store->place = g_strconcat("s3://", bucket, "/", store->prefix, NULL);
    store->cache_bytes = setting->cache_bytes;
    return true;
}
