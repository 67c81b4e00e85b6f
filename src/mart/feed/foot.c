#include "mart/feed/foot.h"

#include "mart/feed/cell.h"
#include "mart/feed/excel/rows.h"
#include "mart/feed/foot_words.h"

#include <math.h>
#include <string.h>

enum {
    SCALE = 4,
    /* So many numbers do not add up to another by chance. */
    MANY_ADDENDS = 10,
    SEVERAL_ADDENDS = 3,
    /* A table of so many rows takes no time to read again. */
    SHORT_TABLE = 1000,
    /* A column with so many more words than numbers has no sum. */
    MOST_WORDS = 100,
};

/* A row that shows less than all before it may be a line of totals without a label. */
typedef enum {
    SHOWS_GAP_FIRST,
    SHOWS_NUMBERS,
    SHOWS_WORDS,
} Shows;

typedef struct {
    double sum[2], least[2], most[2]; /* by Convention, since 1,234 has two readings */
    int64_t n_numbers, n_addends, n_words;
    bool has_blank, has_space;
    size_t longest; /* these two of all cells so far, not only those that were added */
    bool was_blank;
} ColumnAbove;

struct Above {
    const Input *input;
    const CsvHeader *header;
    Shows least_shown;
    Notes notes;
    CsvReader *reader;        /* a second one, opened when it is first needed */
    const CsvRecord *waiting; /* read, and not yet added */
    int64_t start;            /* the line of the table's header */
    ColumnAbove columns[];
};

/* How a record compares with the rows above. */
typedef struct {
    TotalsLabel label;
    int other_words;
    int sums, clear_sums, sure_sums; /* its numbers that are sums: of anything, of two numbers, of many */
    int peak_sums;                   /* sums of several, which lie beyond them all */
    int counts, strays;              /* those that count the rows, and that no row above comes near */
    bool has_blank, has_new_blank, has_blank_key, has_label_key, has_own_key;
} Likeness;

Above *above_new(const Input *input, const CsvHeader *header)
{
    Above *above = g_malloc0(sizeof(Above) + header->n_named * sizeof(ColumnAbove));
    above->input = input;
    above->header = header;
    above_restart(above, header->line);
    return above;
}

void above_free(Above *above)
{
    g_clear_pointer(&above->reader, csv_close);
    notes_clear(&above->notes);
    g_free(above);
}

void above_restart(Above *above, int64_t line)
{
    above->start = line;
    above->least_shown = SHOWS_WORDS;
    memset(above->columns, 0, above->header->n_named * sizeof(ColumnAbove));
}

static bool may_be_word(const CsvCell *cell)
{
    unsigned char first = (unsigned char)*cell->text;
    return cell->length && (g_ascii_isalpha(first) || first >= 0x80 || first == '*');
}

/* Its only cell with text, or NULL. */
static const CsvCell *lone_cell(const CsvRecord *record)
{
    const CsvCell *found = NULL;
    for (size_t i = 0; i < record->n_cells; i++) {
        if (record->cells[i].length && found)
            return NULL;
        if (record->cells[i].length)
            found = &record->cells[i];
    }
    return found;
}

static bool has_space(const CsvCell *cell)
{
    return memchr(cell->text, ' ', cell->length) != NULL;
}

bool foot_suspects(Above *above, const CsvRecord *record)
{
    const GArray *keys = above->header->keys;
    if (record->n_cells < above->header->n_named || lone_cell(record))
        return true;
    size_t word = 0; /* the first cell of words. One that ends in a digit may be an amount */
    for (; word < record->n_cells; word++) {
        const CsvCell *cell = &record->cells[word];
        if (!may_be_word(cell))
            continue;
        if (totals_label(cell))
            return true;
        if (!g_ascii_isdigit(cell->text[cell->length - 1]))
            break;
    }
    for (guint i = 0; i < keys->len; i++) {
        guint column = g_array_index(keys, guint, i);
        const CsvCell *key = &record->cells[column];
        if (key->length == 0 || (column > word && may_be_word(key) && totals_label(key)))
            return true;
    }
    if (word < record->n_cells)
        return false;
    Shows shows = record->cells->length ? SHOWS_NUMBERS : SHOWS_GAP_FIRST;
    bool is_new = shows < above->least_shown;
    above->least_shown = MIN(shows, above->least_shown);
    return is_new;
}

