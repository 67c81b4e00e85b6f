/* Inside the cube every value is one 64-bit integer: its Value.number, a float's bits arranged to keep its
 * order, or a text's code in its column's dictionary. */
#pragma once

#include "model/field.h"

#include <string.h>

typedef int64_t Datum;

#define DATUM_BLANK INT64_MIN
#define DATUM_MIN (-INT64_MAX)
#define DATUM_MAX INT64_MAX

/* What some rows hold. If they hold nothing but blanks, min is above max. */
typedef struct {
    Datum min, max;
    bool has_blank;
} Extremes;

#define EXTREMES_NONE ((Extremes){DATUM_MAX, DATUM_MIN, false})

static inline void extremes_add(Extremes *extremes, Extremes other)
{
    extremes->min = MIN(extremes->min, other.min);
    extremes->max = MAX(extremes->max, other.max);
    extremes->has_blank |= other.has_blank;
}

static inline Extremes extremes_of(const Datum *data, size_t n)
{
    Extremes extremes = EXTREMES_NONE;
    for (size_t i = 0; i < n; i++) {
        bool blank = data[i] == DATUM_BLANK;
        extremes_add(&extremes, (Extremes){blank ? DATUM_MAX : data[i], data[i], blank});
    }
    return extremes;
}

/* max - min, which need not fit a Datum. */
static inline uint64_t extremes_span(Extremes extremes)
{
    return extremes.min < extremes.max ? (uint64_t)extremes.max - (uint64_t)extremes.min : 0;
}

static inline Datum datum_of_real(double real)
{
    int64_t bits;
    memcpy(&bits, &real, sizeof bits);
    return bits < 0 ? -(bits & INT64_MAX) : bits;
}

static inline double datum_to_real(Datum datum)
{
    int64_t bits = datum < 0 ? -datum | INT64_MIN : datum;
    double real;
    memcpy(&real, &bits, sizeof real);
    return real;
}

/* These two do not take text. */
static inline Datum datum_of_value(Type type, const Value *value)
{
    if (value->state != VALUE_SET)
        return DATUM_BLANK;
    return type.kind == TYPE_FLOAT ? datum_of_real(value->real) : (Datum)value->number;
}

static inline Value datum_to_value(Type type, Datum datum)
{
    if (datum == DATUM_BLANK)
        return VALUE_NONE;
    return type.kind == TYPE_FLOAT ? VALUE_REAL(datum_to_real(datum)) : VALUE_NUMBER(datum);
}

/* A field's datum, given its column's. */
static inline Datum datum_of_field(const Field *field, Datum stored)
{
    if (field->kind == FIELD_COLUMN)
        return stored;
    Value value = datum_to_value(field->column->type, stored);
    value = field_value(field, &value);
    return datum_of_value(field->type, &value);
}

/* The day of a date or a timestamp. */
static inline Date datum_to_date(Type type, Datum datum)
{
    return type.kind == TYPE_TIMESTAMP ? date_of_timestamp(datum) : (Date)datum;
}

/* The first datum of a day, in a column of dates or of timestamps. */
static inline Datum datum_of_date(Type type, Date date)
{
    return type.kind == TYPE_TIMESTAMP ? date * MICROS_PER_DAY : date;
}

/* The least datum of a column at which a field reaches `target`, or DATUM_BLANK if it never does. The field
 * must rise with its column, as all do but text and the day of the month. */
Datum datum_reaching(const Field *field, Datum target);
