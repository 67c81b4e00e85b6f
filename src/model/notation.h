/* How a feed's or a lookup's files are written, as far as the model states it. All else is found in each
 * file. */
#pragma once

#include <glib.h>

/* In place of a value that is not there, such as N/A. */
typedef struct {
    char *column; /* our name, or NULL for every column */
    char *text;
} BlankMarker;

/* What is not stated is NULL, or 0. */
typedef struct {
    char *date_format; /* the order and separators of its dates, such as DD/MM/YYYY */
    char *encoding;    /* as iconv names it */
    char *sheet;       /* of a workbook: its name */
    char decimal;      /* a point or a comma */
    GArray *blanks;    /* of BlankMarker */
    GPtrArray *header; /* of char *: the names of the columns of files that have no header */
} Notation;

void notation_clear(Notation *notation);
/* Takes copies. */
void notation_add_blank(Notation *notation, const char *column, const char *text);
