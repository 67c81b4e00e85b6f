#include "export/cells.h"

#include <math.h>
#include <string.h>

/* Excel's limits: a number's digits, a cell's UTF-16 units, and the first day that it counts rightly. */
#define NUMBER_LIMIT INT64_C(1000000000000000)
#define MOST_UNITS 32767
#define FIRST_DAY (-25508)
#define SERIAL_OF_1970 25569

/* The built-in format that follows the reader's locale. */
#define LOCAL_DATE "m/d/yy"
#define LOCAL_DATE_INDEX 14

#define WORD_BLANK "(blank)"
#define WORD_EMPTY "(empty text)"

#define LONGEST_HEADING_LINE 16
#define HEADING_COLOUR 0xDFF0ED
#define TOTAL_COLOUR 0xEDF3F2
#define LINE_COLOUR 0x9BA7AD

typedef enum {
    VOICE_PLAIN,
    VOICE_WORD,
    VOICE_NUMERAL, /* a number that is written as text */
    N_VOICES,
} Voice;

struct Pattern {
    const char *text;
    int width; /* in characters, beside a number's whole digits */
    lxw_format *formats[N_TONES][N_VOICES][PATH_MAX_DEPTH][2];
};

static Pattern *pattern_named(Workbook *workbook, const char *text, int width)
{
    Pattern *pattern = g_hash_table_lookup(workbook->patterns, text);
    if (pattern)
        return pattern;
    pattern = g_new0(Pattern, 1);
    pattern->text = g_strdup(text);
    pattern->width = width;
    g_hash_table_insert(workbook->patterns, (char *)pattern->text, pattern);
    return pattern;
}

Pattern *pattern_of_month_end(Workbook *workbook)
{
    return pattern_named(workbook, "mmm yyyy\" (as of \"d mmm\")\"", 22);
}

static Pattern *pattern_of_number(Workbook *workbook, int least, int most, bool is_percent, bool is_change)
{
    g_autoptr(GString) digits = g_string_new(most ? "#,##0." : "#,##0");
    for (int i = 0; i < most; i++)
        g_string_append_c(digits, i < least ? '0' : '#');
    g_string_append(digits, is_percent ? "%" : "");
    g_autofree char *signs = g_strdup_printf("+%s;-%s;%s", digits->str, digits->str, digits->str);
    return pattern_named(workbook, is_change ? signs : digits->str, most + (is_percent ? 5 : 2));
}

Pattern *pattern_of_field(Workbook *workbook, Type type)
{
    switch (type.kind) {
    case TYPE_DECIMAL:
        return pattern_of_number(workbook, MIN(type.scale, 2), type.scale, false, false);
    case TYPE_INTEGER:
    case TYPE_YEAR:
        return pattern_named(workbook, "0", 0);
    case TYPE_DATE:
        return pattern_named(workbook, LOCAL_DATE, 10);
    case TYPE_TIMESTAMP:
        return pattern_named(workbook, "yyyy-mm-dd hh:mm:ss", 19);
    case TYPE_MONTH:
        return pattern_named(workbook, "mmm yyyy", 9);
    default:
        return pattern_named(workbook, "General", 8);
    }
}

Pattern *pattern_of_figure(Workbook *workbook, Type type, const char *format, bool is_change)
{
    if (!type_is_numeric(type))
        return pattern_of_field(workbook, type);
    if (!format && type.kind == TYPE_FLOAT)
        return pattern_of_number(workbook, 2, 4, false, is_change);
    if (!format)
        return pattern_of_number(workbook, MIN(type.scale, 2), type.scale, false, is_change);
    const char *zeros = g_str_equal(format, "percent") ? "0.00%" : format;
    int decimals = zeros[1] == '.' ? (int)strspn(zeros + 2, "0") : 0;
    return pattern_of_number(workbook, decimals, decimals, g_str_has_suffix(zeros, "%"), is_change);
}

static void set_tone(lxw_format *format, Tone tone)
{
    if (tone == TONE_NOTE) {
        format_set_text_wrap(format);
        format_set_align(format, LXW_ALIGN_VERTICAL_TOP);
        return;
    }
    if (tone == TONE_PROVISIONAL)
        format_set_italic(format);
    if (tone >= TONE_SUBTOTAL)
        format_set_bold(format);
    if (tone >= TONE_TOTAL) {
        format_set_bg_color(format, tone == TONE_TOTAL ? TOTAL_COLOUR : HEADING_COLOUR);
        format_set_border_color(format, LINE_COLOUR);
    }
    if (tone == TONE_TOTAL)
        format_set_top(format, LXW_BORDER_THIN);
    if (tone == TONE_SPAN) {
        format_set_left(format, LXW_BORDER_THIN);
        format_set_align(format, LXW_ALIGN_CENTER);
    }
    if (tone == TONE_FIGURE_HEADING) {
        format_set_text_wrap(format);
        format_set_align(format, LXW_ALIGN_RIGHT);
    }
}

