/* Reads bytes that nobody vouches for. A read past the end gives nothing and marks the reader, so that a run
 * of reads needs one check, at its end. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const uint8_t *at;
    size_t left;
    bool is_bad;
} Bytes;

static inline Bytes bytes_of(const void *data, size_t length)
{
    return (Bytes){.at = data, .left = length};
}

static inline Bytes bytes_take(Bytes *bytes, size_t length)
{
    if (length > bytes->left) {
        bytes->left = 0;
        bytes->is_bad = true;
        return *bytes;
    }
    Bytes part = {bytes->at, length, bytes->is_bad};
    bytes->at += length;
    bytes->left -= length;
    return part;
}

/* A number with its low byte first. */
static inline uint64_t bytes_little(Bytes *bytes, size_t size)
{
    Bytes part = bytes_take(bytes, size);
    uint64_t number = 0;
    while (part.left)
        number = number << 8 | part.at[--part.left];
    return number;
}

static inline uint64_t bytes_big(Bytes *bytes, size_t size)
{
    Bytes part = bytes_take(bytes, size);
    uint64_t number = 0;
    for (size_t i = 0; i < part.left; i++)
        number = number << 8 | part.at[i];
    return number;
}

static inline unsigned bytes_byte(Bytes *bytes)
{
    return (unsigned)bytes_little(bytes, 1);
}

/* The protocol's number of varying length. */
static inline uint64_t bytes_packed(Bytes *bytes)
{
    unsigned first = bytes_byte(bytes);
    return first <= 250 ? first : bytes_little(bytes, first == 252 ? 2 : first == 253 ? 3 : 8);
}

/* As many bytes as a packed number before them says. */
static inline Bytes bytes_counted(Bytes *bytes)
{
    return bytes_take(bytes, bytes_packed(bytes));
}

static inline bool bytes_bit(Bytes bits, size_t index)
{
    return index / 8 < bits.left && bits.at[index / 8] >> index % 8 & 1;
}

static inline int64_t bytes_signed(uint64_t bits, size_t size)
{
    uint64_t sign = size ? UINT64_C(1) << (8 * size - 1) : 0;
    return (int64_t)((bits ^ sign) - sign);
}

static inline void bytes_append(GString *out, Bytes bytes)
{
    g_string_append_len(out, (const char *)bytes.at, (gssize)bytes.left);
}

/* MariaDB's compressed events and columns: a byte of flags, the length, and zlib's data. Appends to `out`. */
bool bytes_inflate(Bytes bytes, GString *out);
