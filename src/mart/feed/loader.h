/* The DuckDB of one refresh, with daybook's functions in it. It writes the mart's files. */
#pragma once

#include "mart/feed/converter.h"
#include "mart/feed/csv_scan.h"
#include "mart/feed/tally.h"
#include "mart/schema.h"

typedef struct {
    Duck *duck;
    Catalog *catalog; /* borrowed */
    CsvScan *csv;
    Converter converter;
    Tally tally;
    char *folder;           /* for files that are not published yet */
    GHashTable *column_ids; /* by name; each is a Parquet field id */
    GHashTable *signs;      /* by slot, a GStrv of its currency sign and an input that has it */
    unsigned n_files;
} Loader;

/* For the holder of the cube's writer lock. Gives the columns of `schema` their ids. */
Loader *loader_open(const Model *model, const CubeModel *cube, const Schema *schema, Catalog *catalog,
                    GError **error);
void loader_close(Loader *loader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Loader, loader_close)

/* A new path in the loader's folder, for the caller to free. */
char *loader_new_path(Loader *loader);

/* Writes a SELECT of the slots of `schema` and LINE_COLUMN to a Parquet file. */
bool loader_write(Loader *loader, const char *select, const Schema *schema, const char *path, GError **error);

/* The first column of the first row as text, for the caller to free. NULL with no error means no value. */
char *loader_ask(Loader *loader, const char *select, GError **error);

/* Each row as a GStrv, with "" for NULL. Every column must be text. */
GPtrArray *loader_ask_rows(Loader *loader, const char *select, GError **error);

/* Whether DuckDB failed for want of disk or memory, and not for what it was given. */
bool duck_error_is_system(const GError *error);
/* Its message without the generated SQL that it quotes. For the caller to free. */
char *duck_error_cause(const GError *error);
