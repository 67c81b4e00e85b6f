#include "loans/story_tables.h"

#include "loans/episodes.h"
#include "loans/lines.h"
#include "model/episode.h"
#include "model/per.h"

static guint key_length(const Story *story)
{
    return story->survey->rights->cube->key->len;
}

static const Thread *thread_at(const Story *story, guint place)
{
    return &g_array_index(story->threads, Thread, place);
}

/* A table whose lines start with a contract's key. */
static Lines start_keyed(const Story *story, LoanReport *report, const char *name, const TableColumn *columns,
                         size_t n)
{
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(TableColumn));
    for (guint i = 1; i <= key_length(story); i++) {
        const Field *field = story->fields->pdata[i];
        g_array_append_vals(all, &(TableColumn){field->name, field->type, NULL}, 1);
    }
    g_array_append_vals(all, columns, (guint)n);
    return lines_start(report, name, (const TableColumn *)all->data, all->len, story->survey->budget);
}

static void add_keyed(const Story *story, const Lines *lines, const Value *row, const Value *values)
{
    g_autofree Value *all = g_new(Value, lines->width);
    memcpy(all, row + 1, key_length(story) * sizeof *all);
    memcpy(all + key_length(story), values, (lines->width - key_length(story)) * sizeof *all);
    lines_add(lines, all);
}

/* Left out if the field is NULL, or if the key has that name. */
static TableColumn column_beside_key(const Story *story, const char *name, const Field *field)
{
    for (guint i = 1; i <= key_length(story); i++)
        if (g_str_equal(((const Field *)story->fields->pdata[i])->name, name))
            return (TableColumn){0};
    return column_of_field(name, field);
}

static TableColumn column_of_part(const Story *story, LoanPart part)
{
    return column_beside_key(story, loan_part_name(part), story_part(story, part));
}

static Value part_of(const Story *story, const Value *row, LoanPart part)
{
    return story_value(story, row, story_part(story, part));
}

/* NULL if the amounts have none, or the user's roles hide it. */
static const Field *currency_field(const Story *story)
{
    const Field *per = loans_per(story->survey->rights->cube, LOAN_BALANCE);
    return per && g_ptr_array_find(story->fields, per, NULL) ? per : NULL;
}

/* An amount that is worked out from some of a contract's rows, unless they differ in their currency. */
static Value unless_mixed(const Story *story, const Thread *thread, guint first, guint last, Value amount)
{
    const Field *per = currency_field(story);
    for (guint i = first; per && i < last; i++) {
        Value then = story_value(story, thread->rows->pdata[i], per),
              now = story_value(story, thread->rows->pdata[i + 1], per);
        if (value_compare(per->type, &then, &now) != 0)
            return (Value){.state = VALUE_MIXED};
    }
    return amount;
}

static Value worst_dpd_of(const Story *story, const Thread *thread)
{
    Value worst = VALUE_NONE;
    for (guint i = 0; i < thread->rows->len; i++) {
        Value dpd = part_of(story, thread->rows->pdata[i], LOAN_DPD);
        if (dpd.state == VALUE_SET && (worst.state != VALUE_SET || dpd.number > worst.number))
            worst = dpd;
    }
    return worst;
}

static TableColumn column_of_closing(const Story *story)
{
    const Loans *loans = story->survey->rights->cube->loans;
    return loans && loans->closed && story->knows_closed ? column_of("closed_on", TYPE_DATE)
                                                         : (TableColumn){0};
}

static TableColumn column_of_gaps(const Story *story)
{
    return story_has_gap(story, DATE_MIN, story->to) ? column_of("partial", TYPE_BOOLEAN) : (TableColumn){0};
}

/* The date since which every row is closed. */
static Value closing_of(const Story *story, const Thread *thread)
{
    Value date = VALUE_NONE;
    for (guint i = thread->rows->len; i > 0 && story_is_closed(story, thread->rows->pdata[i - 1]); i--)
        date = *(const Value *)thread->rows->pdata[i - 1];
    return date;
}

static Value reason_of(const Story *story, const Value *row, bool has_left)
{
    return has_left ? part_of(story, row, LOAN_EXIT_REASON) : VALUE_NONE;
}

static Value state_of(const Story *story, const Thread *thread)
{
    static const char *const fates[] = {"open", "closed", "gone", "moved"};
    return thread->fate == FATE_OPEN && !story->knows_closed ? VALUE_NONE : VALUE_TEXT(fates[thread->fate]);
}

