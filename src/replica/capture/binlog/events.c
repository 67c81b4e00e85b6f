#include "replica/capture/binlog/events.h"

#include "replica/capture/binlog/dump.h"

#include <zlib.h>
#include <zstd.h>

enum {
    HEADER_SIZE = 19,
    SIZE_AT = 9,
    CHECKSUM_SIZE = 4,
    ARTIFICIAL = 0x20, /* the server made the event up for this connection */
    LARGEST_EVENT = 1 << 30,
    PAYLOAD_COMPRESSION = 2,
    PAYLOAD_ZSTD = 0,
    PAYLOAD_STEP = 1 << 16,
};

struct BinlogEvents {
    const Db *db;
    Dump *dump;
    Position at;
    bool has_checksums;
    /* MySQL may compress all of a transaction's events into one. */
    ZSTD_DCtx *zstd;
    ZSTD_inBuffer payload;
    bool is_in_payload;
    GString *unpacked;
    size_t unpacked_read;
};

bool binlog_damaged(const Db *db, Position position, const char *what, GError **error)
{
    db_fail(db, error, DAYBOOK_ERROR_DAMAGED,
            "binlog file %" G_GINT64_FORMAT " has %s near offset %" G_GINT64_FORMAT, binlog_file(position),
            what, binlog_offset(position));
    return error_hint(error, "nothing was skipped; copying the tables again gets past it");
}

static const BinlogFile *find_file(const Db *db, const GArray *files, Position from, GError **error)
{
    for (guint i = 0; i < files->len; i++)
        if (binlog_file(BINLOG_FILE(files, i)->end) == binlog_file(from) &&
            from <= BINLOG_FILE(files, i)->end)
            return BINLOG_FILE(files, i);
    db_fail(db, error, DAYBOOK_ERROR_STALE,
            "the binlog was %s, and no longer has offset %" G_GINT64_FORMAT " of file %" G_GINT64_FORMAT,
            binlog_file(from) < binlog_file(BINLOG_FILE(files, 0)->end) ? "purged" : "reset or cut short",
            binlog_offset(from), binlog_file(from));
    return NULL;
}

BinlogEvents *binlog_events_open(const Db *db, Position from, GError **error)
{
    g_autoptr(GArray) files = binlog_ask_files(db, error);
    const BinlogFile *file = files ? find_file(db, files, from, error) : NULL;
    /* The request has room for only 32 bits. */
    uint32_t offset = binlog_offset(from) > UINT32_MAX ? BINLOG_FIRST_OFFSET : (uint32_t)binlog_offset(from);
    Dump *dump = file ? dump_open(db->database, file->name, offset, error) : NULL;
    if (!dump)
        return NULL;
    BinlogEvents *events = g_new(BinlogEvents, 1);
    *events = (BinlogEvents){.db = db,
                             .dump = dump,
                             .at = binlog_position(binlog_file(from), offset),
                             .zstd = ZSTD_createDCtx(),
                             .unpacked = g_string_new(NULL)};
    return events;
}

void binlog_events_close(BinlogEvents *events)
{
    dump_close(events->dump);
    ZSTD_freeDCtx(events->zstd);
    g_string_free(events->unpacked, true);
    g_free(events);
}

/* `end` gets the low 32 bits of the offset after the event, or 0 if the server does not say. */
static bool read_header(Bytes whole, BinlogEvent *event, uint32_t *end)
{
    size_t size = whole.left;
    event->time = (int64_t)bytes_little(&whole, 4) * G_USEC_PER_SEC;
    event->type = bytes_byte(&whole);
    bytes_take(&whole, 4);
    bool has_size = bytes_little(&whole, 4) == size;
    *end = (uint32_t)bytes_little(&whole, 4);
    event->flags = (unsigned)bytes_little(&whole, 2);
    event->body = whole;
    return has_size && !whole.is_bad && event->type != BINLOG_NOTHING;
}

static bool ends_in_checksum(Bytes whole)
{
    if (whole.left < HEADER_SIZE + CHECKSUM_SIZE)
        return false;
    Bytes covered = bytes_take(&whole, whole.left - CHECKSUM_SIZE);
    return crc32_z(0, covered.at, covered.left) == bytes_little(&whole, CHECKSUM_SIZE);
}

/* Each file's first event says whether there are checksums in it. A made-up rotation comes before that. */
static bool verify(BinlogEvents *events, Bytes whole, BinlogEvent *event)
{
    Bytes *body = &event->body;
    if (event->type == BINLOG_FORMAT)
        events->has_checksums = body->left <= CHECKSUM_SIZE || body->at[body->left - CHECKSUM_SIZE - 1] != 0;
    bool is_open = event->type == BINLOG_ROTATE && event->flags & ARTIFICIAL;
    if (!events->has_checksums && !is_open)
        return true;
    if (!ends_in_checksum(whole))
        return is_open;
    body->left -= CHECKSUM_SIZE;
    return true;
}

