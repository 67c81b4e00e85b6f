/* A cube with extra columns that hold, for each row, what the same key had on another date. They are made in
 * memory, for each segment that a query reaches. */
#pragma once

#include "cube/store/store.h"

typedef struct Overlay Overlay;

/* The values of a state column, in the order that their rows take. */
enum {
    OVERLAY_THERE,
    OVERLAY_ABSENT,
    OVERLAY_UNLOADED,
};

static inline Datum overlay_state_of(ValueState state)
{
    return state == VALUE_ABSENT     ? OVERLAY_ABSENT
           : state == VALUE_UNLOADED ? OVERLAY_UNLOADED
                                     : OVERLAY_THERE;
}

Overlay *overlay_new(const Cube *cube);
void overlay_free(Overlay *overlay);

/* Each gives the same field whenever it is asked, and makes its column the first time. */
const Field *overlay_field(Overlay *overlay, const Field *at_other_date);
const Field *overlay_state(Overlay *overlay, const OtherDate *at);

bool overlay_is_empty(const Overlay *overlay);
/* No column can be made after this. */
const Cube *overlay_cube(Overlay *overlay);
/* The size of the strips that the joins have read. */
size_t overlay_bytes_read(const Overlay *overlay);