static lxw_format *format_of(Workbook *workbook, Pattern *pattern, Voice voice, Look look)
{
    lxw_format **format = &pattern->formats[look.tone][voice][look.indent][look.is_label];
    if (*format)
        return *format;
    *format = workbook_add_format(workbook->book);
    if (g_str_equal(pattern->text, LOCAL_DATE))
        format_set_num_format_index(*format, LOCAL_DATE_INDEX);
    else
        format_set_num_format(*format, pattern->text);
    if (voice == VOICE_WORD)
        format_set_italic(*format);
    if (voice == VOICE_NUMERAL || look.is_label)
        format_set_align(*format, look.is_label ? LXW_ALIGN_LEFT : LXW_ALIGN_RIGHT);
    format_set_indent(*format, look.indent);
    set_tone(*format, look.tone);
    return *format;
}

static void widen(Workbook *workbook, size_t column, size_t width, Look look)
{
    width += 2 * (size_t)look.indent + (look.tone == TONE_PLAIN ? 0 : width / 10);
    workbook->widths[column] = (uint8_t)CLAMP(width, workbook->widths[column], UINT8_MAX);
    workbook->n_columns = (lxw_col_t)MAX(workbook->n_columns, column + 1);
}

/* A reader takes _xHHHH_ for one character. */
static bool looks_like_escape(const char *text)
{
    return text[0] == '_' && text[1] == 'x' && strspn(text + 2, "0123456789abcdefABCDEF") == 4 &&
           text[6] == '_';
}

/* Leaves the text in workbook->scratch as XML can hold it, and returns its length. The library counts an
 * escape as seven. */
static size_t spell(Workbook *workbook, const char *text)
{
    GString *out = g_string_truncate(workbook->scratch, 0);
    size_t units = 0;
    for (const char *next; *text; text = next) {
        gunichar code = (unsigned char)*text < 0x80 ? (gunichar)*text : g_utf8_get_char(text);
        bool is_escaped = (code < ' ' && code != '\t' && code != '\n') || code == 0xFFFE || code == 0xFFFF ||
                          looks_like_escape(text);
        next = g_utf8_next_char(text);
        units += is_escaped ? 7 : code > 0xFFFF ? 2 : 1;
        if (units + (*next != '\0') > MOST_UNITS) {
            g_string_append(out, "…");
            workbook->n_cut_texts++;
            break;
        }
        if (is_escaped)
            g_string_append_printf(out, "_x%04X_", code);
        else
            for (; text < next; text++)
                g_string_append_c(out, *text);
    }
    return units;
}

static void write_text(Workbook *workbook, size_t column, const char *text, Pattern *pattern, Voice voice,
                       Look look)
{
    size_t length = spell(workbook, text);
    bool takes_two_lines = look.tone == TONE_FIGURE_HEADING && length > LONGEST_HEADING_LINE;
    widen(workbook, column, takes_two_lines ? MAX(LONGEST_HEADING_LINE, length / 2) : length, look);
    workbook_note(workbook,
                  worksheet_write_string(workbook->sheet, workbook->row, (lxw_col_t)column,
                                         workbook->scratch->str, format_of(workbook, pattern, voice, look)));
}

static Pattern *text_pattern(Workbook *workbook)
{
    return workbook->text ? workbook->text : (workbook->text = pattern_named(workbook, "@", 0));
}

void cell_text(Workbook *workbook, size_t column, const char *text, Look look)
{
    write_text(workbook, column, text, text_pattern(workbook), VOICE_PLAIN, look);
}

void cell_word(Workbook *workbook, size_t column, const char *word, Look look)
{
    write_text(workbook, column, word, text_pattern(workbook), VOICE_WORD, look);
}

void cell_empty(Workbook *workbook, size_t column, Look look)
{
    if (look.tone >= TONE_TOTAL)
        cell_text(workbook, column, "", look);
}

void cells_merge(Workbook *workbook, size_t first, size_t last, Look look)
{
    if (first < last)
        workbook_note(workbook,
                      worksheet_merge_range(workbook->sheet, workbook->row, (lxw_col_t)first, workbook->row,
                                            (lxw_col_t)last, "",
                                            format_of(workbook, text_pattern(workbook), VOICE_PLAIN, look)));
}

