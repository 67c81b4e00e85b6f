/* Finds the values that a target cannot hold. Left to themselves, databases would round a number, drop the
 * spaces that end a long text, or read 'now' as a date. */
#include "replica/target/layout.h"

#include "sources/spelling.h"

#include <math.h>

enum {
    SHOWN_CHARACTERS = 60
};

G_STATIC_ASSERT(LAID_ROOM >= SPELLING_ROOM);

static bool has_too_many_digits(const LaidColumn *laid, const char *text, size_t length)
{
    const char *end = text + length, *point = memchr(text, '.', length);
    while (text < end && (*text == '-' || *text == '0'))
        text++;
    while (point && end > point + 1 && end[-1] == '0')
        end--;
    ptrdiff_t whole = (point ? point : end) - text, decimals = point ? end - point - 1 : 0;
    if (laid->scale < 0)
        return whole + decimals > laid->digits;
    return whole > laid->digits - laid->scale || decimals > laid->scale;
}

static bool is_too_long(const LaidColumn *laid, DbKind kind, const char *text, size_t length)
{
    if (!laid->longest || length <= (size_t)laid->longest)
        return false;
    int64_t count = 0;
    for (size_t i = 0; i < length; i++)
        count += kind == DB_BINARY || (text[i] & 0xC0) != 0x80;
    return count > laid->longest;
}

/* Where the source pads its own texts, it has no two keys that differ only so. */
static bool would_collide(const Layout *layout, size_t column)
{
    const char *declared = SHAPE_DETAIL(layout->shape, column)->declared;
    return layout->dialect->pads_text && layout->columns[column].is_key && !layout->is_same_product &&
           !(declared && g_regex_match_simple("^(n|bp)?char(acter)?\\(", declared, G_REGEX_CASELESS, 0));
}

static const char *fault_of_text(const Layout *layout, size_t column, DbKind kind, const char *text,
                                 size_t length)
{
    const LaidColumn *laid = &layout->columns[column];
    if (length == 0)
        return layout->dialect->lacks_empty ? "is empty, which would become NULL" : NULL;
    if (kind == DB_TEXT && layout->dialect->lacks_nul && memchr(text, '\0', length))
        return "has the character NUL";
    if (kind == DB_TEXT && text[length - 1] == ' ' && would_collide(layout, column))
        return "ends in a space, which a key ignores";
    if (kind == DB_NUMBER && laid->digits && has_too_many_digits(laid, text, length))
        return "has too many digits";
    return is_too_long(laid, kind, text, length) ? "is too long" : NULL;
}

static const char *fault_of_cell(const TargetDialect *dialect, DbKind kind, DbCell cell)
{
    if (kind == DB_FLOAT)
        return dialect->has_nonfinite || isfinite(cell.real) ? NULL : "is not a finite number";
    int64_t day = kind == DB_DATE ? cell.number : date_of_timestamp(cell.number);
    return day >= DATE_MIN && day <= DATE_MAX ? NULL : "is outside the years 1 to 9999";
}

/* SQLite holds anything. Otherwise only the source's own product knows what an odd value means. */
static bool holds_odd(const Layout *layout, DbKind kind)
{
    return layout->dialect->product == PRODUCT_SQLITE ||
           (layout->is_same_product &&
            (db_kind_has_date(kind) ||
             (layout->dialect->product == PRODUCT_POSTGRESQL && (kind == DB_DECIMAL || kind == DB_NUMBER))));
}

