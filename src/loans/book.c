#include "loans/book.h"

#include "model/condition_parse.h"
#include "model/names.h"
#include "model/per.h"
#include "model/reach.h"
#include "query/request_json.h"

static size_t count_parts(const LoanPart *parts)
{
    size_t n = 0;
    while (parts[n] != N_LOAN_PARTS)
        n++;
    return n;
}

static void read_field(Book *book, const Field *field)
{
    if (field && !g_ptr_array_find(book->fields, field, NULL))
        g_ptr_array_add(book->fields, (void *)field);
}

static void read_tested(Book *book, const Condition *condition)
{
    g_autoptr(GPtrArray) fields = reach_list(condition);
    for (guint i = 0; i < fields->len; i++)
        read_field(book, fields->pdata[i]);
}

static bool choose_fields(Book *book, const BookUse *use, GError **error)
{
    const CubeModel *model = book->rights.cube;
    const Loans *loans = survey_loans(book->survey, use->needed, count_parts(use->needed), error);
    if (!loans)
        return false;
    for (const LoanPart *part = use->needed; *part != N_LOAN_PARTS; part++)
        read_field(book, book->parts[*part] = loans->fields[*part]);
    /* A field that only some roles show would cost the report the other roles' rows. */
    for (const LoanPart *part = use->optional; *part != N_LOAN_PARTS; part++)
        if (!survey_role_hides(book->survey, NULL, loans->fields[*part]))
            read_field(book, book->parts[*part] = loans->fields[*part]);
    for (guint i = 0; use->is_detail && i < model->key->len; i++)
        read_field(book, cube_model_key_field(model, i));
    read_field(book, use->other);
    read_field(book, book->per = loans_per(model, LOAN_BALANCE));
    read_field(book,
               book->issue_per = book->parts[LOAN_PRINCIPAL] ? loans_per(model, LOAN_PRINCIPAL) : book->per);
    read_tested(book, loans->closed);
    for (guint i = 0; i < book->fields->len; i++)
        if (!survey_check_shown(book->survey, book->fields->pdata[i], error))
            return false;
    return true;
}

static bool apply_rights(Book *book, const BookUse *use, GError **error)
{
    const json_t *request = book->survey->request;
    g_autoptr(GPtrArray) shown = g_ptr_array_copy(book->fields, NULL, NULL);
    if (book->rights.also_shown)
        g_ptr_array_extend(shown, (GPtrArray *)book->rights.also_shown, NULL, NULL);
    book->rights.also_shown = shown;
    book->rights.is_detail |= use->is_detail;
    json_auto_t *query =
        json_pack("{s[s] sO* sO*}", "by", use->by ? use->by : book->rights.cube->date->name, "where",
                  request_get(request, "where"), "define", request_get(request, "define"));
    book->query = query_parse(&book->rights, query, book->survey->loaded, error);
    book->rights.also_shown = NULL;
    if (book->query && use->by)
        book->by = ((const Grouping *)book->query->groupings->pdata[0])->fields->pdata[0];
    return book->query != NULL;
}

static bool refuse(const char *what, const char *instead, GError **error)
{
    error_set(error, DAYBOOK_ERROR_QUERY, "this report cannot be filtered or split by %s", what);
    return error_hint(error, "%s", instead);
}

/* The query's own `where` holds the rights too, which a report must tell from the filter. */
static Condition *read_slice(Book *book, const BookUse *use, GError **error)
{
    const CubeModel *model = book->rights.cube;
    g_autoptr(Condition) date_tests = condition_new_group(CONDITION_ALL);
    ConditionParser parser = {model, CONDITION_FOR_WHERE, book->query->scope, .date_tests = date_tests};
    const json_t *where = request_get(book->survey->request, "where");
    g_autoptr(Condition) slice =
        where ? condition_parse(&parser, where, error) : condition_new_group(CONDITION_ALL);
    const Field *worst = cube_model_worst(model);
    if (!slice)
        return NULL;
    if (book->query->other_dates->len)
        refuse("a field at another date", "leave out the names with @", error);
    else if (date_tests->children->len || (book->by && book->by->column == model->date))
        refuse(quoted(model->date->name).text, "choose its dates with `from` and `to`", error);
    else if (use->reads_first_rows && worst && (book->by == worst || reach_tests(slice, worst)))
        refuse(quoted(worst->name).text,
               "it reads each contract's first row, so use the contract's own fields", error);
    else
        return g_steal_pointer(&slice);
    return NULL;
}