static void write_users_text(Workbook *workbook, size_t column, const char *text, Look look)
{
    static const char *const words[] = {WORD_TOTAL, WORD_OTHERS, WORD_BLANK, WORD_EMPTY, NULL};
    if (!*text)
        cell_word(workbook, column, WORD_EMPTY, look);
    else if (g_strv_contains(words, text))
        write_text(workbook, column, text, pattern_named(workbook, "\"“\"@\"”\"", 0), VOICE_PLAIN, look);
    else
        cell_text(workbook, column, text, look);
}

static void write_spelling(Workbook *workbook, size_t column, Type type, const Value *value, Look look)
{
    g_autoptr(GString) text = g_string_new(NULL);
    value_append(text, type, value);
    write_text(workbook, column, text->str, text_pattern(workbook),
               type_is_numeric(type) ? VOICE_NUMERAL : VOICE_PLAIN, look);
}

static void write_number(Workbook *workbook, size_t column, double number, size_t digits, Pattern *pattern,
                         Look look)
{
    widen(workbook, column, digits + (size_t)pattern->width, look);
    workbook_note(workbook, worksheet_write_number(workbook->sheet, workbook->row, (lxw_col_t)column, number,
                                                   format_of(workbook, pattern, VOICE_PLAIN, look)));
}

/* False if Excel would round it. */
static bool real_of(Type type, const Value *value, double *real)
{
    if (type.kind == TYPE_FLOAT || (value->number > -NUMBER_LIMIT && value->number < NUMBER_LIMIT)) {
        *real = value_to_real(type, value);
        return true;
    }
    Int128 digits = value->number;
    while (digits % 10 == 0)
        digits /= 10;
    g_autoptr(GString) text = g_string_new(NULL);
    value_append(text, type, value);
    *real = g_ascii_strtod(text->str, NULL);
    return digits > -NUMBER_LIMIT && digits < NUMBER_LIMIT;
}

static void write_amount(Workbook *workbook, size_t column, Type type, const Value *value, Pattern *pattern,
                         Look look)
{
    double real;
    if (real_of(type, value, &real)) {
        write_number(workbook, column, real, (1 + (size_t)log10(fabs(real) + 1)) * 4 / 3, pattern, look);
        return;
    }
    workbook->n_long_numbers++;
    write_spelling(workbook, column, type, value, look);
}

static double days_of(Type type, const Value *value)
{
    if (type.kind == TYPE_MONTH)
        return date_from_civil((Civil){(int)(value->number / 12), (int)(value->number % 12) + 1, 1});
    return (double)value->number / (type.kind == TYPE_TIMESTAMP ? (double)MICROS_PER_DAY : 1);
}

static void write_date(Workbook *workbook, size_t column, Type type, const Value *value, Pattern *pattern,
                       Look look)
{
    double days = days_of(type, value);
    if (days >= FIRST_DAY)
        write_number(workbook, column, days + SERIAL_OF_1970, 0, pattern, look);
    else
        write_spelling(workbook, column, type, value, look);
}

void cell_value(Workbook *workbook, size_t column, Type type, const Value *value, Pattern *pattern, Look look)
{
    if (value->state == VALUE_BLANK) {
        cell_empty(workbook, column, look);
    } else if (value->state != VALUE_SET) {
        g_autofree char *word = g_strdup_printf("(%s)", value_state_name(value->state));
        cell_word(workbook, column, word, look);
    } else if (type.kind == TYPE_TEXT || type.kind == TYPE_BAND) {
        write_users_text(workbook, column,
                         type.kind == TYPE_TEXT ? value->text : type.labels[(size_t)value->number], look);
    } else if (type_is_numeric(type) || type.kind == TYPE_YEAR) {
        write_amount(workbook, column, type, value, pattern, look);
    } else if (type.kind == TYPE_BOOLEAN) {
        cell_text(workbook, column, value->number ? "Yes" : "No", look);
    } else if (type.kind == TYPE_QUARTER) {
        write_spelling(workbook, column, type, value, look);
    } else {
        write_date(workbook, column, type, value, pattern, look);
    }
}

void cell_member(Workbook *workbook, size_t column, Type type, const Value *value, Pattern *pattern,
                 Look look)
{
    if (value->state == VALUE_BLANK)
        cell_word(workbook, column, WORD_BLANK, look);
    else
        cell_value(workbook, column, type, value, pattern, look);
}

void cell_figure(Workbook *workbook, size_t column, const Table *table, size_t row, const char *name,
                 Look look)
{
    const TableColumn *own = table_column(table, name);
    cell_value(workbook, column, own->type, table_cell(table, row, name),
               pattern_of_figure(workbook, own->type, own->format, false), look);
}