void story_write_contracts(const Story *story, LoanReport *report)
{
    if (!story->knows_closed)
        loan_report_note(report, "Your roles hide whether a contract is closed, and so its episodes too.");
    TableColumn columns[] = {column_of_part(story, LOAN_BORROWER),
                             column_of_part(story, LOAN_PRODUCT),
                             column_of("first_seen", TYPE_DATE),
                             column_of("last_seen", TYPE_DATE),
                             column_of("state", TYPE_TEXT),
                             column_of_field("reason", story_part(story, LOAN_EXIT_REASON)),
                             column_of_part(story, LOAN_BUCKET),
                             column_of_part(story, LOAN_DPD),
                             column_of_field("worst_dpd", story_part(story, LOAN_DPD)),
                             column_of_part(story, LOAN_OVERDUE),
                             column_of_part(story, LOAN_BALANCE),
                             column_beside_key(story, "currency", currency_field(story)),
                             column_of_closing(story),
                             column_of_gaps(story)};
    Lines lines = start_keyed(story, report, "contracts", columns, G_N_ELEMENTS(columns));
    for (guint i = 0; i < story->threads->len; i++) {
        const Thread *thread = thread_at(story, i);
        const Value *last = thread_last(thread);
        add_keyed(story, &lines, last,
                  (Value[]){part_of(story, last, LOAN_BORROWER), part_of(story, last, LOAN_PRODUCT),
                            *(const Value *)thread->rows->pdata[0], last[0], state_of(story, thread),
                            reason_of(story, last, thread->fate == FATE_CLOSED || thread->fate == FATE_GONE),
                            part_of(story, last, LOAN_BUCKET), part_of(story, last, LOAN_DPD),
                            worst_dpd_of(story, thread), part_of(story, last, LOAN_OVERDUE),
                            part_of(story, last, LOAN_BALANCE),
                            story_value(story, last, currency_field(story)), closing_of(story, thread),
                            VALUE_NUMBER(
                                story_has_gap(story, story_date(thread->rows->pdata[0]), story_date(last)))});
    }
}

void story_write_history(const Story *story, Date from, LoanReport *report)
{
    const Field *bucket = story_part(story, LOAN_BUCKET);
    Table *table = loan_report_add_table(report, "history")->table;
    guint width = story->fields->len;
    for (guint i = 0; i < width + (bucket != NULL); i++) {
        const Field *field = i < width ? story->fields->pdata[i] : bucket;
        table_add_column(table, field->name, field->type, NULL);
    }
    for (guint i = 0; i < story->threads->len; i++) {
        const GPtrArray *rows = thread_at(story, i)->rows;
        for (guint j = 0; j < rows->len; j++) {
            const Value *row = rows->pdata[j];
            Value *cells = story_date(row) >= from ? table_add_rows(table, 1) : NULL;
            for (guint k = 0; cells && k < table->columns->len; k++)
                cells[k] = k < width
                               ? table_keep(table, ((const Field *)story->fields->pdata[k])->type, row[k])
                               : story_value(story, row, bucket);
        }
    }
}

/* Adds an episode's steps towards a cure, and returns what they paid. */
static Int128 add_paydowns(const Story *story, const Thread *thread, const Episode *episode, guint number,
                           Date from, const Lines *lines)
{
    Int128 total = 0;
    Value dpd_before = part_of(story, thread->rows->pdata[episode->first], LOAN_DPD);
    Date due = episode->missed_due;
    for (guint i = episode->first + 1; i < thread->rows->len; i++) {
        const Value *before = thread->rows->pdata[i - 1], *row = thread->rows->pdata[i];
        if (before == episode->end ||
            (i > episode->last && (episode->ending == ENDING_CURED_UNSEEN || episode->ends_in_gap)))
            break;
        Value dpd = part_of(story, row, LOAN_DPD);
        Int128 paid = paydown_between(story, before, row);
        bool is_known = dpd.state == VALUE_SET && !story_is_closed(story, row);
        Date now_due = is_known ? missed_due_date(story_date(row), (int64_t)dpd.number) : due;
        total += paid;
        if ((paid || now_due > due) && story_date(row) >= from &&
            !survey_has_gap(story->survey, story_date(before), story_date(row)))
            add_keyed(story, lines, row,
                      (Value[]){VALUE_NUMBER(number), row[0],
                                paydown_field(story) == story_part(story, LOAN_PAID)
                                    ? VALUE_NUMBER(paid)
                                    : unless_mixed(story, thread, i - 1, i, VALUE_NUMBER(paid)),
                                dpd_before, dpd, part_of(story, row, LOAN_OVERDUE),
                                part_of(story, row, LOAN_BALANCE)});
        due = now_due;
        dpd_before = is_known ? dpd : dpd_before;
    }
    return total;
}

static Value end_date_of(const Story *story, const Thread *thread, const Episode *episode)
{
    const GArray *loaded = story->survey->loaded;
    if (episode->ending == ENDING_ARCHIVED)
        return VALUE_NONE;
    if (episode->end)
        return episode->end[0];
    if (episode->ending != ENDING_EXIT && episode->ending != ENDING_MOVED)
        return VALUE_NONE;
    return VALUE_NUMBER(g_array_index(loaded, Date, dates_through(loaded, story_date(thread_last(thread)))));
}

static TableColumn column_of_paydowns(const Story *story, const char *name)
{
    return paydown_field(story) ? column_of_sums(name, paydown_field(story)) : (TableColumn){0};
}

