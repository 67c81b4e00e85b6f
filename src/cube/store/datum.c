#include "cube/store/datum.h"

static Datum first_of_month(const Field *field, Datum month)
{
    if (month >= 10000 * 12)
        return DATUM_BLANK;
    Civil civil = month < 12 ? (Civil){1, 1, 1} : (Civil){(int)(month / 12), (int)(month % 12) + 1, 1};
    return datum_of_date(field->column->type, date_from_civil(civil));
}

Datum datum_reaching(const Field *field, Datum target)
{
    switch (field->kind) {
    case FIELD_BAND:
        if (target <= 0)
            return DATUM_MIN;
        if ((size_t)target > field->n_bounds)
            return DATUM_BLANK;
        return datum_of_value(field->column->type, &field->bounds[target - 1]);
    case FIELD_YEAR:
        return first_of_month(field, CLAMP(target, 0, 10000) * 12);
    case FIELD_QUARTER:
        return first_of_month(field, CLAMP(target, 0, 40000) * 3);
    case FIELD_MONTH:
        return first_of_month(field, target);
    default:
        return target;
    }
}
