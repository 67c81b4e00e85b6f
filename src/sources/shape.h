/* A table's definition, in enough detail to make another like it in any database. */
#pragma once

#include "sources/db.h"

#include <jansson.h>

typedef struct {
    char *declared;    /* its type in the source's own words: character varying(20), int unsigned */
    bool is_portable;  /* any database of the source's product knows that type: it is no enum, domain or
                          extension */
    int64_t length;    /* of text in characters, of binary in bytes, of an integer in bits with its sign; 0 if
                          open */
    bool is_required;  /* NOT NULL */
    bool is_generated; /* the database works it out from others */
    int64_t id; /* differs from that of an earlier column of the same name, where the database has such */
} ShapeDetail;

/* A partition, or a table that inherits. Rows can come and go with it, and no change tells of them. */
typedef struct {
    int64_t id;
    int64_t version; /* differs once it was truncated, rewritten or attached again */
    bool is_new;     /* it is empty, and was never truncated */
} ShapePart;

/* Shared by counting references. It does not change once it is shared. */
typedef struct {
    char *product;        /* as db_product gives it */
    char *schema, *table; /* as the database has them, unquoted. The schema is NULL where there are none */
    char *name;           /* schema.table, unquoted, for people and as its identity */
    char *quoted;         /* as FROM and db_find_table take it */
    int64_t id;      /* differs from that of an earlier table of the same name, where the database has such */
    GArray *columns; /* of DbColumn, as db_describe gives them. Invisible ones are among them */
    GArray *details; /* of ShapeDetail, one for each column */
    GArray *key; /* of guint: positions in `columns` that are unique at every moment, and never NULL. May be
                    empty */
    /* In PostgreSQL: the first changes when its rows are written anew, and the second when any column is
     * altered. */
    int64_t storage, definition;
    GArray *parts; /* of ShapePart, by id. Only PostgreSQL has them */
} Shape;

#define SHAPE_DETAIL(shape, index) (&g_array_index((shape)->details, ShapeDetail, index))
#define SHAPE_KEY(shape, index) g_array_index((shape)->key, guint, index)

/* NULL if it has none with that id. */
const ShapePart *shape_find_part(const Shape *shape, int64_t id);

/* With no columns, for the caller to fill. `schema` may be NULL. */
Shape *shape_new(const char *product, const char *schema, const char *table, const char *quoted);
/* Takes copies. */
void shape_add(Shape *shape, const DbColumn *column, const ShapeDetail *detail);
Shape *shape_ref(Shape *shape);
void shape_unref(Shape *shape);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Shape, shape_unref)

/* Reads the table that db_find_table would find. Its key is its primary key, or else a unique one of required
 * columns. A missing table fails with DAYBOOK_ERROR_QUERY, and leaves the connection usable.
 *
 * SQLite lets a primary key hold NULL unless it is told otherwise, and few tables tell it. That is still the
 * key, with columns that are not is_required: whoever relies on it must refuse a row that has NULL there. */
Shape *shape_read(Db *db, const char *name, GError **error);

/* A copy without the columns in `skip`, and with `key` unless that is NULL. A name in `skip` that the table
 * lacks is ignored. Fails with DAYBOOK_ERROR_QUERY if the key has a column that is unknown or skipped. */
Shape *shape_narrow(const Shape *shape, char *const *skip, char *const *key, GError **error);

typedef struct {
    char *schema, *table; /* as in Shape */
    char *quoted;
    bool is_default; /* it is found without its schema */
} ListedTable;

/* Every table of the database's users, as ListedTable, by name: no views, partitions, or the database's own.
 */
GArray *db_list_tables(Db *db, GError **error);

/* The format is stored in targets. shape_from_json gives NULL if it is malformed. */
json_t *shape_to_json(const Shape *shape);
Shape *shape_from_json(const json_t *json);

typedef enum {
    SHAPE_SAME,
    SHAPE_WIDER,  /* columns were added, widened, reordered or made optional, or the parts changed: every
                     earlier value still fits */
    SHAPE_UNSAFE, /* anything else, such as a column dropped, renamed or narrowed, another key, or another
                     table */
} ShapeChange;

/* For SHAPE_UNSAFE, `why`, unless NULL, gets words such as "the column notes was dropped or renamed", for the
 * caller to free. A column that was dropped and added again is unsafe. */
ShapeChange shape_compare(const Shape *before, const Shape *after, char **why);
/* Whether rows may have come or gone with parts, so that only a new copy of the table is right. */
bool shape_parts_moved(const Shape *before, const Shape *after);
/* The same for values that an ALTER ... USING may have changed. */
bool shape_was_rewritten(const Shape *before, const Shape *after);

/* Whether a user who writes `written` means the table: its whole name or its last part, in any case. */
bool table_is_meant(const char *name, const char *written);
