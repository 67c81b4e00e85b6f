/* How each cube's last job of each kind ended, whoever started it; and ending the one that is running. */
#pragma once

#include "mart/catalog.h"
#include "mart/refresh.h"

/* Each is named after its command. A release is a restore. */
typedef enum {
    JOB_REFRESH,
    JOB_ARCHIVE,
    JOB_RESTORE,
    JOB_REBUILD,
} JobKind;

const char *job_kind_name(JobKind job);

/* The worst that befell any date. */
typedef enum {
    RUN_DONE,
    RUN_WAITING,
    RUN_HELD,
    RUN_FAILED,
    RUN_CANCELLED,
} RunOutcome;

typedef struct {
    int64_t number; /* grows with each run. 0 if there was none */
    int64_t pid;    /* by which a parent knows its child's run. Never to be signalled */
    int64_t started, finished;
    RunOutcome outcome;
    char *detail;
} Run;

void run_clear(Run *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, run_clear)

const char *run_outcome_name(RunOutcome outcome);

#define RUN_NOTHING "nothing to load"
/* "2 dates loaded, 1 held; 10 rows published", or RUN_NOTHING, for the caller to free. */
char *run_describe(const RefreshSummary *summary);

bool run_load_last(Catalog *catalog, const char *cube, JobKind job, Run *run, GError **error);
/* Records that this process's run has just ended. */
bool run_record(Catalog *catalog, const char *cube, JobKind job, int64_t started, RunOutcome outcome,
                const char *detail, GError **error);
/* The same for one that was cancelled or died, and so has logged nothing. A refresh also goes to the batch
 * log and, if it failed, to the cube's problems. */
bool run_record_cut_short(Catalog *catalog, const char *cube, JobKind job, int64_t started,
                          RunOutcome outcome, const char *detail, GError **error);

/* Cancels the job of one cube, or with NULL of each, in any process, and waits until they have gone. Gives
 * the names of those that it stopped, which the model owns. Fails with DAYBOOK_ERROR_BUSY if one goes on. */
GPtrArray *runs_cancel(const Model *model, const CubeModel *only, GError **error);
