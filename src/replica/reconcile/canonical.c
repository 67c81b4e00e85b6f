#include "replica/reconcile/canonical.h"

#include "sources/spelling.h"

#include <stdlib.h>

enum {
    DATE_LENGTH = 10,
    LONGEST_EXPONENT = 3,
};

#define PACKED_NULL UINT32_MAX
#define PACKED_ODD (UINT32_C(1) << 31) /* a bit of the length */

/* Of the fraction, if what begins at `start` has one. */
static void trim_zeros(GString *out, size_t start)
{
    if (!memchr(out->str + start, '.', out->len - start))
        return;
    size_t length = out->len;
    while (out->str[length - 1] == '0')
        length--;
    g_string_truncate(out, length - (out->str[length - 1] == '.'));
}

static const char *skip_digits(const char *at, const char *end)
{
    while (at < end && g_ascii_isdigit(*at))
        at++;
    return at;
}

/* Reads what follows a number's digits: nothing, or such as e-07. */
static bool read_exponent(const char *at, const char *end, int *exponent)
{
    *exponent = 0;
    if (at == end)
        return true;
    if (g_ascii_tolower(*at++) != 'e' || at == end)
        return false;
    int sign = *at == '-' ? -1 : 1;
    at += *at == '-' || *at == '+';
    if (at == end || end - at > LONGEST_EXPONENT || skip_digits(at, end) != end)
        return false;
    for (; at < end; at++)
        *exponent = *exponent * 10 + sign * (*at - '0');
    return true;
}

/* The digits from `start` on have `whole` before their point, if they have one. */
static void move_point(GString *out, size_t start, size_t whole, int exponent)
{
    if (start + whole < out->len)
        g_string_erase(out, (gssize)(start + whole), 1);
    gssize point = (gssize)whole + exponent;
    for (; point < 1; point++)
        g_string_insert_c(out, (gssize)start, '0');
    while ((gssize)(out->len - start) < point)
        g_string_append_c(out, '0');
    g_string_insert_c(out, (gssize)start + point, '.');
    while (out->str[start] == '0' && out->str[start + 1] != '.')
        g_string_erase(out, (gssize)start, 1);
}

/* With no exponent and no needless zeros. Whatever is no number stays as it is, and so does 007. */
static void append_plain_number(GString *out, const char *text, size_t length)
{
    const char *end = text + length, *digits = text + (length && *text == '-'),
               *point = skip_digits(digits, end);
    const char *rest = point < end && *point == '.' ? skip_digits(point + 1, end) : point;
    int exponent;
    if (point == digits || (*digits == '0' && point - digits > 1) || !read_exponent(rest, end, &exponent)) {
        g_string_append_len(out, text, (gssize)length);
        return;
    }
    size_t start = out->len;
    g_string_append_len(out, text, rest - text);
    if (exponent)
        move_point(out, start + (size_t)(digits - text), (size_t)(point - digits), exponent);
    trim_zeros(out, start);
    if (g_str_equal(out->str + start, "-0"))
        g_string_erase(out, (gssize)start, 1);
}

static void append_plain_real(GString *out, double real, bool is_single)
{
    char text[SPELLING_ROOM];
    append_plain_number(out, text, (size_t)(spell_real(text, real, is_single) - text));
}

/* A wider column holds a four-byte 0.1 as 0.1, or as 0.10000000149011612. Both become the second. */
static void widen_single(GString *out, size_t start)
{
    size_t length = out->len - start;
    float real = strtof(out->str + start, NULL);
    append_plain_real(out, real, true);
    bool is_same =
        out->len - start == 2 * length && memcmp(out->str + start, out->str + start + length, length) == 0;
    g_string_truncate(out, is_same ? start : start + length);
    if (is_same)
        append_plain_real(out, real, false);
}

static void append_number(GString *out, const ColumnPair *pair, Spelled cell)
{
    DbCell truth;
    if (pair->has_boolean && read_cell(&(DbColumn){.kind = DB_BOOLEAN}, cell.text, cell.length, &truth)) {
        g_string_append_c(out, truth.number ? '1' : '0');
        return;
    }
    size_t start = out->len;
    append_plain_number(out, cell.text, cell.length);
    if (pair->has_single)
        widen_single(out, start);
}

static bool read_moment(Spelled cell, int64_t *micros)
{
    DbCell read;
    DbKind kind = cell.length == DATE_LENGTH ? DB_DATE : DB_INSTANT;
    if (read_cell(&(DbColumn){.kind = kind}, cell.text, cell.length, &read)) {
        *micros = kind == DB_DATE ? read.number * MICROS_PER_DAY : read.number;
        return true;
    }
    /* Text may name any zone. GLib would drop digits past the microsecond. */
    g_autofree char *text = g_strndup(cell.text, cell.length);
    const char *point = strchr(text, '.');
    if (point && strspn(point + 1, "0123456789") > 6)
        return false;
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(text, utc);
    if (time)
        *micros = g_date_time_to_unix(time) * G_USEC_PER_SEC + g_date_time_get_microsecond(time);
    return time != NULL;
}

