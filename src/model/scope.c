#include "model/scope.h"

#include "model/names.h"
#include "model/per.h"

#include <string.h>

Scope *scope_new(const CubeModel *cube, const CubeModel *shown, const GArray *loaded)
{
    Scope *scope = g_new(Scope, 1);
    *scope = (Scope){cube,
                     shown,
                     NULL,
                     g_array_ref((GArray *)loaded),
                     g_ptr_array_new_with_free_func(g_free),
                     g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                     g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    return scope;
}

void scope_free(Scope *scope)
{
    g_clear_pointer(&scope->definitions, definitions_unref);
    g_array_unref(scope->loaded);
    g_ptr_array_unref(scope->other_dates);
    g_hash_table_unref(scope->fields);
    g_hash_table_unref(scope->measures);
    g_free(scope);
}

bool scope_define(Scope *scope, const json_t *json, GError **error)
{
    scope->definitions = definitions_read(scope->shown, json, error);
    if (scope->definitions)
        scope->shown = &scope->definitions->names;
    return scope->definitions != NULL;
}

static const OtherDate *add_other_date(Scope *scope, const char *text, GError **error)
{
    OtherDate other = {.index = scope->other_dates->len, .loaded = scope->loaded};
    if (!other_date_parse(text, &other, error) ||
        (!other.is_step && !dates_check_loaded(scope->loaded, other.date, scope->cube->name, error)))
        return NULL;
    for (guint i = 0; i < scope->other_dates->len; i++) {
        const OtherDate *known = scope->other_dates->pdata[i];
        if (known->date == other.date && known->days == other.days && known->months == other.months)
            return known;
    }
    if (other.index == SCOPE_MAX_OTHER_DATES) {
        error_set(error, DAYBOOK_ERROR_LIMIT, "the query has more than %d different dates and steps after @",
                  SCOPE_MAX_OTHER_DATES);
        error_hint(error, "to see many dates, put %s in `by`", quoted(scope->cube->date->name).text);
        return NULL;
    }
    g_ptr_array_add(scope->other_dates, g_memdup2(&other, sizeof other));
    return scope->other_dates->pdata[other.index];
}

static const OtherDate *other_date_of(Scope *scope, const char *name, GError **error)
{
    const OtherDate *other = add_other_date(scope, strchr(name, '@') + 1, error);
    if (!other)
        g_prefix_error(error, "in %s: ", quoted(name).text);
    return other;
}

static bool check_shown(const char *what, const GPtrArray *all, const GPtrArray *shown, const char *name,
                        GError **error)
{
    if (all == shown || name_find(shown, name) || !name_find(all, name))
        return true;
    error_set(error, DAYBOOK_ERROR_DENIED, "your roles do not show the %s %s", what, quoted(name).text);
    return error_hint(error, "leave it out, or ask an administrator for a role that shows it");
}

static const Field *add_field(Scope *scope, const Field *plain, const char *name, GError **error)
{
    if (scope->cube->kind == CUBE_EVENTS) {
        error_set(error, DAYBOOK_ERROR_QUERY, "%s: an event has no value at another date", quoted(name).text);
        error_hint(error, "a cube of events takes @ only after a measure");
        return NULL;
    }
    const OtherDate *at = other_date_of(scope, name, error);
    if (!at)
        return NULL;
    Field *copy = g_memdup2(plain, sizeof *plain);
    copy->name = g_strdup(name);
    copy->at = at;
    copy->of = plain->of ? plain->of : plain;
    g_hash_table_insert(scope->fields, copy->name, copy);
    return copy;
}

const Field *scope_field(Scope *scope, const char *name, GError **error)
{
    const Field *known = g_hash_table_lookup(scope->fields, name);
    if (known)
        return known;
    g_autofree char *stem = g_strndup(name, strcspn(name, "@"));
    if (!check_shown("field", scope->cube->fields, scope->shown->fields, stem, error))
        return NULL;
    const Field *plain = cube_model_field(scope->shown, stem, error);
    return plain && strchr(name, '@') ? add_field(scope, plain, name, error) : plain;
}

static const Measure *add_measure(Scope *scope, const Measure *plain, const char *name, GError **error)
{
    const OtherDate *at = other_date_of(scope, name, error);
    if (!at)
        return NULL;
    Measure *copy = g_memdup2(plain, sizeof *plain);
    copy->name = g_strdup(name);
    copy->at = at;
    copy->of = plain;
    g_hash_table_insert(scope->measures, copy->name, copy);
    return copy;
}

const Measure *scope_measure(Scope *scope, const char *name, GError **error)
{
    const Measure *known = g_hash_table_lookup(scope->measures, name);
    if (known)
        return known;
    g_autofree char *stem = g_strndup(name, strcspn(name, "@"));
    if (!check_shown("measure", scope->cube->measures, scope->shown->measures, stem, error))
        return NULL;
    const Measure *plain = cube_model_measure(scope->shown, stem, error);
    return plain && strchr(name, '@') ? add_measure(scope, plain, name, error) : plain;
}

const Measure *scope_unit(Scope *scope, const Measure *measure)
{
    Measure *copy = g_memdup2(measure, sizeof *measure);
    copy->name = g_strconcat(measure->name, UNIT_SUFFIX, NULL);
    copy->of = measure->of ? measure->of : measure;
    copy->type = (Type){.kind = TYPE_TEXT};
    copy->format = NULL;
    g_hash_table_insert(scope->measures, copy->name, copy);
    return copy;
}
