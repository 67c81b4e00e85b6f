/* What keeps amounts in different currencies apart. A figure's unit is the one value that the `per` field has
 * in all the rows that it reads, through all its operands. Units are compared by their spelling, whatever
 * field holds them. */
#pragma once

#include "model/model.h"

/* Ends the name of a query's copy of a measure that gives its unit, as text, in place of its figure. */
#define UNIT_SUFFIX "@per"
/* How such a copy spells a blank currency, since its own blank says that there are no rows. */
#define UNIT_OF_BLANK "(blank)"

static inline bool measure_is_unit(const Measure *measure)
{
    return measure->of && g_str_has_suffix(measure->name, UNIT_SUFFIX);
}

/* Its own `per` or the first of its operands', or NULL. */
const Field *measure_per(const Measure *measure);

/* Every `per` field of a cube's measures, once each, for the caller to unref. */
GPtrArray *cube_model_pers(const CubeModel *cube);

/* The currency of one of the amounts of `loans:`: the `per` of a measure of that part, or else of another
 * amount's. NULL if there is none. */
const Field *loans_per(const CubeModel *cube, LoanPart part);
