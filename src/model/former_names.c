#include "model/former_names.h"

bool column_was_named(const Column *column, const char *name)
{
    for (guint i = 0; column->former && i < column->former->len; i++)
        if (g_ascii_strcasecmp(column->former->pdata[i], name) == 0)
            return true;
    return g_ascii_strcasecmp(column->name, name) == 0;
}

const char *column_first_name(const Column *column)
{
    return column->former ? column->former->pdata[column->former->len - 1] : column->name;
}

const Column *cube_stored_column(const CubeModel *cube, const char *name)
{
    for (size_t i = 0; i < cube->n_stored; i++)
        if (g_ascii_strcasecmp(((const Column *)cube->columns->pdata[i])->name, name) == 0)
            return cube->columns->pdata[i];
    return NULL;
}

const char *cube_first_name(const CubeModel *cube, const char *name)
{
    const Column *column = cube_stored_column(cube, name);
    return column && column->former ? column_first_name(column) : name;
}

static gboolean append_first_name(const GMatchInfo *match, GString *out, void *cube)
{
    g_autofree char *token = g_match_info_fetch(match, 0);
    g_string_append(out, cube_first_name(cube, token));
    return false;
}

static bool has_renamed(const CubeModel *cube)
{
    for (size_t i = 0; i < cube->n_stored; i++)
        if (((const Column *)cube->columns->pdata[i])->former)
            return true;
    return false;
}

char *column_lasting_sql(const CubeModel *cube, const Column *column)
{
    if (!column->sql || !has_renamed(cube))
        return g_strdup(column->sql ? column->sql : "");
    /* A text, or a word that is not a function's name. */
    g_autoptr(GRegex) token = g_regex_new("'[^']*'|\\b\\w++(?!\\s*\\()", 0, 0, NULL);
    return g_regex_replace_eval(token, column->sql, -1, 0, 0, append_first_name, (void *)cube, NULL);
}
