#include "cube/kernels/kernels.h"

#include <glib.h>

const Kernels *kernels_choose(void)
{
#ifdef __x86_64__
    const char *cap = g_getenv("DAYBOOK_SIMD");
    if (!(cap && g_ascii_strcasecmp(cap, "scalar") == 0) && __builtin_cpu_supports("avx2") &&
        __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt"))
        return &avx2_kernels;
#endif
    return &scalar_kernels;
}
