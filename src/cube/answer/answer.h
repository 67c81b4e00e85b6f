/* The two kinds of answer that the cube gives. Each fills in a result that result_new made. */
#pragma once

#include "cube/store/store.h"

bool answer_pivot(const Cube *cube, const Query *query, Result *result, GError **error);
bool answer_list(const Cube *cube, const Query *query, Result *result, GError **error);

/* The places of the rows that a query asks for, among `count`. */
typedef struct {
    size_t from, to;
} Window;

static inline Window window_of(const Query *query, size_t count)
{
    size_t from = MIN((size_t)query->offset, count);
    return (Window){from, from + MIN((size_t)query->limit, count - from)};
}
