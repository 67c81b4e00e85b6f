/* The rows of one input as a DuckDB relation, after any `reshape` and before they are given their types. */
#pragma once

#include "mart/feed/loader.h"

/* How the rows of a feed or a lookup are read. Everything is borrowed. */
typedef struct {
    const Schema *schema; /* the input supplies each slot that has no origin */
    const char *date;     /* the name of the cube's date */
    const GPtrArray *key; /* of names; they may not be blank */
    const GArray *rename; /* of NamePair */
    const GArray *set;    /* of NamePair, or NULL */
    const char *reshape, *date_format;
    bool is_lookup;
    int line;                 /* in the model */
    const char *joins;        /* which supply the other slots; see lookups_joins */
    const GPtrArray *lookups; /* of Lookup, or NULL */
    const CubeModel *cube;    /* that it is read for, or NULL */
} Reading;

typedef struct {
    char *name;
    char *key; /* its header_key */
    duckdb_type type;
    int precision, scale;
} SourceColumn;

typedef struct {
    const Reading *reading;
    const Input *input;
    char *from;       /* what follows FROM */
    const char *line; /* an expression for a row's line, or 0 */
    GArray *columns;  /* of SourceColumn */
    char delimiter;   /* 0 for Parquet */
    int64_t header_line;
    bool is_header_garbled; /* by bytes that are not UTF-8 */
    /* Of a workbook: the input again, with its sheet stated. The notation owns only that name. */
    Input sheet_input;
    Notation sheet_notation;
} Source;

/* Only the source that was opened last can be queried. Fails with DAYBOOK_ERROR_INPUT if the file is at
 * fault. */
Source *source_open(Loader *loader, const Reading *reading, const Input *input, GError **error);
void source_close(Source *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Source, source_close)

/* The name that the input has for a slot. */
const char *reading_their_name(const Reading *reading, const char *slot);
/* The names that the column had before, newest first, but for those that another column now has. */
GPtrArray *reading_former_names(const Reading *reading, const char *slot);
/* The set of the header_key of each column that it may use. */
GHashTable *reading_expected_names(const Reading *reading);
/* The entry of `set` for a slot, or NULL. */
const NamePair *reading_setting(const Reading *reading, const char *slot);

/* Finds the column for a slot, or NULL. Fails if two columns could be meant. */
bool source_find(const Source *source, const char *slot, const SourceColumn **column, GError **error);

/* How the text of its cells is read as that type, until they show more. */
CellRule source_rule(const Source *source, Type type);
/* The texts that stand for a blank in a slot, as SQL literals with commas between; or NULL. For the caller to
 * free. */
char *source_blank_markers(const Source *source, const char *slot);

/* Says what a failed query on the source means for the user, and returns false. */
bool source_fail(const Source *source, const GError *failure, GError **error);
