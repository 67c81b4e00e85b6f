#include "replica/capture/binlog/notes.h"

/* What a statement's event says of its session. These come before all others, in this order. */
enum {
    SESSION_FLAGS = 0,
    SESSION_SQL_MODE = 1,
    SESSION_CATALOG = 6,
    SESSION_AUTO_INCREMENT = 3,
    SESSION_CHARSETS = 4,
};

enum {
    MODE_ANSI_QUOTES = 1 << 2,
    MODE_NO_BACKSLASH_ESCAPES = 1 << 20,
    TABLE_ID_SIZE = 6,
    NO_TABLE_ID = 0xffffff, /* of rows that only end a statement */
    UNWANTED = -1,
};

typedef struct {
    uint64_t id;
    int table; /* or UNWANTED */
} Mapped;

struct Notary {
    const Db *db;
    const CaptureSpec *spec;
    Charsets *charsets;
    bool ignores_case;
    GHashTable *wanted; /* one more than the index of each table, by table_key */
    GArray *mapped;     /* of Mapped, in this transaction */
    GString *key, *inflated, *text, *schema;
    LoggedSql sql;
};

static const char *table_key(Notary *notary, Bytes schema, Bytes table)
{
    GString *key = g_string_truncate(notary->key, 0);
    bytes_append(key, schema);
    g_string_append_c(key, '\1');
    bytes_append(key, table);
    if (notary->ignores_case && g_utf8_validate(key->str, -1, NULL)) {
        g_autofree char *lower = g_utf8_strdown(key->str, -1);
        g_string_assign(key, lower);
    }
    return key->str;
}

Notary *notary_new(const Db *db, const CaptureSpec *spec, Charsets *charsets, GError **error)
{
    g_autofree char *folding = binlog_ask(db, error, "SELECT @@lower_case_table_names");
    if (!folding)
        return NULL;
    Notary *notary = g_new(Notary, 1);
    *notary = (Notary){.db = db,
                       .spec = spec,
                       .charsets = charsets,
                       .ignores_case = !g_str_equal(folding, "0"),
                       .wanted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                       .mapped = g_array_new(false, false, sizeof(Mapped)),
                       .key = g_string_new(NULL),
                       .inflated = g_string_new(NULL),
                       .text = g_string_new(NULL),
                       .schema = g_string_new(NULL)};
    for (size_t i = 0; i < spec->count; i++) {
        if (!spec->tables[i].is_read)
            continue;
        const Shape *shape = spec->tables[i].shape;
        const char *key = table_key(notary, bytes_of(shape->schema, strlen(shape->schema)),
                                    bytes_of(shape->table, strlen(shape->table)));
        g_hash_table_insert(notary->wanted, g_strdup(key), GSIZE_TO_POINTER(i + 1));
    }
    return notary;
}

void notary_free(Notary *notary)
{
    g_hash_table_unref(notary->wanted);
    g_array_unref(notary->mapped);
    g_string_free(notary->key, true);
    g_string_free(notary->inflated, true);
    g_string_free(notary->text, true);
    g_string_free(notary->schema, true);
    g_free(notary);
}

void notary_begin(Notary *notary)
{
    g_array_set_size(notary->mapped, 0);
}

static Mapped *find_mapped(const Notary *notary, uint64_t id)
{
    for (guint i = notary->mapped->len; i--;)
        if (g_array_index(notary->mapped, Mapped, i).id == id)
            return &g_array_index(notary->mapped, Mapped, i);
    return NULL;
}

/* It has a length before it, and a zero after. */
static Bytes take_name(Bytes *body)
{
    Bytes name = bytes_take(body, bytes_byte(body));
    bytes_byte(body);
    return name;
}

static bool note_map(Notary *notary, const BinlogEvent *event, Spool *spool, GError **error)
{
    Bytes body = event->body;
    Mapped mapped = {.id = bytes_little(&body, TABLE_ID_SIZE)};
    bytes_take(&body, 2);
    Bytes schema = take_name(&body), table = take_name(&body);
    if (body.is_bad)
        return binlog_damaged(notary->db, event->start, "a malformed table map", error);
    mapped.table = GPOINTER_TO_INT(g_hash_table_lookup(notary->wanted, table_key(notary, schema, table))) - 1;
    Mapped *known = find_mapped(notary, mapped.id);
    if (known)
        *known = mapped;
    else
        g_array_append_val(notary->mapped, mapped);
    return mapped.table == UNWANTED ||
           group_spool_add(spool, (SpoolNote){NOTE_MAP, (size_t)mapped.table, body}, error);
}

/* The count of columns and their bitmaps are not compressed. */
static Bytes inflate_rows(Notary *notary, NoteKind kind, Bytes body)
{
    Bytes rows = body;
    uint64_t count = bytes_packed(&rows);
    for (int images = kind == NOTE_UPDATE ? 2 : 1; images; images--)
        bytes_take(&rows, (count + 7) / 8);
    bytes_append(g_string_truncate(notary->inflated, 0), bytes_take(&body, body.left - rows.left));
    bool is_whole = bytes_inflate(rows, notary->inflated);
    return (Bytes){(const uint8_t *)notary->inflated->str, notary->inflated->len, !is_whole};
}

