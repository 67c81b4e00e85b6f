/* What cell.c calls for each kind of cell. The text is trimmed and not empty. */
#pragma once

#include "mart/feed/cell.h"

#include <string.h>

/* What is left to read. */
typedef struct {
    const char *at, *end;
} Cursor;

static inline bool cursor_take(Cursor *cursor, const char *word)
{
    size_t length = strlen(word);
    if ((size_t)(cursor->end - cursor->at) < length || memcmp(cursor->at, word, length) != 0)
        return false;
    cursor->at += length;
    return true;
}

static inline bool cursor_at_digit(const Cursor *cursor)
{
    return cursor->at < cursor->end && *cursor->at >= '0' && *cursor->at <= '9';
}

/* Reads up to `most` digits, which is at most 9, and returns how many there were. */
static inline int cursor_digits(Cursor *cursor, int most, int *number)
{
    int count = 0;
    for (*number = 0; count < most && cursor_at_digit(cursor); count++)
        *number = *number * 10 + (*cursor->at++ - '0');
    return count;
}

/* Without spaces and tabs at either end, also those that do not break. */
Cursor cursor_trimmed(Cursor text);

/* These leave the text as it is if they find nothing. */
bool cursor_take_month(Cursor *text, int *month);
bool cursor_take_weekday(Cursor *text);
/* From either end of valid UTF-8. */
bool cursor_take_currency(Cursor *text, CurrencySign *sign);

CellFault cell_read_boolean(Cursor text, Value *value);
CellFault cell_read_number(const CellRule *rule, Cursor text, Value *value, Evidence *evidence);
CellFault cell_read_date(const CellRule *rule, Cursor text, Value *value, Evidence *evidence);
