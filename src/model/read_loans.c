#include "model/names.h"
#include "model/sections.h"

#define WORST_NAME "borrower_bucket"

const char *loan_part_name(LoanPart part)
{
    static const char *const names[] = {"borrower",  "dpd",       "balance",    "overdue", "paid",
                                        "principal", "bucket",    "opened",     "product", "manager",
                                        "issued_by", "ever_late", "exit_reason"};
    return names[part];
}

void loans_free(Loans *loans)
{
    condition_free(loans->closed);
    g_clear_pointer(&loans->watches, g_array_unref);
    g_clear_pointer(&loans->watched_tests, g_ptr_array_unref);
    g_free(loans->events_plan);
    g_free(loans->events_roles);
    g_clear_error(&loans->fault);
    g_free(loans);
}

static bool is_column_of(const Field *field, TypeKind one, TypeKind other)
{
    return field->kind == FIELD_COLUMN && (field->type.kind == one || field->type.kind == other);
}

/* What the part's field must be, or NULL if it is. */
static const char *misfit_of(const Loans *loans, LoanPart part)
{
    const Field *field = loans->fields[part], *dpd = loans->fields[LOAN_DPD],
                *manager = loans->fields[LOAN_MANAGER];
    switch (part) {
    case LOAN_BORROWER:
        return field->kind == FIELD_COLUMN ? NULL : "a column";
    case LOAN_DPD:
        return is_column_of(field, TYPE_INTEGER, TYPE_INTEGER) ? NULL : "an integer column";
    case LOAN_BALANCE:
    case LOAN_OVERDUE:
    case LOAN_PAID:
    case LOAN_PRINCIPAL:
        return is_column_of(field, TYPE_DECIMAL, TYPE_INTEGER) ? NULL : "a decimal or integer column";
    case LOAN_BUCKET:
        return field->kind == FIELD_BAND && (!dpd || field->column == dpd->column) ? NULL : "a band of `dpd`";
    case LOAN_OPENED:
        return is_column_of(field, TYPE_DATE, TYPE_TIMESTAMP) ? NULL : "a column of dates";
    case LOAN_ISSUED_BY:
        return !manager || (manager->kind == FIELD_COLUMN &&
                            is_column_of(field, manager->type.kind, manager->type.kind) &&
                            field->type.scale == manager->type.scale)
                   ? NULL
                   : "a column of the same type as `manager`";
    case LOAN_EVER_LATE:
        return is_column_of(field, TYPE_INTEGER, TYPE_BOOLEAN) ? NULL : "an integer or boolean column";
    default:
        return NULL;
    }
}

static void note_misfit(Loans *loans, const Node *entry, const char *wanted)
{
    if (wanted && !loans->fault)
        mistake(&loans->fault, entry->line, "under `loans:`, %s must be %s", quoted(entry->key).text, wanted);
}

static bool read_closed(CubeModel *cube, const Node *entry, GError **error)
{
    ConditionParser parser = {.cube = cube, .use = CONDITION_FOR_MEASURE};
    if (entry->kind == NODE_MAP)
        return (cube->loans->closed = read_condition(&parser, entry, NULL, error)) != NULL;
    const Field *field = field_named(cube, entry, error);
    if (!field)
        return false;
    json_auto_t *is_true = json_pack("{sb}", field->name, true);
    if (field->type.kind == TYPE_BOOLEAN)
        return (cube->loans->closed = condition_parse(&parser, is_true, error)) != NULL;
    note_misfit(cube->loans, entry, "a boolean column, or a condition such as {status: Closed}");
    return true;
}

static bool read_entry(const Node *entry, void *data, GError **error)
{
    CubeModel *cube = data;
    for (LoanPart part = 0; part < N_LOAN_PARTS; part++)
        if (g_str_equal(entry->key, loan_part_name(part)))
            return (cube->loans->fields[part] = field_named(cube, entry, error)) != NULL;
    return read_closed(cube, entry, error);
}

/* A field of the wrong kind stops the reports, and nothing else. */
static void check_fit(const CubeModel *cube, const Node *node)
{
    Loans *loans = cube->loans;
    if (cube->kind != CUBE_SNAPSHOTS && !loans->fault)
        mistake(&loans->fault, node->line, "`loans:` needs a cube of snapshots");
    for (LoanPart part = 0; part < N_LOAN_PARTS; part++)
        if (loans->fields[part])
            note_misfit(loans, node_get(node, loan_part_name(part)), misfit_of(loans, part));
    if (!loans->fault)
        return;
    condition_free(loans->closed);
    *loans = (Loans){.fault = loans->fault};
}

/* A field of the model's own keeps the name. A bucket must fit a byte. */
static void add_worst(CubeModel *cube)
{
    Loans *loans = cube->loans;
    const Field *bucket = loans->fields[LOAN_BUCKET];
    if (!loans->fields[LOAN_BORROWER] || !loans->fields[LOAN_DPD] || !bucket ||
        bucket->n_bounds > UINT8_MAX - 2 || name_find(cube->fields, WORST_NAME))
        return;
    Type type = {TYPE_BAND, .labels = g_strdupv((char **)bucket->type.labels)};
    loans->worst_column = (Column){WORST_NAME, type, .index = cube->columns->len};
    Field *worst = g_new(Field, 1);
    *worst = (Field){g_strdup(WORST_NAME), g_strdup("Borrower's worst bucket"),
                     FIELD_COLUMN,         type,
                     &loans->worst_column, .bounds = NULL};
    g_ptr_array_insert(cube->fields, (gint)cube->columns->len, worst);
    loans->worst = worst;
}

bool read_loans(CubeModel *cube, const Node *node, GError **error)
{
    const Node *entry = node_get(node, "loans");
    cube->borrower = name_find(cube->fields, "borrower");
    if (!entry)
        return true;
    const char *keys[N_LOAN_PARTS + 2] = {[N_LOAN_PARTS] = "closed"};
    for (LoanPart part = 0; part < N_LOAN_PARTS; part++)
        keys[part] = loan_part_name(part);
    cube->loans = g_new0(Loans, 1);
    if (!node_check_keys(entry, keys, error) || !node_each_entry(entry, read_entry, cube, error))
        return false;
    if (cube->loans->fields[LOAN_BORROWER])
        cube->borrower = cube->loans->fields[LOAN_BORROWER];
    check_fit(cube, entry);
    add_worst(cube);
    return true;
}