static CellFault read_number(const CsvCell *cell, Convention convention, double *number)
{
    CellRule rule = {.type = {.kind = TYPE_DECIMAL, .precision = DECIMAL_DIGITS, .scale = SCALE},
                     .convention = convention};
    Value value;
    CellFault fault = cell_read(&rule, cell->text, cell->length, &value, &(Evidence){0});
    if (fault == CELL_TOO_LARGE || fault == CELL_TOO_PRECISE) {
        rule.type = (Type){.kind = TYPE_FLOAT};
        fault = cell_read(&rule, cell->text, cell->length, &value, &(Evidence){0});
    }
    *number = fault || value.state != VALUE_SET ? 0 : value_to_real(rule.type, &value);
    return fault;
}

static bool read_both_ways(const CsvCell *cell, double readings[2])
{
    CellFault fault = read_number(cell, CONVENTION_OPEN, &readings[0]);
    readings[1] = readings[0];
    if (fault != CELL_AMBIGUOUS)
        return !fault;
    return !read_number(cell, CONVENTION_POINT, &readings[CONVENTION_POINT]) &&
           !read_number(cell, CONVENTION_COMMA, &readings[CONVENTION_COMMA]);
}

static void add_cell(ColumnAbove *column, const CsvCell *cell)
{
    column->has_blank |= cell->length == 0;
    column->has_space = column->has_space || has_space(cell);
    double readings[2];
    if (cell->length == 0 || column->n_words > column->n_numbers + MOST_WORDS)
        return;
    if (!read_both_ways(cell, readings)) {
        column->n_words += cell->length > strlen("NULL"); /* A shorter one may mark a blank. */
        return;
    }
    for (int i = 0; i < 2; i++) {
        column->sum[i] += readings[i];
        column->least[i] = column->n_numbers ? MIN(column->least[i], readings[i]) : readings[i];
        column->most[i] = column->n_numbers ? MAX(column->most[i], readings[i]) : readings[i];
    }
    column->n_numbers++;
    column->n_addends += readings[0] != 0;
}

/* The first reader reports a failure to read. Here it can only keep sums from matching. */
static void add_rows_before(Above *above, int64_t end)
{
    if (!above->reader) {
        above->reader = csv_open(above->input, above->header->delimiter, NULL);
        above->waiting = above->reader ? csv_next(above->reader, NULL) : NULL;
    }
    for (; above->waiting && above->waiting->line < end; above->waiting = csv_next(above->reader, NULL)) {
        const CsvRecord *record = above->waiting;
        for (size_t i = 0; record->line > above->start && i < MIN(record->n_cells, above->header->n_named);
             i++)
            add_cell(&above->columns[i], &record->cells[i]);
    }
}

static void compare_number(Likeness *likeness, const ColumnAbove *column, const double readings[2],
                           int64_t n_rows)
{
    bool is_sum = false, is_within = false;
    for (int i = 0; i < 2; i++) {
        /* The rows may be rounded, and the total that of what they were before. */
        bool is_whole = readings[i] == floor(readings[i]);
        double slack =
            MIN(fabs(readings[i]) * 1e-4, is_whole ? 0.001 : 0.011 * sqrt((double)column->n_addends));
        is_sum |= fabs(column->sum[i] - readings[i]) <= slack + fabs(readings[i]) * 1e-10;
        is_within |= column->n_numbers && readings[i] >= column->least[i] && readings[i] <= column->most[i];
    }
    if (is_sum && readings[0] != 0) {
        likeness->sums++;
        likeness->clear_sums += column->n_addends >= 2;
        likeness->sure_sums += column->n_addends >= MANY_ADDENDS;
        likeness->peak_sums += column->n_addends >= SEVERAL_ADDENDS && !is_within;
    } else if (readings[0] == (double)n_rows) {
        likeness->counts += column->n_numbers == 0;
    } else {
        likeness->strays += !is_sum && !is_within; /* One within may be an average, or the date. */
    }
}

