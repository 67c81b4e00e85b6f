#include "server/http.h"

#include <poll.h>
#include <string.h>
#include <zlib.h>

#define SMALLEST_COMPRESSED 4096
/* zlib's largest window, and a gzip header. */
#define GZIP_WINDOW (15 + 16)

const char *request_header(const Request *request, const char *name)
{
    return MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

const char *request_cookie(const Request *request, const char *name)
{
    return MHD_lookup_connection_value(request->connection, MHD_COOKIE_KIND, name);
}

const char *request_parameter(const Request *request, const char *name)
{
    return MHD_lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND, name);
}

bool request_only_reads(const Request *request)
{
    return g_str_equal(request->method, "GET") || g_str_equal(request->method, "HEAD");
}

const char *request_bearer(const Request *request)
{
    static const char scheme[] = "Bearer ";
    const char *authorization = request_header(request, "Authorization");
    bool is_bearer = authorization && g_ascii_strncasecmp(authorization, scheme, strlen(scheme)) == 0;
    return is_bearer ? authorization + strlen(scheme) : NULL;
}

json_t *request_read_body(const Request *request, const char *shape, GError **error, const char *format, ...)
{
    const GString *text = request->body;
    json_auto_t *body = text->len <= REQUEST_SHORT_BODY
                            ? json_loadb(text->str, text->len, JSON_REJECT_DUPLICATES, NULL)
                            : NULL;
    va_list arguments;
    va_start(arguments, format);
    bool fits = body && json_vunpack_ex(body, NULL, JSON_STRICT, format, arguments) == 0;
    va_end(arguments);
    if (fits)
        return json_incref(body);
    error_set(error, DAYBOOK_ERROR_USAGE, "the body is not what this route takes");
    error_hint(error, "send %s, in at most 1 MB of JSON", shape);
    return NULL;
}

int client_socket(struct MHD_Connection *connection)
{
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

bool client_has_gone(struct MHD_Connection *connection)
{
    return poll(&(struct pollfd){.fd = client_socket(connection), .events = POLLRDHUP}, 1, 0) > 0;
}

Reply reply_with_header(Reply reply, const char *name, const char *value)
{
    if (reply.response)
        MHD_add_response_header(reply.response, name, value);
    return reply;
}

Reply reply_static(unsigned status, const char *content_type, const void *bytes, size_t size)
{
    Reply reply = {status, MHD_create_response_from_buffer(size, (void *)bytes, MHD_RESPMEM_PERSISTENT), size,
                   NULL};
    return reply_with_header(reply, "Content-Type", content_type);
}

Reply reply_text(unsigned status, const char *content_type, GString *text)
{
    size_t size = text->len;
    char *bytes = g_string_free(text, FALSE);
    Reply reply = {status, MHD_create_response_from_buffer_with_free_callback(size, bytes, g_free), size,
                   NULL};
    return reply_with_header(reply, "Content-Type", content_type);
}

static GString *gzip(const GString *text)
{
    z_stream stream = {.next_in = (Bytef *)text->str, .avail_in = (uInt)text->len};
    if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW, MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY) !=
        Z_OK)
        return NULL;
    g_autoptr(GString) packed = g_string_set_size(g_string_new(NULL), deflateBound(&stream, text->len));
    stream.next_out = (Bytef *)packed->str;
    stream.avail_out = (uInt)packed->len;
    bool is_whole = deflate(&stream, Z_FINISH) == Z_STREAM_END && stream.total_in == text->len;
    deflateEnd(&stream);
    return is_whole ? g_string_truncate(g_steal_pointer(&packed), stream.total_out) : NULL;
}

Reply reply_compressible(const Request *request, const char *content_type, GString *text)
{
    const char *accepted = request_header(request, "Accept-Encoding");
    bool pays = request->is_secure && text->len >= SMALLEST_COMPRESSED && accepted &&
                strstr(accepted, "gzip") && !strstr(accepted, "q=0");
    GString *packed = pays ? gzip(text) : NULL;
    if (!packed)
        return reply_text(MHD_HTTP_OK, content_type, text);
    g_string_free(text, TRUE);
    Reply reply =
        reply_with_header(reply_text(MHD_HTTP_OK, content_type, packed), "Content-Encoding", "gzip");
    return reply_with_header(reply, "Vary", "Accept-Encoding");
}

Reply reply_done(void)
{
    return reply_static(MHD_HTTP_NO_CONTENT, "text/plain", "", 0);
}

Reply reply_see_other(const char *prefix, const char *path)
{
    g_autofree char *location = g_strconcat(prefix, path, NULL);
    return reply_with_header(reply_static(MHD_HTTP_SEE_OTHER, "text/plain", "", 0), "Location", location);
}

Reply reply_json(unsigned status, GString *json)
{
    return reply_text(status, "application/json", json);
}

static json_t *valid_string(const char *text)
{
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    return valid ? json_string(valid) : json_null();
}

static int append_bytes(const char *bytes, size_t size, void *text)
{
    g_string_append_len(text, bytes, (gssize)size);
    return 0;
}

