/* Which columns are flows: amounts of one day, which are zero where a feed's rows are carried forward. A
 * wrong guess would repeat a payment or wipe out a balance, so a model that leaves room for doubt must state
 * them. */
#include "model/names.h"
#include "model/reach.h"
#include "model/sections.h"

typedef enum {
    USE_OVER_TIME = 1, /* some measure adds it up over dates */
    USE_ON_ONE_DATE = 2,
} Use;

static bool add_flow(CubeModel *cube, const Column *column)
{
    if (!g_ptr_array_find(cube->flows, column, NULL))
        g_ptr_array_add(cube->flows, (Column *)column);
    return true;
}

static bool is_looked_up(const CubeModel *cube, const Column *column)
{
    for (guint i = 0; i < cube->lookups->len; i++) {
        const GArray *take = ((const Lookup *)cube->lookups->pdata[i])->take;
        for (guint k = 0; k < take->len; k++)
            if (g_str_equal(g_array_index(take, NamePair, k).to, column->name))
                return true;
    }
    return false;
}

static bool is_amount_of_feed(const CubeModel *cube, const Column *column)
{
    return type_is_numeric(column->type) && !column->sql && !is_looked_up(cube, column) &&
           !g_ptr_array_find(cube->key, column, NULL);
}

static bool read_flow(const Node *node, void *data, GError **error)
{
    CubeModel *cube = data;
    const Column *column = column_named(cube, node, error);
    if (!column || is_amount_of_feed(cube, column))
        return column && add_flow(cube, column);
    mistake(error, node->line, "%s cannot be a flow", quoted(column->name).text);
    return error_hint(error, "a flow is a numeric column that feeds supply, and no part of the key");
}

static void note_measure(const Measure *measure, Use use, unsigned *uses);

static void note_formula(const Formula *formula, Use use, unsigned *uses)
{
    if (formula->kind == FORMULA_MEASURE) {
        note_measure(formula->measure, use, uses);
    } else if (formula->left) {
        note_formula(formula->left, use, uses);
        note_formula(formula->right, use, uses);
    }
}

static void note_measure(const Measure *measure, Use use, unsigned *uses)
{
    if (measure->over_time == OVER_TIME_POOL || measure->over_time == OVER_TIME_SUM)
        use = USE_OVER_TIME;
    if (measure->kind == MEASURE_SUM)
        uses[measure->field->column->index] |= use;
    /* Otherwise the operands are measures of the model, and are noted as such. */
    else if (measure->kind == MEASURE_FORMULA && use == USE_OVER_TIME)
        note_formula(measure->formula, use, uses);
}

static bool plays(const CubeModel *cube, const Column *column, LoanPart part)
{
    const Field *field = cube->loans ? cube->loans->fields[part] : NULL;
    return field && field->column == column;
}

static bool is_state_of_loan(const CubeModel *cube, const Column *column)
{
    return plays(cube, column, LOAN_BALANCE) || plays(cube, column, LOAN_OVERDUE) ||
           plays(cube, column, LOAN_PRINCIPAL) || plays(cube, column, LOAN_DPD) ||
           plays(cube, column, LOAN_EVER_LATE);
}

/* Whether each amount that a derived column names, also through others, is a flow. */
static bool follows_flows(const CubeModel *cube, const Column *derived)
{
    g_autoptr(GHashTable) others = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < cube->n_stored; i++) {
        const Column *column = cube->columns->pdata[i];
        if (is_amount_of_feed(cube, column) && !g_ptr_array_find(cube->flows, column, NULL))
            g_hash_table_add(others, cube->fields->pdata[i]);
    }
    reach_add_dependents(cube, others);
    return !g_hash_table_contains(others, cube->fields->pdata[derived->index]);
}

/* Returns a column that is in doubt, or NULL. */
static const Column *infer_flows(CubeModel *cube)
{
    g_autofree unsigned *uses = g_new0(unsigned, cube->columns->len);
    for (guint i = 0; i < cube->measures->len; i++)
        note_measure(cube->measures->pdata[i], USE_ON_ONE_DATE, uses);
    for (guint i = 0; i < cube->columns->len; i++) {
        const Column *column = cube->columns->pdata[i];
        unsigned use = plays(cube, column, LOAN_PAID) ? USE_OVER_TIME : uses[i];
        if (!(use & USE_OVER_TIME) || is_state_of_loan(cube, column))
            continue;
        if (column->sql ? !follows_flows(cube, column)
                        : use != USE_OVER_TIME && is_amount_of_feed(cube, column))
            return column;
        if (is_amount_of_feed(cube, column))
            add_flow(cube, column);
    }
    return NULL;
}

/* A lone feed's days off are not loaded at all. */
static bool may_carry(const CubeModel *cube)
{
    for (guint i = 0; cube->kind == CUBE_SNAPSHOTS && cube->feeds->len > 1 && i < cube->feeds->len; i++)
        if (calendar_has_days_off(&((const Feed *)cube->feeds->pdata[i])->calendar))
            return true;
    return false;
}

bool read_flows(CubeModel *cube, const Node *node, GError **error)
{
    const Node *stated = node_get(node, "flows");
    if (stated || !may_carry(cube))
        return node_is_empty_list(stated) || node_each_item(stated, read_flow, cube, error);
    const Column *doubtful = infer_flows(cube);
    if (!doubtful)
        return true;
    mistake(error, doubtful->line, "%s is added up over time, but %s", quoted(doubtful->name).text,
            doubtful->sql ? "is derived from amounts that may be balances" : "is also summed like a balance");
    return error_hint(error,
                      "list the columns that are zero on a feed's day off in the cube's `flows: [...]`");
}