void story_write_episodes(const Story *story, Date from, LoanReport *report)
{
    static const char *const endings[] = {"open", "cured", "cured_unseen", "exit", "moved", "archived"};
    if (!story_part(story, LOAN_DPD) || !story->knows_closed)
        return;
    TableColumn columns[] = {column_of("episode", TYPE_INTEGER),
                             column_of("missed_due", TYPE_DATE),
                             column_of("first_seen", TYPE_DATE),
                             column_of("last_seen", TYPE_DATE),
                             column_of("worst_dpd", TYPE_INTEGER),
                             column_of_field("peak_overdue", story_part(story, LOAN_OVERDUE)),
                             column_of_paydowns(story, "paid_down"),
                             column_of("ending", TYPE_TEXT),
                             column_of("ended", TYPE_DATE),
                             column_of_field("reason", story_part(story, LOAN_EXIT_REASON)),
                             column_of_gaps(story)};
    TableColumn steps[] = {column_of("episode", TYPE_INTEGER),  column_of("date", TYPE_DATE),
                           column_of_paydowns(story, "amount"), column_of("dpd_before", TYPE_INTEGER),
                           column_of("dpd", TYPE_INTEGER),      column_of_part(story, LOAN_OVERDUE),
                           column_of_part(story, LOAN_BALANCE)};
    Lines lines = start_keyed(story, report, "episodes", columns, G_N_ELEMENTS(columns));
    Lines paydowns = start_keyed(story, report, "paydowns", steps, G_N_ELEMENTS(steps));
    for (const Thread *thread = thread_at(story, 0); thread < thread_at(story, story->threads->len);
         thread++) {
        g_autoptr(GArray) episodes = episodes_of(story, thread);
        for (guint i = 0; i < episodes->len; i++) {
            const Episode *episode = &g_array_index(episodes, Episode, i);
            const Value *first = thread->rows->pdata[episode->first],
                        *last = thread->rows->pdata[episode->last];
            Value ended = end_date_of(story, thread, episode);
            if (episode->ending != ENDING_OPEN &&
                (ended.state == VALUE_SET ? ended.number : story_date(last)) < from)
                continue;
            guint end = episode->last;
            if (episode->end)
                g_ptr_array_find(thread->rows, episode->end, &end);
            Int128 paid = add_paydowns(story, thread, episode, i + 1, from, &paydowns);
            add_keyed(
                story, &lines, first,
                (Value[]){VALUE_NUMBER(i + 1), VALUE_NUMBER(episode->missed_due), first[0], last[0],
                          VALUE_NUMBER(episode->worst_dpd),
                          unless_mixed(story, thread, episode->first, episode->last, episode->peak_overdue),
                          episode->is_partial
                              ? VALUE_NONE
                              : unless_mixed(story, thread, episode->first, end, VALUE_NUMBER(paid)),
                          VALUE_TEXT(endings[episode->ending]), ended,
                          reason_of(story, episode->end ? episode->end : thread_last(thread),
                                    episode->ending == ENDING_EXIT),
                          VALUE_NUMBER(episode->is_partial)});
        }
    }
}

/* The columns that say where a contract belongs. */
static bool places_contract(const Story *story, const Field *field)
{
    const CubeModel *cube = story->survey->rights->cube;
    bool is_level = false;
    for (guint i = 0; i < cube->hierarchies->len; i++)
        is_level |= g_ptr_array_find(((const Hierarchy *)cube->hierarchies->pdata[i])->levels, field, NULL);
    return is_level || field == story_part(story, LOAN_MANAGER) || field == story_part(story, LOAN_PRODUCT) ||
           field == cube->borrower;
}

static Value spelled(GString *text, const Field *field, const Value *value)
{
    value_append(g_string_truncate(text, 0), field->type, value);
    return value->state == VALUE_SET ? VALUE_TEXT(text->str) : VALUE_NONE;
}

void story_write_changes(const Story *story, Date from, LoanReport *report)
{
    TableColumn columns[] = {column_of("date", TYPE_DATE), column_of("field", TYPE_TEXT),
                             column_of("before", TYPE_TEXT), column_of("after", TYPE_TEXT)};
    Lines lines = start_keyed(story, report, "changes", columns, G_N_ELEMENTS(columns));
    g_autoptr(GString) old = g_string_new(NULL);
    g_autoptr(GString) new = g_string_new(NULL);
    for (guint i = 0; i < story->threads->len; i++) {
        const GPtrArray *rows = thread_at(story, i)->rows;
        for (guint j = 1; j < rows->len; j++) {
            const Value *before = rows->pdata[j - 1], *row = rows->pdata[j];
            for (guint k = 1; story_date(row) >= from && k < story->fields->len; k++) {
                const Field *field = story->fields->pdata[k];
                if (value_compare(field->type, &before[k], &row[k]) != 0 && places_contract(story, field))
                    add_keyed(story, &lines, row,
                              (Value[]){row[0], VALUE_TEXT(field->name), spelled(old, field, &before[k]),
                                        spelled(new, field, &row[k])});
            }
        }
    }
}
