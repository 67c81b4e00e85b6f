#include "mart/feed/cell_kinds.h"

#define MICROS_PER_MINUTE INT64_C(60000000)

/* One of the three parts of a date. */
typedef struct {
    int number;
    int digits; /* 0 for a month's name */
} Piece;

typedef struct {
    int64_t micros; /* since midnight, as written */
    int zone;       /* minutes east of UTC */
} Time;

/* One run of Y, M or D in a format. `packed` says that no separator follows, so that its width is fixed. */
static bool take_formatted(Cursor *text, char letter, size_t width, bool packed, Civil *civil)
{
    if (letter == 'Y') {
        int digits = width > 2 ? 4 : 2;
        if (cursor_digits(text, digits, &civil->year) != digits)
            return false;
        if (digits == 2)
            civil->year += civil->year < 69 ? 2000 : 1900;
        return true;
    }
    if (letter == 'M' && width > 2)
        return cursor_take_month(text, &civil->month);
    return cursor_digits(text, 2, letter == 'M' ? &civil->month : &civil->day) >= (packed ? 2 : 1);
}

static bool read_by_format(Cursor *text, const char *format, Civil *civil)
{
    *civil = (Civil){0};
    for (int pieces = 0; *format && pieces < 3;) {
        char letter = g_ascii_toupper(*format);
        if (!strchr("YMD", letter)) {
            if (!cursor_take(text, (char[]){*format++, 0}))
                return false;
            continue;
        }
        size_t width = 0;
        for (; g_ascii_toupper(*format) == letter; format++)
            width++;
        if (!take_formatted(text, letter, width, g_ascii_isalpha(*format), civil))
            return false;
        pieces++;
    }
    return civil_is_valid(*civil);
}

static bool take_piece(Cursor *text, Piece *piece)
{
    piece->digits = cursor_digits(text, 8, &piece->number);
    if (piece->digits == 0)
        return cursor_take_month(text, &piece->number);
    static const char *const ordinals[] = {"st", "nd", "rd", "th"};
    for (size_t i = 0; i < G_N_ELEMENTS(ordinals) && piece->digits <= 2; i++)
        if (cursor_take(text, ordinals[i]))
            break;
    return true;
}

static bool skip_spaces(Cursor *text)
{
    const char *start = text->at;
    while (!cursor_at_digit(text) &&
           (cursor_take(text, " ") || cursor_take(text, "\u00a0") || cursor_take(text, "\u202f")))
        continue;
    return text->at > start;
}

static void skip_separator(Cursor *text)
{
    if (text->at < text->end && *text->at && strchr("-/.,", *text->at))
        text->at++;
    else if (!cursor_take(text, "年") && !cursor_take(text, "月") && !cursor_take(text, "년") &&
             !cursor_take(text, "월"))
        cursor_take(text, " de ");
    skip_spaces(text);
}

/* What some countries write after a date. */
static void skip_ending(Cursor *text)
{
    static const char *const endings[] = {".", " г.", "г.", " г", " года", " р.", " r.", "日", "일"};
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        Cursor rest = *text;
        if (cursor_take(&rest, endings[i]) && (rest.at == rest.end || *rest.at == ' ')) {
            *text = rest;
            return;
        }
    }
}

/* For a date such as 03/04/2026. */
static CellFault choose_order(Convention convention, Civil *civil, Evidence *evidence)
{
    Civil readings[] = {
        [CONVENTION_DAY_FIRST] = *civil, [CONVENTION_MONTH_FIRST] = {civil->year, civil->day, civil->month}};
    if (civil->day == civil->month)
        return CELL_GOOD;
    if (civil->day > 12 || civil->month > 12) {
        Convention proof = civil->day > 12 ? CONVENTION_DAY_FIRST : CONVENTION_MONTH_FIRST;
        *civil = readings[proof];
        evidence->proofs[proof] += civil_is_valid(*civil);
        return convention == CONVENTION_MIXED ? CELL_INCONSISTENT : CELL_GOOD;
    }
    if (convention == CONVENTION_MIXED)
        return CELL_INCONSISTENT;
    if (convention >= CONVENTION_OPEN) {
        evidence->refused++;
        return CELL_AMBIGUOUS;
    }
    *civil = readings[convention];
    return CELL_GOOD;
}

static CellFault read_unformatted(Cursor *text, const CellRule *rule, Civil *civil, Evidence *evidence)
{
    Piece a, b, c;
    if (!cursor_at_digit(text) && cursor_take_weekday(text))
        skip_separator(text);
    if (!take_piece(text, &a))
        return CELL_MALFORMED;
    if (a.digits == 5 && (text->at == text->end || *text->at == '.' || *text->at == ','))
        return CELL_SERIAL_DATE;
    if (a.digits == 8 && !rule->date_format) {
        *civil = (Civil){a.number / 10000, a.number / 100 % 100, a.number % 100};
        /* 01021012 and 12100102 have a day or a month first. */
        return civil->year >= 1300 ? CELL_GOOD : CELL_MALFORMED;
    }
    skip_separator(text);
    if (!take_piece(text, &b) || b.digits > 2)
        return CELL_MALFORMED;
    skip_separator(text);
    if (!take_piece(text, &c) || c.digits == 0)
        return CELL_MALFORMED;

    if (a.digits == 4 && c.digits <= 2) {
        *civil = (Civil){a.number, b.number, c.number};
        return CELL_GOOD;
    }
    if (rule->date_format || a.digits > 2 || (!a.digits && !b.digits))
        return CELL_MALFORMED;
    if (c.digits != 4)
        return c.digits <= 2 ? CELL_SHORT_YEAR : CELL_MALFORMED;
    *civil = a.digits ? (Civil){c.number, b.number, a.number} : (Civil){c.number, a.number, b.number};
    return a.digits && b.digits ? choose_order(rule->convention, civil, evidence) : CELL_GOOD;
}

