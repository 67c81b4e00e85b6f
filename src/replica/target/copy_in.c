/* The binary form costs the server far less than text. It is used for a batch if every column's type, as the
 * table now has it, is one that is written here, and no value is odd. */
#include "replica/target/copy_in.h"

#include "sources/drivers/postgres.h"
#include "sources/spelling.h"

typedef enum {
    WIRE_NONE,
    WIRE_BYTES,
    WIRE_JSONB,
    WIRE_BOOLEAN,
    WIRE_INT2,
    WIRE_INT4,
    WIRE_INT8,
    WIRE_FLOAT4,
    WIRE_DATE,
    WIRE_TIMESTAMP,
    WIRE_DECIMAL,
    WIRE_NUMBER,
    WIRE_UUID,
} Wire;

static const struct {
    Oid type;
    DbKind kind;
    Wire wire;
} WIRES[] = {
    {16, DB_BOOLEAN, WIRE_BOOLEAN},       /* bool */
    {17, DB_BINARY, WIRE_BYTES},          /* bytea */
    {20, DB_INTEGER, WIRE_INT8},          /* int8 */
    {21, DB_INTEGER, WIRE_INT2},          /* int2 */
    {23, DB_INTEGER, WIRE_INT4},          /* int4 */
    {25, DB_TEXT, WIRE_BYTES},            /* text */
    {114, DB_TEXT, WIRE_BYTES},           /* json */
    {700, DB_FLOAT, WIRE_FLOAT4},         /* float4 */
    {701, DB_FLOAT, WIRE_INT8},           /* float8: a cell's real has the same bits as its number */
    {1042, DB_TEXT, WIRE_BYTES},          /* bpchar */
    {1043, DB_TEXT, WIRE_BYTES},          /* varchar */
    {1082, DB_DATE, WIRE_DATE},           /* date */
    {1114, DB_TIMESTAMP, WIRE_TIMESTAMP}, /* timestamp */
    {1184, DB_INSTANT, WIRE_TIMESTAMP},   /* timestamptz */
    {1700, DB_DECIMAL, WIRE_DECIMAL},     /* numeric */
    {1700, DB_NUMBER, WIRE_NUMBER},       /* numeric */
    {2950, DB_TEXT, WIRE_UUID},           /* uuid */
    {3802, DB_TEXT, WIRE_JSONB},          /* jsonb */
};

enum {
    LONGEST_NUMBER = 1000, /* in the binary form, whose counts have 16 bits */
    UUID_LENGTH = 36,
    CELL_ROOM = SPELLING_ROOM + 8, /* beyond twice its text, in either form */
};

/* The first byte of an encoded batch. */
typedef enum {
    COPY_IDLE,
    COPY_TEXT,
    COPY_BINARY
} CopyFormat;

typedef struct {
    size_t column;
    Wire wire;
    int scale;
} CopiedColumn;

struct CopyIn {
    Db *db;
    const Layout *layout;
    char *statement; /* up to its format */
    CopiedColumn *fields;
    size_t count;
    CopyFormat running;
};

static Wire wire_of(const DbColumn *column, Oid type)
{
    for (size_t i = 0; i < G_N_ELEMENTS(WIRES); i++)
        if (WIRES[i].type == type && WIRES[i].kind == column->kind)
            return WIRES[i].wire == WIRE_FLOAT4 && column->precision != DB_SINGLE ? WIRE_NONE : WIRES[i].wire;
    return WIRE_NONE;
}

CopyIn *copy_in_new(const Writing *writing, const GArray *columns, bool freezes, GError **error)
{
    const Layout *layout = writing->layout;
    g_autoptr(CopyIn) copy = g_new(CopyIn, 1);
    *copy =
        (CopyIn){.db = writing->target->db, .layout = layout, .fields = g_new(CopiedColumn, layout->count)};
    bool is_whole = writing->kind != WRITE_DELETE;
    const char *names = is_whole ? layout->column_list : layout->key_list;
    g_autofree char *select = PATTERN("SELECT $1 FROM $2 LIMIT 0", names, writing->into);
    g_autoptr(PGresult) types = postgres_query(copy->db, select, NULL, error);
    if (!types)
        return NULL;
    for (; copy->count < (size_t)PQnfields(types); copy->count++) {
        size_t index = is_whole ? copy->count : SHAPE_KEY(layout->shape, copy->count);
        const DbColumn *column = DB_COLUMN(columns, index);
        copy->fields[copy->count] =
            (CopiedColumn){index, wire_of(column, PQftype(types, (int)copy->count)), column->scale};
    }
    copy->statement =
        PATTERN("COPY $1 ($2) FROM STDIN ($3FORMAT ", writing->into, names, freezes ? "FREEZE, " : "");
    return g_steal_pointer(&copy);
}

void copy_in_free(CopyIn *copy)
{
    g_free(copy->statement);
    g_free(copy->fields);
    g_free(copy);
}

