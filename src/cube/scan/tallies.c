#include "cube/scan/tallies.h"

static void describe_field(GString *out, const Field *field, FieldKind kind)
{
    g_string_append_printf(out, "field %zu %d", field->column->index, (int)kind);
    for (size_t i = 0; kind == FIELD_BAND && i < field->n_bounds; i++)
        value_append(g_string_append_c(out, ' '), field->column->type, &field->bounds[i]);
}

static uint64_t id_of(const GString *description)
{
    return text_hash(description->str, description->len) | 1;
}

uint64_t field_id(const Field *field, FieldKind kind)
{
    g_autoptr(GString) description = g_string_new(NULL);
    describe_field(description, field, kind);
    return id_of(description);
}

static uint64_t tally_id(TallyKind kind, const Field *field, const Condition *where)
{
    g_autoptr(GString) description = g_string_new(NULL);
    g_string_printf(description, "tally %d ", kind == TALLY_WIDE_SUM ? TALLY_SUM : (int)kind);
    if (field)
        describe_field(description, field, kind == TALLY_VALUES ? FIELD_COLUMN : field->kind);
    if (where)
        condition_describe(g_string_append(description, " where "), where);
    return id_of(description);
}

static Tally add_tally(Tallies *tallies, Tally tally)
{
    TallyKind kind = tally.kind;
    tally.word = tallies->words;
    for (guint i = 0; i < tallies->tallies->len; i++)
        if (tallies_at(tallies, i)->id == tally.id)
            return *tallies_at(tallies, i);
    g_array_append_val(tallies->tallies, tally);
    tallies->has_distinct |= kind == TALLY_DISTINCT;
    tallies->words += kind == TALLY_WIDE_SUM || kind == TALLY_REAL_SUM || kind == TALLY_DISTINCT ? 2 : 1;
    return tally;
}

static Tally add(Tallies *tallies, TallyKind kind, const Field *field, const Condition *where)
{
    return add_tally(tallies, (Tally){kind, field, where, .id = tally_id(kind, field, where)});
}

static Tally add_by_code(Tallies *tallies, TallyKind kind, const Field *field, const Condition *where)
{
    uint64_t id = tally_id(kind, field, where);
    return add_tally(
        tallies, (Tally){kind, field, where, text_hash((const char *)&id, sizeof id) | 1, .by_code = true});
}

UnitTallies tallies_add_unit(Tallies *tallies, const Field *per, const Condition *where)
{
    Extremes all = tallies->cube->extremes[per->column->index];
    UnitTallies unit = {.rows = add(tallies, TALLY_ROWS, NULL, where)};
    if (tallies->thorough || all.has_blank)
        unit.values = add(tallies, TALLY_VALUES, per, where);
    if (tallies->thorough || all.min < all.max) {
        unit.least = add_by_code(tallies, TALLY_MIN, per, where);
        unit.greatest = add_by_code(tallies, TALLY_MAX, per, where);
    }
    return unit;
}

Tallies *tallies_new(const Cube *cube, bool thorough)
{
    Tallies *tallies = g_new(Tallies, 1);
    *tallies = (Tallies){cube, g_array_new(FALSE, FALSE, sizeof(Tally)), 0, false, thorough};
    add(tallies, TALLY_ROWS, NULL, NULL);
    return tallies;
}

void tallies_free(Tallies *tallies)
{
    g_array_unref(tallies->tallies);
    g_free(tallies);
}

static Int128 greatest_sum(Extremes extremes, size_t rows)
{
    return (Int128)MAX(MAX(-extremes.min, extremes.max), 0) * (Int128)rows;
}

static TallyKind sum_kind(const Cube *cube, const Measure *measure)
{
    const Column *column = measure->field->column;
    if (column->type.kind == TYPE_FLOAT)
        return TALLY_REAL_SUM;
    Int128 bound = greatest_sum(cube->extremes[column->index], cube->rows);
    uint64_t id = cube->manifest->summaries->len ? tally_id(TALLY_SUM, measure->field, measure->where) : 0;
    for (guint i = 0; i < cube->manifest->summaries->len; i++) {
        const Part *groups = cube->summaries[i].groups->parts;
        const Strip *sums = part_find(groups, id);
        bound += sums ? greatest_sum(sums->extremes, groups->rows) : 0;
    }
    return bound <= INT64_MAX ? TALLY_SUM : TALLY_WIDE_SUM;
}

Reading tallies_add(Tallies *tallies, const Measure *measure)
{
    const Field *field = measure->field;
    MeasureKind kind = measure->kind;
    Reading reading = {.measure = measure};
    if (measure->per)
        reading.unit = tallies_add_unit(tallies, measure->per, measure->where);
    bool blanks = field && (tallies->thorough || tallies->cube->extremes[field->column->index].has_blank);
    if (kind == MEASURE_DISTINCT) {
        reading.figure = add(tallies, TALLY_DISTINCT, field, measure->where);
        return reading;
    }
    if (kind != MEASURE_SUM || blanks)
        reading.rows = add(tallies, TALLY_ROWS, NULL, measure->where);
    if (kind == MEASURE_MIN || kind == MEASURE_MAX) {
        reading.figure = add(tallies, kind == MEASURE_MIN ? TALLY_MIN : TALLY_MAX, field, measure->where);
        return reading;
    }
    if (blanks)
        reading.values = add(tallies, TALLY_VALUES, field, measure->where);
    if (field && kind != MEASURE_COUNT)
        reading.figure = add(tallies, sum_kind(tallies->cube, measure), field, measure->where);
    return reading;
}

