/* What a job says as it runs, on stderr. */
#pragma once

#include "base/error.h"
#include "cli/console.h"

typedef struct {
    Console console;
    const char *cube; /* which starts each line of progress, or NULL */
    size_t most;      /* problems that are shown, and as many notices */
    size_t problems, notices;
} Telling;

/* It shows them all. */
Telling telling_new(const char *cube);

/* A job's callbacks, whose `data` is a Telling. */
void tell_progress(const char *message, size_t done, size_t total, void *data);
void tell_problem(const GError *problem, void *data);
void tell_notice(const char *message, void *data);
