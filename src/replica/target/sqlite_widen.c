/* SQLite cannot change a column's type, and keeps a decimal as the text that it was given. */
#include "replica/target/target_private.h"

#define REBUILT "daybook_rebuilt"

/* Its indexes and triggers are made again. */
static bool rebuild(Target *target, const Layout *layout, GError **error)
{
    g_autoptr(Layout) rebuilt = layout_new(layout->dialect, REBUILT, layout->shape);
    g_autofree char *name = target_literal(target, layout->name);
    g_autoptr(GPtrArray) attached = target_ask(
        target,
        PATTERN("SELECT sql FROM sqlite_schema WHERE tbl_name = $1 AND type <> 'table' AND sql IS NOT NULL",
                name),
        error);
    if (!attached || !target_run(target, layout_create(rebuilt, true), error) ||
        !target_run(target,
                    PATTERN("INSERT INTO " REBUILT " SELECT $2 FROM $1", layout->quoted, layout->column_list),
                    error) ||
        !target_run(target, PATTERN("DROP TABLE $1", layout->quoted), error) ||
        !target_run(target, PATTERN(layout->dialect->rename, REBUILT, layout->quoted), error))
        return false;
    for (guint i = 0; i < attached->len; i++)
        if (!db_run_text(target->db, DB_ANSWER(attached, i, 0), error))
            return false;
    return true;
}

static bool add_zeros(Target *target, const Layout *layout, guint column, GError **error)
{
    g_autofree char *zeros = g_strnfill((size_t)DB_COLUMN(layout->shape->columns, column)->scale, '0');
    return target_run(target,
                      PATTERN("UPDATE $1 SET $2 = $2 || iif(instr($2, '.'), substr('$3', 1 + length($2) -"
                              " instr($2, '.')), '.$3') WHERE $2 GLOB '*[0-9]'",
                              layout->quoted, layout->columns[column].quoted, zeros),
                      error);
}

/* The column as it was, or else as it is. */
static const DbColumn *earlier_column(const Layout *before, const DbColumn *column)
{
    int index = db_columns_find(before->shape->columns, column->name);
    return index < 0 ? column : DB_COLUMN(before->shape->columns, index);
}

static bool respell(Target *target, const Layout *before, const Layout *after, guint index, GError **error)
{
    const DbColumn *column = DB_COLUMN(after->shape->columns, index),
                   *earlier = earlier_column(before, column);
    return after->columns[index].is_kept || column->scale <= earlier->scale ||
           add_zeros(target, after, index, error);
}

static bool has_other_types(const Layout *before, const Layout *after)
{
    for (guint i = 0; i < after->count; i++) {
        int earlier = db_columns_find(before->shape->columns, DB_COLUMN(after->shape->columns, i)->name);
        if (earlier >= 0 && !g_str_equal(before->columns[earlier].type, after->columns[i].type))
            return true;
    }
    return false;
}

bool sqlite_widen(Target *target, const Layout *before, const Layout *after, GError **error)
{
    if (!target_begin(target, error) || (has_other_types(before, after) && !rebuild(target, after, error)))
        return false;
    for (guint i = 0; i < after->count; i++)
        if (!respell(target, before, after, i, error))
            return false;
    return target_commit(target, error);
}
