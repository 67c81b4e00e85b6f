#include "trino/connection.h"

#include "base/address.h"
#include "base/variables.h"

#include <curl/curl.h>
#include <string.h>

#define CONNECT_SECONDS 10L
/* Trino answers each request within a second or two, if only with an empty page. */
#define REQUEST_MILLIS 120000L
#define DELETE_MILLIS 1000L
#define POLL_MILLIS 20
#define MOST_ATTEMPTS 8
#define FIRST_PAUSE_MILLIS 50
#define LONGEST_PAUSE_SECONDS 30
#define LARGEST_PAGE ((size_t)128 << 20)

struct TrinoConnection {
    Budget *budget;
    const atomic_bool *is_stopping;
    char *origin, *statement_url;
    CURLM *transfers;
    CURL *curl;
    struct curl_slist *headers;
    GString *body;
};

/* SCHEME://HOST:PORT in one spelling, or NULL unless it is a plain http or https URL. It is read as curl will
 * read it. */
static char *origin_of(const char *url)
{
    CURLU *parsed = curl_url();
    char *scheme = NULL, *host = NULL, *port = NULL, *user = NULL, *origin = NULL;
    if (!curl_url_set(parsed, CURLUPART_URL, url, 0) && !curl_url_get(parsed, CURLUPART_SCHEME, &scheme, 0) &&
        !curl_url_get(parsed, CURLUPART_HOST, &host, 0) &&
        !curl_url_get(parsed, CURLUPART_PORT, &port, CURLU_DEFAULT_PORT) &&
        curl_url_get(parsed, CURLUPART_USER, &user, 0) == CURLUE_NO_USER &&
        (g_str_equal(scheme, "http") || g_str_equal(scheme, "https"))) {
        g_autofree char *name = g_ascii_strdown(host, -1);
        origin = g_strdup_printf("%s://%s:%s", scheme, name, port);
    }
    curl_free(scheme);
    curl_free(host);
    curl_free(port);
    curl_free(user);
    curl_url_cleanup(parsed);
    return origin;
}

static bool is_on_loopback(const TrinoConnection *connection)
{
    return host_is_loopback(strrchr(connection->origin, '/') + 1);
}

/* `text` stays NULL if the model leaves the key out. */
static bool fill(const char *key, const char *written, char **text, GError **error)
{
    if (!written)
        return true;
    *text = variables_fill(written, NULL, error);
    if (!*text) {
        g_prefix_error(error, "trino, %s: ", key);
        return false;
    }
    return (**text && !strpbrk(*text, "\r\n")) ||
           error_set(error, DAYBOOK_ERROR_MODEL, "trino, %s: it is empty or has a line break", key);
}

static bool set_address(TrinoConnection *connection, const TrinoSetting *setting, GError **error)
{
    g_autofree char *url = NULL;
    if (!fill("url", setting->url, &url, error))
        return false;
    connection->origin = origin_of(url);
    if (!connection->origin) {
        error_set(error, DAYBOOK_ERROR_MODEL,
                  "trino, url: it is not an http or https address without a user");
        return error_hint(error, "write it like https://trino.example:8443, and give `user` and `password`");
    }
    connection->statement_url = g_build_path("/", url, "v1/statement", NULL);
    if (is_on_loopback(connection))
        curl_easy_setopt(connection->curl, CURLOPT_NOPROXY, "*");
    else if ((setting->password || setting->token) && g_str_has_prefix(connection->origin, "http:")) {
        error_set(error, DAYBOOK_ERROR_MODEL, "trino: will not send a password or token in the clear to %s",
                  connection->origin);
        return error_hint(error, "use an https url");
    }
    return true;
}

static void add_header(TrinoConnection *connection, const char *name, const char *value)
{
    g_autofree char *line = g_strdup_printf("%s: %s", name, value);
    connection->headers = curl_slist_append(connection->headers, line);
}

