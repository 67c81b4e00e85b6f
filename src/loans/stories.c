/* The reports `contract` and `borrower`. */
#include "loans/follow.h"
#include "loans/kinds.h"
#include "loans/settings.h"
#include "loans/story_tables.h"
#include "model/names.h"
#include "query/request_json.h"

#define MOST_CONTRACTS 5000

/* A test that each of the last of some names has one of the request's `key`. */
static json_t *read_subject(const Survey *survey, const json_t *names, GError **error)
{
    const json_t *key = request_get(survey->request, "key");
    size_t n = json_array_size(key), skipped = json_array_size(names) - n;
    bool is_valid = n > 0 && n <= json_array_size(names);
    json_auto_t *subject = json_object();
    for (size_t i = 0; is_valid && i < n; i++) {
        json_t *value = json_array_get(key, i);
        is_valid = json_is_string(value) || json_is_number(value) || json_is_boolean(value);
        json_object_set(subject, json_string_value(json_array_get(names, skipped + i)), value);
    }
    if (is_valid)
        return json_incref(subject);
    g_autofree char *list = json_dumps(names, 0);
    error_set(error, DAYBOOK_ERROR_QUERY, "this report needs a \"key\": a list with a value for each of %s",
              list);
    error_hint(error, "the report `find` looks one up by the start of its number");
    return NULL;
}

static Result *find_keys(const Survey *survey, Date to, const json_t *subject, const char *borrower,
                         GError **error)
{
    const CubeModel *cube = survey->rights->cube;
    json_t *by = key_names(cube);
    bool is_in_key = false;
    for (guint i = 0; borrower && i < cube->key->len; i++)
        is_in_key |= g_str_equal(((const Column *)cube->key->pdata[i])->name, borrower);
    if (borrower && !is_in_key)
        json_array_append_new(by, json_string(borrower));
    json_auto_t *query = json_pack(
        "{so ss sb si so sO*}", "by", by, "dates", "all", "detail", true, "limit", MOST_CONTRACTS, "where",
        where_through(cube, to, json_incref((json_t *)subject), request_get(survey->request, "where")),
        "define", request_get(survey->request, "define"));
    return survey_ask(survey, query, error);
}

static void append_key(GString *text, const Table *keys, size_t row)
{
    for (guint i = 0; i < keys->columns->len; i++)
        value_append(g_string_append(text, i ? " " : ""), g_array_index(keys->columns, TableColumn, i).type,
                     &table_row(keys, row)[i]);
}

/* One that is hidden reads the same as one that does not exist. */
static bool check_found(const Survey *survey, const Result *found, Follow kind, Date to, GError **error)
{
    if (!found->count && survey_has_gap(survey, DATE_MIN, to)) {
        error_set(
            error, DAYBOOK_ERROR_ARCHIVED,
            "there is no such %s on the dates through %s that are not archived, or none that you may see",
            kind == FOLLOW_CONTRACT ? "key" : "borrower", date_text(to).text);
        return error_hint(error, "check the number, or ask with \"store\": \"both\" (--store both)");
    }
    if (!found->count) {
        error_set(error, DAYBOOK_ERROR_UNKNOWN,
                  "there is no such %s on any date through %s, or none that you may see",
                  kind == FOLLOW_CONTRACT ? "key" : "borrower", date_text(to).text);
        return error_hint(error, "check the number, with its leading zeros and letter case, and any filter");
    }
    if (kind == FOLLOW_BORROWER)
        return found->count <= MOST_CONTRACTS ||
               error_set(error, DAYBOOK_ERROR_LIMIT, "this borrower has more than %d contracts",
                         MOST_CONTRACTS);
    if (found->count == 1)
        return true;
    g_autoptr(GString) first = g_string_new(NULL);
    g_autoptr(GString) second = g_string_new(NULL);
    append_key(first, found->tables->pdata[0], 0);
    append_key(second, found->tables->pdata[0], 1);
    error_set(error, DAYBOOK_ERROR_QUERY, "several keys end that way, such as %s and %s",
              quoted(first->str).text, quoted(second->str).text);
    return error_hint(error, "give every part of the key");
}

/* A role may follow one whole key, never whatever else shares its last part. */
static json_t *complete_key(const Survey *survey, Date to, json_t *subject, GError **error)
{
    const CubeModel *cube = survey->rights->cube;
    if (json_object_size(subject) == cube->key->len)
        return json_incref(subject);
    g_autoptr(Result) found = find_keys(survey, to, subject, NULL, error);
    return found && check_found(survey, found, FOLLOW_CONTRACT, to, error)
               ? test_of_key(cube, table_row(found->tables->pdata[0], 0))
               : NULL;
}

static const Value *borrower_in(const Table *keys, const char *name)
{
    for (guint i = 0; name && keys->n_rows && i < keys->columns->len; i++)
        if (g_str_equal(g_array_index(keys->columns, TableColumn, i).name, name))
            return &table_row(keys, 0)[i];
    return NULL;
}

static bool tell(const Survey *asked, Follow kind, const json_t *subject, LoanReport *report, GError **error)
{
    g_auto(Following) following = {0};
    if (!following_init(&following, asked, kind, subject, error))
        return false;
    Survey survey = *asked;
    survey.rights = &following.rights;
    const char *borrower = kind == FOLLOW_BORROWER ? survey.rights->cube->borrower->name : NULL;
    g_autoptr(Result) found = find_keys(&survey, report->to, subject, borrower, error);
    /* That a followed story has no such rows also tells something, so it is an answer, which is audited. */
    report->is_followed = following.opened->len > 0;
    if (!found ||
        ((found->count || !report->is_followed) && !check_found(&survey, found, kind, report->to, error)))
        return false;
    const Table *keys = found->tables->pdata[0];
    g_autoptr(Story) story = story_read(&survey, report->to, keys, borrower_in(keys, borrower), error);
    if (!story)
        return false;
    report->is_detail = true;
    report->is_restricted = story->result->is_restricted;
    report->is_narrowed = story->result->is_narrowed;
    json_object_set(report->settings, "key", json_object_get(asked->request, "key"));
    story_write_contracts(story, report);
    story_write_episodes(story, report->from, report);
    story_write_changes(story, report->from, report);
    story_write_history(story, report->from, report);
    return true;
}

static bool read_request(const Survey *survey, LoanReport *report, GError **error)
{
    return setting_story_dates(survey, report, error) && setting_first_day(survey, report, error) &&
           story_check_filter(survey, error);
}

bool report_contract(const Survey *survey, LoanReport *report, GError **error)
{
    json_auto_t *names = key_names(survey->rights->cube);
    json_auto_t *stated = survey_check_snapshots(survey, error) && read_request(survey, report, error)
                              ? read_subject(survey, names, error)
                              : NULL;
    json_auto_t *subject = stated ? complete_key(survey, report->to, stated, error) : NULL;
    return subject && tell(survey, FOLLOW_CONTRACT, subject, report, error);
}

bool report_borrower(const Survey *survey, LoanReport *report, GError **error)
{
    const Loans *loans = survey_loans(survey, &(LoanPart){LOAN_BORROWER}, 1, error);
    if (!loans || !read_request(survey, report, error))
        return false;
    json_auto_t *names = json_pack("[s]", loans->fields[LOAN_BORROWER]->name);
    json_auto_t *subject = read_subject(survey, names, error);
    return subject && tell(survey, FOLLOW_BORROWER, subject, report, error);
}
