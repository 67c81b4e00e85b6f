/* The book of loans as one report reads it: within the user's rights, and through the request's filter. Both
 * come from an ordinary query, so the same code narrows a report and a pivot. */
#pragma once

#include "cube/join/borrowers.h"
#include "cube/scan/roster.h"
#include "loans/currencies.h"
#include "loans/survey.h"

typedef struct {
    const LoanPart *needed, *optional; /* each ends in N_LOAN_PARTS */
    const char *by;                    /* the name of a field to split by, or NULL */
    const Field *other;                /* one more field that it reads, or NULL */
    bool is_detail;                    /* it shows single contracts, with their keys */
    bool reads_first_rows;             /* the filter and `by` apply to events */
    bool reads_only_events;            /* so its date may be archived */
} BookUse;

#define PARTS(...) ((const LoanPart[]){__VA_ARGS__, N_LOAN_PARTS})

typedef struct {
    const Survey *survey;
    const Cube *cube; /* with the survey's budget and, if it is needed, the borrower's worst bucket */
    const Field
        *parts[N_LOAN_PARTS]; /* those that the report uses; NULL for an optional one that it cannot */
    const Field *by;
    const Field *per, *issue_per; /* the currencies of the balance and of the amount issued, or NULL */
    Date to;
    Filter *visible, *slice, *closed; /* `closed` is NULL if the model has none */

    Cube own;
    Borrowers *borrowers;
    Rights rights;
    Query *query;
    GPtrArray *fields; /* all that it reads */
} Book;

/* Also fills in the report's `to`, and what it says of rights. */
Book *book_open(const Survey *survey, const BookUse *use, LoanReport *report, GError **error);
void book_free(Book *book);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Book, book_free)

/* The rows of a loaded date, ready to be read. */
Roster *book_rows(const Book *book, Date date, GError **error);

/* Passes the rows where a numeric or boolean field is above a number. */
Filter *book_filter_above(const Book *book, const Field *field, int64_t number, GError **error);

/* Sets `mask` to a tile's rows that are visible and not closed, and that pass `filter` unless it is NULL. */
bool book_open_rows(const Book *book, const Tile *tile, const Filter *filter, Mask *mask);

/* The band of `bucket` that holds 0 days. */
Datum book_current_bucket(const Book *book);

/* The field's data or, in a table, its value. */
static inline Value book_value(const Book *book, const Field *field, Datum datum)
{
    return cube_value(book->cube, field, datum);
}