static Int128 exact_sum(const Tally *tally, const uint64_t *words)
{
    Int128 sum = (int64_t)words[tally->word];
    if (tally->kind == TALLY_WIDE_SUM)
        memcpy(&sum, words + tally->word, sizeof sum);
    return sum;
}

static Datum extreme_of(const Tally *tally, const uint64_t *words)
{
    return datum_of_sort_key(~words[tally->word], tally->kind == TALLY_MAX);
}

static Value figure_value(const Tally *tally, const Cube *cube, const uint64_t *words)
{
    if (tally->kind == TALLY_REAL_SUM)
        return value_of_real(real_total(words + tally->word));
    if (tally->kind != TALLY_MIN && tally->kind != TALLY_MAX)
        return VALUE_NUMBER(exact_sum(tally, words));
    Datum datum = extreme_of(tally, words);
    if (datum != DATUM_BLANK && tally->field->type.kind == TYPE_TEXT)
        datum = cube->dictionaries[tally->field->column->index]->ranked[datum];
    return cube_value(cube, tally->field, datum);
}

Value reading_value(const Reading *reading, const Cube *cube, const uint64_t *words)
{
    const Measure *measure = reading->measure;
    if (!reading->rows.id)
        return figure_value(&reading->figure, cube, words);
    uint64_t rows = words[reading->rows.word];
    uint64_t values = reading->values.id ? words[reading->values.word] : rows;
    if (measure->kind == MEASURE_COUNT)
        return VALUE_NUMBER(values);
    if (!rows && type_is_numeric(measure->date_type))
        return VALUE_NUMBER(0);
    if (!values)
        return VALUE_NONE;
    Value figure = figure_value(&reading->figure, cube, words);
    if (measure->kind != MEASURE_AVERAGE || figure.state != VALUE_SET)
        return figure;
    return value_of_real(value_to_real(measure->field->type, &figure) / (double)values);
}

Unit reading_unit(const Reading *reading, const Cube *cube, const uint64_t *words)
{
    const Field *per = reading->measure->per;
    const UnitTallies *unit = &reading->unit;
    uint64_t rows = per ? words[unit->rows.word] : 0;
    if (!rows)
        return (Unit){0};
    uint64_t values = unit->values.id ? words[unit->values.word] : rows;
    if (!values)
        return (Unit){per, VALUE_NONE};
    Datum least = unit->least.id ? extreme_of(&unit->least, words) : cube->extremes[per->column->index].min;
    if (values < rows || (unit->greatest.id && extreme_of(&unit->greatest, words) != least))
        return (Unit){per, {.state = VALUE_MIXED}};
    return (Unit){per, cube_value(cube, per, least)};
}

bool tally_datum(const Tally *tally, const uint64_t *words, Datum *datum)
{
    if (tally->kind == TALLY_MIN || tally->kind == TALLY_MAX) {
        *datum = extreme_of(tally, words);
        return tally->by_code || tally->field->type.kind != TYPE_TEXT; /* ranks change with every load */
    }
    if (tally->kind == TALLY_REAL_SUM) {
        *datum = datum_of_real(real_total(words + tally->word));
        return __builtin_isfinite(real_total(words + tally->word));
    }
    Int128 sum = exact_sum(tally, words);
    *datum = (Datum)sum;
    return sum >= DATUM_MIN && sum <= DATUM_MAX;
}

void tallies_merge(const Tallies *tallies, uint64_t *into, uint64_t *from)
{
    for (guint i = 0; i < tallies->tallies->len; i++) {
        const Tally *tally = tallies_at(tallies, i);
        size_t word = tally->word;
        double pair[2];
        switch (tally->kind) {
        case TALLY_WIDE_SUM:
            wide_add(into + word, exact_sum(tally, from));
            break;
        case TALLY_REAL_SUM:
            memcpy(pair, from + word, sizeof pair);
            real_add(into + word, pair[0]);
            real_add(into + word, pair[1]);
            break;
        case TALLY_MIN:
        case TALLY_MAX:
            into[word] = MAX(into[word], from[word]);
            break;
        case TALLY_DISTINCT:
            *id_set_at(into + word) =
                id_set_union(*id_set_at(into + word), g_steal_pointer(id_set_at(from + word)));
            into[word] += from[word];
            break;
        default:
            into[word] += from[word];
        }
    }
}

void tallies_abandon(const Tallies *tallies, uint64_t *words, size_t count)
{
    for (guint t = 0; t < tallies->tallies->len; t++)
        for (size_t i = 0; tallies_at(tallies, t)->kind == TALLY_DISTINCT && i < count; i++)
            id_set_free(*id_set_at(words + i * tallies->words + tallies_at(tallies, t)->word));
}
