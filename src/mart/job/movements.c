#include "mart/job/movements.h"

#include "base/sql.h"
#include "mart/part_sql.h"
#include "model/check.h"
#include "model/literal.h"
#include "query/sql/expression.h"

#include <math.h>
#include <string.h>

/* One check's figures on a date are a GTree of Value, by words such as ` for currency "EUR"`. A figure with
 * no `per` has the empty text. */
typedef struct {
    const Check *check;
    Date date, earlier_date;
    GTree *is, *was;
    GTree *stored; /* NULL for a new date */
} Movement;

static void movement_clear(Movement *movement)
{
    g_clear_pointer(&movement->is, g_tree_unref);
    g_clear_pointer(&movement->was, g_tree_unref);
    g_clear_pointer(&movement->stored, g_tree_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Movement, movement_clear)

/* The parts of the latest date before this one that is loaded, or about to be, and is no day off. */
static GPtrArray *find_earlier(const Job *job, Date date)
{
    g_autoptr(GPtrArray) all = parts_between(publisher_parts(job->publisher), DATE_MIN, date - 1);
    for (guint i = 0; job->passed && i < job->passed->len; i++) {
        const Change *change = &g_array_index(job->passed, Change, i);
        if (change->date < date)
            parts_replace_date(all, change->date, change->parts);
    }
    for (guint i = all->len; i-- > 0;) {
        const Part *part = all->pdata[i];
        if (part->carried_from == NO_DATE)
            return parts_between(all, part->date, part->date);
    }
    return parts_new();
}

static void collect_pers(const Measure *measure, const Formula *formula, GPtrArray *fields)
{
    if (measure && measure->per)
        sql_number_in(fields, measure->per);
    if (measure && measure->formula)
        collect_pers(NULL, measure->formula, fields);
    if (formula) {
        collect_pers(formula->measure, formula->left, fields);
        collect_pers(NULL, formula->right, fields);
    }
}

static void append_figures(GString *sql, const CubeModel *cube, const Measure *measure,
                           const GPtrArray *parts)
{
    g_autoptr(GPtrArray) pers = g_ptr_array_new();
    collect_pers(measure, NULL, pers);
    g_autoptr(GString) groups = g_string_new(NULL);
    g_string_append(sql, "SELECT concat(''");
    for (guint i = 0; i < pers->len; i++) {
        const Field *field = pers->pdata[i];
        g_autoptr(GString) value = g_string_new(NULL);
        sql_field(value, &DIALECT_DUCKDB, field);
        sql_text(g_string_append(sql, i ? ", ' and ', " : ", ' for ', "), field->name);
        g_string_append_printf(sql, ", coalesce(' \"' || (%s)::VARCHAR || '\"', ' blank')", value->str);
        g_string_append_printf(groups, "%s%s", i ? ", " : " GROUP BY ", value->str);
    }
    sql_aggregate(g_string_append(sql, "), ("), &DIALECT_DUCKDB, measure, NULL);
    parts_select_columns(parts, cube, cube->columns->len, g_string_append(sql, ")::VARCHAR FROM ("));
    sql_column_aliases(g_string_append_c(sql, ')'), cube);
    g_string_append_printf(sql, "%s HAVING count(*) > 0", groups->str);
}

static int compare_groups(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
    return strcmp(a, b);
}

static void put_figure(GTree *figures, const char *group, Value value)
{
    g_tree_insert(figures, g_strdup(group), g_memdup2(&value, sizeof value));
}

static GTree *find_figures(Job *job, const Check *check, const GPtrArray *parts, GError **error)
{
    g_autoptr(GTree) figures = g_tree_new_full(compare_groups, NULL, g_free, g_free);
    if (!check->measure) {
        put_figure(figures, "", VALUE_NUMBER(parts_rows(parts)));
        return g_steal_pointer(&figures);
    }
    if (!publisher_fetch(job->publisher, parts, error) || !parts_check_present(parts, error))
        return NULL;
    g_autoptr(GString) sql = g_string_new(NULL);
    append_figures(sql, job->cube, check->measure, parts);
    g_autoptr(GPtrArray) rows = loader_ask_rows(job->loader, sql->str, error);
    /* SQL gives a decimal measure as a whole number of its smallest units. */
    Type spelled = {.kind = check_figure_type(check).kind == TYPE_FLOAT ? TYPE_FLOAT : TYPE_INTEGER};
    for (guint i = 0; rows && i < rows->len; i++) {
        char **row = rows->pdata[i];
        Literal figure = {VALUE_NONE, LITERAL_EXACT};
        if (*row[1] && !literal_parse(spelled, LITERAL_SUMMED, row[1], &figure, error))
            return NULL;
        put_figure(figures, row[0], figure.value);
    }
    return rows ? g_steal_pointer(&figures) : NULL;
}

static Value figure_or_zero(GTree *figures, const char *group)
{
    const Value *value = g_tree_lookup(figures, group);
    return value && value->state == VALUE_SET ? *value : VALUE_NUMBER(0);
}

static void append_figure(GString *line, Type type, Value value)
{
    if (type.kind == TYPE_FLOAT)
        g_string_append_printf(line, "%.8g", value.real);
    else
        value_append(line, type, &value);
}

/* NULL if the group's figure passes. One that the date has already was let through before. */
static char *describe_excess(const Movement *movement, const char *group)
{
    const Check *check = movement->check;
    Type type = check_figure_type(check);
    const Value *earlier = g_tree_lookup(movement->was, group);
    Value was = figure_or_zero(movement->was, group), is = figure_or_zero(movement->is, group);
    Value stored = movement->stored ? figure_or_zero(movement->stored, group) : VALUE_NONE;
    const Leeway *leeway = check_exceeded(check, &was, &is);
    if (!leeway || (earlier && earlier->state != VALUE_SET) || value_compare(type, &stored, &is) == 0)
        return NULL;
    Value moved = type.kind == TYPE_FLOAT ? VALUE_REAL(fabs(is.real - was.real))
                                          : VALUE_NUMBER(ABS(is.number - was.number));
    GString *line = g_string_new(NULL);
    g_string_printf(line, "%s%s %s by ", check->measure ? check->measure->name : "the count of rows", group,
                    leeway == &check->down ? "fell" : "rose");
    append_figure(line, type, moved);
    if (value_to_real(type, &was) != 0)
        g_string_append_printf(line, " (%.2f%%)",
                               100 * value_to_real(type, &moved) / fabs(value_to_real(type, &was)));
    append_figure(g_string_append(line, ", from "), type, was);
    g_string_append_printf(line, " on %s to ", date_text(movement->earlier_date).text);
    append_figure(line, type, is);
    g_string_append_printf(line, ", and may by %s", leeway->text);
    return g_string_free(line, false);
}

static void add_excesses(const Movement *movement, Faults *failed)
{
    for (GTreeNode *node = g_tree_node_first(movement->was); node; node = g_tree_node_next(node))
        if (!g_tree_lookup(movement->is, g_tree_node_key(node)))
            put_figure(movement->is, g_tree_node_key(node), VALUE_NONE);
    g_autoptr(GPtrArray) excesses = g_ptr_array_new_with_free_func(g_free);
    for (GTreeNode *node = g_tree_node_first(movement->is); node; node = g_tree_node_next(node)) {
        char *excess = describe_excess(movement, g_tree_node_key(node));
        if (excess)
            g_ptr_array_add(excesses, excess);
    }
    if (excesses->len == 0)
        return;
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "%s is held: the check %s fails: %s", date_text(movement->date).text,
                    movement->check->name, (char *)excesses->pdata[0]);
    faults_append_count(line, excesses->len, "such figures");
    faults_add(failed, line->str, NULL);
    for (guint i = 1; i < MIN(excesses->len, CASES_SHOWN); i++)
        faults_add_case(failed, excesses->pdata[i]);
}

bool movements_judge(Job *job, Date date, const GPtrArray *before, const GPtrArray *after, Faults *failed,
                     GError **error)
{
    g_autoptr(GPtrArray) earlier = parts_are_carried(after) ? parts_new() : find_earlier(job, date);
    for (guint i = 0; i < job->cube->checks->len && earlier->len; i++) {
        const Check *check = job->cube->checks->pdata[i];
        if (check->every_row)
            continue;
        g_auto(Movement) movement = {check, date, .earlier_date = ((const Part *)earlier->pdata[0])->date};
        if (!(movement.is = find_figures(job, check, after, error)))
            return false;
        g_autoptr(GError) unread = NULL;
        movement.was = find_figures(job, check, earlier, &unread);
        movement.stored = before->len ? find_figures(job, check, before, NULL) : NULL;
        if (movement.was) {
            add_excesses(&movement, failed);
            continue;
        }
        g_autofree char *cause = duck_error_cause(unread);
        g_autofree char *line =
            g_strdup_printf("%s is held: the check %s cannot compare it with %s: %s", date_text(date).text,
                            check->name, date_text(movement.earlier_date).text, cause);
        faults_add(failed, line, NULL);
    }
    return true;
}
