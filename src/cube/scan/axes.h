/* Turns the fields that a scan groups by into a key of 32-bit words.
 *
 * Each field is an axis, on which a row has a digit: 0 for a blank, and from 1 up for the field's values. A
 * word holds as many digits as fit. A column whose values are too far apart for a digit takes two words as it
 * is. */
#pragma once

#include "cube/store/selection.h"
#include "cube/store/store.h"

typedef struct {
    const Field *field;
    uint64_t size;   /* how many digits it has; 0 if it takes two words */
    Datum first;     /* the field's datum for digit 1 */
    Datum *bounds;   /* of a band */
    uint32_t *table; /* for a part of a date: the digit of each day, from `first_day` at place 1 */
    Date first_day;
    size_t word;
    uint32_t stride;
} Axis;

typedef struct {
    Axis *axes;
    size_t count;
    size_t width;  /* words in a key, at least one */
    uint64_t size; /* how many keys there can be if the width is 1, else UINT64_MAX */
} Axes;

void axes_init(Axes *axes, const Cube *cube, const GPtrArray *fields);
void axes_clear(Axes *axes);

/* Gives the selected rows' keys: word w of the i-th at keys[w * BLOCK_ROOM + i]. If there is one word, it is
 * multiplied by `scale`. */
void axes_keys(const Axes *axes, const Part *part, size_t block, Selection *selection, uint32_t scale,
               uint32_t *keys);

/* The fields' data, given a key's words side by side. */
void axes_decode(const Axes *axes, const uint32_t *key, Datum *data);

/* How a block's rows fall into spans that each have one key, apart from some exceptions. */
typedef struct {
    bool has_starts, has_exceptions; /* whether each mask is set */
    Mask starts, exceptions;
} SpanLayout;

/* Returns false if they do not. */
bool axes_spans(const Axes *axes, const Part *part, size_t block, SpanLayout *layout);
