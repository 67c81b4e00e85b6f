#include "replica/capture/binlog/bytes.h"

#include <zlib.h>

enum {
    IS_ZLIB = 0x80,
    HAS_NO_WRAPPER = 0x08,
    BEST_RATIO = 1032, /* that deflate can reach */
};

bool bytes_inflate(Bytes bytes, GString *out)
{
    unsigned flags = bytes_byte(&bytes);
    size_t start = out->len, length = bytes_big(&bytes, flags & 7);
    if (bytes.is_bad || (flags & 0xf0) != IS_ZLIB || length > UINT32_MAX || length / BEST_RATIO > bytes.left)
        return false;
    g_string_set_size(out, start + length);
    z_stream stream = {.next_in = (Bytef *)bytes.at,
                       .avail_in = (uInt)bytes.left,
                       .next_out = (Bytef *)out->str + start,
                       .avail_out = (uInt)length};
    if (inflateInit2(&stream, flags & HAS_NO_WRAPPER ? -MAX_WBITS : MAX_WBITS) != Z_OK)
        return false;
    bool is_whole = inflate(&stream, Z_FINISH) == Z_STREAM_END && stream.avail_out == 0;
    inflateEnd(&stream);
    return is_whole;
}
