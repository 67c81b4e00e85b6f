#include "model/measure_link.h"

#include "model/formula.h"
#include "model/names.h"

/* Of a formula with the formulas that it uses written out. */
typedef struct {
    int size;
    int depth; /* of formulas within formulas; 0 while it names no measure */
} Extent;

typedef struct {
    CubeModel *cube;
    GHashTable *extents; /* of Extent, for each measure that is complete */
    GPtrArray *path;     /* the measures being completed, the innermost last */
} Linker;

static void set_types(Measure *measure)
{
    Type type = {.kind = TYPE_INTEGER};
    if (measure->formula) {
        formula_set_types(measure->formula);
        type = measure->formula->type;
    } else if (measure->kind == MEASURE_AVERAGE) {
        type.kind = TYPE_FLOAT;
    } else if (measure->kind != MEASURE_COUNT && measure->kind != MEASURE_DISTINCT) {
        type = measure->field->type;
    }
    if (type.kind == TYPE_DECIMAL && (measure->kind == MEASURE_SUM || measure->over_time == OVER_TIME_SUM))
        type.precision = 38;
    measure->date_type = type;
    measure->type = measure->over_time == OVER_TIME_AVERAGE ? (Type){.kind = TYPE_FLOAT} : type;
}

/* An ALL that borrows its children, either of which may be NULL. */
static Condition *borrow_both(Condition *first, Condition *second)
{
    if (!first && !second)
        return NULL;
    Condition *both = condition_new_group(CONDITION_ALL);
    g_ptr_array_set_free_func(both->children, NULL);
    if (first)
        g_ptr_array_add(both->children, first);
    if (second)
        g_ptr_array_add(both->children, second);
    return both;
}

static Formula *narrow_formula(CubeModel *cube, const Formula *formula, const Measure *outer);

/* A copy of an operand under the `where` and `over_time` of the formula `outer`. */
static const Measure *narrow_measure(CubeModel *cube, const Measure *operand, const Measure *outer)
{
    Measure *copy = g_new(Measure, 1);
    *copy = (Measure){.name = g_strdup(operand->name),
                      .label = g_strdup(operand->label),
                      .kind = operand->kind,
                      .field = operand->field,
                      .per = operand->per,
                      .over_time = operand->over_time};
    g_ptr_array_add(cube->operands, copy);
    if (outer->over_time != OVER_TIME_OPERANDS)
        copy->over_time = operand->formula ? OVER_TIME_OPERANDS : OVER_TIME_LAST;
    if (operand->formula)
        copy->formula = narrow_formula(cube, operand->formula, outer);
    else
        copy->where = borrow_both(operand->where, outer->formula_where);
    set_types(copy);
    return copy;
}

static Formula *narrow_formula(CubeModel *cube, const Formula *formula, const Measure *outer)
{
    Formula *copy = g_memdup2(formula, sizeof *formula);
    if (formula->measure)
        copy->measure = narrow_measure(cube, formula->measure, outer);
    if (formula->left) {
        copy->left = narrow_formula(cube, formula->left, outer);
        copy->right = narrow_formula(cube, formula->right, outer);
    }
    return copy;
}

static bool refuse_cycle(const Linker *linker, guint start, GError **error)
{
    g_autoptr(GString) cycle = g_string_new(NULL);
    for (guint i = start; i < linker->path->len; i++)
        g_string_append_printf(cycle, "%s -> ", ((const Measure *)linker->path->pdata[i])->name);
    const Measure *first = linker->path->pdata[start];
    error_set(error, DAYBOOK_ERROR_MODEL, "a formula depends on itself: %s%s", cycle->str, first->name);
    return error_hint(error,
                      "a formula names measures, not columns; a column needs a measure such as {sum: ...}");
}

static bool refuse_depth(GError **error)
{
    return error_set(error, DAYBOOK_ERROR_MODEL, "formulas use each other more than %d deep",
                     FORMULA_MAX_DEPTH);
}

static const Extent *link_measure(Linker *linker, Measure *measure, GError **error);

static bool link_operands(Linker *linker, const Formula *formula, Extent *extent, GError **error)
{
    extent->size++;
    if (formula->left)
        return link_operands(linker, formula->left, extent, error) &&
               link_operands(linker, formula->right, extent, error);
    const Measure *operand = formula->measure;
    if (!operand)
        return true;
    guint start = 0;
    if (g_ptr_array_find(linker->path, operand, &start))
        return refuse_cycle(linker, start, error);
    if (linker->path->len > FORMULA_MAX_DEPTH)
        return refuse_depth(error);
    const Extent *inner = link_measure(linker, (Measure *)operand, error);
    if (!inner)
        return false;
    extent->size += inner->size;
    extent->depth = MAX(extent->depth, inner->depth + 1);
    return type_is_numeric(operand->type) ||
           error_set(error, DAYBOOK_ERROR_MODEL, "a formula needs numbers, and %s has the type %s",
                     quoted(operand->name).text, type_kind_name(operand->type.kind));
}

static bool link_formula(Linker *linker, Measure *measure, Extent *extent, GError **error)
{
    if (!link_operands(linker, measure->formula, extent, error))
        return false;
    if (!extent->depth)
        return error_set(error, DAYBOOK_ERROR_MODEL, "the formula names no measure");
    if (extent->depth > FORMULA_MAX_DEPTH)
        return refuse_depth(error);
    if (extent->size > FORMULA_MAX_SIZE)
        return error_set(error, DAYBOOK_ERROR_MODEL,
                         "the formula has more than %d parts, with the formulas that it uses written out",
                         FORMULA_MAX_SIZE);
    if (measure->formula_where || measure->over_time != OVER_TIME_OPERANDS) {
        g_autoptr(Formula) stated = measure->formula;
        measure->formula = narrow_formula(linker->cube, stated, measure);
    }
    return true;
}

/* A failure leaves the measure at fault on top of the path. */
static const Extent *link_measure(Linker *linker, Measure *measure, GError **error)
{
    Extent *extent = g_hash_table_lookup(linker->extents, measure);
    if (extent)
        return extent;
    extent = g_new0(Extent, 1);
    g_hash_table_insert(linker->extents, measure, extent);
    g_ptr_array_add(linker->path, measure);
    if (measure->formula && !link_formula(linker, measure, extent, error))
        return NULL;
    g_ptr_array_remove_index(linker->path, linker->path->len - 1);
    set_types(measure);
    return extent;
}

bool measures_link(CubeModel *cube, const Measure **culprit, GError **error)
{
    g_autoptr(GHashTable) extents = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GPtrArray) path = g_ptr_array_new();
    Linker linker = {cube, extents, path};
    for (guint i = 0; i < cube->measures->len; i++) {
        if (!link_measure(&linker, cube->measures->pdata[i], error)) {
            *culprit = path->pdata[path->len - 1];
            return false;
        }
    }
    return true;
}
