/* Two tables that are to be compared, and which column of one stands for which of the other. */
#pragma once

#include "sources/shape.h"

typedef enum {
    SIDE_SOURCE,
    SIDE_TARGET,
    N_SIDES,
} Side;

/* What two columns' values are compared as. */
typedef enum {
    LIKE_TEXT,
    LIKE_PADDED, /* text whose trailing spaces mean nothing */
    LIKE_CLOCK,  /* text whose fraction of a second may end in zeros */
    LIKE_BYTES,
    LIKE_NUMBER, /* booleans too */
    LIKE_MOMENT, /* a timestamp, in UTC if it has a zone */
} Likeness;

typedef struct {
    const DbColumn *column[N_SIDES];
    const ShapeDetail *detail[N_SIDES];
    Likeness likeness;
    bool has_single, has_boolean, has_text; /* on either side. Binary counts as text */
} ColumnPair;

typedef struct {
    const Database *database[N_SIDES];
    Shape *shape[N_SIDES];
    GArray *pairs;            /* of ColumnPair, those of the key first */
    GArray *columns[N_SIDES]; /* of DbColumn, borrowed, in the same order */
    guint n_key;              /* without a key, all the pairs */
    bool has_key;
    GPtrArray *lone[N_SIDES]; /* names of the columns that the other side lacks */
} Pairing;

#define COLUMN_PAIR(pairing, index) (&g_array_index((pairing)->pairs, ColumnPair, index))

/* Columns are matched by name. With a NULL `key` it takes the source's, or else the target's. The columns in
 * `skip`, which may be NULL, are left out. The databases must outlive it. */
Pairing *pairing_new(const Database *const *databases, Shape *const *shapes, char *const *key,
                     char *const *skip, GError **error);
void pairing_free(Pairing *pairing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pairing, pairing_free)

/* The position among the pairs, or -1. */
int pairing_find(const Pairing *pairing, Side side, const char *name);
/* db_columns_need, with the table's name before its error. */
int shape_need_column(const Shape *shape, const char *name, GError **error);
