/* Writes one of a report's tables, a line at a time. */
#pragma once

#include "loans/report.h"

typedef struct {
    Table *table;
    Budget *budget;
    size_t width;     /* counting the columns that are left out */
    uint64_t omitted; /* a bit for each of those */
} Lines;

/* At most 64 columns. One without a name is left out, and so is its value in each line. */
Lines lines_start(LoanReport *report, const char *name, const TableColumn *columns, size_t n, Budget *budget);
/* Copies the values' texts. It adds nothing once the budget has stopped. */
void lines_add(const Lines *lines, const Value *values);

/* With a NULL field, it is left out. */
static inline TableColumn column_of_field(const char *name, const Field *field)
{
    return field ? (TableColumn){name, field->type, NULL} : (TableColumn){0};
}

static inline TableColumn column_of(const char *name, TypeKind kind)
{
    return (TableColumn){name, {.kind = kind}, NULL};
}

static inline TableColumn column_of_sums(const char *name, const Field *field)
{
    Type type = field->type;
    type.precision = type.kind == TYPE_DECIMAL ? 38 : 0;
    return (TableColumn){name, type, NULL};
}

static inline TableColumn column_of_shares(const char *name)
{
    return (TableColumn){name, {.kind = TYPE_FLOAT}, "percent"};
}

static inline TableColumn column_of_reals(const char *name)
{
    return (TableColumn){name, {.kind = TYPE_FLOAT}, "0.00"};
}

static inline Value share_of(Int128 part, Int128 whole)
{
    return whole ? value_of_real((double)part / (double)whole) : VALUE_NONE;
}
