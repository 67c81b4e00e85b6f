/* The model that `init` is going to write, and what it has to say about it. */
#pragma once

#include "init/init.h"
#include "init/sample.h"

/* Files whose names differ only in their digits. */
typedef struct {
    char *name;       /* safe as a feed's */
    GPtrArray *paths; /* of char *, as the model will spell them, by name */
    int64_t bytes;
    GPtrArray
        *dates; /* of char *: the date in each one's name, as it is spelled there; NULL unless all have one */
    Notation notation;
    const SampleColumn *on; /* of a lookup */
} Family;

typedef struct {
    char *name;
    char *definition; /* what stands between its braces */
} Entry;

typedef struct {
    const InitOptions *options;
    char *name;         /* of the cube */
    Sample *sample;     /* with the lookups' columns */
    GPtrArray *feeds;   /* of Family; empty for a database */
    GPtrArray *lookups; /* of Family */
    Notation notation;  /* of the feeds */

    /* For a database: */
    char *url;         /* without its password */
    char *relation;    /* what can follow FROM */
    char *quoted_time; /* the timestamp that gives the date, as its SQL spells it; or NULL */
    Date start;
    unsigned weekdays; /* a bit for each that has rows, from Monday; 0 for all */

    CubeKind kind;
    const SampleColumn *date;
    GPtrArray *key;                         /* of SampleColumn */
    GArray *bands, *hierarchies, *measures; /* of Entry */
    char *loans;                            /* what stands between its braces, or NULL */
    InitReport *report;
} Proposal;

Proposal *proposal_new(const InitOptions *options, InitReport *report);
void proposal_free(Proposal *proposal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Proposal, proposal_free)

void family_free(Family *family);

/* Takes a copy of the name. */
void entries_add(GArray *entries, const char *name, const char *format, ...) G_GNUC_PRINTF(3, 4);
bool entries_have(const GArray *entries, const char *name);

void proposal_decided(const Proposal *proposal, const char *format, ...) G_GNUC_PRINTF(2, 3);
void proposal_doubts(const Proposal *proposal, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The names of some SampleColumns with a separator between them, for the caller to free. */
char *columns_listed(const GPtrArray *columns, const char *separator);
