#include "model/field.h"

static size_t band_of(const Field *field, const Value *stored)
{
    size_t low = 0, high = field->n_bounds;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (value_compare(field->column->type, &field->bounds[middle], stored) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static int part_of_date(FieldKind kind, Date date)
{
    Civil civil = date_to_civil(date);
    switch (kind) {
    case FIELD_YEAR:
        return civil.year;
    case FIELD_QUARTER:
        return civil.year * 4 + (civil.month - 1) / 3;
    case FIELD_MONTH:
        return civil.year * 12 + civil.month - 1;
    default:
        return civil.day;
    }
}

Value field_value(const Field *field, const Value *stored)
{
    if (field->kind == FIELD_COLUMN || stored->state != VALUE_SET)
        return *stored;
    if (field->kind == FIELD_BAND)
        return VALUE_NUMBER(band_of(field, stored));
    bool is_date = field->column->type.kind == TYPE_DATE;
    Date date = is_date ? (Date)stored->number : date_of_timestamp((int64_t)stored->number);
    return VALUE_NUMBER(part_of_date(field->kind, date));
}

void column_free(Column *column)
{
    g_free(column->name);
    g_free(column->sql);
    g_clear_pointer(&column->former, g_ptr_array_unref);
    g_free(column);
}

void field_free(Field *field)
{
    g_free(field->name);
    g_free(field->label);
    g_strfreev((char **)field->type.labels);
    g_free(field->bounds);
    g_free(field);
}
