#include "loans/story.h"

#include "model/reach.h"
#include "model/value_json.h"
#include "query/request_json.h"

json_t *key_names(const CubeModel *cube)
{
    json_t *names = json_array();
    for (guint i = 0; i < cube->key->len; i++)
        json_array_append_new(names, json_string(((const Column *)cube->key->pdata[i])->name));
    return names;
}

json_t *where_through(const CubeModel *cube, Date to, json_t *test, const json_t *other)
{
    return json_pack("{s{ss} s[o O*]}", cube->date->name, "lte", date_text(to).text, "all", test, other);
}

bool story_check_filter(const Survey *survey, GError **error)
{
    json_auto_t *request =
        json_pack("{s[s] sO* sO*}", "by", survey->rights->cube->date->name, "where",
                  request_get(survey->request, "where"), "define", request_get(survey->request, "define"));
    g_autoptr(Query) query = query_parse_within(survey->rights, request, survey->coverage, error);
    if (!query || !query->other_dates->len)
        return query != NULL;
    error_set(error, DAYBOOK_ERROR_QUERY, "this report cannot be filtered by a field at another date");
    return error_hint(error, "leave out the names with @");
}

json_t *test_of_key(const CubeModel *cube, const Value *key)
{
    json_t *test = json_object();
    for (guint i = 0; i < cube->key->len; i++) {
        const Column *column = cube->key->pdata[i];
        json_object_set_new(test, column->name, value_to_json(column->type, &key[i]));
    }
    return test;
}

/* Each column's own list comes first, since one pass over it leaves few rows for the pairs. */
static json_t *test_of_keys(const CubeModel *cube, const Table *keys)
{
    json_t *test = json_object(), *any = json_array();
    for (guint i = 0; i < cube->key->len; i++) {
        const Column *column = cube->key->pdata[i];
        json_t *values = json_array();
        for (size_t row = 0; row < keys->n_rows; row++)
            json_array_append_new(values, value_to_json(column->type, &table_row(keys, row)[i]));
        json_object_set_new(test, column->name, values);
    }
    for (size_t row = 0; row < keys->n_rows; row++)
        json_array_append_new(any, test_of_key(cube, table_row(keys, row)));
    json_object_set_new(test, "any", any);
    return test;
}

/* The columns that one grant shows or, given NULL, all of them do; after the date and the key. */
static GPtrArray *fields_shown(const Survey *survey, const Grant *only, bool needs_borrower)
{
    const CubeModel *cube = survey->rights->cube;
    GPtrArray *fields = g_ptr_array_new();
    g_ptr_array_add(fields, cube->fields->pdata[cube->date->index]);
    for (guint i = 0; i < cube->key->len; i++)
        g_ptr_array_add(fields, (void *)cube_model_key_field(cube, i));
    for (guint i = 0; i < cube->columns->len; i++)
        if (!g_ptr_array_find(fields, cube->fields->pdata[i], NULL) &&
            ((needs_borrower && cube->fields->pdata[i] == cube->borrower) ||
             !survey_role_hides(survey, only, cube->fields->pdata[i])))
            g_ptr_array_add(fields, cube->fields->pdata[i]);
    return fields;
}

static Result *list_rows(const Story *story, const GPtrArray *fields, const Table *keys, GError **error)
{
    const CubeModel *cube = story->survey->rights->cube;
    json_t *names = json_array(), *order = key_names(cube);
    for (guint i = 0; i < fields->len; i++)
        json_array_append_new(names, json_string(((const Field *)fields->pdata[i])->name));
    json_auto_t *query = json_pack("{so so ss so}", "list", names, "order", order, "dates", "all", "where",
                                   where_through(cube, story->to, test_of_keys(cube, keys), NULL));
    return survey_ask(story->survey, query, error);
}

/* It shows every row that the user may see, and then as many columns as one role shows of them all. */
static bool read_rows(Story *story, const Table *keys, bool needs_borrower, GError **error)
{
    const Rights *rights = story->survey->rights;
    guint n_grants = rights->grants ? rights->grants->len : 0;
    story->fields = fields_shown(story->survey, NULL, needs_borrower);
    story->result = list_rows(story, story->fields, keys, error);
    for (guint i = 0; story->result && i < n_grants; i++) {
        g_autoptr(GPtrArray) more = fields_shown(story->survey, rights->grants->pdata[i], needs_borrower);
        g_autoptr(Result) wider = more->len > story->fields->len ? list_rows(story, more, keys, NULL) : NULL;
        if (!wider || wider->count < story->result->count)
            continue;
        g_ptr_array_unref(story->fields);
        result_free(story->result);
        story->fields = g_steal_pointer(&more);
        story->result = g_steal_pointer(&wider);
    }
    return story->result != NULL;
}

static bool has_column_of(const Story *story, const Field *field, guint *place)
{
    const Rights *rights = story->survey->rights;
    return field && rights_show_field(rights, field) &&
           g_ptr_array_find(story->fields, rights->cube->fields->pdata[field->column->index], place);
}

const Field *story_part(const Story *story, LoanPart part)
{
    const Field *field = survey_part(story->survey, part);
    return has_column_of(story, field, NULL) ? field : NULL;
}

