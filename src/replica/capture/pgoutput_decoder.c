#include "replica/capture/pgoutput_decoder.h"

#include "replica/capture/pgoutput.h"

/* How a type's output differs from what db_read gives. */
typedef enum {
    RESPELL_NOTHING,
    RESPELL_BYTEA,
    RESPELL_MONEY,
    RESPELL_INET,
} Respelling;

static const struct {
    Oid id;
    const char *name;
} respelled_types[] = {
    [RESPELL_BYTEA] = {17, "bytea"}, [RESPELL_MONEY] = {790, "money"}, [RESPELL_INET] = {869, "inet"}};

typedef struct {
    int place; /* in the Shape, or -1 */
    Respelling respelling;
} SentColumn;

/* A table that is read, as the server last described it. */
typedef struct {
    size_t table;
    const Shape *shape;
    GBytes *description;
    GArray *columns; /* of SentColumn */
    bool *is_key;    /* for each column of the Shape */
    Spelled *before, *after;
    bool is_identified;       /* the log says which row an update or a delete means */
    GHashTable *unidentified; /* the OIDs of its partitions for which it does not */
    Position failed_in;       /* the last transaction in which that was needed, and told */
} Relation;

struct PgoutputDecoder {
    GHashTable *relations; /* by OID */
    GHashTable *unread;    /* the OIDs of the other tables */
    GHashTable *domains;   /* Respelling by OID */
    Relation *described;   /* by the last message. A partition's description follows that of its table */
    Wire truncated;        /* OIDs that are still to be told */
    GStringChunk *texts;   /* of the last row */
    bool has_texts;
    int money_scale;
    Position transaction;
};

static Relation *relation_new(size_t table, const Shape *shape)
{
    Relation *relation = g_new(Relation, 1);
    *relation = (Relation){.table = table,
                           .shape = shape,
                           .description = g_bytes_new(NULL, 0),
                           .columns = g_array_new(false, false, sizeof(SentColumn)),
                           .unidentified = g_hash_table_new(NULL, NULL),
                           .is_key = g_new0(bool, shape->columns->len),
                           .before = g_new(Spelled, shape->columns->len),
                           .after = g_new(Spelled, shape->columns->len)};
    for (guint i = 0; i < shape->key->len; i++)
        relation->is_key[SHAPE_KEY(shape, i)] = true;
    return relation;
}

static void relation_free(void *data)
{
    Relation *relation = data;
    g_bytes_unref(relation->description);
    g_array_unref(relation->columns);
    g_hash_table_unref(relation->unidentified);
    g_free(relation->is_key);
    g_free(relation->before);
    g_free(relation->after);
    g_free(relation);
}

PgoutputDecoder *pgoutput_decoder_new(const CaptureSpec *spec, int money_scale)
{
    PgoutputDecoder *decoder = g_new(PgoutputDecoder, 1);
    *decoder = (PgoutputDecoder){.relations = g_hash_table_new_full(NULL, NULL, NULL, relation_free),
                                 .unread = g_hash_table_new(NULL, NULL),
                                 .domains = g_hash_table_new(NULL, NULL),
                                 .texts = g_string_chunk_new(256),
                                 .money_scale = money_scale};
    for (size_t i = 0; i < spec->count; i++) {
        void *id = GUINT_TO_POINTER((Oid)spec->tables[i].shape->id);
        if (spec->tables[i].is_read)
            g_hash_table_insert(decoder->relations, id, relation_new(i, spec->tables[i].shape));
        else
            g_hash_table_add(decoder->unread, id);
    }
    return decoder;
}

void pgoutput_decoder_free(PgoutputDecoder *decoder)
{
    g_hash_table_unref(decoder->relations);
    g_hash_table_unref(decoder->unread);
    g_hash_table_unref(decoder->domains);
    g_string_chunk_free(decoder->texts);
    g_free(decoder);
}

static const char *read_name(Wire *wire)
{
    const char *name = wire_bytes(wire, strnlen(wire->at, (size_t)(wire->end - wire->at)) + 1);
    return name ? name : "";
}

static Relation *read_relation(const PgoutputDecoder *decoder, Wire *wire)
{
    return g_hash_table_lookup(decoder->relations, GUINT_TO_POINTER(wire_number(wire, 4)));
}

/* For a domain it names the base type. PostgreSQL's own have no schema. */
static void decode_type(PgoutputDecoder *decoder, Wire *wire)
{
    Oid id = (Oid)wire_number(wire, 4);
    const char *schema = read_name(wire);
    const char *name = read_name(wire);
    for (guint i = RESPELL_BYTEA; i < G_N_ELEMENTS(respelled_types); i++)
        if (!*schema && g_str_equal(name, respelled_types[i].name))
            g_hash_table_insert(decoder->domains, GUINT_TO_POINTER(id), GUINT_TO_POINTER(i));
}

