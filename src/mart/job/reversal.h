/* What an undo and a withdrawal share: dates get parts that no feed gave now, as one batch. */
#pragma once

#include "mart/job/job.h"

/* The caller sets the first three, and of the options only `stop` and `accept`. */
typedef struct {
    Undoing undoing;
    char *title; /* what follows "cannot" in a refusal */
    RefreshOptions options;
    RefreshSummary summary;
    Job *job;
    GArray *changes;  /* of Change, by date */
    GPtrArray *parts; /* all the cube's, with those changes */
} Reversal;

void reversal_clear(Reversal *reversal);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reversal, reversal_clear)

/* Takes the cube's writer lock. */
bool reversal_open(Reversal *reversal, const Model *model, const CubeModel *cube, GError **error);

G_GNUC_PRINTF(4, 5)
bool reversal_refuse(const Reversal *reversal, GError **error, const char *hint, const char *format, ...);

/* Refuses unless the cube is built for today's model, and starts the job's loader. */
bool reversal_check_model(Reversal *reversal, GError **error);
/* Adds to the changes those of the days off that follow them, and refuses if a date is closed. */
bool reversal_complete(Reversal *reversal, GError **error);
/* Returns a line that says what it did, for the caller to free. */
char *reversal_publish(Reversal *reversal, GError **error);