static bool refuse(const Layout *layout, const RowBatch *batch, size_t column, size_t row, const char *fault,
                   GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    row_batch_spell(batch, column, row, text);
    g_autofree char *valid = g_utf8_make_valid(text->str, (gssize)MIN(text->len, 8 * SHOWN_CHARACTERS));
    bool is_long = g_utf8_strlen(valid, -1) > SHOWN_CHARACTERS;
    if (is_long)
        *g_utf8_offset_to_pointer(valid, SHOWN_CHARACTERS) = '\0';
    for (char *at = valid; *at; at++)
        if (g_ascii_iscntrl(*at))
            *at = ' ';
    const char *name = DB_COLUMN(batch->columns, column)->name;
    if (batch->states[row_batch_at(column, row)] == DB_NULL)
        error_set(error, DAYBOOK_ERROR_INPUT, "column %s is in the key, and a row has NULL there", name);
    else
        error_set(error, DAYBOOK_ERROR_INPUT, "column %s: \"%s%s\" %s, so %s cannot hold it as %s", name,
                  valid, is_long ? "..." : "", fault, layout->dialect->title, layout->columns[column].type);
    return error_hint(error,
                      "correct the value in the source, or leave the column out with `skip`; then copy "
                      "the table again with --copy");
}

/* Whether a value of its kind can be at fault at all. */
static bool needs_look(const Layout *layout, size_t column, DbKind kind)
{
    const TargetDialect *dialect = layout->dialect;
    if (db_kind_is_text(kind))
        return !layout->columns[column].is_kept;
    if (kind == DB_FLOAT)
        return !dialect->has_nonfinite;
    return db_kind_has_date(kind) && !dialect->has_any_year;
}

static bool check_column(const Layout *layout, const RowBatch *batch, size_t column, GError **error)
{
    DbKind kind = DB_COLUMN(batch->columns, column)->kind;
    const uint8_t *states = batch->states + row_batch_at(column, 0);
    const DbCell *cells = batch->cells + row_batch_at(column, 0);
    bool looks = needs_look(layout, column, kind);
    const uint8_t *null = layout->columns[column].is_key ? memchr(states, DB_NULL, batch->rows) : NULL;
    const uint8_t *odd = holds_odd(layout, kind) ? NULL : memchr(states, DB_ODD, batch->rows);
    if (null || odd)
        return refuse(layout, batch, column, (size_t)((null ? null : odd) - states),
                      kind == DB_TEXT ? "is not UTF-8" : "is no ordinary value of its type", error);
    for (size_t row = 0; looks && row < batch->rows; row++) {
        if (states[row] != DB_SET)
            continue;
        const char *fault = db_kind_is_text(kind)
                                ? fault_of_text(layout, column, kind, batch->heap + cells[row].text.offset,
                                                cells[row].text.length)
                                : fault_of_cell(layout->dialect, kind, cells[row]);
        if (fault)
            return refuse(layout, batch, column, row, fault, error);
    }
    return true;
}

bool layout_check_rows(const Layout *layout, const RowBatch *batch, GError **error)
{
    for (size_t column = 0; column < layout->count; column++)
        if (!check_column(layout, batch, column, error))
            return false;
    return true;
}

const char *layout_spell(const Layout *layout, const RowBatch *batch, size_t column, size_t row, char *room,
                         size_t *length)
{
    const DbColumn *described = DB_COLUMN(batch->columns, column);
    TargetProduct product = layout->dialect->product;
    DbCell cell = batch->cells[row_batch_at(column, row)];
    if (db_kind_is_text(described->kind) || batch->states[row_batch_at(column, row)] == DB_ODD) {
        *length = cell.text.length;
        return batch->heap + cell.text.offset;
    }
    char *end;
    if (described->kind == DB_BOOLEAN)
        end = spell_decimal(room, cell.number, 0);
    else if (described->kind == DB_INSTANT && product != PRODUCT_POSTGRESQL && product != PRODUCT_SQLITE)
        end = spell_timestamp(room, cell.number, false);
    else if (described->kind == DB_FLOAT && product == PRODUCT_MYSQL) /* it reads a float as a double first */
        end = spell_real(room, described->precision == DB_SINGLE ? (float)cell.real : cell.real, false);
    else
        end = spell_cell(room, described, cell);
    *end = '\0';
    *length = (size_t)(end - room);
    return room;
}
