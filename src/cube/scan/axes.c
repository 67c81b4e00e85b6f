#include "cube/scan/axes.h"

#include "base/key_table.h"

enum {
    MAX_SPANS = BLOCK_ROWS / 16
};

static void init_band(Axis *axis)
{
    const Field *field = axis->field;
    axis->size = field->n_bounds + 2;
    axis->bounds = g_new(Datum, field->n_bounds + 1);
    for (size_t i = 0; i < field->n_bounds; i++)
        axis->bounds[i] = datum_of_value(field->column->type, &field->bounds[i]);
}

static void init_calendar(Axis *axis, Extremes extremes)
{
    const Field *field = axis->field;
    Type type = field->column->type;
    if (extremes.min > extremes.max)
        extremes = (Extremes){0};
    /* The table starts with a month, since an aggregate holds a month as its first day. */
    Civil month = date_to_civil(datum_to_date(type, extremes.min));
    month.day = 1;
    Date last = datum_to_date(type, extremes.max);
    axis->first_day = date_from_civil(month);
    axis->first = datum_of_field(field, datum_of_date(type, axis->first_day));
    axis->table = g_new(uint32_t, (size_t)(last - axis->first_day) + 32);
    axis->table[0] = 0;
    for (Date date = axis->first_day; date <= last;) {
        uint32_t digit = (uint32_t)(datum_of_field(field, datum_of_date(type, date)) - axis->first) + 1;
        for (int days = days_in_month(month.year, month.month); days > 0; days--) {
            axis->table[++date - axis->first_day] = digit;
            axis->size = MAX(axis->size, digit + 1U);
            digit += field->kind == FIELD_DAY;
        }
        month = (Civil){month.year + month.month / 12, month.month % 12 + 1, 1};
    }
}

static void axis_init(Axis *axis, const Field *field, Extremes extremes)
{
    *axis = (Axis){.field = field};
    if (field->kind == FIELD_BAND) {
        init_band(axis);
    } else if (field->kind != FIELD_COLUMN) {
        init_calendar(axis, extremes);
    } else if (extremes_span(extremes) < UINT32_MAX - 1) {
        axis->first = extremes.min;
        axis->size = extremes_span(extremes) + 2;
    }
}

void axes_init(Axes *axes, const Cube *cube, const GPtrArray *fields)
{
    *axes = (Axes){.axes = g_new(Axis, fields->len), .count = fields->len, .width = 1, .size = 1};
    size_t word = 0;
    /* The last field takes the lowest digits, so that keys come out much as the result is ordered. */
    for (size_t i = fields->len; i-- > 0;) {
        const Field *field = fields->pdata[i];
        Axis *axis = &axes->axes[i];
        axis_init(axis, field, cube->extremes[field->column->index]);
        if (!axis->size) {
            axis->word = axes->width;
            axes->width += 2;
            continue;
        }
        if (axes->size * axis->size > UINT32_MAX) {
            word = axes->width++;
            axes->size = 1;
        }
        axis->word = word;
        axis->stride = (uint32_t)axes->size;
        axes->size *= axis->size;
    }
    if (axes->width > 1)
        axes->size = UINT64_MAX;
}

void axes_clear(Axes *axes)
{
    for (size_t i = 0; i < axes->count; i++) {
        g_free(axes->axes[i].bounds);
        g_free(axes->axes[i].table);
    }
    g_free(axes->axes);
}

static uint32_t digit_of(const Axis *axis, Datum datum)
{
    if (datum == DATUM_BLANK)
        return 0;
    if (axis->table)
        return axis->table[datum_to_date(axis->field->column->type, datum) - axis->first_day + 1];
    if (!axis->bounds)
        return (uint32_t)((uint64_t)datum - (uint64_t)axis->first) + 1;
    uint32_t digit = 1;
    for (size_t i = 0; i < axis->field->n_bounds; i++)
        digit += datum >= axis->bounds[i];
    return digit;
}

static bool is_constant(const Axis *axis, const Block *block)
{
    if (block->encoding == ENCODING_CONSTANT)
        return true;
    return !block->extremes.has_blank && axis->size && axis->field->kind != FIELD_DAY &&
           digit_of(axis, block->extremes.min) == digit_of(axis, block->extremes.max);
}

/* Ranks the codes among those of a band's bounds that fall within the block. Returns what to add to a rank.
 */
