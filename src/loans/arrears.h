/* The contracts that are late on a report's date, and how each came to be. */
#pragma once

#include "loans/book.h"

typedef enum {
    CHANGE_FELL_LATE,
    CHANGE_RELAPSED,
    CHANGE_WORSE,
    CHANGE_NONE,
} Decline;

typedef struct {
    uint32_t slot; /* on the report's date */
    Decline change;
    Datum balance;
    Datum opening; /* its bucket on the earlier date, or DATUM_BLANK */
} Arrear;

/* Those among `rows`, the report's own, that are in the book and pass its filter: a GArray of Arrear, in the
 * order of their slots. */
GArray *arrears_find(const Book *book, const Roster *rows, Date since, GError **error);
