/* What makes an event in a book of loans: the things whose change from one date to the next is recorded. */
#pragma once

#include "model/model.h"

typedef enum {
    WATCH_DUE,   /* the missed due date of the field's days past due, or that there is none */
    WATCH_VALUE, /* of the field */
    WATCH_TEST,  /* whether the condition holds */
} WatchKind;

typedef struct {
    WatchKind kind;
    const Field *field;
    const Condition *condition;
} Watch;

/* Fills in what each cube's Loans watch, once the roles are read. */
void watches_choose(Model *model);
