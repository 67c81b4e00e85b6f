/* The history files of one query, grouped into scans of Hive tables. A table stands for one folder of the
 * store under one layout of columns, and its name holds a digest of both, so it never has to change. */
#pragma once

#include "history/history_store.h"
#include "mart/part.h"
#include "query/sql/statement.h"

typedef struct {
    char *table;      /* quoted, with its catalog and schema */
    char *definition; /* what follows the name in CREATE TABLE */
    char *columns;    /* the cube's, under today's model, as a list for SELECT */
    GPtrArray *parts; /* of const Part *, by date */
    GPtrArray *paths; /* of char *: each part's "$path" */
} TrinoScan;

/* An array of TrinoScan. Parts with no rows are left out. */
GPtrArray *trino_scans_new(const TrinoSetting *setting, const HistoryStore *store, const CubeModel *cube,
                           const GPtrArray *parts, GError **error);

/* The schema's name, quoted, with its catalog. */
void trino_schema_name(GString *sql, const TrinoSetting *setting);
/* FROM and WHERE, for just the scan's files. */
void trino_scan_from(GString *sql, const TrinoScan *scan);

/* For SqlTarget.with, which the caller frees, so that a statement spells each path once. */
char *trino_scans_with(const GPtrArray *scans);
/* For RowSource.select, with the scans as its data. */
void trino_scans_select(const CubeModel *cube, const Date *dates, size_t n_dates, GString *sql, void *data);
