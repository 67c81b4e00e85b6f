/* SQL that a user wrote, read only as far as its strings, comments, parameters and keywords. */
#pragma once

#include "sources/extract/relation.h"

typedef struct {
    const char *unsteady; /* a keyword by which two runs on one snapshot may give other rows, or NULL */
    bool is_ordered;      /* it ends in an ORDER BY */
    bool is_limited;      /* it ends in a LIMIT or a FETCH */
    bool is_plain;        /* it neither groups nor combines rows */
} SqlTraits;

SqlTraits db_sql_traits(const Dialect *dialect, const char *text);
