/* Looks at files, or at a table or a query, and proposes a model for them. */
#pragma once

#include "model/model.h"

typedef struct {
    const char *folder;      /* absolute: where the model will be */
    char *const *arguments;  /* files and folders, or one URL */
    const char *table, *sql; /* with a URL, one of the two */
    /* What the user has settled. Each may be NULL. */
    const char *name, *kind, *date;
    char *const *key;
    const Notation *notation; /* never NULL */
} InitOptions;

/* Sentences, as char *. */
typedef struct {
    GPtrArray *decided, *doubts;
    char *variable; /* the one that must hold the database's password, or NULL */
} InitReport;

InitReport init_report_new(void);
void init_report_clear(InitReport *report);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(InitReport, init_report_clear)

/* The text of a daybook.yaml that is known to parse, for the caller to free. It writes nothing. */
char *init_propose(const InitOptions *options, InitReport *report, GError **error);
