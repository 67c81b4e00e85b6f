/* POST /api/v1/export. The status is sent before most rows are known, so an export that cannot go on breaks
 * its connection, and the client never sees the end of the transfer. */
#include "engine/export.h"
#include "query/output.h"
#include "server/log.h"
#include "server/site.h"

#include <string.h>

#define BLOCK_BYTES 65536
/* How often a chunk that the queue refuses is asked for, a second apart. */
#define MOST_TRIES 30

typedef struct {
    Site *site;
    Edition *edition;
    Visitor *visitor;
    struct MHD_Connection *connection;
    size_t *streamed;
    Export *export;
    Result *first; /* which has the totals */
    GString *text; /* of the latest chunk */
    size_t sent;   /* of that */
} Stream;

static void stream_free(void *data)
{
    Stream *stream = data;
    quota_give_back(stream->site->exports, stream->visitor->name, 1);
    g_string_free(stream->text, TRUE);
    g_clear_pointer(&stream->first, result_free);
    export_free(stream->export);
    visitor_free(stream->visitor);
    edition_unref(stream->edition);
    g_free(stream);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stream, stream_free)

static bool fetch_chunk(Stream *stream, GError **error)
{
    g_autoptr(Budget) budget = site_budget(stream->site, stream->edition->model, stream->connection);
    Asker asker = {.user = stream->visitor->user, .budget = budget, .queue = stream->site->queue};
    g_autoptr(Result) chunk = export_next(stream->export, &asker, error);
    if (!chunk)
        return false;
    stream->sent = 0;
    output_csv_chunk(g_string_truncate(stream->text, 0), stream->first ? stream->first : chunk, chunk,
                     export_is_done(stream->export));
    if (!stream->first)
        stream->first = g_steal_pointer(&chunk);
    return true;
}

static bool fetch_patiently(Stream *stream, GError **error)
{
    for (int tries = 1; !fetch_chunk(stream, error); tries++) {
        if (tries == MOST_TRIES || !g_error_matches(*error, DAYBOOK_ERROR, DAYBOOK_ERROR_BUSY))
            return false;
        g_clear_error(error);
        g_usleep(G_USEC_PER_SEC);
    }
    return true;
}

static bool have_same_rights(const User *a, const User *b)
{
    return g_strv_equal((const char **)a->roles, (const char **)b->roles) &&
           json_equal(a->attributes, b->attributes);
}

static bool check_rights(const Stream *stream, GError **error)
{
    g_autoptr(Edition) edition = editions_take(stream->site->editions, stream->site->gate, error);
    if (!edition)
        return false;
    if (edition != stream->edition)
        return error_set(error, DAYBOOK_ERROR_DENIED, "the model has changed");
    g_autoptr(User) user = gate_readmit(stream->site->gate, edition->model, stream->visitor);
    return (user && have_same_rights(user, stream->visitor->user)) ||
           error_set(error, DAYBOOK_ERROR_DENIED, "the rights of %s have changed or ended",
                     stream->visitor->name);
}

/* A slow client takes long over one chunk, so its rights are checked for each block. */
static ssize_t read_block(void *data, G_GNUC_UNUSED uint64_t position, char *block, size_t room)
{
    Stream *stream = data;
    g_autoptr(GError) error = NULL;
    bool needs_chunk = stream->sent == stream->text->len;
    if (needs_chunk && export_is_done(stream->export))
        return MHD_CONTENT_READER_END_OF_STREAM;
    if ((needs_chunk && !fetch_patiently(stream, &error)) || !check_rights(stream, &error)) {
        log_error("an export was broken off", error);
        return MHD_CONTENT_READER_END_WITH_ERROR;
    }
    size_t size = MIN(room, stream->text->len - stream->sent);
    memcpy(block, stream->text->str + stream->sent, size);
    stream->sent += size;
    *stream->streamed += size;
    return (ssize_t)size;
}

static Stream *stream_new(const Visit *visit, const json_t *query)
{
    Stream *stream = g_new(Stream, 1);
    *stream = (Stream){.site = visit->site,
                       .edition = edition_ref(visit->edition),
                       .visitor = visitor_copy(visit->visitor),
                       .connection = visit->request->connection,
                       .streamed = visit->streamed,
                       .export = export_new(visit->engine, query),
                       .text = g_string_new(NULL)};
    return stream;
}

static Reply reply_stream(Stream *stream, const CubeModel *cube)
{
    g_autofree char *rows = g_strdup_printf("%" G_GINT64_FORMAT, export_count(stream->export));
    g_autofree char *disposition = g_strdup_printf("attachment; filename=\"%s.csv\"", cube->name);
    bool is_narrowed = stream->first->is_narrowed;
    Reply reply = {.status = MHD_HTTP_OK,
                   .response = MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, BLOCK_BYTES, read_block,
                                                                 stream, stream_free)};
    reply_with_header(reply, "Content-Type", "text/csv; charset=utf-8");
    reply_with_header(reply, "Content-Disposition", disposition);
    reply_with_header(reply, "Daybook-Rows", rows);
    if (is_narrowed)
        reply_with_header(reply, "Daybook-Narrowed", "true");
    /* Else nginx takes the whole export onto its disk, where a revoked right no longer stops it. */
    return reply_with_header(reply, "X-Accel-Buffering", "no");
}

Reply answer_export(const Visit *visit)
{
    const Request *request = visit->request;
    if (g_str_equal(request->version, MHD_HTTP_VERSION_1_0))
        return reply_refusal(MHD_HTTP_HTTP_VERSION_NOT_SUPPORTED,
                             "over HTTP/1.0 a broken export would look complete",
                             "use HTTP/1.1; in nginx, set `proxy_http_version 1.1`");
    g_autoptr(GError) error = NULL;
    json_auto_t *query = query_read_json(request->body->str, request->body->len, &error);
    if (!query)
        return reply_error(error);
    if (!quota_take(visit->site->exports, visit->visitor->name, 1))
        return reply_refusal(MHD_HTTP_TOO_MANY_REQUESTS, "too many exports are running",
                             "wait for one of them to end");
    g_autoptr(Stream) stream = stream_new(visit, query);
    if (!fetch_chunk(stream, &error) ||
        !record_query(visit, AUDIT_EXPORT, query, stream->first->dates, export_count(stream->export), &error))
        return reply_error(error);
    return reply_stream(g_steal_pointer(&stream), query_cube(visit->model, query, NULL));
}