static Respelling respelling_of(const PgoutputDecoder *decoder, Oid type)
{
    for (guint i = RESPELL_BYTEA; i < G_N_ELEMENTS(respelled_types); i++)
        if (type == respelled_types[i].id)
            return i;
    return GPOINTER_TO_UINT(g_hash_table_lookup(decoder->domains, GUINT_TO_POINTER(type)));
}

/* Fills `columns`, and says whether the replica identity tells the relation's rows apart. */
static bool read_columns(const PgoutputDecoder *decoder, Wire *wire, const Relation *relation,
                         GArray *columns)
{
    read_name(wire);
    read_name(wire);
    bool is_full = wire_number(wire, 1) == 'f';
    guint covered = 0;
    g_array_set_size(columns, (guint)wire_number(wire, 2));
    for (guint i = 0; i < columns->len; i++) {
        bool is_in_identity = wire_number(wire, 1) & 1;
        int place = db_columns_find_exactly(relation->shape->columns, read_name(wire));
        g_array_index(columns, SentColumn, i) =
            (SentColumn){place, respelling_of(decoder, (Oid)wire_number(wire, 4))};
        wire_bytes(wire, 4);
        covered += is_in_identity && place >= 0 && relation->is_key[place];
    }
    return is_full || (covered > 0 && covered == relation->shape->key->len);
}

static void decode_partition(const PgoutputDecoder *decoder, Wire *wire, Relation *whole, void *id,
                             Event *event)
{
    g_autoptr(GArray) columns = g_array_new(false, false, sizeof(SentColumn));
    if (read_columns(decoder, wire, whole, columns))
        g_hash_table_remove(whole->unidentified, id);
    else
        g_hash_table_add(whole->unidentified, id);
    if (!shape_find_part(whole->shape, GPOINTER_TO_UINT(id)))
        *event = (Event){.kind = EVENT_ALTERED, .table = whole->table, .needs_copy = true};
}

/* The server describes a table again after any change to its entry in the catalogue, even by VACUUM. */
static void decode_description(PgoutputDecoder *decoder, Wire *wire, Event *event)
{
    g_autoptr(GBytes) description = g_bytes_new(wire->at, (size_t)(wire->end - wire->at));
    void *id = GUINT_TO_POINTER(wire_number(wire, 4));
    Relation *whole = decoder->described, *relation = g_hash_table_lookup(decoder->relations, id);
    decoder->described = relation;
    if (!relation && whole && !g_hash_table_contains(decoder->unread, id))
        decode_partition(decoder, wire, whole, id, event);
    if (!relation || g_bytes_equal(description, relation->description))
        return;
    g_bytes_unref(relation->description);
    relation->description = g_steal_pointer(&description);
    relation->is_identified = read_columns(decoder, wire, relation, relation->columns);
    guint found = 0;
    for (guint i = 0; i < relation->columns->len; i++)
        found += g_array_index(relation->columns, SentColumn, i).place >= 0;
    for (guint i = 0; i < relation->shape->columns->len; i++)
        relation->before[i] = relation->after[i] = (Spelled){.state = SPELLED_NULL};
    *event = (Event){.kind = EVENT_ALTERED,
                     .table = relation->table,
                     .lacks_column = found < relation->shape->columns->len};
}

static Spelled keep_text(PgoutputDecoder *decoder, const GString *text)
{
    decoder->has_texts = true;
    return (Spelled){g_string_chunk_insert_len(decoder->texts, text->str, (gssize)text->len),
                     (uint32_t)text->len, SPELLED_SET};
}

/* Its symbols and separators follow the locale, which also decides what the stored number means. */
static Spelled respell_money(PgoutputDecoder *decoder, const char *text, uint32_t length)
{
    g_autoptr(GString) number = g_string_new(NULL);
    for (uint32_t i = 0; i < length; i++)
        if (g_ascii_isdigit(text[i]))
            g_string_append_c(number, text[i]);
    if (decoder->money_scale > 0)
        g_string_insert_c(number, MAX((gssize)number->len - decoder->money_scale, 0), '.');
    if (memchr(text, '-', length) || memchr(text, '(', length))
        g_string_prepend_c(number, '-');
    return keep_text(decoder, number);
}

/* A cast to text always gives the mask. */
static Spelled respell_inet(PgoutputDecoder *decoder, const char *text, uint32_t length)
{
    g_autoptr(GString) address = g_string_new_len(text, length);
    if (!memchr(text, '/', length))
        g_string_append(address, memchr(text, ':', length) ? "/128" : "/32");
    return keep_text(decoder, address);
}

static Spelled respell_bytea(char *text, uint32_t length)
{
    uint32_t count = 0;
    for (uint32_t i = 2; i + 1 < length; i += 2)
        text[count++] = (char)(g_ascii_xdigit_value(text[i]) * 16 + g_ascii_xdigit_value(text[i + 1]));
    return (Spelled){text, count, SPELLED_SET};
}

