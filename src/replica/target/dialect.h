/* What differs between the products that a replica writes. In the patterns, $1, $2 and so on stand for what
 * each comment lists, and names come quoted. A pattern that is NULL is one that the product lacks. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    PRODUCT_POSTGRESQL,
    PRODUCT_MYSQL,
    PRODUCT_SQLITE,
    PRODUCT_ORACLE,
    PRODUCT_SQLSERVER,
    PRODUCT_OTHER,
} TargetProduct;

typedef struct {
    const char *bounded; /* length */
    const char *open;
    int longest;    /* that `bounded` takes */
    int unit_bytes; /* at most, of a character in an index */
} StringType;

typedef struct {
    const char *boolean, *integers[3] /* of 16, 32 and 64 bits */, *single, *real;
    const char *date, *timestamp, *instant;
    const char *decimal; /* precision, scale */
    int most_digits, most_scale;
    const char *unscaled;
    int unscaled_digits, unscaled_scale; /* 0 if it holds any number */
    StringType text, binary;
    int text_units;           /* that a character may take of a length, if more than one */
    int key_bytes, row_bytes; /* that the bounded strings must fit, or 0 */
    const char *never_kept;   /* a regular expression for declared types that would alter values */
} TargetTypes;

/* Removes rows from a table with no key by joining it with a temporary table. */
typedef struct {
    const char *create; /* stage, columns, table */
    const char *clear;  /* stage */
    /* A row's image is a text that only an equal row has. */
    const char *image;      /* the cells' images, with `separator` between them */
    const char *cell;       /* column */
    const char *float_cell; /* column */
    const char *separator;
    const char *remove[8]; /* table, stage, image, a condition that spares most other rows, columns */
} TargetStaging;

typedef struct {
    TargetProduct product;
    const char *name, *title;
    char quote[2];
    TargetTypes types;

    int longest_name; /* in bytes, or 0 */
    bool counts_characters, ignores_case;
    const char *bad_name, *bad_column; /* regular expressions */
    bool has_no_schemas;

    bool has_nonfinite; /* floats may be NaN or infinite */
    bool has_any_year;  /* and not only 1 to 9999 */
    bool lacks_nul, lacks_empty;
    bool pads_text; /* it takes 'a' and 'a ' for one key */

    const char *session[6];
    const char *begin;
    const char *has;           /* the table as a literal. Without it, a SELECT is tried */
    const char *create_schema; /* schema */
    const char *table_options;
    bool adds_key_later;
    const char *add_column;   /* table, column, type */
    const char *alter_column; /* table, column, type, NULL or NOT NULL */
    const char *rename;       /* table, new name. Only where that can be rolled back */
    const char *upsert;       /* follows an INSERT: key, assignments */
    const char *assignment;   /* column */
    const char *same_string;  /* column: whether it is exactly the parameter, however long */
    TargetStaging staging;
} TargetDialect;

/* `product` is as db_product gives it. Never NULL. */
const TargetDialect *target_dialect_of(const char *product);

/* Appends the pattern, with its marks filled in. */
void pattern_append(GString *out, const char *pattern, const char *const *values);
/* The same, for the caller to free. */
char *pattern_fill(const char *pattern, const char *const *values);
#define PATTERN(pattern, ...) pattern_fill(pattern, (const char *const[]){__VA_ARGS__})
