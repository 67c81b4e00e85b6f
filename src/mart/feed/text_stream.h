/* The bytes of a text file as UTF-8. It may be gzipped. Its byte-order mark, or else its notation, may name
 * another encoding. */
#pragma once

#include "mart/feed/input.h"

typedef struct TextStream TextStream;

/* The input must outlive the stream. */
TextStream *text_stream_open(const Input *input, GError **error);
void text_stream_close(TextStream *stream);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TextStream, text_stream_close)

typedef enum {
    STREAM_MORE,
    STREAM_ENDED,
    STREAM_FAILED,
    STREAM_BAD_BYTES, /* what follows is not in the encoding. The error does not say where */
} StreamState;

/* Writes at `*at` and moves it on, until it is less than a character from `end`. */
StreamState text_stream_read(TextStream *stream, char **at, const char *end, GError **error);

/* Goes on after that share of the file's bytes. False if it is gzipped or converted. */
bool text_stream_jump(TextStream *stream, double share);
