/* The snapshots of a replica's table, between the replica that writes them and the feeds that load them. Each
 * table has a folder, and each date a file there, which appears whole and never changes. */
#pragma once

#include "mart/feed/input.h"
#include "model/model.h"

typedef enum {
    DAY_ENDED,   /* Parquet: the rows at the midnight after the date */
    DAY_OPEN,    /* Parquet: the rows at some time of the date. It counts only until the date is over */
    DAY_MISSING, /* text: why there is no snapshot, and never will be */
} DayFileKind;

/* Each for the caller to free. `table` is the source's whole name for it. */
char *day_files_folder(const char *home, const char *replica, const char *table);
char *day_file_path(const char *folder, Date date, DayFileKind kind);

/* The last date that the replica has ended, with a snapshot or without; or NO_DATE. */
Date day_files_last(const char *folder);
bool day_files_set_last(const char *folder, Date date, GError **error);

/* Those of one feed. */
typedef struct {
    const Feed *feed;
    char *table, *folder; /* the folder need not exist */
} DayFiles;

/* Fails with DAYBOOK_ERROR_MODEL if the feed could mean several tables. */
DayFiles *day_files_find(const Model *model, const Feed *feed, GError **error);
void day_files_free(DayFiles *files);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DayFiles, day_files_free)

/* The Dates that have such a file, ascending. */
GArray *day_files_dates(const DayFiles *files, DayFileKind kind);
/* What the mart and its messages call a snapshot, for the caller to free. */
char *day_files_name(const DayFiles *files, Date date);
/* An Input for each date before `today` on which the feed is due, and that has a snapshot. */
GPtrArray *day_files_inputs(const DayFiles *files, Date today);

/* The Feeds of all cubes that load the snapshots of a table, given the source's whole name for it. */
GPtrArray *day_files_readers(const Model *model, const ReplicaSetting *replica, const char *table);

/* The folder that holds all of a replica's snapshots, for the caller to free. */
char *day_files_root(const char *home, const char *replica);