Value story_value(const Story *story, const Value *row, const Field *field)
{
    guint place;
    bool has_it =
        field && g_ptr_array_find(story->fields,
                                  story->survey->rights->cube->fields->pdata[field->column->index], &place);
    return has_it ? field_value(field, &row[place]) : VALUE_NONE;
}

typedef struct {
    const Story *story;
    const Value *row;
} Reading;

static Value read_leaf(const Condition *leaf, void *data)
{
    const Reading *reading = data;
    return story_value(reading->story, reading->row, leaf->field);
}

bool story_is_closed(const Story *story, const Value *row)
{
    const Loans *loans = story->survey->rights->cube->loans;
    return loans && loans->closed && story->knows_closed &&
           condition_holds(loans->closed, read_leaf, &(Reading){story, row});
}

bool story_has_gap(const Story *story, Date first, Date last)
{
    const GArray *loaded = story->survey->loaded;
    guint before = dates_through(loaded, first - 1), after = dates_through(loaded, last);
    Date end = after < loaded->len ? g_array_index(loaded, Date, after) : DATE_MAX;
    return survey_has_gap(story->survey, before ? g_array_index(loaded, Date, before - 1) : DATE_MIN,
                          MIN(end, story->to));
}

static bool knows_closed(const Story *story)
{
    const Loans *loans = story->survey->rights->cube->loans;
    g_autoptr(GPtrArray) tested = reach_list(loans ? loans->closed : NULL);
    for (guint i = 0; i < tested->len; i++)
        if (!has_column_of(story, tested->pdata[i], NULL))
            return false;
    return true;
}

static bool have_same_key(const Story *story, const Value *a, const Value *b)
{
    for (guint i = 1; i <= story->survey->rights->cube->key->len; i++)
        if (value_compare(((const Field *)story->fields->pdata[i])->type, &a[i], &b[i]) != 0)
            return false;
    return true;
}

static bool is_theirs(const Story *story, const Value *row, const Value *borrower)
{
    const Field *field = story->survey->rights->cube->borrower;
    Value own = story_value(story, row, field);
    return !borrower || value_compare(field->type, &own, borrower) == 0;
}

static void thread_clear(void *thread)
{
    g_ptr_array_unref(((Thread *)thread)->rows);
}

static void split_threads(Story *story, const Value *borrower)
{
    const Table *table = story->result->tables->pdata[0];
    Thread *thread = NULL;
    for (size_t i = 0; i < table->n_rows; i++) {
        const Value *row = table_row(table, i);
        if (thread && !have_same_key(story, thread_last(thread), row))
            thread = NULL;
        if (!is_theirs(story, row, borrower)) {
            if (thread)
                thread->fate = FATE_MOVED;
            continue;
        }
        if (!thread) {
            g_array_append_vals(story->threads, &(Thread){g_ptr_array_new(), FATE_GONE}, 1);
            thread = &g_array_index(story->threads, Thread, story->threads->len - 1);
        }
        g_ptr_array_add(thread->rows, (void *)row);
        thread->fate = story_is_closed(story, row)    ? FATE_CLOSED
                       : story_date(row) == story->to ? FATE_OPEN
                                                      : FATE_GONE;
    }
}

static bool tell_moved_from_gone(const Story *story, Thread *thread, GError **error)
{
    const Survey *survey = story->survey;
    const CubeModel *cube = survey->rights->cube;
    Date last = story_date(thread_last(thread)),
         next = g_array_index(survey->loaded, Date, dates_through(survey->loaded, last));
    json_t *where = test_of_key(cube, thread_last(thread) + 1);
    json_object_set_new(where, cube->date->name, json_string(date_text(last).text));
    json_auto_t *query = json_pack(
        "{s[o] so}", "list", json_sprintf("%s@%s", cube->date->name, date_text(next).text), "where", where);
    g_autoptr(Result) result = survey_ask(survey, query, error);
    if (result && result->count && table_row(result->tables->pdata[0], 0)->state != VALUE_ABSENT)
        thread->fate = FATE_MOVED;
    return result != NULL;
}

Story *story_read(const Survey *survey, Date to, const Table *keys, const Value *borrower, GError **error)
{
    g_autoptr(Story) story = g_new(Story, 1);
    *story = (Story){survey, to, .threads = g_array_new(FALSE, FALSE, sizeof(Thread))};
    g_array_set_clear_func(story->threads, thread_clear);
    if (!read_rows(story, keys, borrower != NULL, error))
        return NULL;
    story->knows_closed = knows_closed(story);
    split_threads(story, borrower);
    for (guint i = 0; story->result->is_restricted && i < story->threads->len; i++) {
        Thread *thread = &g_array_index(story->threads, Thread, i);
        if (thread->fate == FATE_GONE && !tell_moved_from_gone(story, thread, error))
            return NULL;
    }
    return g_steal_pointer(&story);
}

void story_free(Story *story)
{
    g_array_unref(story->threads);
    g_clear_pointer(&story->fields, g_ptr_array_unref);
    g_clear_pointer(&story->result, result_free);
    g_free(story);
}
