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

Civil date_to_civil(Date date);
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