static CellFault read_day(Cursor *text, const CellRule *rule, Civil *civil, Evidence *evidence)
{
    Cursor start = *text;
    if (rule->date_format && read_by_format(text, rule->date_format, civil))
        return CELL_GOOD;
    *text = start;
    CellFault fault = read_unformatted(text, rule, civil, evidence);
    return fault || civil_is_valid(*civil) ? fault : CELL_MALFORMED;
}

static CellFault read_seconds(Cursor *text, int64_t *micros)
{
    int seconds, fraction;
    if (cursor_digits(text, 2, &seconds) != 2 || seconds > 59)
        return CELL_MALFORMED;
    *micros = seconds * INT64_C(1000000);
    if (!cursor_take(text, ".") && !cursor_take(text, ","))
        return CELL_GOOD;
    int digits = cursor_digits(text, 6, &fraction);
    *micros += fraction * (int64_t)power_of_ten(6 - digits);
    while (cursor_take(text, "0"))
        continue;
    return cursor_at_digit(text) ? CELL_TOO_PRECISE : CELL_GOOD;
}

/* Applies AM or PM. */
static bool read_half_day(Cursor *text, int *hour)
{
    skip_spaces(text);
    bool morning = cursor_take(text, "AM") || cursor_take(text, "am") || cursor_take(text, "a.m.");
    if (!morning && !cursor_take(text, "PM") && !cursor_take(text, "pm") && !cursor_take(text, "p.m."))
        return *hour <= 23;
    bool valid = *hour >= 1 && *hour <= 12;
    *hour = *hour % 12 + (morning ? 0 : 12);
    return valid;
}

static bool read_zone(Cursor *text, int *zone)
{
    cursor_take(text, " ");
    if (text->at == text->end || cursor_take(text, "Z") || cursor_take(text, "UTC") ||
        cursor_take(text, "GMT"))
        return true;
    bool west = cursor_take(text, "-");
    int hours, minutes;
    if ((!west && !cursor_take(text, "+")) || cursor_digits(text, 2, &hours) != 2)
        return false;
    cursor_take(text, ":");
    int digits = cursor_digits(text, 2, &minutes);
    *zone = (hours * 60 + minutes) * (west ? -1 : 1);
    return digits != 1 && hours <= 23 && minutes <= 59;
}

static CellFault read_time(Cursor text, Time *time)
{
    int hour, minute;
    /* SAS puts a colon before the time and Db2 a hyphen. Db2 and Oracle put points in it. */
    if (!cursor_take(&text, "T") && !skip_spaces(&text) && !cursor_take(&text, ", ") &&
        !cursor_take(&text, ":") && !cursor_take(&text, "-"))
        return CELL_MALFORMED;
    bool is_hyphened = text.at[-1] == '-';
    if (!cursor_digits(&text, 2, &hour))
        return CELL_MALFORMED;
    /* 2026-03-30-05:00 is a date and its zone. */
    const char *mark = is_hyphened || (text.at < text.end && *text.at == '.') ? "." : ":";
    if (!cursor_take(&text, mark) || cursor_digits(&text, 2, &minute) != 2 || minute > 59)
        return CELL_MALFORMED;
    bool has_seconds = cursor_take(&text, mark);
    if (!has_seconds && *mark == '.')
        return CELL_MALFORMED;
    CellFault fault = has_seconds ? read_seconds(&text, &time->micros) : CELL_GOOD;
    if (fault)
        return fault;
    if (!read_half_day(&text, &hour) || !read_zone(&text, &time->zone) || text.at != text.end)
        return CELL_MALFORMED;
    time->micros += (hour * 60 + minute) * MICROS_PER_MINUTE;
    return CELL_GOOD;
}

CellFault cell_read_date(const CellRule *rule, Cursor text, Value *value, Evidence *evidence)
{
    Civil civil;
    Time time = {0};
    CellFault fault = read_day(&text, rule, &civil, evidence);
    bool at_time = text.end - text.at > 1 && g_ascii_isdigit(text.at[1]);
    if (!fault && text.at < text.end && !at_time)
        skip_ending(&text);
    if (!fault && text.at < text.end)
        fault = read_time(text, &time);
    if (fault)
        return fault;

    Date date = date_from_civil(civil);
    if (rule->type.kind == TYPE_DATE) {
        value->number = date;
        return time.micros ? CELL_HAS_TIME : CELL_GOOD;
    }
    int64_t micros = date * MICROS_PER_DAY + time.micros - time.zone * MICROS_PER_MINUTE;
    value->number = micros;
    date = date_of_timestamp(micros);
    return date >= DATE_MIN && date <= DATE_MAX ? CELL_GOOD : CELL_MALFORMED;
}
