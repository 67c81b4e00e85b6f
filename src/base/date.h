/* Calendar days in the years 1 to 9999. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Days since 1970-01-01. */
typedef int32_t Date;

#define DATE_MIN (-719162)
#define DATE_MAX 2932896
/* In place of a date that is not known. It sorts before all others. */
#define NO_DATE INT32_MIN
#define MICROS_PER_DAY INT64_C(86400000000)

typedef struct {
    int year, month, day;
} Civil;

/* Returned by value, so that `date_text(date).text` can be an argument of printf. */
typedef struct {
    char text[11];
} DateText;

/* Years are counted from March, which puts the leap day last. */
#define MARCH_OF_YEAR_ZERO (-719468)
#define DAYS_IN_400_YEARS 146097

/* It has no branch, since it runs for each of millions of cells. */
static inline Civil date_to_civil(Date date)
{
    uint32_t quarters = 4 * (uint32_t)(date - MARCH_OF_YEAR_ZERO) + 3;
    uint32_t century = quarters / DAYS_IN_400_YEARS;
    quarters = quarters % DAYS_IN_400_YEARS | 3;
    uint32_t year = quarters / 1461, days = quarters % 1461 / 4;
    uint32_t month = (5 * days + 2) / 153, is_next_year = month >= 10;
    return (Civil){(int)(100 * century + year + is_next_year), (int)(month + 3 - 12 * is_next_year),
                   (int)(days - (153 * month + 2) / 5 + 1)};
}

Date date_from_civil(Civil civil);
bool civil_is_valid(Civil civil);
int days_in_month(int year, int month);

/* Reads exactly YYYY-MM-DD. */
bool date_parse(const char *text, size_t length, Date *date);
DateText date_text(Date date);

/* The day that holds a timestamp, given in microseconds since 1970. */
Date date_of_timestamp(int64_t micros);
/* In the local time zone. */
Date date_today(void);

/* Seconds since 1970. */
int64_t instant_now(void);

typedef struct {
    char text[21];
} InstantText;

/* ISO 8601, in UTC. */
InstantText instant_text(int64_t instant);

/* For sorting and searching arrays of Date. */
int date_compare(const void *a, const void *b);
