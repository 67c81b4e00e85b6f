/* A contract's spells in arrears, and how each was paid down. */
#pragma once

#include "loans/story.h"

typedef enum {
    ENDING_OPEN,
    ENDING_CURED,
    ENDING_CURED_UNSEEN, /* its next late row belongs to a new episode */
    ENDING_EXIT,
    ENDING_MOVED,
    ENDING_ARCHIVED, /* days that are left out follow its last late row, and no cure shows */
} Ending;

typedef struct {
    guint first, last; /* its late rows, as places in the thread */
    const Value *end;  /* the row that shows it cured or closed, or NULL */
    Ending ending;
    Date missed_due; /* on its first row */
    int64_t worst_dpd;
    Value peak_overdue;
    bool is_partial;  /* days that are left out lie within it or beside it */
    bool ends_in_gap; /* they follow its last late row */
} Episode;

/* A GArray of Episode, oldest first. The story has LOAN_DPD. */
GArray *episodes_of(const Story *story, const Thread *thread);

/* The field whose fall, or whose own value if it is `paid`, counts as paying down. It may be NULL. */
const Field *paydown_field(const Story *story);
/* What was paid down between two rows, or 0. */
Int128 paydown_between(const Story *story, const Value *before, const Value *row);
