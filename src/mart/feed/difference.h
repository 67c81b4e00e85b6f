/* What a change of one date's parts does to its rows. */
#pragma once

#include "mart/feed/loader.h"
#include "mart/part.h"

typedef struct {
    int64_t added, changed, removed;
    bool is_unknown;  /* the earlier rows are lost, or do not fit today's types */
    bool is_revision; /* the date came or went, or its figures may have moved */
} Difference;

/* Rows are matched by the cube's key, or else whole. A column that one side lacks is not compared, so filling
 * one in is no revision. */
bool difference_find(Loader *loader, const CubeModel *cube, const GPtrArray *before, const GPtrArray *after,
                     Difference *difference, GError **error);

/* As in "rows: 1 added, 2 changed, 0 removed", for the caller to free. */
char *difference_describe(const Difference *difference);

/* Whether two parts agree in the columns that feeds supplied to both. */
bool difference_is_none_supplied(Loader *loader, const CubeModel *cube, const Part *stored, Part *staged,
                                 bool *is_same, GError **error);
