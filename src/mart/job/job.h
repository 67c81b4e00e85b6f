/* One refresh of one cube: what its steps share. */
#pragma once

#include "mart/feed/lookups.h"
#include "mart/job/delivery.h"
#include "mart/job/journal.h"
#include "mart/job/publisher.h"
#include "mart/lock.h"

/* What the refresh has found for one date. */
typedef struct {
    Date date;
    GPtrArray *staged;          /* parts that are new or changed */
    GPtrArray *vanished;        /* stored parts whose file has changed, and now has nothing for the date */
    GPtrArray *withdrawn;       /* stored parts whose removal the user has accepted */
    GPtrArray *deliveries;      /* of the Delivery that those came from; borrowed */
    bool failed, held, waiting; /* the journal has been told why */
    bool follows;               /* it must catch up with the calendars, or with the rows that it carries */
    bool is_withheld;           /* see shifts.h */
} Day;

typedef struct {
    const Model *model;
    const CubeModel *cube;
    const RefreshOptions *options;
    RefreshSummary *summary;
    Schema *schema;
    GPtrArray *key; /* of names */
    Lock *lock;
    Catalog *catalog;
    Journal *journal;
    Publisher *publisher;
    Deliveries *deliveries;
    GTree *agenda;  /* of Day, by date */
    Loader *loader; /* these two are NULL until job_start_loader */
    Lookups *lookups;
    Date closed_through;           /* or NO_DATE */
    Date frozen_before;            /* earlier dates were purged, and are left as they are */
    bool has_withheld;             /* see withheld.h */
    Date start;                    /* the first date that databases are asked for */
    GHashTable *databases;         /* the Database of each SourceSetting that was needed */
    GHashTable *given_up, *warned; /* sets of Feed: see access.h, and those whose slow fetch was told of, with
                                      each Lookup that missed */
    GPtrArray *offered;            /* staged parts of dates that are not published; see carry.h */
    GArray *gaps;                  /* of Gap */
    const GArray
        *passed;      /* of Change: the dates that have passed their review and await publishing; or NULL */
    Date bound_until; /* changes up to this date are published as one batch; or NO_DATE */
} Job;

/* Takes the cube's writer lock. The arguments must outlive the job. */
Job *job_open(const Model *model, const CubeModel *cube, const RefreshOptions *options,
              RefreshSummary *summary, GError **error);
void job_close(Job *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Job, job_close)

typedef bool (*JobAttempt)(const Model *model, const CubeModel *cube, const RefreshOptions *options,
                           RefreshSummary *summary, GError **error);
/* A job that meets a damaged file of the cube has deleted it, so the next attempt builds it again. */
bool job_try_past_damage(JobAttempt attempt, const Model *model, const CubeModel *cube,
                         const RefreshOptions *options, RefreshSummary *summary, GError **error);

/* First collects what an earlier job left behind. */
bool job_start_publisher(Job *job, GError **error);
/* Closes the publisher, and archives again the archived dates that it has changed. */
bool job_settle(Job *job, GError **error);

/* These start what they name unless it is running. With no lookups and nothing to do, neither is called. */
bool job_start_loader(Job *job, GError **error);
bool job_start_lookups(Job *job, GError **error);

/* Whether the user gave --from or --to. */
bool job_has_range(const Job *job);
bool job_covers(const Job *job, Date date);
/* The same, but an archived date only if --from or --to names it. */
bool job_revisits(const Job *job, Date date);
/* Whether any feed is due. */
bool job_expects(const Job *job, Date date);
/* Whether the user gave --accept with both --from and --to. */
bool job_accepts_by_name(const Job *job);

/* Puts the date on the agenda if it is not there. `delivery`, unless NULL, then waits for it. */
Day *job_day(Job *job, Date date, Delivery *delivery);
/* The earliest day on the agenda, or NULL. */
Day *job_first_day(const Job *job);
/* Takes the day off the agenda, for the caller to close. */
void job_take_day(Job *job, Day *day);
/* Frees a day that was taken. Unless the mart now has all of it, its deliveries will be read again. */
void day_close(Day *day, bool complete);

/* The parts that the date has now, for the caller to unref. */
GPtrArray *job_stored(const Job *job, Date date);
/* Those of them that the feed gave for it. */
GPtrArray *job_stored_of_feed(const Job *job, const Feed *feed, Date date);