static uint32_t rank_in_band(const Axis *axis, const Block *block, const Selection *selection,
                             uint32_t *codes)
{
    uint32_t bounds[axis->field->n_bounds + 1];
    size_t n = 0;
    uint32_t below = digit_of(axis, block->extremes.min) - 1;
    if (block->extremes.has_blank)
        bounds[n++] = 1;
    for (size_t i = below; i < axis->field->n_bounds && axis->bounds[i] <= block->extremes.max; i++)
        bounds[n++] = (uint32_t)((uint64_t)axis->bounds[i] - block->origin);
    selection->kernels->rank(codes, selection->count, bounds, n);
    return below + !block->extremes.has_blank;
}

static void add_from_codes(const Axis *axis, const Block *block, Selection *selection, uint32_t stride,
                           uint32_t *keys)
{
    uint32_t codes[BLOCK_ROOM];
    selection_codes(selection, block, codes);
    DigitRule rule = {.keep_zero = block->extremes.has_blank, .table = axis->table, .stride = stride};
    if (axis->bounds)
        rule.delta = rank_in_band(axis, block, selection, codes);
    else
        rule.delta = (uint32_t)(block->origin - (uint64_t)(axis->table ? axis->first_day : axis->first)) + 1;
    selection->kernels->add_digits(codes, selection->count, rule, keys);
}

static void add_from_data(const Axis *axis, const Block *block, Selection *selection, uint32_t stride,
                          uint32_t *keys)
{
    Datum data[BLOCK_ROOM];
    selection_data(selection, block, data);
    for (size_t i = 0; i < selection->count; i++) {
        if (axis->size)
            keys[i] += digit_of(axis, data[i]) * stride;
        else
            key_put_wide(keys, BLOCK_ROOM, i, data[i]);
    }
}

void axes_keys(const Axes *axes, const Part *part, size_t block, Selection *selection, uint32_t scale,
               uint32_t *keys)
{
    const Axis *end = axes->axes + axes->count;
    for (size_t word = 0; word < axes->width; word++) {
        uint32_t shared = 0;
        for (const Axis *axis = axes->axes; axis < end; axis++) {
            Block data = strip_block(part->columns[axis->field->column->index], block);
            if (axis->word == word && axis->size && is_constant(axis, &data))
                shared += digit_of(axis, block_datum(&data, 0)) * axis->stride * scale;
        }
        fill_codes(keys + word * BLOCK_ROOM, shared, selection->count);
    }
    for (const Axis *axis = axes->axes; axis < end; axis++) {
        Block data = strip_block(part->columns[axis->field->column->index], block);
        uint32_t *words = keys + axis->word * BLOCK_ROOM;
        if (axis->size && is_constant(axis, &data))
            continue;
        if (!axis->size || data.encoding == ENCODING_WIDE ||
            (axis->table && axis->field->column->type.kind == TYPE_TIMESTAMP))
            add_from_data(axis, &data, selection, axis->stride * scale, words);
        else
            add_from_codes(axis, &data, selection, axis->stride * scale, words);
    }
}

void axes_decode(const Axes *axes, const uint32_t *key, Datum *data)
{
    for (size_t i = 0; i < axes->count; i++) {
        const Axis *axis = &axes->axes[i];
        if (!axis->size) {
            data[i] = (Datum)((uint64_t)key[axis->word + 1] << 32 | key[axis->word]);
            continue;
        }
        uint32_t digit = key[axis->word] / axis->stride % (uint32_t)axis->size;
        data[i] = digit ? axis->first + (digit - 1) : DATUM_BLANK;
    }
}

static void add_starts(SpanLayout *layout, const Block *runs)
{
    if (!layout->has_starts)
        layout->starts = (Mask){{1}};
    layout->has_starts = true;
    for (size_t run = 0; run + 1 < runs->count; run++)
        mask_add(&layout->starts, runs->ends[run]);
}

static void add_exceptions(SpanLayout *layout, const Mask *exceptions)
{
    if (layout->has_exceptions)
        mask_or(&layout->exceptions, exceptions);
    else
        layout->exceptions = *exceptions;
    layout->has_exceptions = true;
}

bool axes_spans(const Axes *axes, const Part *part, size_t block, SpanLayout *layout)
{
    layout->has_starts = layout->has_exceptions = false;
    for (const Axis *axis = axes->axes; axis < axes->axes + axes->count; axis++) {
        Block data = strip_block(part->columns[axis->field->column->index], block);
        if (is_constant(axis, &data))
            continue;
        if (data.encoding == ENCODING_SPARSE)
            add_exceptions(layout, data.exceptions);
        else if (data.encoding == ENCODING_RUNS && data.count <= MAX_SPANS)
            add_starts(layout, &data);
        else
            return false;
    }
    return true;
}