/* `write` is the type of event that inserts rows in the same format. */
static bool note_rows(Notary *notary, const BinlogEvent *event, BinlogType write, Spool *spool,
                      GError **error)
{
    Bytes body = event->body;
    uint64_t id = bytes_little(&body, TABLE_ID_SIZE);
    const Mapped *mapped = find_mapped(notary, id);
    if (mapped ? mapped->table == UNWANTED : id == NO_TABLE_ID)
        return true;
    bytes_take(&body, 2);
    if (write == BINLOG_WRITE)
        bytes_take(&body, bytes_little(&body, 2) - 2);
    NoteKind kind =
        event->type == BINLOG_PARTIAL_UPDATE ? NOTE_REWRITTEN : NOTE_INSERT + (event->type - write);
    if (write == BINLOG_COMPRESSED_WRITE_V1)
        body = inflate_rows(notary, kind, body);
    if (!mapped || body.is_bad)
        return binlog_damaged(notary->db, event->start, "malformed rows", error);
    return group_spool_add(spool, (SpoolNote){kind, (size_t)mapped->table, body}, error);
}

bool notary_note_event(Notary *notary, const BinlogEvent *event, Spool *spool, GError **error)
{
    switch (event->type) {
    case BINLOG_TABLE_MAP:
        return note_map(notary, event, spool, error);
    case BINLOG_WRITE_V1 ... BINLOG_WRITE_V1 + 2:
        return note_rows(notary, event, BINLOG_WRITE_V1, spool, error);
    case BINLOG_WRITE ... BINLOG_WRITE + 2:
    case BINLOG_PARTIAL_UPDATE:
        return note_rows(notary, event, BINLOG_WRITE, spool, error);
    case BINLOG_COMPRESSED_WRITE_V1 ... BINLOG_COMPRESSED_WRITE_V1 + 2:
        return note_rows(notary, event, BINLOG_COMPRESSED_WRITE_V1, spool, error);
    case BINLOG_EXECUTE_LOAD:
        return notary_doubt_all(notary, spool, error);
    default: {
        g_autofree char *what = g_strdup_printf("an event of the unknown type %u", event->type);
        return binlog_damaged(notary->db, event->start, what, error);
    }
    }
}

/* Returns the collation of the statement's text, or 0. */
static unsigned read_session(Bytes session, LoggedSql *sql)
{
    while (session.left) {
        unsigned field = bytes_byte(&session);
        if (field == SESSION_SQL_MODE) {
            uint64_t mode = bytes_little(&session, 8);
            sql->has_ansi_quotes = mode & MODE_ANSI_QUOTES;
            sql->has_escapes = !(mode & MODE_NO_BACKSLASH_ESCAPES);
        } else if (field == SESSION_FLAGS || field == SESSION_AUTO_INCREMENT || field == SESSION_CATALOG) {
            bytes_take(&session, field == SESSION_CATALOG ? bytes_byte(&session) : 4);
        } else {
            return field == SESSION_CHARSETS ? (unsigned)bytes_little(&session, 2) : 0;
        }
    }
    return 0;
}

static bool convert_text(Notary *notary, Bytes text, unsigned collation, GError **error)
{
    bool is_ascii = true;
    for (size_t i = 0; i < text.left; i++)
        is_ascii &= text.at[i] < 0x80;
    g_string_truncate(notary->text, 0);
    if (is_ascii || !collation) {
        bytes_append(notary->text, text);
        return true;
    }
    Charset *charset = charsets_find(notary->charsets, collation, error);
    return charset && charset_append(charset, text, notary->text, error);
}

LoggedStatement *notary_read_statement(Notary *notary, const BinlogEvent *event, GError **error)
{
    Bytes body = event->body;
    bytes_take(&body, 8);
    size_t schema_length = bytes_byte(&body);
    bytes_take(&body, 2);
    notary->sql = (LoggedSql){.has_escapes = true,
                              .ignores_case = notary->ignores_case,
                              .uses_temporary = event->flags & BINLOG_USES_TEMPORARY};
    unsigned collation = read_session(bytes_take(&body, bytes_little(&body, 2)), &notary->sql);
    bytes_append(g_string_truncate(notary->schema, 0), bytes_take(&body, schema_length));
    bytes_byte(&body);
    bool is_compressed = event->type == BINLOG_COMPRESSED_QUERY;
    if (body.is_bad || !g_utf8_validate(notary->schema->str, -1, NULL) ||
        (is_compressed && !bytes_inflate(body, g_string_truncate(notary->inflated, 0)))) {
        binlog_damaged(notary->db, event->start, "a malformed statement", error);
        return NULL;
    }
    if (is_compressed)
        body = bytes_of(notary->inflated->str, notary->inflated->len);
    if (!convert_text(notary, body, collation, error))
        return NULL;
    notary->sql.text = notary->text->str;
    notary->sql.length = notary->text->len;
    notary->sql.schema = notary->schema->str;
    return logged_statement_read(&notary->sql);
}

bool notary_note_statement(const Notary *notary, const LoggedStatement *statement, Spool *spool,
                           GError **error)
{
    for (size_t i = 0; i < notary->spec->count; i++) {
        const CaptureTable *table = &notary->spec->tables[i];
        NoteKind kind = table->is_read ? logged_statement_effect(statement, table->shape) : NOTE_END;
        if (kind != NOTE_END && !group_spool_add(spool, (SpoolNote){.kind = kind, .table = i}, error))
            return false;
    }
    return true;
}

bool notary_doubt_all(const Notary *notary, Spool *spool, GError **error)
{
    for (size_t i = 0; i < notary->spec->count; i++)
        if (notary->spec->tables[i].is_read &&
            !group_spool_add(spool, (SpoolNote){.kind = NOTE_REWRITTEN, .table = i}, error))
            return false;
    return true;
}
