#include "mart/lifecycle/summary_fields.h"

#include "mart/catalog_sql.h"
#include "mart/part_sql.h"
#include "model/names.h"
#include "model/per.h"
#include "model/role.h"
#include "query/sql/expression.h"
#include "query/summary_plan.h"

enum {
    SAMPLE_ROWS = 1000000,
    SAMPLE_PARTS = 400,
    MOST_OF_LEVEL = 10000, /* values of a hierarchy's level, */
    MOST_OF_TEXT = 1000,   /* of another text, */
    MOST_OF_INTEGER = 100, /* and of another integer */
    FEW_VALUES = 50,       /* past these, a value for every other row is an id */
    GROUPS_ALWAYS_ALLOWED = 100000,
    ROWS_PER_GROUP = 4,
};

static void add_field(GPtrArray *fields, const Field *field)
{
    if (!g_ptr_array_find(fields, field, NULL))
        g_ptr_array_add(fields, (void *)field);
}

static void add_tested(GPtrArray *fields, const CubeModel *cube, json_t *spelling)
{
    const char *name;
    json_t *test;
    json_object_foreach(spelling, name, test)
    {
        const Field *field = name_find(cube->fields, name);
        if (field && field != cube_model_worst(cube))
            add_field(fields, field);
        for (size_t i = 0; !field && i < json_array_size(test); i++)
            add_tested(fields, cube, json_array_get(test, i));
    }
}

static void add_fields_of_roles(GPtrArray *fields, const Keeper *keeper)
{
    for (guint i = 0; i < keeper->model->roles->len; i++) {
        const GPtrArray *grants = ((const Role *)keeper->model->roles->pdata[i])->grants;
        for (guint k = 0; k < grants->len; k++) {
            const Grant *grant = grants->pdata[k];
            if (grant->cube != keeper->cube)
                continue;
            add_tested(fields, grant->cube, grant->where);
            add_tested(fields, grant->cube, grant->detail);
        }
    }
}

static bool is_level(const CubeModel *cube, const Field *field)
{
    for (guint i = 0; i < cube->hierarchies->len; i++)
        if (g_ptr_array_find(((const Hierarchy *)cube->hierarchies->pdata[i])->levels, field, NULL))
            return true;
    return false;
}

static bool is_amount(const CubeModel *cube, const Field *field)
{
    for (guint i = 0; i < cube->measures->len; i++) {
        const Measure *measure = cube->measures->pdata[i];
        if (measure->field == field && measure->kind != MEASURE_COUNT && measure->kind != MEASURE_DISTINCT)
            return true;
    }
    for (guint i = cube->columns->len; i < cube->fields->len; i++)
        if (((const Field *)cube->fields->pdata[i])->column == field->column)
            return true;
    return false;
}

/* How many values the field may have, or 0 if it is no dimension. */
static int64_t most_values(const CubeModel *cube, const Field *field)
{
    if (field->column == cube->date || field == cube_model_worst(cube) ||
        g_hash_table_contains(cube->identifying, field))
        return 0;
    if (field->kind == FIELD_BAND || is_level(cube, field))
        return MOST_OF_LEVEL;
    if (field->type.kind == TYPE_TEXT || field->type.kind == TYPE_BOOLEAN)
        return MOST_OF_TEXT;
    return field->kind == FIELD_COLUMN && field->type.kind == TYPE_INTEGER && !is_amount(cube, field)
               ? MOST_OF_INTEGER
               : 0;
}

typedef struct {
    const Field *field;
    int64_t most, values;
} Candidate;

/* What the model names as a dimension comes first, and then the fields with the fewest values. */
static int compare_candidates(const void *a, const void *b)
{
    const Candidate *left = a, *right = b;
    int order = (right->most == MOST_OF_LEVEL) - (left->most == MOST_OF_LEVEL);
    return order ? order : (left->values > right->values) - (left->values < right->values);
}

static GPtrArray *newest_parts(const Keeper *keeper)
{
    GPtrArray *sample = parts_new();
    int64_t rows = 0;
    for (guint i = keeper->parts->len; i-- > 0 && rows < SAMPLE_ROWS && sample->len < SAMPLE_PARTS;) {
        Part *part = keeper->parts->pdata[i];
        if (part->is_away && sample->len)
            continue;
        g_ptr_array_extend_and_steal(sample, parts_between(keeper->parts, part->date, part->date));
        for (; i > 0 && ((const Part *)keeper->parts->pdata[i - 1])->date == part->date; i--)
            ;
        rows = parts_rows(sample);
    }
    return sample;
}

static bool take_sample(Keeper *keeper, int64_t *rows, GError **error)
{
    g_autoptr(GPtrArray) sample = newest_parts(keeper);
    *rows = parts_rows(sample);
    g_autoptr(GString) sql = g_string_new("CREATE OR REPLACE TEMP TABLE sample AS FROM (");
    parts_select_columns(sample, keeper->cube, keeper->cube->columns->len, sql);
    sql_column_aliases(g_string_append_c(sql, ')'), keeper->cube);
    return keeper_duck(keeper, error) && keeper_fetch(keeper, sample, error) &&
           duck_run(keeper->loader->duck, sql->str, error);
}

