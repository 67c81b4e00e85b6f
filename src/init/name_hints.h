/* What the words in a column's name suggest. Nearly all of them are English. */
#pragma once

#include <stdbool.h>

typedef enum {
    HINT_ID,
    HINT_CONTRACT,
    HINT_PARTY, /* a borrower or a customer */
    HINT_FLAG,
    HINT_DATE,
    HINT_AS_OF,
    HINT_EVENT_DATE,
    HINT_OTHER_DATE, /* such as of birth */
    HINT_MONEY,
    HINT_CONVERTED, /* money in one currency, whatever the row's */
    HINT_STATE,     /* a level, which must not be added over time */
    HINT_FLOW,      /* an amount of one day or event */
    HINT_PAID,
    HINT_RUNNING, /* a total so far, or a planned amount */
    HINT_RATE,    /* to be averaged */
    HINT_COUNT,
    HINT_CALENDAR, /* a year, a month or a week */
    HINT_CURRENCY,
    HINT_DPD,
    HINT_BALANCE,
    HINT_OVERDUE,
    HINT_PRINCIPAL,
    HINT_OPENED,
    HINT_PRODUCT,
    HINT_MANAGER,
} NameHint;

/* `name` is in lower case, with underscores between its words. */
bool name_hints(const char *name, NameHint hint);

/* Such a name for a header: "Contract No." and ContractNo give contract_no. For the caller to free. */
char *name_from_header(const char *header);