static bool set_credentials(TrinoConnection *connection, const Model *model, GError **error)
{
    const TrinoSetting *setting = model->trino;
    g_autofree char *user = NULL, *password = NULL, *token = NULL, *ca_file = NULL;
    if (!fill("user", setting->user, &user, error) ||
        !fill("password", setting->password, &password, error) ||
        !fill("token", setting->token, &token, error) || !fill("ca_file", setting->ca_file, &ca_file, error))
        return false;
    const char *name = user ? user : "daybook";
    /* A token names its own user. */
    if (user || !token)
        add_header(connection, "X-Trino-User", name);
    if (token) {
        curl_easy_setopt(connection->curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
        curl_easy_setopt(connection->curl, CURLOPT_XOAUTH2_BEARER, token);
    } else if (password) {
        curl_easy_setopt(connection->curl, CURLOPT_USERNAME, name);
        curl_easy_setopt(connection->curl, CURLOPT_PASSWORD, password);
    }
    if (ca_file) {
        g_autofree char *path = g_canonicalize_filename(ca_file, model->folder);
        curl_easy_setopt(connection->curl, CURLOPT_CAINFO, path);
        curl_easy_setopt(connection->curl, CURLOPT_CAPATH, NULL);
    }
    return true;
}

/* Whatever the catalog's own settings, timestamps keep their microseconds and columns are found by name. */
static void set_session(TrinoConnection *connection, const TrinoSetting *setting)
{
    g_autofree char *catalog = g_ascii_strdown(setting->catalog, -1);
    g_autofree char *session = g_strdup_printf(
        "%s.timestamp_precision=MICROSECONDS,%s.parquet_use_column_names=true", catalog, catalog);
    add_header(connection, "X-Trino-Session", session);
    add_header(connection, "X-Trino-Source", "daybook");
    add_header(connection, "X-Trino-Time-Zone", "UTC");
    add_header(connection, "Content-Type", "text/plain; charset=utf-8");
    curl_easy_setopt(connection->curl, CURLOPT_HTTPHEADER, connection->headers);
}

static size_t keep_body(const char *bytes, G_GNUC_UNUSED size_t one, size_t length, void *data)
{
    GString *body = data;
    if (body->len + length > LARGEST_PAGE)
        return 0;
    g_string_append_len(body, bytes, (gssize)length);
    return length;
}

TrinoConnection *trino_connection_new(const Model *model, Budget *budget, const atomic_bool *is_stopping,
                                      GError **error)
{
    TrinoConnection *connection = g_new(TrinoConnection, 1);
    CURL *curl = curl_easy_init();
    *connection = (TrinoConnection){.budget = budget,
                                    .is_stopping = is_stopping,
                                    .transfers = curl_multi_init(),
                                    .curl = curl,
                                    .body = g_string_new(NULL)};
    if (!set_address(connection, model->trino, error) || !set_credentials(connection, model, error)) {
        trino_connection_free(connection);
        return NULL;
    }
    set_session(connection, model->trino);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "daybook/" DAYBOOK_VERSION);
    curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "gzip");
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, CONNECT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, REQUEST_MILLIS);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, keep_body);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, connection->body);
    return connection;
}

void trino_connection_free(TrinoConnection *connection)
{
    curl_easy_cleanup(connection->curl);
    curl_multi_cleanup(connection->transfers);
    curl_slist_free_all(connection->headers);
    g_string_free(connection->body, TRUE);
    g_free(connection->origin);
    g_free(connection->statement_url);
    g_free(connection);
}

static bool may_go_on(const TrinoConnection *connection, GError **error)
{
    if (atomic_load(connection->is_stopping))
        return error_set(error, DAYBOOK_ERROR_CANCELLED, "cancelled");
    return budget_check(connection->budget, error);
}

/* It ends early if the work may not go on. */
static CURLcode transfer(TrinoConnection *connection)
{
    g_string_truncate(connection->body, 0);
    curl_multi_add_handle(connection->transfers, connection->curl);
    int running = 0, queued;
    while (may_go_on(connection, NULL) && !curl_multi_perform(connection->transfers, &running) && running)
        curl_multi_poll(connection->transfers, NULL, 0, POLL_MILLIS, NULL);
    const CURLMsg *done = curl_multi_info_read(connection->transfers, &queued);
    CURLcode code = done ? done->data.result : CURLE_ABORTED_BY_CALLBACK;
    curl_multi_remove_handle(connection->transfers, connection->curl);
    return code;
}