/* Of the sample, by `fields`, which may be NULL, and one more. */
static bool count_groups(Keeper *keeper, const GPtrArray *fields, const Field *more, int64_t *count,
                         GError **error)
{
    g_autoptr(GString) sql = g_string_new("SELECT count(DISTINCT hash(");
    sql_field(sql, &DIALECT_DUCKDB, more);
    for (guint i = 0; fields && i < fields->len; i++)
        sql_field(g_string_append(sql, ", "), &DIALECT_DUCKDB, fields->pdata[i]);
    g_autofree char *answer = loader_ask(keeper->loader, g_string_append(sql, ")) FROM sample")->str, error);
    *count = answer ? g_ascii_strtoll(answer, NULL, 10) : 0;
    return answer != NULL;
}

static bool record_choices(Keeper *keeper, const GArray *candidates, const GPtrArray *chosen, GError **error)
{
    g_autoptr(Transaction) transaction = catalog_begin_write(keeper->catalog, error);
    for (guint i = 0; transaction && i < candidates->len; i++) {
        const Field *field = g_array_index(candidates, Candidate, i).field;
        if (!catalog_run(keeper->catalog,
                         "REPLACE INTO summary_fields (cube, id, is_chosen) VALUES (?, ?, ?)",
                         BIND(TEXT(keeper->cube->name), TEXT(lasting_id_of_field(keeper->cube, field).text),
                              INTEGER(g_ptr_array_find((GPtrArray *)chosen, field, NULL))),
                         error))
            return false;
    }
    return transaction && transaction_commit(transaction, error);
}

static bool choose_among(Keeper *keeper, GArray *candidates, GPtrArray *chosen, GError **error)
{
    int64_t rows;
    if (!take_sample(keeper, &rows, error))
        return false;
    for (guint i = 0; i < candidates->len; i++) {
        Candidate *candidate = &g_array_index(candidates, Candidate, i);
        if (!count_groups(keeper, NULL, candidate->field, &candidate->values, error))
            return false;
    }
    g_array_sort(candidates, compare_candidates);
    for (guint i = 0; i < candidates->len; i++) {
        const Candidate *candidate = &g_array_index(candidates, Candidate, i);
        bool is_id = candidate->most != MOST_OF_LEVEL && candidate->values > MAX(FEW_VALUES, rows / 2);
        int64_t groups = 0;
        if (candidate->values > candidate->most || is_id)
            continue;
        if (rows > GROUPS_ALWAYS_ALLOWED && !count_groups(keeper, chosen, candidate->field, &groups, error))
            return false;
        if (groups <= MAX(GROUPS_ALWAYS_ALLOWED, rows / ROWS_PER_GROUP))
            add_field(chosen, candidate->field);
    }
    return duck_run(keeper->loader->duck, "DROP TABLE sample", error) &&
           (keeper->options->is_dry_run || record_choices(keeper, candidates, chosen, error));
}

static bool add_small_fields(Keeper *keeper, GPtrArray *fields, GError **error)
{
    const CubeModel *cube = keeper->cube;
    g_autoptr(GArray) undecided = g_array_new(false, false, sizeof(Candidate));
    for (guint i = 0; i < cube->fields->len; i++) {
        Candidate candidate = {cube->fields->pdata[i], most_values(cube, cube->fields->pdata[i]), 0};
        int64_t verdict = 0;
        if (candidate.most &&
            !catalog_integer(keeper->catalog,
                             "SELECT iif(is_chosen, 1, -1) FROM summary_fields WHERE cube = ? AND id = ?",
                             BIND(TEXT(cube->name), TEXT(lasting_id_of_field(cube, candidate.field).text)),
                             &verdict, error))
            return false;
        if (verdict > 0)
            add_field(fields, candidate.field);
        else if (candidate.most && verdict == 0)
            g_array_append_val(undecided, candidate);
    }
    return undecided->len == 0 || choose_among(keeper, undecided, fields, error);
}

const GPtrArray *summary_fields(Keeper *keeper, GError **error)
{
    if (keeper->fields)
        return keeper->fields;
    const GPtrArray *stated = keeper->cube->keep->summary_by;
    g_autoptr(GPtrArray) fields = g_ptr_array_new();
    for (guint i = 0; stated && i < stated->len; i++)
        add_field(fields, stated->pdata[i]);
    if (!stated && !add_small_fields(keeper, fields, error))
        return NULL;
    add_fields_of_roles(fields, keeper);
    g_autoptr(GPtrArray) pers = cube_model_pers(keeper->cube);
    for (guint i = 0; i < pers->len; i++)
        add_field(fields, pers->pdata[i]);
    return keeper->fields = g_steal_pointer(&fields);
}
