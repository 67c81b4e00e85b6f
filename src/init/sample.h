/* Some rows of the data that `init` looks at, column by column, with each different text kept once. */
#pragma once

#include "model/model.h"

/* The code of a blank. */
#define NO_VALUE 0

typedef enum {
    FROM_ROWS,
    FROM_FILE_NAME, /* the date in it */
    FROM_FEED,      /* which of several gave the row */
    FROM_TIMESTAMP, /* the day of `of` */
    FROM_LOOKUP,
} SampleOrigin;

typedef struct SampleColumn {
    char *name;   /* as the model will have it */
    char *header; /* as the data has it */
    SampleOrigin origin;
    const struct SampleColumn *of;
    const void *lookup;   /* with FROM_LOOKUP, the Family that gives it, */
    char *name_in_lookup; /* and the name by which its blank markers know it */
    GPtrArray *values;    /* of char *, by code */
    GHashTable *codes_by_text;
    GArray *codes; /* of guint32, by row */
    bool has_blank;
    bool is_declared; /* by a database or a Parquet file, as `type`. A decimal of precision 0 has no fixed
                         scale */
    bool is_primary;  /* it is in the table's primary key */
    Type type;
    GArray *dates; /* of Date, by code, once it is known to hold dates or timestamps */
} SampleColumn;

typedef struct {
    GPtrArray *columns; /* of SampleColumn */
    GArray *files;      /* of guint32, by row: tells the files apart */
    double share;       /* of the rows of each file that was read. 1 if they were read whole */
    bool is_whole;      /* it has every row of every file */
    bool has_semicolons;
} Sample;

Sample *sample_new(void);
void sample_free(Sample *sample);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sample, sample_free)

static inline guint sample_rows(const Sample *sample)
{
    return sample->files->len;
}

/* It gets a name that no other has, and is blank in the rows so far. */
SampleColumn *sample_add_column(Sample *sample, const char *header, SampleOrigin origin);
/* By header_key, among the names and the headers. NULL if there is none. */
SampleColumn *sample_find(const Sample *sample, const char *header);
/* The first of that origin, or NULL. */
SampleColumn *sample_column_from(const Sample *sample, SampleOrigin origin);
/* `wanted`, or that with a number after it, so that no column has it. For the caller to free. */
char *sample_free_name(const Sample *sample, const char *wanted);

/* Whether the loader would not find its header by its name. */
bool column_is_renamed(const SampleColumn *column);

/* The code of a text, which is added if it is new. */
guint32 column_code(SampleColumn *column, const char *text, size_t length);
/* Gives the next row its cell. */
void column_put(SampleColumn *column, const char *text, size_t length);
/* Ends a row, with blanks for the cells that it was not given. */
void sample_end_row(Sample *sample, guint32 file);
void sample_drop_last_row(Sample *sample);
/* Makes a value blank wherever it is. With NO_VALUE it only forgets the values that no row has. */
void column_blank_out(SampleColumn *column, guint32 code);

static inline guint32 column_at(const SampleColumn *column, guint row)
{
    return g_array_index(column->codes, guint32, row);
}

/* How many different values it has, blanks aside. */
static inline guint column_count(const SampleColumn *column)
{
    return column->values->len - 1;
}

/* Whether no two rows agree in all these columns. */
bool sample_is_unique(const Sample *sample, const GPtrArray *columns);
