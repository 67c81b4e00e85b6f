#include "loans/arrears.h"
#include "loans/drill.h"
#include "loans/kinds.h"
#include "loans/lines.h"
#include "loans/settings.h"
#include "loans/sums.h"
#include "model/names.h"
#include "model/node.h"
#include "query/request_json.h"

static const char *const change_names[] = {"fell_late", "relapsed", "worse", NULL};

typedef struct {
    const Book *book;
    const Roster *rows;
    GArray *arrears;
} Worklist;

/* Keeps those of one kind or, given -1, of any. */
static void keep_changed(GArray *arrears, int change)
{
    guint kept = 0;
    for (guint i = 0; i < arrears->len; i++) {
        Arrear arrear = g_array_index(arrears, Arrear, i);
        if (change < 0 ? arrear.change != CHANGE_NONE : arrear.change == (Decline)change)
            g_array_index(arrears, Arrear, kept++) = arrear;
    }
    g_array_set_size(arrears, kept);
}

/* Balances are compared only within a currency. */
static size_t balance_level(const Book *book)
{
    return book->per ? 1 : 0;
}

static void sort_keys(void *data, size_t level, SortEntry *entries, size_t n)
{
    const Worklist *worklist = data;
    const Book *book = worklist->book;
    size_t of_balance = balance_level(book);
    const Field *field = level > of_balance ? cube_model_key_field(book->cube->model, level - of_balance - 1)
                         : level < of_balance ? book->per
                                              : book->parts[LOAN_BALANCE];
    for (SortEntry *entry = entries; entry < entries + n; entry++) {
        const Arrear *arrear = &g_array_index(worklist->arrears, Arrear, entry->item);
        entry->key = (uint64_t)(level == of_balance ? arrear->balance
                                                    : roster_get(worklist->rows, arrear->slot, field));
    }
    cube_order(book->cube, field, level == of_balance, entries, n);
}

/* A column of the table, and the field that it reads on the report's date, if any. */
typedef struct {
    GArray *columns;
    GPtrArray *fields;
} Layout;

static void add_column(const Layout *layout, TableColumn column, const Field *field)
{
    if (!column.name)
        return;
    g_array_append_val(layout->columns, column);
    g_ptr_array_add(layout->fields, (void *)field);
}

static void lay_out(const Layout *layout, const Book *book)
{
    const Field *const *parts = book->parts;
    add_column(layout, column_of("change", TYPE_TEXT), NULL);
    for (guint i = 0; i < book->cube->model->key->len; i++)
        add_column(layout,
                   column_of_field(cube_model_key_field(book->cube->model, i)->name,
                                   cube_model_key_field(book->cube->model, i)),
                   cube_model_key_field(book->cube->model, i));
    for (const LoanPart *part = PARTS(LOAN_BORROWER, LOAN_MANAGER); *part != N_LOAN_PARTS; part++)
        if (!g_ptr_array_find(layout->fields, parts[*part], NULL))
            add_column(layout, column_of_field(loan_part_name(*part), parts[*part]), parts[*part]);
    add_column(layout, column_of_field("opening", parts[LOAN_BUCKET]), NULL);
    add_column(layout, column_of_field("closing", parts[LOAN_BUCKET]), parts[LOAN_BUCKET]);
    for (const LoanPart *part = PARTS(LOAN_DPD, LOAN_OVERDUE, LOAN_BALANCE); *part != N_LOAN_PARTS; part++)
        add_column(layout, column_of_field(loan_part_name(*part), parts[*part]), parts[*part]);
    if (!g_ptr_array_find(layout->fields, book->per, NULL))
        add_column(layout, column_of_field("currency", book->per), book->per);
}

static void write_contracts(const Worklist *worklist, size_t offset, size_t limit, LoanReport *report)
{
    const Book *book = worklist->book;
    g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(TableColumn));
    g_autoptr(GPtrArray) fields = g_ptr_array_new();
    lay_out(&(Layout){columns, fields}, book);
    Lines lines = lines_start(report, "contracts", (const TableColumn *)columns->data, columns->len,
                              book->cube->budget);
    size_t count = g_array_index(report->tables, ReportTable, report->tables->len - 1).count =
        worklist->arrears->len;
    size_t from = MIN(offset, count), to = from + MIN(limit, count - from);
    g_auto(Charge) charge = {.budget = book->cube->budget};
    g_autofree SortEntry *order =
        sort_window(count, from, to, balance_level(book) + 1 + book->cube->model->key->len, sort_keys,
                    (void *)worklist, &charge);
    g_autofree Value *values = g_new(Value, columns->len);
    for (size_t i = from; i < to && budget_goes_on(charge.budget); i++) {
        const Arrear *arrear = &g_array_index(worklist->arrears, Arrear, order[i].item);
        values[0] = VALUE_TEXT(change_names[arrear->change]);
        for (guint column = 1; column < columns->len; column++) {
            const Field *field = fields->pdata[column];
            values[column] = field ? book_value(book, field, roster_get(worklist->rows, arrear->slot, field))
                                   : book_value(book, book->parts[LOAN_BUCKET], arrear->opening);
        }
        lines_add(&lines, values);
    }
}

