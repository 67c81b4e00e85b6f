/* Seeded choices. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

static inline int below(GRand *dice, size_t count)
{
    return g_rand_int_range(dice, 0, (gint32)count);
}

static inline bool chance(GRand *dice, int percent)
{
    return below(dice, 100) < percent;
}

#define PICK(dice, type, ...)                                                                                \
    ((type[]){__VA_ARGS__}[below(dice, sizeof((type[]){__VA_ARGS__}) / sizeof(type))])

static inline void *pick_from(GRand *dice, const GPtrArray *items)
{
    return items->pdata[below(dice, items->len)];
}

/* A choice that depends on its arguments alone. */
static inline uint64_t mix(uint64_t a, uint64_t b)
{
    uint64_t x = (a ^ (b * UINT64_C(0x9E3779B97F4A7C15))) + UINT64_C(0xD1B54A32D192ED03);
    x = (x ^ (x >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
    x = (x ^ (x >> 27)) * UINT64_C(0x94D049BB133111EB);
    return x ^ (x >> 31);
}
