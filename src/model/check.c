#include "model/check.h"

#include <math.h>

void check_free(Check *check)
{
    g_clear_pointer(&check->every_row, condition_free);
    g_free(check->down.text);
    g_free(check->up.text);
    g_free(check->name);
    g_free(check);
}

Type check_figure_type(const Check *check)
{
    return check->measure ? check->measure->date_type : (Type){.kind = TYPE_INTEGER};
}

/* Unsigned, since the distance between two figures of 38 digits needs the extra bit. */
static bool is_within_exactly(const Leeway *leeway, Int128 was, Int128 is)
{
    __uint128_t moved = (__uint128_t)MAX(was, is) - (__uint128_t)MIN(was, is);
    __uint128_t most = (__uint128_t)leeway->most.number;
    if (leeway->kind == LEEWAY_AMOUNT)
        return moved <= most;
    __uint128_t base = (__uint128_t)ABS(was), whole = (__uint128_t)power_of_ten(SHARE_DECIMALS), allowed;
    return __builtin_mul_overflow(base / whole, most, &allowed) ||
           __builtin_add_overflow(allowed, base % whole * most / whole, &allowed) || moved <= allowed;
}

/* The margin is for a float's noise, so that a move right to the limit passes. */
static bool is_within_roughly(const Leeway *leeway, double was, double is)
{
    double allowed = leeway->kind == LEEWAY_AMOUNT
                         ? leeway->most.real
                         : fabs(was) * (double)leeway->most.number / (double)power_of_ten(SHARE_DECIMALS);
    return fabs(is - was) <= allowed + fabs(was) * 1e-12;
}

const Leeway *check_exceeded(const Check *check, const Value *was, const Value *is)
{
    Type type = check_figure_type(check);
    const Leeway *leeway = value_compare(type, is, was) < 0 ? &check->down : &check->up;
    if (leeway->kind == LEEWAY_ANY)
        return NULL;
    bool is_within = type.kind == TYPE_FLOAT ? is_within_roughly(leeway, was->real, is->real)
                                             : is_within_exactly(leeway, was->number, is->number);
    return is_within ? NULL : leeway;
}