Reply reply_document(unsigned status, json_t *document)
{
    GString *text = g_string_new(NULL);
    json_dump_callback(document, append_bytes, text, JSON_COMPACT);
    json_decref(document);
    return reply_json(status, g_string_append_c(text, '\n'));
}

json_t *complaint_to_json(const char *message, const char *hint)
{
    return json_pack("{soso}", "message", valid_string(message), "hint", valid_string(hint));
}

Reply reply_refusal(unsigned status, const char *message, const char *hint)
{
    return reply_document(status, json_pack("{so}", "error", complaint_to_json(message, hint)));
}

static unsigned status_of(const GError *error)
{
    switch (error->domain == DAYBOOK_ERROR ? error->code : DAYBOOK_ERROR_FAILED) {
    case DAYBOOK_ERROR_USAGE:
    case DAYBOOK_ERROR_QUERY:
    case DAYBOOK_ERROR_LIMIT:
        return MHD_HTTP_BAD_REQUEST;
    case DAYBOOK_ERROR_ARCHIVED:
        return MHD_HTTP_CONFLICT;
    case DAYBOOK_ERROR_DENIED:
        return MHD_HTTP_FORBIDDEN;
    case DAYBOOK_ERROR_UNKNOWN:
        return MHD_HTTP_NOT_FOUND;
    case DAYBOOK_ERROR_STALE:
    case DAYBOOK_ERROR_UNBUILT:
    case DAYBOOK_ERROR_DIRECTORY:
    case DAYBOOK_ERROR_BUSY:
    case DAYBOOK_ERROR_CANCELLED:
        return MHD_HTTP_SERVICE_UNAVAILABLE;
    default:
        return MHD_HTTP_INTERNAL_SERVER_ERROR;
    }
}

/* The cause may name files and hosts, so it is kept for the log and for administrators. */
static Reply reply_discreetly(const GError *cause, const char *message, const char *hint)
{
    Reply reply = reply_refusal(status_of(cause), message, hint);
    reply.cause = g_error_copy(cause);
    return reply;
}

Reply reply_error(const GError *error)
{
    if (g_error_matches(error, DAYBOOK_ERROR, DAYBOOK_ERROR_STALE))
        return reply_discreetly(error, "the model has changed, and this cube is not yet rebuilt for it",
                                "an administrator must run `daybook refresh`");
    if (g_error_matches(error, DAYBOOK_ERROR, DAYBOOK_ERROR_UNBUILT))
        return reply_discreetly(error, "this cube has lost a file, and is being rebuilt", "try again soon");
    if (g_error_matches(error, DAYBOOK_ERROR, DAYBOOK_ERROR_DIRECTORY))
        return reply_discreetly(error, "the directory of users cannot be reached",
                                "try again soon; an administrator can read the cause in the server's log");
    if (status_of(error) == MHD_HTTP_INTERNAL_SERVER_ERROR)
        return reply_discreetly(error, "the server failed", "an administrator can read the cause in its log");
    json_t *complaint = complaint_to_json(error->message, error_get_hint(error));
    if (error->code == DAYBOOK_ERROR_ARCHIVED)
        json_object_set_new(complaint, "archived", json_true());
    return reply_document(status_of(error), json_pack("{so}", "error", complaint));
}

Reply reply_with_cause(Reply reply)
{
    if (!reply.cause)
        return reply;
    Reply explained = reply_refusal(reply.status, reply.cause->message, error_get_hint(reply.cause));
    reply_clear(&reply);
    return explained;
}

static void add_usual_headers(Reply reply, const Request *request)
{
    static const char *const headers[][2] = {
        {"Cache-Control", "no-store"},
        {"Content-Security-Policy", "default-src 'self'; object-src 'none'; base-uri 'none'; form-action "
                                    "'self'; frame-ancestors 'none'"},
        {"Cross-Origin-Opener-Policy", "same-origin"},
        {"Cross-Origin-Resource-Policy", "same-origin"},
        {"Referrer-Policy", "same-origin"},
        {"X-Content-Type-Options", "nosniff"},
        {"X-Frame-Options", "DENY"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(headers); i++)
        if (!MHD_get_response_header(reply.response, headers[i][0]))
            reply_with_header(reply, headers[i][0], headers[i][1]);
    if (request->is_secure)
        reply_with_header(reply, "Strict-Transport-Security", "max-age=31536000");
    if (reply.status == MHD_HTTP_UNAUTHORIZED)
        reply_with_header(reply, "WWW-Authenticate", "Bearer");
}

enum MHD_Result reply_send(Reply reply, const Request *request)
{
    enum MHD_Result queued = MHD_NO;
    if (reply.response) {
        add_usual_headers(reply, request);
        queued = MHD_queue_response(request->connection, reply.status, reply.response);
    }
    reply_clear(&reply);
    return queued;
}

void reply_clear(Reply *reply)
{
    g_clear_pointer(&reply->response, MHD_destroy_response);
    g_clear_error(&reply->cause);
}