static bool compile(Book *book, const Condition *slice, GError **error)
{
    const Query *query = book->query;
    const Condition *closed = query->cube->loans->closed;
    book->own.budget = book->survey->budget;
    book->borrowers = query->deciders ? borrowers_new(&book->own, query->deciders) : NULL;
    book->cube = book->borrowers ? borrowers_cube(book->borrowers) : &book->own;
    read_field(book, book->by);
    read_tested(book, slice);
    read_tested(book, query->visible);
    return (book->visible = filter_new(book->cube, query->visible, error)) &&
           (book->slice = filter_new(book->cube, slice, error)) &&
           (!closed || (book->closed = filter_new(book->cube, closed, error)));
}

Book *book_open(const Survey *survey, const BookUse *use, LoanReport *report, GError **error)
{
    g_autoptr(Book) book = g_new(Book, 1);
    *book = (Book){survey, .own = *survey->cube, .rights = *survey->rights, .fields = g_ptr_array_new()};
    DayNeed need = use->reads_only_events && !survey->behind ? DAY_RECORDED : DAY_IN_CUBE;
    if (!choose_fields(book, use, error) || !survey_to(survey, need, &book->to, error) ||
        !apply_rights(book, use, error))
        return NULL;
    g_autoptr(Condition) slice = read_slice(book, use, error);
    if (!slice || !compile(book, slice, error))
        return NULL;
    const Query *query = book->query;
    report->to = book->to;
    report->is_restricted = query->visible != NULL;
    report->is_detail = query->is_detail;
    report->is_narrowed = query->is_narrowed;
    if (query->scope->definitions)
        g_ptr_array_add(report->kept, definitions_ref(query->scope->definitions));
    return g_steal_pointer(&book);
}

void book_free(Book *book)
{
    g_clear_pointer(&book->visible, filter_free);
    g_clear_pointer(&book->slice, filter_free);
    g_clear_pointer(&book->closed, filter_free);
    g_clear_pointer(&book->borrowers, borrowers_free);
    query_free(book->query);
    g_ptr_array_unref(book->fields);
    g_free(book);
}

Roster *book_rows(const Book *book, Date date, GError **error)
{
    if (!cube_check_built(book->cube, date, error))
        return NULL;
    g_autoptr(Roster) rows = roster_of_segment(book->cube, manifest_seek(book->cube->manifest, date), error);
    return rows && roster_verify(rows, book->fields, error) ? g_steal_pointer(&rows) : NULL;
}

Filter *book_filter_above(const Book *book, const Field *field, int64_t number, GError **error)
{
    Condition above = {CONDITION_GT, .field = field, .values = &VALUE_NUMBER(number), .n_values = 1};
    return filter_new(book->cube, &above, error);
}

bool book_open_rows(const Book *book, const Tile *tile, const Filter *filter, Mask *mask)
{
    Mask closed;
    if (!tile_filter(tile, &tile->present, book->visible, mask) ||
        (filter && !tile_filter(tile, mask, filter, mask)))
        return false;
    if (book->closed && tile_filter(tile, mask, book->closed, &closed))
        mask_and_not(mask, &closed);
    return mask_any(mask);
}

Datum book_current_bucket(const Book *book)
{
    return datum_of_field(book->parts[LOAN_BUCKET], 0);
}
