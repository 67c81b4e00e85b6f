/* What a refresh could not publish. It tells the caller at once, and the catalog at the end. */
#pragma once

#include "mart/catalog.h"
#include "mart/lock.h"
#include "mart/refresh.h"

typedef enum {
    OUTCOME_FAILED,
    OUTCOME_HELD,    /* until --accept */
    OUTCOME_WAITING, /* for a feed */
} Outcome;

typedef struct Journal Journal;

/* The arguments must outlive the journal. A date in one of the Gaps is never said to wait. */
Journal *journal_new(const char *home, const CubeModel *cube, const RefreshOptions *options,
                     const RefreshSummary *summary, const GArray *gaps, const Lock *lock);
void journal_free(Journal *journal);

/* Tells the caller, and through the lock whoever asks beacon_read. */
void journal_progress(const Journal *journal, size_t done, size_t total, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
/* The rows that this stage has fetched so far, and expects in all, or else 0. Any thread may call it, as
 * often as it likes. The next journal_progress starts the count again. */
void journal_rows(const Journal *journal, int64_t fetched, int64_t expected);
void journal_notice(const Journal *journal, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* An input no longer has a date, which stays. One notice tells of all such dates, when the journal is saved.
 */
void journal_kept(Journal *journal, const char *input, Date date);

/* A problem that stops the dates from `first` to `last`, which may both be NO_DATE. */
void journal_problem(Journal *journal, Outcome outcome, Date first, Date last, const GError *problem);

bool journal_has_problem(const Journal *journal, Date date);

/* Replaces the stored problems of the dates that the refresh covered, and logs those that are new. */
bool journal_save(const Journal *journal, Catalog *catalog, GError **error);

/* The same for a refresh that could not go on. It has not seen every date, so it only adds. */
bool journal_save_failure(Journal *journal, Catalog *catalog, const GError *failure, GError **error);
