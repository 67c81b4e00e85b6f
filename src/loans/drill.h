/* Finds the contracts behind one figure of a report. The report runs as usual, but marks rows where it would
 * count them, so the two cannot disagree. */
#pragma once

#include "loans/book.h"

typedef struct {
    const Book *book;
    const json_t *json; /* the request's `figure` */
    Condition *narrow;  /* what the marked rows must also pass */
    const Roster *roster;
    Mask *marks; /* for each of its blocks */
} Drill;

/* Reads the request's `figure`, which may only have these keys. */
Drill *drill_read(const Book *book, const char *const *keys, GError **error);
void drill_free(Drill *drill);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Drill, drill_free)

/* Sets `*chosen` to the place of the key's text among the choices, or to -1 if the figure lacks the key. */
bool drill_choice(const Drill *drill, const char *key, const char *const *choices, bool is_needed,
                  int *chosen, GError **error);

/* A test that a field has the key's value or, for the key `except`, none of its values. It always holds if
 * the figure lacks the key. `field` may be NULL, and then has only blanks. */
Condition *drill_test(const Drill *drill, const char *key, const Field *field, GError **error);
bool drill_test_holds(const Condition *test, Value value);
/* Adds that test to `narrow`. */
bool drill_narrow(Drill *drill, const char *key, const Field *field, GError **error);

/* Fails if the query that reads the figure asks for what contracts' first rows cannot give. */
bool drill_check_first_rows(const Drill *drill, GError **error);

/* Starts with no marks on these rows. */
void drill_start(Drill *drill, const Roster *roster);
/* Hands the marked rows that pass `narrow` to the survey, as those of a date. */
bool drill_finish(Drill *drill, Date date, GError **error);
