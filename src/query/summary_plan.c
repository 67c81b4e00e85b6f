#include "query/summary_plan.h"

#include "model/former_names.h"

#include <string.h>

static LastingId id_of(char kind, const GString *description)
{
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, description->str, -1);
    LastingId id;
    g_snprintf(id.text, sizeof id.text, "%c%.16s", kind, digest);
    return id;
}

static void describe_name(GString *out, const CubeModel *cube, const Column *column)
{
    g_autofree char *name = g_ascii_strdown(column_first_name(column), -1);
    g_autofree char *sql = column_lasting_sql(cube, column);
    g_string_append_printf(out, "[%s %s %d %s]", name, type_kind_name(column->type.kind), column->type.scale,
                           sql);
}

/* A derived column is also what the derived columns that it names are. */
static void describe_column(GString *out, const CubeModel *cube, const Column *column)
{
    g_autoptr(GString) sql = g_string_new(column->sql);
    describe_name(out, cube, column);
    for (size_t i = column->sql ? column->index : 0; i-- > cube->n_stored;) {
        const Column *earlier = cube->columns->pdata[i];
        if (!strcasestr(sql->str, earlier->name))
            continue;
        describe_name(out, cube, earlier);
        g_string_append(sql, earlier->sql);
    }
}

static void describe_values(GString *out, Type type, const Value *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t start = out->len;
        if (type.kind == TYPE_BAND)
            type = (Type){.kind = TYPE_INTEGER};
        value_append(out, type, &values[i]);
        g_string_append_printf(out, " %zu %d,", out->len - start, values[i].state);
    }
}

static void describe_field(GString *out, const CubeModel *cube, const Field *field, FieldKind kind)
{
    describe_column(out, cube, field->column);
    g_string_append_printf(out, "%d ", kind);
    describe_values(out, field->column->type, field->bounds, kind == FIELD_BAND ? field->n_bounds : 0);
}

static void describe_condition(GString *out, const CubeModel *cube, const Condition *condition)
{
    g_string_append_printf(out, "(%d ", condition->kind);
    for (guint i = 0; condition->children && i < condition->children->len; i++)
        describe_condition(out, cube, condition->children->pdata[i]);
    if (condition->field) {
        describe_field(out, cube, condition->field, condition->field->kind);
        describe_values(out, condition->field->type, condition->values, condition->n_values);
    }
    g_string_append_c(out, ')');
}

static LastingId id_of_part(const CubeModel *cube, const Field *field, FieldKind kind)
{
    g_autoptr(GString) description = g_string_new(NULL);
    describe_field(description, cube, field, kind);
    return id_of('c', description);
}

LastingId lasting_id_of_field(const CubeModel *cube, const Field *field)
{
    return id_of_part(cube, field, field->kind);
}

/* An average is a sum and a count of values, which every figure has. */
LastingId lasting_id_of_figure(const CubeModel *cube, const Measure *measure)
{
    g_autoptr(GString) description = g_string_new(NULL);
    g_string_printf(description, "%d ", measure->kind == MEASURE_AVERAGE ? MEASURE_SUM : measure->kind);
    if (measure->field)
        describe_field(description, cube, measure->field, measure->field->kind);
    if (measure->where)
        describe_condition(description, cube, measure->where);
    return id_of('f', description);
}

LastingId lasting_id_of_fullness(const CubeModel *cube, const Measure *measure)
{
    LastingId id = lasting_id_of_figure(cube, measure);
    id.text[0] = 'w';
    return id;
}

static bool holds(const Summary *summary, LastingId id)
{
    return g_hash_table_contains(summary->holds, id.text);
}

bool summary_has_field(const Summary *summary, const CubeModel *cube, const Field *field)
{
    bool is_of_months = field->kind == FIELD_YEAR || field->kind == FIELD_QUARTER;
    return !field->at && field->column->index < cube->columns->len &&
           (holds(summary, lasting_id_of_field(cube, field)) ||
            holds(summary, id_of_part(cube, field, FIELD_COLUMN)) ||
            (is_of_months && holds(summary, id_of_part(cube, field, FIELD_MONTH))));
}

