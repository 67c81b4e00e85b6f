/* How the rows that follow it in the binlog lay out one table's columns. */
#pragma once

#include "replica/capture/binlog/charsets.h"

#include <mysql.h>

/* Types that the library has no name for. */
enum {
    BINLOG_COMPRESSED_BLOB = 140,
    BINLOG_COMPRESSED_VARCHAR = 141,
    BINLOG_VECTOR = 242,
};

/* What the binlog does not say of a column, and its Shape does. */
typedef enum {
    GUISE_PLAIN,
    GUISE_UUID,
    GUISE_INET4,
    GUISE_INET6,
    GUISE_SHORT_YEAR,
    GUISE_DOUBLE, /* a FLOAT that has since been widened */
} Guise;

typedef struct {
    char *name;    /* NULL if the map has no names */
    unsigned type; /* MYSQL_TYPE_..., and the true one for an ENUM or a SET */
    /* `size` is a decimal's digits, a BIT's bits, the most bytes of a CHAR or VARCHAR, those of an ENUM or a
     * SET, or those of a BLOB's length. `scale` is the digits after the point, of seconds too. */
    unsigned size, scale;
    bool is_unsigned;
    unsigned collation;
    Charset *charset;  /* NULL unless it has a collation */
    GPtrArray *labels; /* of GString, in UTF-8; or NULL */
    /* For the caller to set. */
    Guise guise;
    int place;
} MapColumn;

/* An array of MapColumn. `body` begins at the count of columns. Bytes that make no sense give NULL without an
 * error. */
GArray *table_map_read(Bytes body, bool is_mariadb, Charsets *charsets, GError **error);
#define MAP_COLUMN(map, index) (&g_array_index(map, MapColumn, index))
