/* A source's table as a target has it: its names, its types, and the values that those can hold. */
#pragma once

#include "replica/target/dialect.h"
#include "sources/shape.h"

typedef struct {
    char *quoted, *type;
    bool is_key;
    bool is_kept;    /* it has the type that the source declared, so it holds whatever that one does */
    bool is_bits;    /* MySQL's BIT, whose cells are texts of 0 and 1 */
    bool is_open;    /* text or binary of any length */
    bool is_cut;     /* in a key, and shorter than in the source */
    int64_t longest; /* of text or binary, or 0 */
    int digits;      /* of a number at most, or 0 */
    int scale;       /* how many of those follow the point; -1 if any may, or if it is no exact number */
} LaidColumn;

typedef struct {
    const TargetDialect *dialect;
    Shape *shape;
    char *table;                  /* as the user wrote it */
    char *schema, *name;          /* unquoted. The schema may be NULL */
    char *quoted;                 /* the whole */
    char *column_list, *key_list; /* quoted, with commas */
    bool is_same_product;         /* as the source */
    guint count;
    LaidColumn *columns;
} Layout;

/* With a NULL shape it has only the table's names. */
Layout *layout_new(const TargetDialect *dialect, const char *table, const Shape *shape);
void target_layout_free(Layout *layout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Layout, target_layout_free)

/* These give SQL, for the caller to free. */
char *layout_quote(const TargetDialect *dialect, const char *name);
char *layout_create(const Layout *layout, bool with_key);
/* What follows an INSERT of all columns to make it replace rows by key. The dialect must have `upsert`. */
char *layout_upsert(const Layout *layout);

/* layout_types.c */

void layout_choose_types(Layout *layout);

/* layout_values.c */

/* Fails with DAYBOOK_ERROR_INPUT at a value that the table would refuse or alter. */
bool layout_check_rows(const Layout *layout, const RowBatch *batch, GError **error);
/* Room for layout_spell. */
#define LAID_ROOM 64
/* A cell that is not NULL, as the target reads it from text; binary is its own bytes. The result is in the
 * batch or in `room`. */
const char *layout_spell(const Layout *layout, const RowBatch *batch, size_t column, size_t row, char *room,
                         size_t *length);