static inline char *put_16(char *out, uint16_t number)
{
    return mempcpy(out, &(uint16_t){GUINT16_TO_BE(number)}, sizeof number);
}

static inline char *put_32(char *out, uint32_t number)
{
    return mempcpy(out, &(uint32_t){GUINT32_TO_BE(number)}, sizeof number);
}

static inline char *put_64(char *out, uint64_t number)
{
    return mempcpy(out, &(uint64_t){GUINT64_TO_BE(number)}, sizeof number);
}

/* A numeric is groups of four digits on either side of the point. The server drops those that are 0. */
static inline char *put_numeric_head(char *out, int count, int decimals, bool is_negative)
{
    out = put_16(put_16(out, (uint16_t)count), (uint16_t)(count - (decimals + 3) / 4 - 1));
    return put_16(put_16(out, is_negative ? POSTGRES_NEGATIVE : 0), (uint16_t)decimals);
}

static inline char *put_decimal(char *out, int64_t number, int scale)
{
    uint64_t size = number < 0 ? -(uint64_t)number : (uint64_t)number;
    uint16_t groups[8];
    int count = 0;
    if (scale % 4) {
        uint64_t unit = spelling_powers[scale % 4], rest = scale % 4 == 2 ? size / 100 : size / unit;
        groups[count++] = (uint16_t)((size - rest * unit) * spelling_powers[4 - scale % 4]);
        size = rest;
    }
    for (; size; size /= 10000)
        groups[count++] = (uint16_t)(size % 10000);
    out = put_numeric_head(out, count, scale, number < 0);
    while (count)
        out = put_16(out, groups[--count]);
    return out;
}

static char *put_number(char *out, const char *text, size_t length)
{
    bool is_negative = *text == '-';
    const char *digits = text + is_negative, *end = text + length, *point = memchr(text, '.', length);
    int whole = (int)((point ? point : end) - digits), decimals = point ? (int)(end - point - 1) : 0;
    int before = (whole + 3) / 4, count = before + (decimals + 3) / 4;
    out = put_numeric_head(out, count, decimals, is_negative);
    for (int place = whole - 4 * before; count--;) {
        int group = 0;
        for (int i = 0; i < 4; i++, place++)
            group = 10 * group +
                    (place < 0 || place >= whole + decimals ? 0 : digits[place + (place >= whole)] - '0');
        out = put_16(out, (uint16_t)group);
    }
    return out;
}

static char *put_uuid(char *out, const char *text)
{
    for (const char *end = out + 16; out < end; text += 2) {
        text += *text == '-';
        int high = g_ascii_xdigit_value(text[0]), low = g_ascii_xdigit_value(text[1]);
        if (high < 0 || low < 0)
            return NULL;
        *out++ = (char)(high << 4 | low);
    }
    return out;
}

/* NULL if the value has no binary form here. The server then judges its text. */
static inline char *put_value(char *out, const CopiedColumn *field, DbCell cell, const char *heap)
{
    union {
        float real;
        uint32_t bits;
    } single;
    switch (field->wire) {
    case WIRE_JSONB:
        *out = 1; /* the version of its form */
        return mempcpy(out + 1, heap + cell.text.offset, cell.text.length);
    case WIRE_BYTES:
        return mempcpy(out, heap + cell.text.offset, cell.text.length);
    case WIRE_BOOLEAN:
        *out = (char)cell.number;
        return out + 1;
    case WIRE_INT2:
        return cell.number == (int16_t)cell.number ? put_16(out, (uint16_t)cell.number) : NULL;
    case WIRE_INT4:
        return cell.number == (int32_t)cell.number ? put_32(out, (uint32_t)cell.number) : NULL;
    case WIRE_INT8:
        return put_64(out, (uint64_t)cell.number);
    case WIRE_FLOAT4:
        single.real = (float)cell.real;
        return put_32(out, single.bits);
    case WIRE_DATE:
        return put_32(out, (uint32_t)(cell.number - POSTGRES_EPOCH_DAYS));
    case WIRE_TIMESTAMP:
        return put_64(out, (uint64_t)(cell.number - POSTGRES_EPOCH_DAYS * MICROS_PER_DAY));
    case WIRE_DECIMAL:
        return put_decimal(out, cell.number, field->scale);
    case WIRE_NUMBER:
        return cell.text.length > LONGEST_NUMBER ? NULL
                                                 : put_number(out, heap + cell.text.offset, cell.text.length);
    case WIRE_UUID:
        return cell.text.length == UUID_LENGTH ? put_uuid(out, heap + cell.text.offset) : NULL;
    default:
        return NULL;
    }
}

