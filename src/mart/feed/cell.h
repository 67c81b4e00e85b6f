/* Reads the text of a cell as a value, exactly or not at all. */
#pragma once

#include "base/value.h"

/* 1,234 and 03/04/2026 each have two readings. A column's convention says which one holds. */
typedef enum {
    CONVENTION_POINT = 0,
    CONVENTION_COMMA = 1,
    CONVENTION_DAY_FIRST = 0,
    CONVENTION_MONTH_FIRST = 1,
    CONVENTION_OPEN,  /* not known, so a cell with two readings is refused */
    CONVENTION_PLAIN, /* the same, but 1.234 has a decimal point */
    CONVENTION_MIXED, /* the column's dates prove both orders */
} Convention;

typedef struct {
    Type type;
    Convention convention;
    const char *date_format; /* or NULL */
} CellRule;

/* As it was written, but for a closing point: $, USD or руб. */
typedef struct {
    char text[16];
} CurrencySign;

/* What a column's cells show of its convention, in counts of cells, and of its currency. */
typedef struct {
    int64_t proofs[2];     /* by convention */
    int64_t assumed;       /* read under CONVENTION_PLAIN */
    int64_t refused;       /* for having two readings */
    CurrencySign signs[2]; /* two different ones, in the order seen; or else empty */
} Evidence;

void evidence_add(Evidence *total, const Evidence *more);
void evidence_add_sign(Evidence *evidence, const CurrencySign *sign);

typedef enum {
    CELL_GOOD,
    CELL_MALFORMED,
    CELL_HAS_UNIT,
    CELL_TOO_LARGE,
    CELL_TOO_PRECISE,
    CELL_AMBIGUOUS,
    CELL_INCONSISTENT,
    CELL_SHORT_YEAR,
    CELL_HAS_TIME,
    CELL_NOT_TEXT,
    CELL_PLACEHOLDER, /* such as N/A */
    CELL_SERIAL_DATE,
} CellFault;

/* Follows a workbook's number or date, and is followed by any currency. The cell then has a decimal point and
 * ISO order whatever its column's rule, and proves nothing of other cells. Messages show it as nothing. */
#define CELL_EXACT_MARK "\u2064"

/* An empty cell is blank, and so is one of spaces unless it is text. A text value borrows `text`. */
CellFault cell_read(const CellRule *rule, const char *text, size_t length, Value *value, Evidence *evidence);

#define CELL_ENCODING_HINT                                                                                   \
    "state the file's `encoding`, such as windows-1252, beside `files`, or save it as UTF-8"

/* What is wrong with the cell, to follow its text in a message. For the caller to free. */
char *cell_fault_text(const CellRule *rule, CellFault fault);
/* What to do about it. */
const char *cell_fault_hint(const CellRule *rule, CellFault fault);

/* Sets the conventions of one file's columns from their evidence. Returns whether any cell would now be read
 * differently. */
bool cell_rules_settle(CellRule *rules, const Evidence *evidence, size_t count);
