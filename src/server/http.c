#include "server/http.h"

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

Reply reply_with_header(Reply reply, const char *name, const char *value)
{
    if (reply.response)
        MHD_add_response_header(reply.response, name, value);
    return reply;
}

Reply reply_static(unsigned status, const char *content_type, const void *bytes, size_t size)
{
    Reply reply = {status, MHD_create_response_from_buffer(size, (void *)bytes, MHD_RESPMEM_PERSISTENT),
                   size};
    return reply_with_header(reply, "Content-Type", content_type);
}

Reply reply_text(unsigned status, const char *content_type, GString *text)
{
    size_t size = text->len;
    char *bytes = g_string_free(text, FALSE);
    Reply reply = {status, MHD_create_response_from_buffer_with_free_callback(size, bytes, g_free), size};
    return reply_with_header(reply, "Content-Type", content_type);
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

Reply reply_refusal(unsigned status, const char *message, const char *hint)
{
    return reply_document(status, json_pack("{s{soso}}", "error", "message", valid_string(message), "hint",
                                            valid_string(hint)));
}

static unsigned status_of(const GError *error)
{
    switch (error->domain == DAYBOOK_ERROR ? error->code : DAYBOOK_ERROR_FAILED) {
    case DAYBOOK_ERROR_USAGE:
    case DAYBOOK_ERROR_QUERY:
    case DAYBOOK_ERROR_LIMIT:
        return MHD_HTTP_BAD_REQUEST;
    case DAYBOOK_ERROR_DENIED:
        return MHD_HTTP_FORBIDDEN;
    case DAYBOOK_ERROR_STALE:
    case DAYBOOK_ERROR_BUSY:
    case DAYBOOK_ERROR_CANCELLED:
        return MHD_HTTP_SERVICE_UNAVAILABLE;
    default:
        return MHD_HTTP_INTERNAL_SERVER_ERROR;
    }
}

Reply reply_error(const GError *error)
{
    /* A server keeps the model that it started with, so a refresh alone may not mend this. */
    if (g_error_matches(error, DAYBOOK_ERROR, DAYBOOK_ERROR_STALE))
        return reply_refusal(
            status_of(error), error->message,
            "run `daybook refresh`; if daybook.yaml has changed, also restart `daybook serve`");
    return reply_refusal(status_of(error), error->message, error_get_hint(error));
}

enum MHD_Result reply_send(Reply reply, struct MHD_Connection *connection)
{
    if (!reply.response)
        return MHD_NO;
    if (!MHD_get_response_header(reply.response, "Cache-Control"))
        reply_with_header(reply, "Cache-Control", "no-store");
    if (reply.status == MHD_HTTP_UNAUTHORIZED)
        reply_with_header(reply, "WWW-Authenticate", "Bearer");
    reply_with_header(reply, "Content-Security-Policy",
                      "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'");
    reply_with_header(reply, "X-Content-Type-Options", "nosniff");
    reply_with_header(reply, "Referrer-Policy", "same-origin");
    enum MHD_Result queued = MHD_queue_response(connection, reply.status, reply.response);
    MHD_destroy_response(reply.response);
    return queued;
}