static char *put_binary_rows(char *out, const CopyIn *copy, const RowBatch *batch)
{
    const CopiedColumn *last = copy->fields + copy->count;
    *out++ = COPY_BINARY;
    for (size_t row = 0; row < batch->rows; row++) {
        out = put_16(out, (uint16_t)copy->count);
        for (const CopiedColumn *field = copy->fields; field < last; field++) {
            size_t at = row_batch_at(field->column, row);
            if (batch->states[at] == DB_NULL) {
                out = put_32(out, UINT32_MAX);
                continue;
            }
            char *end =
                batch->states[at] == DB_SET ? put_value(out + 4, field, batch->cells[at], batch->heap) : NULL;
            if (!end)
                return NULL;
            put_32(out, (uint32_t)(end - out - 4));
            out = end;
        }
    }
    return out;
}

static char *put_text(char *out, const CopyIn *copy, const RowBatch *batch, size_t column, size_t row)
{
    if (batch->states[row_batch_at(column, row)] == DB_NULL)
        return stpcpy(out, "\\N");
    char room[LAID_ROOM];
    size_t length;
    const char *text = layout_spell(copy->layout, batch, column, row, room, &length);
    if (DB_COLUMN(batch->columns, column)->kind == DB_BINARY)
        return spell_binary(stpcpy(out, "\\"), text, length);
    for (const char *end = text + length; text < end; text++) {
        int escaped = *text == '\\'   ? '\\'
                      : *text == '\n' ? 'n'
                      : *text == '\r' ? 'r'
                      : *text == '\t' ? 't'
                                      : 0;
        *out = '\\';
        out += escaped != 0;
        *out++ = (char)(escaped ? escaped : *text);
    }
    return out;
}

static char *put_text_rows(char *out, const CopyIn *copy, const RowBatch *batch)
{
    *out++ = COPY_TEXT;
    for (size_t row = 0; row < batch->rows; row++) {
        for (size_t i = 0; i < copy->count; i++) {
            out = put_text(out, copy, batch, copy->fields[i].column, row);
            *out++ = i + 1 < copy->count ? '\t' : '\n';
        }
    }
    return out;
}

GBytes *copy_in_encode(const CopyIn *copy, const RowBatch *batch)
{
    char *start = g_malloc(1 + 2 * batch->heap_used + batch->rows * copy->count * CELL_ROOM);
    char *end = put_binary_rows(start, copy, batch);
    size_t length = (size_t)((end ? end : put_text_rows(start, copy, batch)) - start);
    return g_bytes_new_take(g_realloc(start, length), length);
}

static bool send_bytes(const CopyIn *copy, const char *bytes, size_t length, GError **error)
{
    enum {
        PIECE = 1 << 16
    };
    for (size_t at = 0; at < length; at += PIECE)
        if (PQputCopyData(postgres_connection(copy->db), bytes + at, (int)MIN(PIECE, length - at)) != 1)
            return postgres_fail(copy->db, NULL, error);
    return true;
}

static bool start(CopyIn *copy, CopyFormat format, GError **error)
{
    static const char header[19] = "PGCOPY\n\377\r\n";
    g_autofree char *statement =
        g_strconcat(copy->statement, format == COPY_BINARY ? "binary)" : "text)", NULL);
    g_autoptr(PGresult) result = PQexec(postgres_connection(copy->db), statement);
    if (PQresultStatus(result) != PGRES_COPY_IN)
        return postgres_fail(copy->db, result, error);
    copy->running = format;
    return format == COPY_TEXT || send_bytes(copy, header, sizeof header, error);
}

bool copy_in_send(CopyIn *copy, GBytes *encoded, GError **error)
{
    size_t length;
    const char *bytes = g_bytes_get_data(encoded, &length);
    CopyFormat format = (CopyFormat)*bytes;
    return (copy->running == format || (copy_in_end(copy, error) && start(copy, format, error))) &&
           send_bytes(copy, bytes + 1, length - 1, error);
}

bool copy_in_end(CopyIn *copy, GError **error)
{
    PGconn *connection = postgres_connection(copy->db);
    if (copy->running == COPY_IDLE)
        return true;
    if (copy->running == COPY_BINARY && !send_bytes(copy, "\377\377", 2, error))
        return false;
    copy->running = COPY_IDLE;
    if (PQputCopyEnd(connection, NULL) != 1)
        return postgres_fail(copy->db, NULL, error);
    g_autoptr(PGresult) result = PQgetResult(connection);
    for (PGresult *rest; PQresultStatus(result) != PGRES_COPY_IN && (rest = PQgetResult(connection));)
        PQclear(rest);
    if (PQresultStatus(result) == PGRES_COMMAND_OK)
        return true;
    const char *context = PQresultErrorField(result, PG_DIAG_CONTEXT);
    const char *column = context ? strstr(context, ", column ") : NULL;
    postgres_fail(copy->db, result, error);
    if (column)
        g_prefix_error(error, "%.*s: ", (int)strcspn(column + 2, "\n"), column + 2);
    return false;
}
