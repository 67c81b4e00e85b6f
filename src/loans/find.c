/* The report `find`: contracts and borrowers by the start of their numbers. */
#include "loans/kinds.h"
#include "loans/lines.h"
#include "loans/settings.h"
#include "loans/story_tables.h"
#include "query/request_json.h"

#define MOST_FOUND 200

typedef struct {
    const Survey *survey;
    LoanReport *report;
    const char *text;
    size_t limit;
} Search;

/* Adds the tests that a field's spelling starts with the text. */
static void add_starts(json_t *any, const Field *field, const char *text)
{
    if (field->type.kind == TYPE_TEXT)
        json_array_append_new(any, json_pack("{s{ss}}", field->name, "starts", text));
    guint64 number;
    if (field->type.kind != TYPE_INTEGER ||
        !g_ascii_string_to_unsigned(text, 10, 0, INT64_MAX, &number, NULL))
        return;
    for (Int128 low = number, high = low + 1; low <= INT64_MAX && (number || high == 1);
         low *= 10, high *= 10)
        json_array_append_new(any, json_pack("{s{sI sI}}", field->name, "gte", (json_int_t)low, "lte",
                                             (json_int_t)MIN(high - 1, INT64_MAX)));
}

static void add_parts(Narrowed *events, const Part *parts, size_t n)
{
    for (size_t i = 0; i < n; i++)
        narrowed_add(events, &parts[i], NULL);
}

/* Every key stands in an event with each borrower and each role that it has had, and those are far fewer rows
 * than the dates have. After days that are left out, a date's own rows say who is there. NULL if the events
 * cannot stand in for the dates. */
static Narrowed *events_through(const Survey *survey, const Query *query, Date to)
{
    const Cube *cube = survey->cube;
    if (query->deciders || request_get(survey->request, "where") || !manifest_has_rows(cube->manifest, to) ||
        !survey_check_recorded(survey, DATE_MIN, to, NULL))
        return NULL;
    g_autoptr(Narrowed) events = narrowed_new(cube, to);
    bool is_left_out = false;
    for (size_t place = 0; place <= events->segment; place++) {
        if (!cube->events[place] ||
            !manifest_has_events(cube->manifest, place, cube->model, query->visible != NULL))
            return NULL;
        const Segment *rows = cube->segments[place];
        bool follows_gap = is_left_out;
        is_left_out = !rows && survey->coverage->store == STORE_CURRENT;
        if (rows && follows_gap)
            add_parts(events, rows->parts, rows->n_parts);
        else if (!is_left_out)
            add_parts(events, cube->events[place]->parts, EVENT_LEFT);
    }
    return g_steal_pointer(&events);
}

static Result *list_matches(const Search *search, json_t *names, json_t *order, json_t *test, size_t rows,
                            GError **error)
{
    const Survey *survey = search->survey;
    Date to = search->report->to;
    json_auto_t *request = json_pack(
        "{sO sO ss sI so sO*}", "list", names, "order", order, "dates", "all", "limit", (json_int_t)rows,
        "where",
        where_through(survey->rights->cube, to, json_incref(test), request_get(survey->request, "where")),
        "define", request_get(survey->request, "define"));
    g_autoptr(Query) query = query_parse(survey->rights, request, survey->loaded, error);
    if (!query)
        return NULL;
    search->report->is_restricted |= query->visible != NULL;
    search->report->is_narrowed |= query->is_narrowed;
    g_autoptr(Narrowed) events = events_through(survey, query, to);
    if (!events)
        return survey_run(survey, query, error);
    Survey on_events = *survey;
    on_events.cube = narrowed_cube(events);
    on_events.run = NULL;
    json_object_del(request, "dates");
    return survey_ask(&on_events, request, error);
}

static bool is_repeated(const Table *table, size_t row)
{
    for (guint i = 0; row > 0 && i < table->columns->len; i++)
        if (value_compare(g_array_index(table->columns, TableColumn, i).type, &table_row(table, row)[i],
                          &table_row(table, row - 1)[i]))
            return false;
    return row > 0;
}

/* Adds the first members of some fields to `members`. A member has many rows, and listing enough of those is
 * far quicker than grouping all that match. */
static bool find_members(const Search *search, json_t *names, json_t *order, json_t *test, Table *members,
                         GError **error)
{
    for (size_t rows = search->limit * 64;; rows *= 8) {
        g_autoptr(Result) result = list_matches(search, names, order, test, rows, error);
        if (!result)
            return false;
        const Table *table = result->tables->pdata[0];
        g_autoptr(GPtrArray) firsts = g_ptr_array_new();
        for (size_t row = 0; row < table->n_rows && firsts->len < search->limit; row++)
            if (!is_repeated(table, row))
                g_ptr_array_add(firsts, (void *)table_row(table, row));
        if (firsts->len < search->limit && (size_t)result->count > rows)
            continue;
        for (guint i = 0; i < firsts->len; i++)
            lines_add(&(Lines){members, search->survey->budget, members->columns->len, 0}, firsts->pdata[i]);
        return true;
    }
}

static bool find_contracts(const Search *search, GError **error)
{
    const CubeModel *cube = search->survey->rights->cube;
    json_auto_t *names = key_names(cube), *order = json_array(), *others = json_array(), *any = json_array();
    g_autoptr(Table) keys = table_new();
    for (guint i = 0; i < cube->key->len; i++) {
        const Field *field = cube_model_key_field(cube, i);
        bool is_number = g_hash_table_contains(cube->identifying, field);
        table_add_column(keys, field->name, field->type, NULL);
        json_array_append_new(is_number ? order : others, json_string(field->name));
        if (is_number)
            add_starts(any, field, search->text);
    }
    json_array_extend(order, others);
    json_auto_t *test = json_pack("{sO}", "any", any);
    if (!find_members(search, names, order, test, keys, error))
        return false;
    g_autoptr(Story) story = story_read(search->survey, search->report->to, keys, NULL, error);
    if (story)
        story_write_contracts(story, search->report);
    return story != NULL;
}

static bool find_borrowers(const Search *search, GError **error)
{
    const Field *borrower = survey_part(search->survey, LOAN_BORROWER);
    if (!borrower)
        return true;
    json_auto_t *names = json_pack("[s]", borrower->name), *any = json_array();
    add_starts(any, borrower, search->text);
    json_auto_t *test = json_pack("{sO}", "any", any);
    Table *members = loan_report_add_table(search->report, "borrowers")->table;
    table_add_column(members, "borrower", borrower->type, NULL);
    return find_members(search, names, names, test, members, error);
}

bool report_find(const Survey *survey, LoanReport *report, GError **error)
{
    const char *stated = "";
    Search search = {survey, report, .limit = 20};
    if (!survey_check_snapshots(survey, error) || !setting_story_dates(survey, report, error) ||
        !story_check_filter(survey, error) || !setting_name(survey, report, "text", &stated, error) ||
        !setting_count(survey, report, "limit", MOST_FOUND, &search.limit, error))
        return false;
    g_autofree char *text = g_strstrip(g_strdup(stated));
    if (!*text) {
        error_set(error, DAYBOOK_ERROR_QUERY, "the report find needs a \"text\"");
        return error_hint(error, "give a number, or the start of one");
    }
    search.text = text;
    report->is_detail = true;
    return find_contracts(&search, error) && find_borrowers(&search, error);
}
