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
    /* The borrower's worst bucket, or NULL. Its column follows the cube's own, and is stored nowhere: an
     * executor works it out for each query. */
    const Field *worst;
    Column worst_column;
    /* These four are NULL without LOAN_DPD. */
    GArray *watches;          /* of Watch */
    GPtrArray *watched_tests; /* of Condition, which those borrow */
    char *events_plan;        /* a digest of the watches that do not come from roles, */
    char *events_roles;       /* and one of them all */
    /* Why no report can use the entry, or NULL. If it is set, nothing else here is. */
    GError *fault;
} Loans;

/* As `loans:` spells it. */
const char *loan_part_name(LoanPart part);

void loans_free(Loans *loans);