static bool is_date(const CsvCell *cell)
{
    CellRule rule = {.type = {.kind = TYPE_TIMESTAMP}, .convention = CONVENTION_DAY_FIRST};
    CellFault fault = cell_read(&rule, cell->text, cell->length, &(Value){0}, &(Evidence){0});
    return !fault || fault == CELL_SHORT_YEAR;
}

static Likeness read_words(const Above *above, const CsvRecord *record)
{
    Likeness likeness = {0};
    for (size_t i = 0; i < MIN(record->n_cells, above->header->n_named); i++) {
        const CsvCell *cell = &record->cells[i];
        TotalsLabel label = totals_label(cell);
        double readings[2];
        likeness.label = MAX(likeness.label, label);
        likeness.other_words += !label && cell->length > 1 && may_be_word(cell) &&
                                !read_both_ways(cell, readings) && !is_date(cell);
    }
    for (guint i = 0; i < above->header->keys->len; i++) {
        guint key = g_array_index(above->header->keys, guint, i);
        const CsvCell *cell = key < record->n_cells && record->cells[key].length ? &record->cells[key] : NULL;
        likeness.has_blank_key |= !cell;
        /* A key of digits is a name too, even if it is the sum of those above. */
        bool is_name = cell && g_ascii_isalnum(*cell->text) && !totals_label(cell) && !is_date(cell);
        likeness.other_words += is_name;
        likeness.has_own_key |= is_name;
        likeness.has_label_key |= cell && totals_label(cell);
    }
    return likeness;
}

static bool is_key(const CsvHeader *header, size_t column)
{
    for (guint i = 0; i < header->keys->len; i++)
        if (g_array_index(header->keys, guint, i) == column)
            return true;
    return false;
}

static void compare_cells(Likeness *likeness, const Above *above, const CsvRecord *record, int64_t n_rows)
{
    for (size_t i = 0; i < above->header->n_named; i++) {
        double readings[2];
        if (i >= record->n_cells || record->cells[i].length == 0) {
            likeness->has_blank = true;
            likeness->has_new_blank |= !above->columns[i].has_blank;
        } else if (!is_key(above->header, i) && read_both_ways(&record->cells[i], readings)) {
            compare_number(likeness, &above->columns[i], readings, n_rows);
        }
    }
}

static bool is_unmistakable(const Likeness *row, int64_t n_rows)
{
    if (n_rows < 2 || row->strays || (row->other_words && !(row->has_blank_key && row->sure_sums)))
        return false;
    if (row->has_blank_key && row->sums)
        return true;
    if (row->label)
        return row->clear_sums || (row->sums ? row->has_new_blank : row->counts > 0);
    return row->has_new_blank && (row->sure_sums || row->clear_sums >= 2);
}

/* A blank key needs no doubt, since it is refused anyway. */
static bool is_doubtful(const Likeness *row)
{
    if (!row->label)
        return row->clear_sums && row->has_new_blank && !row->has_blank_key;
    if (row->has_own_key && !row->has_label_key && !row->has_blank_key)
        return row->clear_sums || (row->sums && row->has_new_blank);
    if (row->other_words)
        return row->clear_sums || row->has_new_blank;
    if (row->label == LABEL_WHOLLY)
        return row->sums || row->strays || row->has_blank;
    return row->sums || (row->strays && row->has_new_blank);
}

