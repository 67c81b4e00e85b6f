#include "loans/follow.h"

#include "loans/story.h"
#include "model/value_json.h"

static Grant opened_copy(const Grant *grant)
{
    Grant opened = *grant;
    opened.where = opened.detail = NULL;
    return opened;
}

/* The borrower's bucket would tell of contracts beside the one that is followed. */
static Grant *opened_for(const Grant *grant, Follow kind)
{
    Grant *opened = g_new(Grant, 1);
    *opened = opened_copy(grant);
    opened->hidden = g_hash_table_new(NULL, NULL);
    GHashTableIter fields;
    g_hash_table_iter_init(&fields, grant->hidden);
    for (void *field; g_hash_table_iter_next(&fields, &field, NULL);)
        g_hash_table_add(opened->hidden, field);
    if (kind == FOLLOW_CONTRACT && cube_model_worst(grant->cube))
        g_hash_table_add(opened->hidden, (void *)cube_model_worst(grant->cube));
    return opened;
}

/* Lists one field, latest first, as a user with this grant alone. A grant that hides what is asked shows no
 * rows. */
static bool list_one(const Survey *survey, const Grant *grant, const char *field, json_t *where,
                     json_t **value, GError **error)
{
    const CubeModel *cube = survey->rights->cube;
    g_autoptr(GPtrArray) alone = g_ptr_array_new();
    g_ptr_array_add(alone, (void *)grant);
    Rights rights = *survey->rights;
    rights.grants = alone;
    Survey limited = *survey;
    limited.rights = &rights;
    json_auto_t *query = json_pack("{s[s] so ss s[o] si}", "list", field, "where", where, "dates", "all",
                                   "order", json_sprintf("-%s", cube->date->name), "limit", 1);
    g_autoptr(GError) failure = NULL;
    g_autoptr(Result) result = survey_ask(&limited, query, &failure);
    const Table *table = result ? result->tables->pdata[0] : NULL;
    if (table && table->n_rows && table_row(table, 0)->state == VALUE_SET)
        *value = value_to_json(g_array_index(table->columns, TableColumn, 0).type, table_row(table, 0));
    if (result || g_error_matches(failure, DAYBOOK_ERROR, DAYBOOK_ERROR_DENIED))
        return true;
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

static bool shows_today(const Survey *survey, const Grant *grant, const json_t *subject, bool *shows,
                        GError **error)
{
    const char *date = survey->rights->cube->date->name;
    Date today = g_array_index(survey->loaded, Date, survey->loaded->len - 1);
    json_auto_t *found = NULL;
    bool is_asked =
        list_one(survey, grant, date, json_pack("{ss s[O]}", date, date_text(today).text, "all", subject),
                 &found, error);
    *shows = found != NULL;
    return is_asked;
}

/* Whoever may follow both reaches a contract through its latest borrower. */
static bool may_follow(const Survey *survey, const Grant *grant, Follow kind, const json_t *subject,
                       bool *may, GError **error)
{
    const Field *borrower = survey->rights->cube->borrower;
    if (!shows_today(survey, grant, subject, may, error))
        return false;
    if (*may || kind != FOLLOW_CONTRACT || !(grant->follows & FOLLOW_BORROWER))
        return true;
    Grant opened = opened_copy(grant);
    json_auto_t *number = NULL;
    if (!list_one(survey, &opened, borrower->name, json_incref((json_t *)subject), &number, error))
        return false;
    json_auto_t *theirs = number ? json_pack("{sO}", borrower->name, number) : NULL;
    return !theirs || shows_today(survey, grant, theirs, may, error);
}

bool following_init(Following *following, const Survey *survey, Follow kind, const json_t *subject,
                    GError **error)
{
    const GPtrArray *grants = survey->rights->grants;
    *following = (Following){*survey->rights, g_ptr_array_new_with_free_func((GDestroyNotify)grant_free)};
    following->rights.grants = grants ? g_ptr_array_new() : NULL;
    if (grants)
        g_ptr_array_extend(following->rights.grants, (GPtrArray *)grants, NULL, NULL);
    for (guint i = 0; grants && i < grants->len; i++) {
        const Grant *grant = grants->pdata[i];
        bool may = false;
        if (grant->follows & kind && !may_follow(survey, grant, kind, subject, &may, error))
            return false;
        if (!may)
            continue;
        Grant *opened = opened_for(grant, kind);
        g_ptr_array_add(following->opened, opened);
        g_ptr_array_add(following->rights.grants, opened);
    }
    return true;
}

void following_clear(Following *following)
{
    g_clear_pointer(&following->rights.grants, g_ptr_array_unref);
    g_clear_pointer(&following->opened, g_ptr_array_unref);
}
