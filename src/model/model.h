/* daybook.yaml, parsed and checked. A model never changes once read, so any number of threads may use it. */
#pragma once

#include "base/error.h"
#include "model/calendar.h"
#include "model/keep.h"
#include "model/loans.h"
#include "model/measure.h"
#include "model/notation.h"
#include "model/replica_setting.h"
#include "model/schedule.h"
#include "model/server_settings.h"

/* One entry of `rename`, `set` or `take`. */
typedef struct {
    char *from; /* their name; in `set`, our column */
    char *to;   /* our name; in `set`, the text of the cell, or NULL for a blank */
} NamePair;

/* Rows in a database. */
typedef struct {
    const SourceSetting *source; /* NULL if the model states none */
    char *table, *sql;           /* one of the two */
    char *split;                 /* or NULL */
} SourceQuery;

typedef struct {
    char *name;
    char *files; /* a glob as written, relative to Model.folder, which may hold {date}; or NULL */
    SourceQuery query;
    const ReplicaSetting *replica; /* or NULL. A feed has this, `files` or a source */
    char *replica_table;           /* as written */
    SourceQuery ready;             /* whose `sql` says whether :date may be loaded */
    FeedCalendar calendar;
    GArray *rename; /* of NamePair */
    GArray *set;    /* of NamePair */
    char *reshape;  /* or NULL */
    Notation notation;
    int line;
} Feed;

/* A database is asked for each date. Files, and a replica's snapshots, are there to be found. */
static inline bool feed_is_fetched(const Feed *feed)
{
    return feed->query.source != NULL;
}

static inline bool feed_is_due(const Feed *feed, Date date)
{
    return calendar_is_due(&feed->calendar, date);
}

typedef struct {
    char *name;
    char *files; /* NULL with a source */
    SourceQuery query;
    GPtrArray *on; /* of char *: names that the rows and the lookup share, which need not be columns */
    GArray *take;  /* of NamePair */
    Notation notation;
    int line;
} Lookup;

typedef struct {
    char *name;
    char *label;
    GPtrArray *levels; /* of const Field *, the widest first */
} Hierarchy;

typedef enum {
    CUBE_SNAPSHOTS,
    CUBE_EVENTS,
} CubeKind;

typedef struct {
    char *name; /* safe as the name of a file */
    char *label;
    CubeKind kind;
    GPtrArray *columns; /* of Column: the stored ones, then the derived */
    size_t n_stored;
    const Column *date;      /* stored, of TYPE_DATE */
    GPtrArray *key;          /* of const Column *, stored, without the date; may be empty for events */
    GPtrArray *cluster;      /* of const Column *: the stated order of the cube's rows, or empty */
    GPtrArray *fields;       /* of Field: first one for each column, at the column's index */
    GPtrArray *feeds;        /* of Feed */
    GPtrArray *lookups;      /* of Lookup */
    Date start;              /* the first date that a database is asked for, or NO_DATE */
    int look_back;           /* how many days before today are rechecked */
    int undo_days;           /* how long the rows that a batch replaces are kept */
    GPtrArray *flows;        /* of const Column *: those that are zero in rows that are carried forward */
    GPtrArray *hierarchies;  /* of Hierarchy */
    GPtrArray *measures;     /* of Measure */
    GPtrArray *operands;     /* of Measure: the copies that formulas use, which no query can name */
    Loans *loans;            /* or NULL */
    const Field *borrower;   /* or NULL */
    GHashTable *identifying; /* a set of const Field *: grouping or filtering by one shows single contracts */
    Schedule schedule;
    Retention *keep;   /* or NULL */
    GPtrArray *checks; /* of the Check in model/check.h */
} CubeModel;

static inline const Field *cube_model_key_field(const CubeModel *cube, size_t index)
{
    return cube->fields->pdata[((const Column *)cube->key->pdata[index])->index];
}

/* The field of the borrower's worst bucket, or NULL. */
static inline const Field *cube_model_worst(const CubeModel *cube)
{
    return cube->loans ? cube->loans->worst : NULL;
}

typedef struct SignIn SignIn;

typedef struct {
    char *title;
    char *folder;        /* absolute: where daybook.yaml is */
    char *home;          /* absolute: where everything stored is */
    bool is_backup;      /* the folder is one, and so also the home */
    GPtrArray *sources;  /* of SourceSetting */
    GPtrArray *replicas; /* of ReplicaSetting */
    GPtrArray *cubes;    /* of CubeModel */
    GPtrArray *roles;    /* of Role, without the built-in one */
    GTimeZone *zone;
    AlertSettings alerts;
    ServerSettings server;
    SignIn *sign_in;
    TrinoSetting *trino; /* or NULL */
} Model;

/* Reads FOLDER/daybook.yaml. Fails with DAYBOOK_ERROR_MODEL. */
Model *model_read(const char *folder, GError **error);
/* The same, given the file's text. */
Model *model_parse(const char *folder, const char *yaml, GError **error);
/* model_read in its two steps. */
GString *model_read_text(const char *folder, GError **error);
Model *model_parse_text(const char *folder, const GString *text, GError **error);
void model_free(Model *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Model, model_free)

/* Each fails with DAYBOOK_ERROR_QUERY and the nearest valid name. */
const CubeModel *model_cube(const Model *model, const char *name, GError **error);
const Field *cube_model_field(const CubeModel *cube, const char *name, GError **error);
const Measure *cube_model_measure(const CubeModel *cube, const char *name, GError **error);
