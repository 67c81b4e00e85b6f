/* One entry of `replicas:`. */
#pragma once

#include "model/schedule.h"
#include "model/source_setting.h"

#define REPLICA_MOST_STREAMS 32

typedef struct {
    char *pattern;   /* a table as the user wrote it. A * stands for any part of a name */
    unsigned stream; /* from 1 */
    char *as;        /* its name in the target, where a * stands for its own; or NULL */
    char **skip;     /* never NULL */
    char **key;      /* NULL for the table's own */
    int line;
} TableSetting;

typedef enum {
    CAPTURE_BEST, /* the database's log, if daybook can read it */
    CAPTURE_LOG,
    CAPTURE_QUEUE,
} CaptureChoice;

typedef struct {
    char *name;
    const SourceSetting *from;
    const SourceSetting *to; /* NULL for the mart */
    CaptureChoice capture;
    char *queue;         /* a change table that the database fills itself, or NULL for daybook's triggers */
    GPtrArray *tables;   /* of TableSetting */
    bool is_served;      /* `serve` runs it */
    Schedule reconcile;  /* Its zone is also the one whose midnights end the days */
    int64_t alert_after; /* seconds for which a stream fails before that alerts */
    int line;
} ReplicaSetting;

/* Its own in the home, for the caller to free. */
char *replica_folder(const char *home, const char *name);

/* Whether one of its entries could give such a table, as far as can be told without the source. */
bool replica_setting_may_have(const ReplicaSetting *replica, const char *written);
