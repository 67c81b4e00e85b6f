#include "base/date.h"

#include <glib.h>

#include <time.h>

Date date_from_civil(Civil civil)
{
    int year = civil.year - (civil.month <= 2);
    int month = (civil.month + 9) % 12;
    return MARCH_OF_YEAR_ZERO + 365 * year + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 +
           civil.day - 1;
}

int days_in_month(int year, int month)
{
    return g_date_get_days_in_month((GDateMonth)month, (GDateYear)year);
}

bool civil_is_valid(Civil civil)
{
    return civil.year >= 1 && civil.year <= 9999 && civil.month >= 1 && civil.month <= 12 && civil.day >= 1 &&
           civil.day <= days_in_month(civil.year, civil.month);
}

static int read_digits(const char *text, int count)
{
    int number = 0;
    for (int i = 0; i < count; i++) {
        if (!g_ascii_isdigit(text[i]))
            return -1;
        number = number * 10 + (text[i] - '0');
    }
    return number;
}

bool date_parse(const char *text, size_t length, Date *date)
{
    if (length != 10 || text[4] != '-' || text[7] != '-')
        return false;
    Civil civil = {read_digits(text, 4), read_digits(text + 5, 2), read_digits(text + 8, 2)};
    if (!civil_is_valid(civil))
        return false;
    *date = date_from_civil(civil);
    return true;
}

DateText date_text(Date date)
{
    Civil civil = date_to_civil(date);
    DateText out = {"0000-00-00"};
    int digits = civil.year * 10000 + civil.month * 100 + civil.day;
    for (int i = 9; i >= 0; i--) {
        if (out.text[i] == '-')
            continue;
        out.text[i] = (char)('0' + digits % 10);
        digits /= 10;
    }
    return out;
}

Date date_of_timestamp(int64_t micros)
{
    return (Date)(micros / MICROS_PER_DAY - (micros % MICROS_PER_DAY < 0));
}

Date date_today(void)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    Civil civil;
    g_date_time_get_ymd(now, &civil.year, &civil.month, &civil.day);
    return date_from_civil(civil);
}

int date_compare(const void *a, const void *b)
{
    /* A difference would overflow with NO_DATE. */
    Date left = *(const Date *)a, right = *(const Date *)b;
    return (left > right) - (left < right);
}

int64_t instant_now(void)
{
    return g_get_real_time() / G_USEC_PER_SEC;
}

InstantText instant_text(int64_t instant)
{
    InstantText out = {""};
    struct tm parts;
    if (gmtime_r(&(time_t){instant}, &parts))
        (void)strftime(out.text, sizeof out.text, "%FT%TZ", &parts);
    return out;
}