/* A library that writes a workbook leaves its sums for the spreadsheet to work out. */
static bool has_uncomputed(const CsvRecord *record)
{
    for (size_t i = 0; record->kinds && i < record->n_cells; i++)
        if (record->kinds[i].kind == EXCEL_UNCOMPUTED)
            return true;
    return false;
}

static FootKind judge_totals(Above *above, const CsvRecord *record, int64_t end, int64_t n_rows)
{
    Likeness likeness = read_words(above, record);
    bool is_sure_row = likeness.other_words && likeness.label != LABEL_WHOLLY && !likeness.has_blank_key;
    if (is_sure_row || (!likeness.label && n_rows == 0))
        return FOOT_NONE;
    if (likeness.label == LABEL_WHOLLY && !likeness.other_words && has_uncomputed(record))
        return FOOT_TOTALS;
    add_rows_before(above, end);
    compare_cells(&likeness, above, record, n_rows);
    /* The totals of no rows are zeros or blanks. */
    if (n_rows == 0 && !likeness.has_blank && likeness.strays)
        return FOOT_NONE;
    if (is_unmistakable(&likeness, n_rows))
        return FOOT_TOTALS;
    return is_doubtful(&likeness) ? FOOT_MAYBE_TOTALS : FOOT_NONE;
}

/* A spreadsheet fills a note's line up with delimiters, so that it has the cells of a row. */
static bool is_filled_sentence(Above *above, const CsvRecord *record, const CsvCell *cell, int64_t end)
{
    size_t column = (size_t)(cell - record->cells), n_named = above->header->n_named;
    if (n_named < 2 || record->n_cells < n_named || column >= n_named || above->columns[column].has_space)
        return false;
    int n_spaces = 0;
    for (size_t i = 0; i < cell->length; i++)
        n_spaces += cell->text[i] == ' ';
    if (n_spaces < 2 && !g_strstr_len(cell->text, (gssize)cell->length, ": "))
        return false;
    add_rows_before(above, end);
    return !above->columns[column].has_space && !is_date(cell);
}

FootKind foot_judge(Above *above, const CsvRecord *record, int64_t end, int64_t n_rows)
{
    const CsvCell *lone = lone_cell(record);
    if (lone && has_space(lone)) {
        int64_t count;
        bool is_in_foot = end < record->line;
        if (notes_know(&above->notes, lone, &count))
            return count < 0 || count == n_rows || (is_in_foot && count == n_rows + 1) ? FOOT_NOTE
                                                                                       : FOOT_WRONG_COUNT;
        if (is_in_foot)
            return FOOT_NOTE;
        if (n_rows && is_filled_sentence(above, record, lone, end))
            return FOOT_MAYBE_NOTE;
    }
    if (lone && !totals_label(lone) && (may_be_word(lone) || lone == record->cells))
        return FOOT_NONE;
    return judge_totals(above, record, end, n_rows);
}

bool foot_stands_out(Above *above, const CsvRecord *record)
{
    bool stands_out = false;
    for (size_t i = 0, count = MIN(record->n_cells, above->header->n_named); i < count; i++) {
        ColumnAbove *column = &above->columns[i];
        size_t length = record->cells[i].length;
        if (length > column->longest || (length == 0 && !column->was_blank)) {
            column->longest = MAX(column->longest, length);
            column->was_blank |= length == 0;
            stands_out = true;
        }
    }
    return stands_out;
}

bool foot_has_sum(Above *above, int64_t line, int64_t n_rows, bool stands_out)
{
    if (n_rows < SEVERAL_ADDENDS || (n_rows > SHORT_TABLE && !stands_out))
        return false;
    add_rows_before(above, line);
    if (!above->waiting || above->waiting->line != line)
        return false;
    Likeness row = read_words(above, above->waiting);
    compare_cells(&row, above, above->waiting, n_rows);
    return (row.sure_sums && (stands_out || row.peak_sums)) ||
           (row.peak_sums && row.has_new_blank && !row.has_blank_key);
}
