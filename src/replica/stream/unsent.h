/* PostgreSQL leaves out a large value that an update did not touch. The target still has it. */
#pragma once

#include "replica/stream/packed_row.h"
#include "replica/target/target.h"

typedef struct {
    PackedRow **row;         /* is replaced by one that has every cell */
    const PackedRow *origin; /* the key under which the target has it */
} UnsentRow;

bool unsent_read(Target *target, const char *table, const Shape *shape, const UnsentRow *rows, size_t count,
                 GError **error);
