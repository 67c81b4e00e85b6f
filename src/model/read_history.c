/* Where history lies, and the Trino that may read it. Any of these texts may hold a secret, so no mistake
 * repeats one. */
#include "model/sections.h"

#include "model/backup_layout.h"

#include <string.h>

#define MEGABYTE INT64_C(1000000)
#define CACHE_BYTES (20000 * MEGABYTE)
#define S3_SCHEME "s3://"

static bool read_http_url(const Node *map, const char *key, char **url, GError **error)
{
    if (!node_copy_text(map, key, url, error))
        return false;
    if (!*url || g_regex_match_simple("^(https?://|\\$\\{)[^@?#\\s]+\\z", *url, 0, 0))
        return true;
    mistake(error, node_get(map, key)->line, "\"%s\" takes a URL with no user, password or query", key);
    return error_hint(error, "write it like https://HOST:PORT, or as ${NAME}");
}

static bool read_folder(const Model *model, const CubeModel *cube, const Node *node, GError **error)
{
    if (strstr(node->text, "://") || strstr(node->text, "${") || g_str_has_prefix(node->text, "s3:")) {
        mistake(error, node->line, "\"history\" takes a folder's path or s3://BUCKET/PREFIX");
        return error_hint(error,
                          "for another S3 server than Amazon's, write {url: s3://BUCKET, endpoint: URL}");
    }
    g_autofree char *backed_up = g_build_filename(model->home, BACKUP_HISTORY, cube->name, NULL);
    char *folder = cube->keep->history.folder = g_file_test(backed_up, G_FILE_TEST_IS_DIR)
                                                    ? g_path_get_dirname(backed_up)
                                                    : g_canonicalize_filename(node->text, model->folder);
    g_autofree char *place = g_build_filename(folder, cube->name, "/", NULL);
    for (const char *const *area = WORDS("mart", "cube", "summaries", "staging", "lookups", "locks",
                                         "replicas", "cache", "traces", "scratch");
         *area; area++) {
        g_autofree char *own = g_build_filename(model->home, *area, "/", NULL);
        if (!g_str_has_prefix(place, own))
            continue;
        mistake(error, node->line, "the history would lie in %s, where daybook deletes what it does not need",
                own);
        return error_hint(error, "give it a folder of its own, as in `history: archive`");
    }
    return true;
}

static bool read_bucket_url(HistorySetting *history, const Node *node, GError **error)
{
    const char *text = node_text(node, error);
    if (!text)
        return false;
    g_auto(GStrv) parts = g_regex_split_simple(
        "^" S3_SCHEME
        "((?:[A-Za-z0-9._-]|\\$\\{\\w+\\}){1,255})((?:/(?!\\.\\.?(?:/|\\z))[^/[:cntrl:]]{1,255}){0,32})/?\\z",
        text, 0, 0);
    if (g_strv_length(parts) < 3) {
        mistake(error, node->line, "\"%s\" is not of the form s3://BUCKET or s3://BUCKET/PREFIX", node->key);
        return error_hint(error,
                          "no part of a prefix is empty, . or ..; keys go in `access_key` and `secret_key`");
    }
    history->bucket = g_strdup(parts[1]);
    history->prefix = *parts[2] ? g_strconcat(parts[2] + 1, "/", NULL) : g_strdup("");
    return true;
}

static bool read_cache(const Node *node, int64_t *bytes, GError **error)
{
    if (!node)
        return true;
    g_auto(GStrv) parts =
        g_regex_split_simple("^([1-9][0-9]{0,5}) ?([kKMGT])B\\z", node->text ? node->text : "", 0, 0);
    if (g_strv_length(parts) < 3) {
        mistake(error, node->line, "\"cache\" takes a size");
        return error_hint(error, "write a whole number of kB, MB, GB or TB, such as `20 GB`");
    }
    *bytes = g_ascii_strtoll(parts[1], NULL, 10) * 1000;
    for (const char *unit = "KMGT"; *unit != g_ascii_toupper(*parts[2]); unit++)
        *bytes *= 1000;
    return true;
}

static bool read_bucket(HistorySetting *history, const Node *map, GError **error)
{
    return node_check_secret_keys(
               map, WORDS("url", "endpoint", "region", "access_key", "secret_key", "ca_file", "cache"),
               error) &&
           read_bucket_url(history, node_require(map, "url", error), error) &&
           read_http_url(map, "endpoint", &history->endpoint, error) &&
           node_copy_text(map, "region", &history->region, error) &&
           node_copy_text(map, "access_key", &history->access_key, error) &&
           node_copy_text(map, "secret_key", &history->secret_key, error) &&
           node_copy_text(map, "ca_file", &history->ca_file, error) &&
           read_cache(node_get(map, "cache"), &history->cache_bytes, error) &&
           (!history->access_key == !history->secret_key ||
            mistake(error, map->line,
                    "\"history\" needs both \"access_key\" and \"secret_key\", or neither"));
}

bool read_history(const Model *model, const CubeModel *cube, const Node *keep, GError **error)
{
    HistorySetting *history = &cube->keep->history;
    history->cache_bytes = CACHE_BYTES;
    const Node *node = node_require(keep, "history", error);
    if (!node)
        return error_hint(error,
                          "say where old detail goes, as in `history: archive` or `history: s3://BUCKET`");
    if (node->kind == NODE_MAP)
        return read_bucket(history, node, error);
    if (!node_text(node, error))
        return false;
    return g_str_has_prefix(node->text, S3_SCHEME) ? read_bucket_url(history, node, error)
                                                   : read_folder(model, cube, node, error);
}

bool read_trino(Model *model, const Node *map, GError **error)
{
    if (!map)
        return true;
    TrinoSetting *trino = model->trino = g_new(TrinoSetting, 1);
    *trino = (TrinoSetting){.catalog = g_strdup("hive"), .schema = g_strdup("daybook"), .line = map->line};
    return node_check_secret_keys(
               map,
               WORDS("url", "catalog", "schema", "user", "password", "token", "ca_file", "answers_history"),
               error) &&
           node_require(map, "url", error) && read_http_url(map, "url", &trino->url, error) &&
           node_copy_text(map, "catalog", &trino->catalog, error) &&
           node_copy_text(map, "schema", &trino->schema, error) &&
           node_copy_text(map, "user", &trino->user, error) &&
           node_copy_text(map, "password", &trino->password, error) &&
           node_copy_text(map, "token", &trino->token, error) &&
           node_copy_text(map, "ca_file", &trino->ca_file, error) &&
           node_flag(map, "answers_history", &trino->answers_history, error) &&
           (!trino->password || !trino->token ||
            mistake(error, map->line, "\"trino\" takes a \"password\" or a \"token\", not both"));
}
