#include "history/s3_client.h"

#include "base/file.h"
#include "history/history_file.h"
#include "history/s3_failure.h"

#include <curl/curl.h>
#include <unistd.h>

#define CONNECT_SECONDS 3L
#define STALL_SECONDS 20L
#define MOST_RETRIES 3
#define FIRST_PAUSE_MICROS 50000
#define MOST_REPLY_BYTES 16384
#define BUFFER_BYTES (256L * 1024)

struct S3Client {
    char *bucket;
    S3Access *access;
    GError *unusable;  /* why there is no access */
    GAsyncQueue *idle; /* of CURL, each with its connection */
    atomic_uint retries;
};

/* One try of a request. */
typedef struct {
    const S3Request *request;
    CURL *curl;
    off_t offset; /* in the request's file */
    bool is_too_long;
    GError *local; /* what went wrong with that file */
    S3Outcome outcome;
} S3Try;

static void s3_try_clear(S3Try *try)
{
    g_clear_error(&try->local);
    g_string_free(try->outcome.reply, true);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(S3Try, s3_try_clear)

S3Client *s3_client_new(const HistorySetting *setting, const char *bucket, const char *folder)
{
    S3Client *client = g_new0(S3Client, 1);
    client->bucket = g_strdup(bucket);
    client->access = s3_access_new(setting, bucket, folder, &client->unusable);
    client->idle = g_async_queue_new_full(curl_easy_cleanup);
    curl_global_init(CURL_GLOBAL_DEFAULT);
    return client;
}

void s3_client_free(S3Client *client)
{
    g_async_queue_unref(client->idle);
    g_clear_pointer(&client->access, s3_access_free);
    g_clear_error(&client->unusable);
    g_free(client->bucket);
    g_free(client);
}

unsigned s3_client_retries(const S3Client *client)
{
    return client->retries;
}

static size_t receive(char *bytes, G_GNUC_UNUSED size_t one, size_t size, void *data)
{
    S3Try *try = data;
    const S3Request *request = try->request;
    curl_easy_getinfo(try->curl, CURLINFO_RESPONSE_CODE, &try->outcome.status);
    if (request->action != S3_GET || try->outcome.status != 200) {
        GString *reply = try->outcome.reply;
        g_string_append_len(reply, bytes, (gssize)MIN(size, MOST_REPLY_BYTES - reply->len));
        return size;
    }
    try->offset += (off_t)size;
    try->is_too_long = try->offset > request->bytes;
    return !try->is_too_long && file_write_all(request->fd, bytes, size, request->path, &try->local) ? size
                                                                                                     : 0;
}

static size_t supply(char *bytes, size_t one, size_t most, void *data)
{
    S3Try *try = data;
    ssize_t size = pread(try->request->fd, bytes, one * most, try->offset);
    if (size < 0) {
        error_from_errno(&try->local, "read", try->request->path);
        return CURL_READFUNC_ABORT;
    }
    try->offset += size;
    return (size_t)size;
}

/* libcurl starts again by itself if a connection that it kept has died. */
static int rewind_supply(void *data, curl_off_t offset, G_GNUC_UNUSED int origin)
{
    ((S3Try *)data)->offset = offset;
    return CURL_SEEKFUNC_OK;
}

static bool is_abandoned(const S3Request *request)
{
    return request->abandon && *request->abandon;
}

static int watch(void *data, G_GNUC_UNUSED curl_off_t a, G_GNUC_UNUSED curl_off_t b,
                 G_GNUC_UNUSED curl_off_t c, G_GNUC_UNUSED curl_off_t d)
{
    return is_abandoned(((S3Try *)data)->request);
}

/* libcurl signs the path as it is given, so it must be escaped in exactly S3's way. */
static char *with_escaped_key(const char *start, const char *key)
{
    return g_string_free(g_string_append_uri_escaped(g_string_new(start), key, "/", false), false);
}

static struct curl_slist *add_header(struct curl_slist *headers, const char *name, const char *value)
{
    g_autofree char *line = value ? g_strconcat(name, ": ", value, NULL) : NULL;
    return line ? curl_slist_append(headers, line) : headers;
}

static struct curl_slist *headers_of(const S3Client *client, const S3Request *request)
{
    g_autofree char *bucket = g_strconcat("/", client->bucket, "/", NULL);
    g_autofree char *source = request->source ? with_escaped_key(bucket, request->source) : NULL;
    /* The signature covers what is put through its MD5. */
    struct curl_slist *headers = add_header(NULL, "x-amz-content-sha256", "UNSIGNED-PAYLOAD");
    headers = add_header(headers, "Content-MD5", request->md5);
    headers = add_header(headers, "x-amz-copy-source", source);
    return add_header(headers, "x-amz-security-token", client->access->session_token);
}

static void set_access(CURL *curl, const S3Access *access, const char *key)
{
    g_autofree char *url = with_escaped_key(access->url, key);
    g_autofree char *scope = g_strconcat("aws:amz:", access->region, ":s3", NULL);
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_AWS_SIGV4, scope);
    curl_easy_setopt(curl, CURLOPT_USERNAME, access->access_key);
    curl_easy_setopt(curl, CURLOPT_PASSWORD, access->secret_key);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "daybook/" DAYBOOK_VERSION);
    if (access->ca_file) {
        curl_easy_setopt(curl, CURLOPT_CAINFO, access->ca_file);
        curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
    }
}

