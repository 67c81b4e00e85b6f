/* Whether the amounts that a report adds up are all in one currency. Its counts hold either way. */
#pragma once

#include "cube/scan/roster.h"
#include "loans/report.h"

/* The currencies of some rows. Any number of threads may add to it. */
typedef struct {
    const Field *per; /* or NULL, and then it stays empty */
    Extremes seen;
    int lock;
} Currencies;

static inline Currencies currencies_of(const Field *per)
{
    return (Currencies){per, EXTREMES_NONE, 0};
}

void currencies_add(Currencies *currencies, const Tile *tile, const Mask *rows);

static inline bool currencies_differ(Extremes seen)
{
    return seen.min < seen.max || (seen.has_blank && seen.min == seen.max);
}

/* Makes the named columns of a table VALUE_MIXED from row `first` on, and has the report say why. */
void currencies_withhold(LoanReport *report, const Field *per, Table *table, size_t first,
                         const char *const *columns);
/* The same for all the rows of the report's tables from the one at `first` on. */
void currencies_withhold_tables(LoanReport *report, const Field *per, guint first,
                                const char *const *columns);
