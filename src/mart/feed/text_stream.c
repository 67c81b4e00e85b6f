#include "mart/feed/text_stream.h"

#include <errno.h>
#include <string.h>
#include <zlib.h>

struct TextStream {
    const Input *input;
    gzFile file;
    const char *encoding; /* NULL for UTF-8, which is passed on as it is */
    bool is_marked;
    GIConv converter;
    char *at, *end; /* what is left in `raw` */
    char raw[1 << 16];
};

static bool read_raw(TextStream *stream, char **at, const char *end, GError **error)
{
    int count = gzread(stream->file, *at, (unsigned)(end - *at));
    *at += MAX(count, 0);
    int code;
    gzerror(stream->file, &code);
    if (code == Z_OK)
        return true;
    if (code == Z_ERRNO)
        return error_set(error, DAYBOOK_ERROR_INPUT, "cannot read %s: %s", stream->input->name,
                         g_strerror(errno));
    error_set(error, DAYBOOK_ERROR_INPUT, "%s is half-written or damaged: its gzip data is incomplete",
              stream->input->name);
    return error_hint(error, "run `daybook refresh` again when the file is complete");
}

static void take_mark(TextStream *stream)
{
    static const struct {
        const char *bytes;
        int length;
        const char *encoding;
    } marks[] = {{"\xef\xbb\xbf", 3, NULL},
                 {"\xff\xfe\0\0", 4, "UTF-32LE"},
                 {"\0\0\xfe\xff", 4, "UTF-32BE"},
                 {"\xff\xfe", 2, "UTF-16LE"},
                 {"\xfe\xff", 2, "UTF-16BE"}};
    for (size_t i = 0; i < G_N_ELEMENTS(marks) && !stream->is_marked; i++) {
        stream->is_marked = stream->end - stream->at >= marks[i].length &&
                            memcmp(stream->at, marks[i].bytes, (size_t)marks[i].length) == 0;
        if (stream->is_marked) {
            stream->at += marks[i].length;
            stream->encoding = marks[i].encoding;
        }
    }
}

static bool check_is_text(const TextStream *stream, GError **error)
{
    size_t size = (size_t)(stream->end - stream->at);
    if (size >= 4 && memcmp(stream->at, "\x28\xb5\x2f\xfd", 4) == 0) {
        error_set(error, DAYBOOK_ERROR_INPUT, "%s is compressed with zstd", stream->input->name);
        return error_hint(error, "save it as CSV, which may be gzipped, as xlsx or as Parquet");
    }
    if (stream->encoding || !memchr(stream->at, 0, MIN(size, 2)))
        return true;
    error_set(error, DAYBOOK_ERROR_INPUT, "%s is not UTF-8 text", stream->input->name);
    return error_hint(error, "if it is text, state its `encoding`, such as UTF-16LE, beside `files`");
}

static bool start_converter(TextStream *stream, GError **error)
{
    if (!stream->encoding)
        return true;
    GIConv converter = g_iconv_open("UTF-8", stream->encoding);
    if ((intptr_t)converter == -1)
        return error_from_errno(error, "convert from", stream->encoding);
    stream->converter = converter;
    return true;
}

TextStream *text_stream_open(const Input *input, GError **error)
{
    g_autoptr(TextStream) stream = g_new0(TextStream, 1);
    stream->input = input;
    stream->encoding = input->notation ? input->notation->encoding : NULL;
    stream->at = stream->end = stream->raw;
    stream->file = gzopen(input->path, "rbe");
    if (!stream->file) {
        error_set(error, DAYBOOK_ERROR_INPUT, "cannot read %s: %s", input->name, g_strerror(errno));
        return NULL;
    }
    if (!read_raw(stream, &stream->end, stream->raw + 4, error))
        return NULL;
    take_mark(stream);
    return check_is_text(stream, error) && start_converter(stream, error) ? g_steal_pointer(&stream) : NULL;
}

void text_stream_close(TextStream *stream)
{
    if (stream->file)
        gzclose(stream->file);
    if (stream->converter)
        g_iconv_close(stream->converter);
    g_free(stream);
}

static StreamState refuse_bytes(const TextStream *stream, GError **error)
{
    error_set(error, DAYBOOK_ERROR_INPUT, "the bytes are not %s", stream->encoding);
    error_hint(error, stream->is_marked ? "the file may be half-written or damaged"
                                        : "correct the `encoding` beside `files`");
    return STREAM_BAD_BYTES;
}

static StreamState read_converted(TextStream *stream, char **at, const char *end, GError **error)
{
    for (size_t room = (size_t)(end - *at);;) {
        size_t left = (size_t)(stream->end - stream->at);
        if (g_iconv(stream->converter, &stream->at, &left, at, &room) == (gsize)-1 && errno != EINVAL)
            return errno == E2BIG ? STREAM_MORE : refuse_bytes(stream, error);
        stream->at = memmove(stream->raw, stream->at, left);
        stream->end = stream->raw + left;
        if (!read_raw(stream, &stream->end, stream->raw + sizeof stream->raw, error))
            return STREAM_FAILED;
        if (stream->end > stream->raw + left)
            continue;
        if (left)
            return refuse_bytes(stream, error);
        /* Some encodings hold a letter back, in case an accent follows. */
        return g_iconv(stream->converter, NULL, NULL, at, &room) == (gsize)-1 ? STREAM_MORE : STREAM_ENDED;
    }
}

StreamState text_stream_read(TextStream *stream, char **at, const char *end, GError **error)
{
    if (stream->converter)
        return read_converted(stream, at, end, error);
    while (stream->at < stream->end && *at < end)
        *(*at)++ = *stream->at++;
    if (!read_raw(stream, at, end, error))
        return STREAM_FAILED;
    return *at < end ? STREAM_ENDED : STREAM_MORE;
}

bool text_stream_jump(TextStream *stream, double share)
{
    z_off_t offset = (z_off_t)(share * (double)input_stamp_size(stream->input->stamp));
    return !stream->converter && gzdirect(stream->file) && gzseek(stream->file, offset, SEEK_SET) >= 0;
}