static void append_moment(GString *out, Spelled cell)
{
    int64_t micros;
    char text[SPELLING_ROOM];
    size_t start = out->len;
    if (read_moment(cell, &micros))
        g_string_append_len(out, text, spell_timestamp(text, micros, false) - text);
    else
        g_string_append_len(out, cell.text, cell.length);
    const char *zone = strstr(out->str + start, "+00");
    if (zone && (!zone[3] || zone[3] == ' '))
        g_string_erase(out, zone - out->str, 3);
    if (!strchr(out->str + start, '+'))
        trim_zeros(out, start);
}

void canonical_append(GString *out, const ColumnPair *pair, Side side, Spelled cell)
{
    size_t start = out->len;
    if (pair->likeness == LIKE_NUMBER) {
        append_number(out, pair, cell);
    } else if (pair->likeness == LIKE_MOMENT) {
        append_moment(out, cell);
    } else if (pair->likeness == LIKE_BYTES && pair->column[side]->kind == DB_TEXT) {
        g_string_set_size(out, start + 2 + 2 * (size_t)cell.length);
        spell_binary(out->str + start, cell.text, cell.length);
    } else {
        while (pair->likeness == LIKE_PADDED && cell.length && cell.text[cell.length - 1] == ' ')
            cell.length--;
        g_string_append_len(out, cell.text, cell.length);
        if (pair->likeness == LIKE_CLOCK && !strpbrk(out->str + start + (cell.length > 0), "+-"))
            trim_zeros(out, start);
    }
}

bool canonical_equal(const ColumnPair *pair, Spelled source, Spelled target)
{
    if (source.state == SPELLED_NULL || target.state == SPELLED_NULL)
        return source.state == target.state;
    g_autoptr(GString) ours = g_string_new(NULL);
    g_autoptr(GString) theirs = g_string_new(NULL);
    canonical_append(ours, pair, SIDE_SOURCE, source);
    canonical_append(theirs, pair, SIDE_TARGET, target);
    return g_string_equal(ours, theirs);
}

RowForm row_form_new(const Pairing *pairing, Side side)
{
    return (RowForm){pairing, side, 0, g_string_new(NULL), g_string_new(NULL)};
}

void row_form_clear(RowForm *row)
{
    g_string_free(row->packed, true);
    g_string_free(row->form, true);
}

static void insert_length(GString *form, size_t start)
{
    size_t characters = 0;
    for (size_t i = start; i < form->len; i++)
        characters += (form->str[i] & 0xc0) != 0x80;
    char text[SPELLING_ROOM], *end = spell_unsigned(text, characters);
    *end++ = ':';
    g_string_insert_len(form, (gssize)start, text, end - text);
}

static void take_cell(RowForm *row, const RowBatch *batch, size_t at)
{
    const ColumnPair *pair = COLUMN_PAIR(row->pairing, row->count);
    DbState state = batch->states[row_batch_at(row->count, at)];
    size_t start = row->packed->len + sizeof(uint32_t);
    g_string_set_size(row->packed, start);
    row_batch_spell(batch, row->count, at, row->packed);
    uint32_t length = state == DB_NULL ? PACKED_NULL : (uint32_t)(row->packed->len - start);
    uint32_t head = length | (state == DB_ODD ? PACKED_ODD : 0);
    memcpy(row->packed->str + start - sizeof head, &head, sizeof head);
    if (row->count++)
        g_string_append_c(row->form, ',');
    if (state == DB_NULL) {
        g_string_append_c(row->form, 'N');
        return;
    }
    size_t from = row->form->len;
    canonical_append(row->form, pair, row->side, (Spelled){row->packed->str + start, length, SPELLED_SET});
    /* SQLite lets text into any column. */
    if (pair->has_text || (state == DB_ODD && (memchr(row->form->str + from, ',', row->form->len - from) ||
                                               g_str_equal(row->form->str + from, "N"))))
        insert_length(row->form, from);
}

void row_form_take_key(RowForm *row, const RowBatch *batch, size_t at)
{
    g_string_truncate(row->packed, 0);
    g_string_truncate(row->form, 0);
    for (row->count = 0; row->count < row->pairing->n_key;)
        take_cell(row, batch, at);
}

void row_form_take_rest(RowForm *row, const RowBatch *batch, size_t at)
{
    while (row->count < row->pairing->pairs->len)
        take_cell(row, batch, at);
}

void cells_unpack(const char *packed, Spelled *cells, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t length;
        memcpy(&length, packed, sizeof length);
        packed += sizeof length;
        cells[i] = length == PACKED_NULL ? (Spelled){.state = SPELLED_NULL}
                                         : (Spelled){packed, length & ~PACKED_ODD,
                                                     length & PACKED_ODD ? SPELLED_ODD : SPELLED_SET};
        packed += cells[i].length;
    }
}

size_t cells_size(const char *packed, size_t count)
{
    size_t size = 0;
    for (Spelled cell; count--; size += sizeof(uint32_t) + cell.length)
        cells_unpack(packed + size, &cell, 1);
    return size;
}