static bool read_tuple(PgoutputDecoder *decoder, Wire *wire, const Relation *relation, Spelled *cells)
{
    if (wire_number(wire, 2) != relation->columns->len)
        return false;
    for (guint i = 0; i < relation->columns->len; i++) {
        SentColumn column = g_array_index(relation->columns, SentColumn, i);
        uint64_t form = wire_number(wire, 1);
        uint32_t length = form == 't' ? (uint32_t)wire_number(wire, 4) : 0;
        char *text = wire_bytes(wire, length);
        if (!text || (form != 't' && form != 'n' && form != 'u'))
            return false;
        if (column.place < 0)
            continue;
        cells[column.place] = form != 't' ? (Spelled){.state = form == 'n' ? SPELLED_NULL : SPELLED_UNCHANGED}
                              : column.respelling == RESPELL_NOTHING ? (Spelled){text, length, SPELLED_SET}
                              : column.respelling == RESPELL_BYTEA   ? respell_bytea(text, length)
                              : column.respelling == RESPELL_MONEY   ? respell_money(decoder, text, length)
                                                                     : respell_inet(decoder, text, length);
    }
    return true;
}

/* An old row has NULL in what its replica identity leaves out, and has its TOASTed values in full. */
static void complete_rows(const Relation *relation, bool has_after)
{
    for (guint i = 0; i < relation->shape->columns->len; i++) {
        if (relation->before[i].state == SPELLED_NULL && relation->shape->key->len && !relation->is_key[i])
            relation->before[i].state = SPELLED_UNCHANGED;
        if (has_after && relation->after[i].state == SPELLED_UNCHANGED)
            relation->after[i] = relation->before[i];
    }
}

static bool decode_row(PgoutputDecoder *decoder, char kind, Wire *wire, Event *event)
{
    Relation *relation = read_relation(decoder, wire);
    if (!relation)
        return true;
    event->table = relation->table;
    if (kind != 'I' && (!relation->is_identified || g_hash_table_size(relation->unidentified))) {
        event->kind = relation->failed_in == decoder->transaction ? EVENT_NONE : EVENT_ALTERED;
        event->needs_copy = true;
        relation->failed_in = decoder->transaction;
        return true;
    }
    if (decoder->has_texts)
        g_string_chunk_clear(decoder->texts);
    decoder->has_texts = false;
    bool has_before = wire_number(wire, 1) != 'N', has_after = kind != 'D';
    if (has_before && !read_tuple(decoder, wire, relation, relation->before))
        return false;
    if (has_before && has_after && wire_number(wire, 1) != 'N')
        return false;
    if (has_after && !read_tuple(decoder, wire, relation, relation->after))
        return false;
    if (has_before)
        complete_rows(relation, has_after);
    event->kind = EVENT_ROW;
    event->before = has_before ? relation->before : NULL;
    event->after = has_after ? relation->after : NULL;
    return true;
}

bool pgoutput_decode_more(PgoutputDecoder *decoder, Event *event)
{
    while (decoder->truncated.at < decoder->truncated.end) {
        Relation *relation = read_relation(decoder, &decoder->truncated);
        if (!relation)
            continue;
        /* What followed its description was another table of the same statement. Real partitions are
         * described again, since they have new files. */
        g_hash_table_remove_all(relation->unidentified);
        *event = (Event){.kind = EVENT_TRUNCATE, .table = relation->table};
        return true;
    }
    return false;
}

static void decode_truncate(PgoutputDecoder *decoder, Wire *wire, Event *event)
{
    size_t size = 4 * wire_number(wire, 4);
    wire_bytes(wire, 1);
    char *ids = wire_bytes(wire, size);
    if (ids)
        decoder->truncated = (Wire){ids, ids + size, false};
    pgoutput_decode_more(decoder, event);
}

static void decode_moment(EventKind kind, Wire *wire, Event *event)
{
    if (kind == EVENT_COMMIT)
        wire_bytes(wire, 1 + 8); /* flags, and where the record starts */
    event->kind = kind;
    event->moment.position = (Position)wire_number(wire, 8);
    event->moment.time = (int64_t)(wire_number(wire, 8) + PGOUTPUT_EPOCH);
}

bool pgoutput_decode(PgoutputDecoder *decoder, Wire message, Event *event)
{
    *event = (Event){.kind = EVENT_NONE};
    char kind = (char)wire_number(&message, 1);
    if (kind != 'R' && kind != 'Y')
        decoder->described = NULL;
    switch (kind) {
    case 'I':
    case 'U':
    case 'D':
        return decode_row(decoder, kind, &message, event) && !message.is_short;
    case 'B':
    case 'C':
        decode_moment(kind == 'B' ? EVENT_BEGIN : EVENT_COMMIT, &message, event);
        decoder->transaction = event->moment.position;
        break;
    case 'R':
        decode_description(decoder, &message, event);
        break;
    case 'Y':
        decode_type(decoder, &message);
        break;
    case 'T':
        decode_truncate(decoder, &message, event);
        break;
    case 'O': /* the transaction was itself replicated into the source */
        break;
    default:
        return false;
    }
    return !message.is_short;
}
