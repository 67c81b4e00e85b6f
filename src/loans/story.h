/* The rows of a few contracts on all dates, within the user's rights. */
#pragma once

#include "loans/survey.h"

typedef enum {
    FATE_OPEN,   /* it is in the book on the report's date */
    FATE_CLOSED, /* its last row is `closed` */
    FATE_GONE,
    FATE_MOVED, /* the date after its last row has it, but out of the user's sight or with another borrower */
} Fate;

/* One contract's rows, oldest first. */
typedef struct {
    GPtrArray *rows; /* of const Value *, each with the story's fields */
    Fate fate;
} Thread;

typedef struct {
    const Survey *survey;
    Date to;
    GPtrArray *fields; /* the date, the key's fields, and the other columns that the user may see */
    Result *result;
    GArray *threads;   /* of Thread, by key */
    bool knows_closed; /* whether the fields tell if a row is `closed` */
} Story;

/* The fields of a cube's key, as JSON, for the caller to own. */
json_t *key_names(const CubeModel *cube);
/* A test of the key's fields, given their values. */
json_t *test_of_key(const CubeModel *cube, const Value *key);
/* A condition for `where` in a query on all dates through `to`. It takes `test`; `other` may be NULL. */
json_t *where_through(const CubeModel *cube, Date to, json_t *test, const json_t *other);

/* Refuses a request whose `where` reads another date, where a followed contract may be someone else's. */
bool story_check_filter(const Survey *survey, GError **error);

/* `keys` is a table that starts with the key's columns. Given a `borrower`, it keeps only the rows of that
 * borrower. */
Story *story_read(const Survey *survey, Date to, const Table *keys, const Value *borrower, GError **error);
void story_free(Story *story);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Story, story_free)

/* The field of one of the parts of `loans:`, if the story has its column. Else NULL. */
const Field *story_part(const Story *story, LoanPart part);
/* A blank for a NULL field. */
Value story_value(const Story *story, const Value *row, const Field *field);
bool story_is_closed(const Story *story, const Value *row);

/* Whether archived days are left out between the two dates with rows that lie nearest outside a range, which
 * may be empty. */
bool story_has_gap(const Story *story, Date first, Date last);

static inline Date story_date(const Value *row)
{
    return (Date)row[0].number;
}

static inline const Value *thread_last(const Thread *thread)
{
    return thread->rows->pdata[thread->rows->len - 1];
}
