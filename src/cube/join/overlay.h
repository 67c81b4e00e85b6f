/* A cube with extra columns that hold, for each row, what the same key had on another date. They are made in
 * memory, for each segment that a query reaches. */
#pragma once

#include "cube/join/join.h"

typedef struct Overlay Overlay;

static inline Datum overlay_state_of(ValueState state)
{
    return state == VALUE_BLANK ? JOIN_THERE : state - VALUE_ABSENT + JOIN_ABSENT;
}

static inline ValueState overlay_missing_state(Datum state)
{
    return (ValueState)(state - JOIN_ABSENT + VALUE_ABSENT);
}

/* Only the rows that pass `wanted` get right values. A key whose other row fails `visible`, which may be
 * NULL, has moved. Both are borrowed, and test no other date. */
Overlay *overlay_new(const Cube *cube, const Condition *wanted, const Condition *visible);
void overlay_free(Overlay *overlay);

/* Each gives the same field whenever it is asked, and makes its column the first time. */
const Field *overlay_field(Overlay *overlay, const Field *at_other_date);
const Field *overlay_state(Overlay *overlay, const OtherDate *at);

bool overlay_is_empty(const Overlay *overlay);
/* Call it once. No column can be made after this. */
const Cube *overlay_cube(Overlay *overlay);
/* The size of the strips that the joins have read. */
size_t overlay_bytes_read(const Overlay *overlay);
