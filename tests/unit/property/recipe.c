#include "property/recipe.h"

#include <inttypes.h>

static const char *const words[] = {
    "north",  "North",      "NORTH", "nortH", "Zebra",    "apple", "Apple pie", "Éclair",     "éclair",
    "eclair", "Ⅷ",          "ⅱ",     "Ⓩ",     "ⓐ",        "İz",    "Ärger",     "straße",     "Москва",
    "москва", "ΣΟΦΙΑ",      "σοφια", "東京",  "😀",        "007",   "7",         "=1+1",       "a,b",
    "it's",   "say \"hi\"", "_x",    "50%",   "Subgroup", "null",  "[z]",       "back\\slash"};

static void choose_numbers(GRand *dice, Recipe *recipe)
{
    int64_t largest = recipe->largest;
    recipe->step =
        PICK(dice, int64_t, 1, 1, 1, -1, 7, 100, -2500, 1000003, largest / 11 + 1, largest / 70001 + 1);
    recipe->origin = PICK(dice, int64_t, 0, 0, 0, 0, -3, -200, 1000, largest / 2, -largest, largest - 300);
    if (recipe->shape == SHAPE_MOSTLY_ZERO)
        recipe->origin = 0;
}

/* Eighths below 2^24, of which any sum is exact whatever its order. */
#define FLOAT_UNIT 0.125
#define FLOAT_LARGEST (INT64_C(1) << 27)

Recipe recipe_random(GRand *dice, TypeKind kind)
{
    Recipe recipe = {.type.kind = kind, .step = 1, .largest = INT64_MAX};
    recipe.shape = (Shape)below(dice, SHAPE_UNIQUE + 1);
    recipe.salt = g_rand_int(dice);
    recipe.variety = recipe.shape == SHAPE_FEW ? PICK(dice, uint64_t, 2, 3, 5, 12, 30)
                                               : PICK(dice, uint64_t, 17, 255, 256, 257, 3000, 65536, 70000);
    recipe.blank_percent = PICK(dice, int, 0, 0, 0, 0, 0, 0, 1, 1, 10, 10, 30, 60, 97, 100);
    recipe.change_percent = PICK(dice, int, 0, 0, 0, 1, 3, 100, 100);
    recipe.has_extremes = chance(dice, 15);

    if (kind == TYPE_DECIMAL) {
        recipe.type.precision = PICK(dice, int, 4, 9, 12, 18, 18, 18, 28);
        int scale = PICK(dice, int, 0, 1, 2, 2, 2, 4, 9);
        recipe.type.scale = MIN(scale, recipe.type.precision);
        recipe.largest = (int64_t)power_of_ten(MIN(recipe.type.precision, DECIMAL_DIGITS)) - 1;
    }
    if (kind == TYPE_FLOAT)
        recipe.largest = FLOAT_LARGEST;
    if (type_is_numeric(recipe.type))
        choose_numbers(dice, &recipe);
    if (kind == TYPE_DATE || kind == TYPE_TIMESTAMP) {
        int64_t day = kind == TYPE_DATE ? 1 : MICROS_PER_DAY;
        recipe.origin = PICK(dice, int64_t, -40, 19700, 20400) * day;
        recipe.step = PICK(dice, int64_t, day, -day, 13 * day, day / 7 + 1);
        recipe.largest = 40000 * day;
    }
    return recipe;
}

Recipe recipe_for_key(GRand *dice, Shape shape, uint64_t variety)
{
    Recipe recipe = {.shape = shape, .variety = variety, .step = 1, .largest = INT64_MAX};
    recipe.type.kind = shape == SHAPE_KEY_LOW ? PICK(dice, TypeKind, TYPE_TEXT, TYPE_INTEGER, TYPE_DATE)
                                              : PICK(dice, TypeKind, TYPE_TEXT, TYPE_INTEGER);
    if (recipe.type.kind == TYPE_INTEGER) {
        recipe.origin = PICK(dice, int64_t, 0, -5000, INT64_C(400000000000000000));
        recipe.step = PICK(dice, int64_t, 1, -1, 1000003);
    }
    return recipe;
}

static uint64_t rank_of(const Recipe *recipe, uint64_t key, uint64_t draw)
{
    switch (recipe->shape) {
    case SHAPE_CONSTANT:
        return 1;
    case SHAPE_MOSTLY_ZERO:
        return draw % 100 < 93 ? 0 : draw / 100 % recipe->variety;
    case SHAPE_SKEWED:
        return (draw / 32 % recipe->variety) >> (draw % 16);
    case SHAPE_RUNS:
        return key / 700 % recipe->variety;
    case SHAPE_UNIQUE:
        return key;
    case SHAPE_KEY_LOW:
        return key % recipe->variety;
    case SHAPE_KEY_HIGH:
        return key / recipe->variety;
    default:
        return draw % recipe->variety;
    }
}

static Int128 extreme_number(const Recipe *recipe, bool is_high)
{
    if (recipe->type.kind == TYPE_DATE)
        return is_high ? DATE_MAX : DATE_MIN;
    if (recipe->type.kind == TYPE_TIMESTAMP)
        return is_high ? (DATE_MAX + 1) * MICROS_PER_DAY - 1 : DATE_MIN * MICROS_PER_DAY;
    return is_high ? recipe->largest : -recipe->largest;
}

Value recipe_value(const Recipe *recipe, uint64_t key, uint64_t edition, GString *text)
{
    uint64_t draw = mix(recipe->salt, key);
    if ((int)(mix(draw, edition) % 100) < recipe->change_percent)
        draw = mix(draw, edition + 1);
    if ((int)(mix(draw, 1) % 100) < recipe->blank_percent)
        return VALUE_NONE;

    uint64_t rank = rank_of(recipe, key, draw);
    if (recipe->type.kind == TYPE_BOOLEAN)
        return VALUE_NUMBER(rank % 2);
    if (recipe->type.kind == TYPE_TEXT) {
        g_string_assign(text, words[(rank + recipe->salt) % G_N_ELEMENTS(words)]);
        if (rank >= G_N_ELEMENTS(words))
            g_string_append_printf(text, "-%" PRIu64, rank / G_N_ELEMENTS(words));
        return VALUE_TEXT(text->str);
    }

    Int128 number = (recipe->origin + (Int128)rank * recipe->step) % ((Int128)recipe->largest + 1);
    if (recipe->has_extremes && mix(draw, 2) % 200 == 0)
        number = extreme_number(recipe, draw % 2);
    return recipe->type.kind == TYPE_FLOAT ? VALUE_REAL((double)number * FLOAT_UNIT) : VALUE_NUMBER(number);
}