bool summary_has_figure(const Summary *summary, const CubeModel *cube, const Measure *measure)
{
    return holds(summary, lasting_id_of_figure(cube, measure));
}

/* Called with each measure that reads rows, and whether it is folded. It gives an obstacle, or NULL. */
typedef const char *FigureVisit(const Measure *measure, bool is_folded, void *data);

static const char *visit_figures(const Measure *measure, bool is_folded, FigureVisit *visit, void *data);

/* Day by day, a fold adds up to the whole period's figure only if its formula is linear. */
static const char *visit_formula(const Formula *formula, bool is_folded, FigureVisit *visit, void *data)
{
    static const char *const not_linear = "a ratio or product that is worked out on each day";
    if (formula->kind == FORMULA_NUMBER)
        return is_folded && value_to_real(formula->type, &formula->number) != 0 ? not_linear : NULL;
    if (formula->kind == FORMULA_MEASURE)
        return visit_figures(formula->measure, is_folded, visit, data);
    if (is_folded && formula->kind >= FORMULA_MULTIPLY) {
        if (formula->right->kind == FORMULA_NUMBER &&
            value_to_real(formula->right->type, &formula->right->number) != 0)
            return visit_formula(formula->left, true, visit, data);
        bool is_scaled = formula->kind == FORMULA_MULTIPLY && formula->left->kind == FORMULA_NUMBER;
        return is_scaled ? visit_formula(formula->right, true, visit, data) : not_linear;
    }
    const char *left = visit_formula(formula->left, is_folded, visit, data);
    const char *right = visit_formula(formula->right, is_folded, visit, data);
    return left ? left : right;
}

static const char *visit_figures(const Measure *measure, bool is_folded, FigureVisit *visit, void *data)
{
    if (!is_folded && measure->over_time == OVER_TIME_LAST)
        return NULL;
    if (measure->over_time == OVER_TIME_MIN || measure->over_time == OVER_TIME_MAX)
        return measure->over_time == OVER_TIME_MIN ? "a daily minimum" : "a daily maximum";
    is_folded |= measure->over_time >= OVER_TIME_SUM;
    if (measure->kind == MEASURE_FORMULA)
        return visit_formula(measure->formula, is_folded, visit, data);
    if (measure->kind == MEASURE_DISTINCT)
        return "a distinct count";
    if (is_folded && measure->kind != MEASURE_COUNT && measure->kind != MEASURE_SUM)
        return "an average or extreme that is worked out on each day";
    return visit(measure, is_folded, data);
}

typedef struct {
    const CubeModel *cube;
    const Summary *summary;
    GPtrArray *figures;
} Search;

static const char *add_figure(const Measure *measure, G_GNUC_UNUSED bool is_folded, void *data)
{
    const Search *search = data;
    LastingId id = lasting_id_of_figure(search->cube, measure);
    for (guint i = 0; i < search->figures->len; i++)
        if (g_str_equal(id.text, lasting_id_of_figure(search->cube, search->figures->pdata[i]).text))
            return NULL;

    g_ptr_array_add(search->figures, (void *)measure);
    return NULL;
}

GPtrArray *summary_figures(const CubeModel *cube)
{
    Search search = {cube, NULL, g_ptr_array_new()};
    for (guint i = 0; i < cube->measures->len; i++)
        visit_figures(cube->measures->pdata[i], false, add_figure, &search);
    return search.figures;
}

/* A day on which a sum is blank is left out of a fold, and a summary cannot tell how many there were. */
static const char *check_figure(const Measure *measure, bool is_folded, void *data)
{
    const Search *search = data;
    if (!summary_has_figure(search->summary, search->cube, measure))
        return "not among the summary's figures";
    if (measure->per && !summary_has_field(search->summary, search->cube, measure->per))
        return "kept apart by a `per` field that the summary lacks";
    if (is_folded && measure->kind == MEASURE_SUM &&
        !holds(search->summary, lasting_id_of_fullness(search->cube, measure)))
        return "worked out on each day from a column with blanks";
    return NULL;
}

const char *summary_obstacle(const Summary *summary, const CubeModel *cube, const Measure *measure)
{
    return visit_figures(measure, false, check_figure, &(Search){cube, summary, NULL});
}
