/* A cube's `loans:`: which fields play which part in a book of loans. */
#pragma once

#include "model/condition.h"

typedef enum {
    LOAN_BORROWER,
    LOAN_DPD,     /* an integer column */
    LOAN_BALANCE, /* this and the next three are decimal or integer columns */
    LOAN_OVERDUE,
    LOAN_PAID,
    LOAN_PRINCIPAL,
    LOAN_BUCKET, /* a band of LOAN_DPD */
    LOAN_OPENED, /* a column of dates or timestamps */
    LOAN_PRODUCT,
    LOAN_MANAGER,
    LOAN_ISSUED_BY, /* of LOAN_MANAGER's type */
    LOAN_EVER_LATE, /* an integer column of worst days, or a boolean one */
    LOAN_EXIT_REASON,
    N_LOAN_PARTS,
} LoanPart;

typedef struct {
    const Field *fields[N_LOAN_PARTS]; /* NULL where the model names none */
    Condition *closed;                 /* or NULL */
    /* Why no report can use the entry, or NULL. If it is set, so is nothing else here. */
    GError *fault;
} Loans;

/* As `loans:` spells it. */
const char *loan_part_name(LoanPart part);

void loans_free(Loans *loans);