static bool rotate(BinlogEvents *events, Bytes body)
{
    int64_t offset = (int64_t)bytes_little(&body, 8);
    g_autofree char *name = g_strndup((const char *)body.at, body.left);
    Position next = binlog_position_in(name, offset);
    if (next < events->at)
        return false;
    events->at = next;
    return true;
}

/* One transaction can take a file past 4 GB, where the offsets in its events start again from 0. */
static bool place(BinlogEvents *events, BinlogEvent *event, uint32_t end, size_t size)
{
    event->start = events->at;
    if (event->type == BINLOG_ROTATE && !rotate(events, event->body))
        return false;
    if (event->type != BINLOG_ROTATE && !(event->flags & ARTIFICIAL) &&
        (end || event->type != BINLOG_FORMAT)) {
        /* MariaDB's newer versions give no offset inside a transaction. */
        bool is_repeated = event->type == BINLOG_START_ENCRYPTION || event->flags & BINLOG_MAY_BE_IGNORED;
        int64_t step = end ? (int32_t)(end - (uint32_t)events->at) : is_repeated ? 0 : (int64_t)size;
        events->at += MAX(step, 0);
        event->start = events->at - (int64_t)size;
    }
    event->end = events->at;
    return true;
}

static bool open_payload(BinlogEvents *events, Bytes body)
{
    bool is_zstd = false;
    for (uint64_t field; (field = bytes_packed(&body));) {
        Bytes value = bytes_counted(&body);
        if (field == PAYLOAD_COMPRESSION)
            is_zstd = bytes_packed(&value) == PAYLOAD_ZSTD;
    }
    g_string_truncate(events->unpacked, 0);
    events->unpacked_read = 0;
    if (!is_zstd)
        bytes_append(events->unpacked, body);
    events->payload = (ZSTD_inBuffer){body.at, is_zstd ? body.left : 0, 0};
    events->is_in_payload = true;
    ZSTD_DCtx_reset(events->zstd, ZSTD_reset_session_only);
    return !body.is_bad;
}

/* Gives at least `wanted` bytes, unless the payload ends first. */
static Bytes unpack(BinlogEvents *events, size_t wanted)
{
    GString *unpacked = events->unpacked;
    bool is_bad = false;
    for (bool has_more = true; has_more && unpacked->len - events->unpacked_read < wanted;) {
        g_string_erase(unpacked, 0, (gssize)events->unpacked_read);
        events->unpacked_read = 0;
        size_t had = unpacked->len;
        g_string_set_size(unpacked, had + PAYLOAD_STEP);
        ZSTD_outBuffer out = {unpacked->str, unpacked->len, had};
        is_bad = ZSTD_isError(ZSTD_decompressStream(events->zstd, &out, &events->payload));
        g_string_truncate(unpacked, out.pos);
        has_more = !is_bad && (out.pos > had || events->payload.pos < events->payload.size);
    }
    Bytes bytes = bytes_of(unpacked->str + events->unpacked_read, unpacked->len - events->unpacked_read);
    bytes.is_bad = is_bad;
    return bytes;
}

static bool next_in_payload(BinlogEvents *events, BinlogEvent *event)
{
    Bytes header = unpack(events, HEADER_SIZE);
    bytes_take(&header, SIZE_AT);
    size_t size = bytes_little(&header, 4);
    if (header.is_bad || size > LARGEST_EVENT)
        return false;
    Bytes rest = unpack(events, size);
    uint32_t end = 0;
    if (!read_header(bytes_take(&rest, size), event, &end))
        return false;
    event->start = event->end = events->at;
    events->unpacked_read += size;
    return true;
}

static bool has_payload_left(BinlogEvents *events)
{
    if (!events->is_in_payload)
        return false;
    Bytes rest = unpack(events, 1);
    return events->is_in_payload = rest.left || rest.is_bad;
}

bool binlog_events_next(BinlogEvents *events, int64_t deadline, BinlogEvent *event, GError **error)
{
    *event = (BinlogEvent){0};
    if (!has_payload_left(events)) {
        Bytes whole = {0};
        uint32_t end = 0;
        if (!dump_next(events->dump, deadline, &whole, error))
            return false;
        if (whole.left && !read_header(whole, event, &end))
            return binlog_damaged(events->db, events->at, "an event of the wrong size", error);
        if (!whole.left || event->type == BINLOG_HEARTBEAT || event->type == BINLOG_HEARTBEAT_V2) {
            event->type = BINLOG_NOTHING;
            return true;
        }
        if (!verify(events, whole, event))
            return binlog_damaged(events->db, events->at, "an event with a wrong checksum", error);
        if (!place(events, event, end, whole.left))
            return binlog_damaged(events->db, events->at, "an event out of order", error);
        if (event->type != BINLOG_PAYLOAD)
            return true;
        if (!open_payload(events, event->body))
            return binlog_damaged(events->db, events->at, "a malformed payload", error);
    }
    return next_in_payload(events, event) ||
           binlog_damaged(events->db, events->at, "a malformed payload", error);
}