/* Both requests may be repeated: a posted statement starts only when its first page is asked for. */
static bool may_pass(CURLcode code, long status)
{
    if (code == CURLE_OK)
        return status == 429 || status == 502 || status == 503 || status == 504;
    return code == CURLE_SEND_ERROR || code == CURLE_RECV_ERROR || code == CURLE_GOT_NOTHING ||
           code == CURLE_PARTIAL_FILE;
}

static void pause_after(const TrinoConnection *connection, int attempt)
{
    curl_off_t asked = 0;
    curl_easy_getinfo(connection->curl, CURLINFO_RETRY_AFTER, &asked);
    int64_t millis = MAX(MIN(asked, LONGEST_PAUSE_SECONDS) * 1000, FIRST_PAUSE_MILLIS << attempt);
    for (; millis > 0 && may_go_on(connection, NULL); millis -= POLL_MILLIS)
        g_usleep(POLL_MILLIS * 1000UL);
}

/* The body is left out, as a proxy's may repeat the request's headers. */
static bool explain(const TrinoConnection *connection, CURLcode code, long status, GError **error)
{
    if (code == CURLE_WRITE_ERROR)
        return error_set(error, DAYBOOK_ERROR_LIMIT, "Trino sent a page of more than %zu MB",
                         LARGEST_PAGE >> 20);
    if (code != CURLE_OK) {
        error_set(error, DAYBOOK_ERROR_UNREACHABLE, "cannot reach Trino at %s: %s", connection->origin,
                  curl_easy_strerror(code));
        return error_hint(error, "check `url` and `ca_file` under `trino:`, or use --engine duckdb");
    }
    error_set(error, may_pass(code, status) ? DAYBOOK_ERROR_UNREACHABLE : DAYBOOK_ERROR_FAILED,
              "Trino at %s answered with status %ld", connection->origin, status);
    if (status == 401 || status == 403)
        error_hint(error, "check `user`, and `password` or `token`, under `trino:`");
    return false;
}

static const GString *request(TrinoConnection *connection, GError **error)
{
    for (int attempt = 0;; attempt++) {
        CURLcode code = transfer(connection);
        long status = 0;
        curl_easy_getinfo(connection->curl, CURLINFO_RESPONSE_CODE, &status);
        if (code == CURLE_OK && status == 200)
            return connection->body;
        if (!may_go_on(connection, error))
            return NULL;
        if (attempt + 1 == MOST_ATTEMPTS || !may_pass(code, status)) {
            explain(connection, code, status, error);
            return NULL;
        }
        pause_after(connection, attempt);
    }
}

const GString *trino_connection_post(TrinoConnection *connection, const char *sql, GError **error)
{
    curl_easy_setopt(connection->curl, CURLOPT_URL, connection->statement_url);
    curl_easy_setopt(connection->curl, CURLOPT_POSTFIELDS, sql);
    return request(connection, error);
}

static bool aim_at(TrinoConnection *connection, const char *url, GError **error)
{
    g_autofree char *origin = origin_of(url);
    if (g_strcmp0(origin, connection->origin) != 0) {
        error_set(error, DAYBOOK_ERROR_FAILED, "Trino at %s sent daybook on to %s, which it will not follow",
                  connection->origin, origin ? origin : "another kind of address");
        return error_hint(error, "behind a proxy, set http-server.process-forwarded=true in Trino");
    }
    curl_easy_setopt(connection->curl, CURLOPT_URL, url);
    curl_easy_setopt(connection->curl, CURLOPT_HTTPGET, 1L);
    return true;
}

const GString *trino_connection_get(TrinoConnection *connection, const char *url, GError **error)
{
    return aim_at(connection, url, error) ? request(connection, error) : NULL;
}

void trino_connection_delete(TrinoConnection *connection, const char *url)
{
    if (!aim_at(connection, url, NULL))
        return;
    CURL *once = curl_easy_duphandle(connection->curl);
    curl_easy_setopt(once, CURLOPT_CUSTOMREQUEST, "DELETE");
    curl_easy_setopt(once, CURLOPT_TIMEOUT_MS, DELETE_MILLIS);
    curl_easy_perform(once);
    curl_easy_cleanup(once);
}