static void write_summary(const Worklist *worklist, const Sum *sums, const Extremes *currencies,
                          LoanReport *report)
{
    const Book *book = worklist->book;
    TableColumn columns[] = {column_of("change", TYPE_TEXT), column_of("contracts", TYPE_INTEGER),
                             column_of_sums("balance", book->parts[LOAN_BALANCE])};
    Lines lines = lines_start(report, "summary", columns, G_N_ELEMENTS(columns), book->cube->budget);
    for (Decline change = 0; change < CHANGE_NONE; change++) {
        size_t row = lines.table->n_rows;
        lines_add(&lines, (Value[]){VALUE_TEXT(change_names[change]), VALUE_NUMBER(sums[change].count),
                                    VALUE_NUMBER(sums[change].amount)});
        if (currencies_differ(currencies[change]))
            currencies_withhold(report, book->per, lines.table, row, WORDS("balance"));
    }
}

static void add_up(const Worklist *worklist, Sum *sums, Extremes *currencies)
{
    const Field *per = worklist->book->per;
    for (Decline change = 0; change <= CHANGE_NONE; change++)
        currencies[change] = EXTREMES_NONE;
    for (guint i = 0; i < worklist->arrears->len; i++) {
        const Arrear *arrear = &g_array_index(worklist->arrears, Arrear, i);
        sum_add(&sums[arrear->change], arrear->balance);
        if (per && arrear->change != CHANGE_NONE)
            extremes_add(&currencies[arrear->change],
                         extremes_of(&(Datum){roster_get(worklist->rows, arrear->slot, per)}, 1));
    }
}

static bool find_figure(const Worklist *worklist, int change, GError **error)
{
    int own;
    g_autoptr(Drill) drill = drill_read(worklist->book, WORDS("change"), error);
    if (!drill || !drill_choice(drill, "change", change_names, false, &own, error))
        return false;
    keep_changed(worklist->arrears, own < 0 ? change : own);
    drill_start(drill, worklist->rows);
    for (guint i = 0; i < worklist->arrears->len; i++) {
        size_t row = g_array_index(worklist->arrears, Arrear, i).slot - 1;
        mask_add(&drill->marks[row / BLOCK_ROWS], row % BLOCK_ROWS);
    }
    return drill_finish(drill, worklist->book->to, error);
}

bool report_worklist(const Survey *survey, LoanReport *report, GError **error)
{
    BookUse use = {PARTS(LOAN_DPD, LOAN_BALANCE, LOAN_BUCKET),
                   PARTS(LOAN_BORROWER, LOAN_MANAGER, LOAN_OVERDUE, LOAN_EVER_LATE), .is_detail = true};
    const char *name = NULL;
    int change = -1;
    size_t offset = 0, limit = SIZE_MAX;
    g_autoptr(Book) book = book_open(survey, &use, report, error);
    if (!book || !setting_earlier_date(survey, report, FROM_DATE_BEFORE, error) ||
        !setting_name(survey, report, "change", &name, error) ||
        (name && (change = name_choose("change", name, change_names, error)) < 0) ||
        !request_count(survey->request, "offset", UINT32_MAX, &offset, error) ||
        !request_count(survey->request, "limit", UINT32_MAX, &limit, error))
        return false;
    g_autoptr(Roster) rows = book_rows(book, book->to, error);
    g_autoptr(GArray) arrears = rows ? arrears_find(book, rows, report->from, error) : NULL;
    if (!arrears)
        return false;
    Worklist worklist = {book, rows, arrears};
    if (survey->behind)
        return find_figure(&worklist, change, error);
    Sum sums[CHANGE_NONE + 1] = {0};
    Extremes currencies[CHANGE_NONE + 1];
    add_up(&worklist, sums, currencies);
    keep_changed(arrears, change);
    write_contracts(&worklist, offset, limit, report);
    write_summary(&worklist, sums, currencies, report);
    return true;
}