static void set_transfer(S3Try *try)
{
    CURL *curl = try->curl;
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, CONNECT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, STALL_SECONDS);
    curl_easy_setopt(curl, CURLOPT_BUFFERSIZE, BUFFER_BYTES);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, try);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, watch);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, try);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
}

static void set_action(S3Try *try)
{
    CURL *curl = try->curl;
    if (try->request->action == S3_DELETE)
        curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, "DELETE");
    if (try->request->action != S3_PUT && try->request->action != S3_COPY)
        return;
    curl_easy_setopt(curl, CURLOPT_UPLOAD, 1L);
    curl_easy_setopt(curl, CURLOPT_INFILESIZE_LARGE, (curl_off_t)try->request->bytes);
    curl_easy_setopt(curl, CURLOPT_READFUNCTION, supply);
    curl_easy_setopt(curl, CURLOPT_READDATA, try);
    curl_easy_setopt(curl, CURLOPT_SEEKFUNCTION, rewind_supply);
    curl_easy_setopt(curl, CURLOPT_SEEKDATA, try);
}

static void perform(S3Client *client, S3Try *try)
{
    const S3Request *request = try->request;
    if (request->action == S3_GET &&
        (ftruncate(request->fd, 0) != 0 || lseek(request->fd, 0, SEEK_SET) != 0)) {
        error_from_errno(&try->local, "write", request->path);
        return;
    }
    CURL *idle = g_async_queue_try_pop(client->idle);
    try->curl = idle ? idle : curl_easy_init();
    struct curl_slist *headers = headers_of(client, request);
    curl_easy_setopt(try->curl, CURLOPT_HTTPHEADER, headers);
    set_access(try->curl, client->access, request->key);
    set_transfer(try);
    set_action(try);
    try->outcome.code = curl_easy_perform(try->curl);
    curl_easy_getinfo(try->curl, CURLINFO_RESPONSE_CODE, &try->outcome.status);
    curl_easy_reset(try->curl);
    curl_slist_free_all(headers);
    g_async_queue_push_front(client->idle, try->curl);
}

static bool fail(const S3Client *client, S3Try *try, GError **error)
{
    static const char *const verbs[] = {"read", "write", "copy", "delete"};
    const S3Request *request = try->request;
    g_autofree char *address =
        g_strconcat("s3://", client->bucket, "/", request->source ? request->source : request->key, NULL);
    if (try->local) {
        g_propagate_error(error, g_steal_pointer(&try->local));
        return false;
    }
    if (try->is_too_long)
        return history_file_differs(address, error);
    if (s3_outcome_is_missing(&try->outcome))
        return history_file_missing(address, error);
    return s3_outcome_fail(&try->outcome, client->access, verbs[request->action], address, error);
}

bool s3_client_send(S3Client *client, const S3Request *request, GError **error)
{
    if (!client->access) {
        g_propagate_error(error, g_error_copy(client->unusable));
        return false;
    }
    for (unsigned retries = 0;; retries++, client->retries++) {
        g_auto(S3Try) try = {request, .outcome.reply = g_string_new(NULL)};
        perform(client, &try);
        if (!try.local && s3_outcome_is_success(&try.outcome))
            return true;
        /* A wait that ran out has already taken seconds. */
        unsigned most = try.outcome.code == CURLE_OPERATION_TIMEDOUT ? 1 : MOST_RETRIES;
        if (try.local || try.is_too_long || !s3_outcome_may_pass(&try.outcome) || retries >= most ||
            is_abandoned(request))
            return fail(client, &try, error);
        g_usleep((gulong)FIRST_PAUSE_MICROS << (2 * retries));
    }
}
