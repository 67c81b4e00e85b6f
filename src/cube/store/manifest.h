/* Which files make up one version of a cube. The catalog keeps it, as JSON. */
#pragma once

#include "model/model.h"

/* The events that lead to a date of a book of loans, and what they were made from. All NULL if it has none.
 */
typedef struct {
    char *file;
    char *after;        /* the identity of the date before, or "" */
    char *plan, *roles; /* as Loans.events_plan and events_roles */
} ManifestEvents;

typedef struct {
    Date first, last;
    char *rows;       /* the segment's file; NULL, as are the next three, if the date is hollow */
    char *base;       /* the file that it leans on, or NULL */
    char *aggregates; /* the file of its aggregates */
    char *plan;       /* a digest of the bands, hierarchies and measures that those were chosen for */
    char *identity;   /* the file in which these rows first came, which may be gone; NULL stands for `rows` */
    ManifestEvents events;
} ManifestEntry;

/* The figures of a month or a year. */
typedef struct {
    Date first, last;
    char *groups;     /* a file of one part, with every column and tally */
    char *aggregates; /* of those groups */
    char *stamp;
} ManifestSummary;

typedef struct {
    char *shape;       /* a digest of the model's columns */
    GPtrArray *leaves; /* for each column, the names of its dictionary's files */
    GArray *entries;   /* of ManifestEntry, by date */
    GArray *summaries; /* of ManifestSummary, by date */
} Manifest;

/* Without files. */
Manifest *manifest_new(const CubeModel *model);
/* Fails with DAYBOOK_ERROR_STALE if it was written in an older format or for other columns. */
Manifest *manifest_parse(const CubeModel *model, const char *text, GError **error);

/* A copy of its dictionaries alone. */
Manifest *manifest_without_entries(const Manifest *manifest);
void manifest_free(Manifest *manifest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Manifest, manifest_free)

char *manifest_text(const Manifest *manifest);

/* The place of the first entry that does not end before `date`. */
size_t manifest_seek(const Manifest *manifest, Date date);
/* The entry that covers a date, or NULL. */
const ManifestEntry *manifest_find(const Manifest *manifest, Date date);
/* Copies the entry in, in place of all that overlap it. */
void manifest_put(Manifest *manifest, const ManifestEntry *entry);
/* Removes the entries that overlap these dates. */
void manifest_remove(Manifest *manifest, Date first, Date last);

/* The same for summaries. */
const ManifestSummary *manifest_find_summary(const Manifest *manifest, Date date);
void manifest_put_summary(Manifest *manifest, const ManifestSummary *summary);
void manifest_remove_summaries(Manifest *manifest, Date first, Date last);

/* Takes in a manifest that began as a copy of its dictionaries, and gained texts, entries or summaries. */
void manifest_absorb(Manifest *manifest, Manifest *changes);

/* The events that an entry should have under this model, without a file's name. It borrows its texts. */
ManifestEvents manifest_events_wanted(const Manifest *manifest, size_t place, const CubeModel *model);
/* Whether it has them. Without `for_roles`, they may have been made for other roles. */
bool manifest_has_events(const Manifest *manifest, size_t place, const CubeModel *model, bool for_roles);

static inline ManifestEntry *manifest_entry(const Manifest *manifest, size_t place)
{
    return &g_array_index(manifest->entries, ManifestEntry, place);
}

static inline ManifestSummary *manifest_summary(const Manifest *manifest, size_t place)
{
    return &g_array_index(manifest->summaries, ManifestSummary, place);
}

static inline bool manifest_has_rows(const Manifest *manifest, Date date)
{
    const ManifestEntry *entry = manifest_find(manifest, date);
    return entry && entry->rows;
}
