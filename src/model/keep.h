/* A cube's `keep:`, and the model's `trino:`. */
#pragma once

#include "model/field.h"

/* How old a date must be. One of the two counts is 0. */
typedef struct {
    int days, months;
    bool is_forever;
} Age;

/* The first date that is not that old on `today`; DATE_MIN for ever. */
Date age_limit(Age age, Date today);

/* Texts are as written, or NULL. Their ${NAME} are read only when they are used. */
typedef struct {
    char *folder;          /* absolute; NULL for a bucket */
    char *bucket, *prefix; /* the prefix is empty, or ends in a slash */
    char *endpoint, *region, *access_key, *secret_key, *ca_file;
    int64_t cache_bytes; /* of a bucket's files on this machine */
} HistorySetting;

typedef struct {
    Age daily, monthly, yearly;   /* none is shorter than the one before */
    Age purge_after;              /* no shorter than `daily` */
    bool keeps_first, keeps_last; /* `period_days`; at least one */
    int restore_days;
    GPtrArray *summary_by; /* of const Field *; NULL unless the model states them */
    HistorySetting history;
    int line;
} Retention;

void retention_free(Retention *keep);

typedef struct {
    char *url; /* as written, like the next four, which may be NULL */
    char *user, *password, *token, *ca_file;
    char *catalog, *schema;
    bool answers_history; /* queries on the history store go there unless they name an engine */
    int line;
} TrinoSetting;

void trino_setting_free(TrinoSetting *trino);
