/* What a check finds wrong with a replica's databases, before anything is changed in them. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    char *table;   /* Shape.name, or NULL if it concerns them all */
    char *problem; /* where and what */
    char *mend;    /* the exact statement, or else the step */
    bool is_warning;
    bool is_known; /* the target's ledger has the table as stopped, which keeps no other from running */
} Finding;

/* An array of Finding. */
GPtrArray *findings_new(void);
/* Takes over `mend`. The caller may then set is_warning. */
Finding *findings_add(GPtrArray *findings, const char *table, char *mend, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
