#include "mart/feed/csv_header.h"

#include "mart/schema.h"

#include <string.h>

enum {
    ROWS_SEARCHED = 30,
    MOST_COLUMNS = 16384, /* as in a spreadsheet */
};

#define DELIMITERS ",;\t|"

typedef struct {
    CsvHeader *header;
    guint matches;
} Candidate;

char *header_key(const char *name)
{
    g_autofree char *normal = g_utf8_normalize(name, -1, G_NORMALIZE_NFKC);
    char *key = g_utf8_casefold(normal ? normal : "", -1);
    char *end = key;
    for (const char *at = key, *next; *at; at = next) {
        next = g_utf8_next_char(at);
        if (g_ascii_isspace(*at) || strchr("_-.", *at) ||
            g_unichar_type(g_utf8_get_char(at)) == G_UNICODE_FORMAT)
            continue;
        memmove(end, at, (size_t)(next - at));
        end += next - at;
    }
    *end = '\0';
    return key;
}

void csv_header_free(CsvHeader *header)
{
    g_ptr_array_unref(header->names);
    g_array_unref(header->keys);
    g_free(header->slots);
    g_free(header);
}

static CsvHeader *header_new(char delimiter, int64_t line)
{
    CsvHeader *header = g_new(CsvHeader, 1);
    *header = (CsvHeader){delimiter, line, g_ptr_array_new_with_free_func(g_free),
                          .keys = g_array_new(false, false, sizeof(guint))};
    return header;
}

static CsvHeader *header_of(const CsvRecord *record, char delimiter)
{
    CsvHeader *header = header_new(delimiter, record->line);
    for (size_t i = 0; i < MIN(record->n_cells, MOST_COLUMNS + 1); i++) {
        const CsvCell *cell = &record->cells[i];
        g_ptr_array_add(header->names, g_strstrip(g_utf8_make_valid(cell->text, (gssize)cell->length)));
        header->is_garbled |= !g_utf8_validate_len(cell->text, cell->length, NULL);
        if (cell->length)
            header->n_named = i + 1;
    }
    return header;
}

bool csv_header_is_repeated(const CsvHeader *header, const CsvRecord *record)
{
    g_autoptr(CsvHeader) again = header_of(record, header->delimiter);
    for (guint i = 0; i < header->n_named; i++) {
        /* After a byte-order mark, quotes were taken for text. */
        g_autofree char *key = header_key(g_strdelimit(again->names->pdata[i], "\"", ' '));
        g_autofree char *numbered = g_strdup_printf("%s(%u)", key, i + 1);
        g_autofree char *name = g_strdup(header->names->pdata[i]);
        g_autofree char *own = header_key(g_strdelimit(name, "\"", ' '));
        if (strcmp(own, key) != 0 && strcmp(own, numbered) != 0)
            return false;
    }
    return true;
}

static guint count_matches(const CsvHeader *header, GHashTable *expected)
{
    g_autoptr(GHashTable) found = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < header->n_named; i++) {
        g_autofree char *key = header_key(header->names->pdata[i]);
        if (*key && g_hash_table_contains(expected, key))
            g_hash_table_add(found, g_steal_pointer(&key));
    }
    return g_hash_table_size(found);
}

/* Between equals the earlier row wins, and within one row the delimiter that splits it most. */
static bool is_better(Candidate candidate, Candidate best)
{
    if (!best.header || candidate.matches != best.matches)
        return !best.header || candidate.matches > best.matches;
    if (candidate.header->line != best.header->line)
        return candidate.header->line < best.header->line;
    return candidate.header->n_named > best.header->n_named;
}

static bool try_delimiter(const Input *input, char delimiter, GHashTable *expected, Candidate *best,
                          GError **error)
{
    g_autoptr(CsvReader) reader = csv_open(input, delimiter, error);
    for (int i = 0; reader && i < ROWS_SEARCHED; i++) {
        const CsvRecord *record = csv_next(reader, error);
        if (!record)
            break;
        g_autoptr(CsvHeader) header = header_of(record, csv_delimiter(reader));
        Candidate candidate = {header, count_matches(header, expected)};
        if (is_better(candidate, *best)) {
            g_clear_pointer(&best->header, csv_header_free);
            *best = (Candidate){g_steal_pointer(&header), candidate.matches};
        }
    }
    return reader != NULL;
}

/* DuckDB needs a distinct name for each column, also for those that nothing reads. */
static bool make_distinct(CsvHeader *header, const Input *input, GHashTable *expected, GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_hash_table_add(seen, g_strdup(LINE_COLUMN));
    g_hash_table_add(seen, g_strdup(""));
    for (guint i = 0; i < header->names->len; i++) {
        char **name = (char **)&header->names->pdata[i];
        while (!g_hash_table_add(seen, g_ascii_strdown(*name, -1))) {
            g_autofree char *key = header_key(*name);
            if (*key && g_hash_table_contains(expected, key)) {
                error_set(error, DAYBOOK_ERROR_INPUT, "%s, %s %" G_GINT64_FORMAT ": two columns are named %s",
                          input->name, input_line_word(input->name), header->line, *name);
                return error_hint(error, "remove or rename one of them");
            }
            g_autofree char *taken = *name;
            *name = g_strdup_printf("%s(%u)", taken, i + 1);
        }
    }
    return true;
}

static CsvHeader *find_best(const Input *input, GHashTable *expected, GError **error)
{
    Candidate best = {0};
    g_autoptr(GError) failure = NULL;
    for (const char *delimiter = DELIMITERS; *delimiter; delimiter++) {
        /* A wrong delimiter can make quotes look misplaced, so a failure counts only if all else fails. */
        g_clear_error(&failure);
        if (!try_delimiter(input, *delimiter, expected, &best, &failure))
            break;
    }
    g_autoptr(CsvHeader) header = best.header;
    if (!header && failure) {
        g_propagate_error(error, g_steal_pointer(&failure));
    } else if (!header) {
        error_set(error, DAYBOOK_ERROR_INPUT, "%s is empty: it has no header", input->name);
        error_hint(error, "run `daybook refresh` again when the file is complete");
    } else if (header->names->len > MOST_COLUMNS) {
        error_set(error, DAYBOOK_ERROR_INPUT, "%s has more than %d columns", input->name, MOST_COLUMNS);
    } else if (make_distinct(header, input, expected, error)) {
        return g_steal_pointer(&header);
    }
    return NULL;
}

/* The first rows of a file that is said to have no header, each as if it were one. */
static GPtrArray *read_first_rows(const Input *input, char delimiter)
{
    GPtrArray *rows = g_ptr_array_new_with_free_func((GDestroyNotify)csv_header_free);
    g_autoptr(CsvReader) reader = csv_open(input, delimiter, NULL);
    for (const CsvRecord *record; reader && rows->len < ROWS_SEARCHED && (record = csv_next(reader, NULL));)
        g_ptr_array_add(rows, header_of(record, csv_delimiter(reader)));
    return rows;
}

/* By the delimiter that splits most of them in `width`, or else that splits most of them. */
static GPtrArray *split_first_rows(const Input *input, guint width)
{
    GPtrArray *best = NULL;
    guint best_score = 0;
    for (const char *delimiter = DELIMITERS; *delimiter; delimiter++) {
        g_autoptr(GPtrArray) rows = read_first_rows(input, *delimiter);
        guint score = 0;
        for (guint i = 0; i < rows->len; i++) {
            const CsvHeader *row = rows->pdata[i];
            score += row->names->len >= width && row->n_named <= width ? ROWS_SEARCHED + 2
                                                                       : 1 + (row->names->len > 1);
        }
        if (score > best_score) {
            g_clear_pointer(&best, g_ptr_array_unref);
            best = g_steal_pointer(&rows);
            best_score = score;
        }
    }
    return best;
}

static bool has_digit(const CsvHeader *row)
{
    for (guint i = 0; i < row->n_named; i++)
        if (strpbrk(row->names->pdata[i], "0123456789"))
            return true;
    return false;
}

/* As a header with other names than those stated does. */
static bool begins_with_only_words(const GPtrArray *rows)
{
    for (guint i = 1; i < rows->len; i++)
        if (!has_digit(rows->pdata[i]))
            return false;
    return rows->len > 2 && !has_digit(rows->pdata[0]);
}

/* One cell of words, above rows that all have more. */
static bool begins_with_title(const GPtrArray *rows)
{
    const CsvHeader *first = rows->pdata[0];
    if (first->n_named != 1 || rows->len < 2 || ((const CsvHeader *)rows->pdata[rows->len - 1])->n_named < 2)
        return false;
    return strchr(first->names->pdata[0], ' ') || !has_digit(first);
}

static bool refuse_stated(const Input *input, int64_t line, const char *what, GError **error)
{
    g_autoptr(GString) place = g_string_new(NULL);
    input_append_place(place, input->name, line);
    error_set(error, DAYBOOK_ERROR_INPUT, "%s looks like %s, but `header` says that the file has only rows",
              place->str, what);
    return error_hint(error, "remove that line, or `header` and let `rename` map the file's own names");
}

/* A file that begins with just the stated names has its own header after all. */
static CsvHeader *find_stated(const Input *input, const GPtrArray *names, GError **error)
{
    g_autoptr(GHashTable) stated = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < names->len; i++)
        g_hash_table_add(stated, header_key(names->pdata[i]));
    g_autoptr(GPtrArray) rows = split_first_rows(input, names->len);
    if (!rows || count_matches(rows->pdata[0], stated) == names->len)
        return find_best(input, stated, error);
    for (guint i = 0; i < rows->len; i++) {
        const CsvHeader *row = rows->pdata[i];
        if (count_matches(row, stated) > (i ? 1 : 0)) {
            refuse_stated(input, row->line, "a header", error);
            return NULL;
        }
    }
    const CsvHeader *first = rows->pdata[0];
    if (begins_with_title(rows) || begins_with_only_words(rows)) {
        refuse_stated(input, first->line, first->n_named == 1 ? "a title" : "a header", error);
        return NULL;
    }
    g_autoptr(CsvHeader) header = header_new(first->delimiter, 0);
    for (guint i = 0; i < names->len; i++)
        g_ptr_array_add(header->names, g_strdup(names->pdata[i]));
    header->n_named = names->len;
    return make_distinct(header, input, stated, error) ? g_steal_pointer(&header) : NULL;
}

CsvHeader *csv_header_find(const Input *input, GHashTable *expected, GError **error)
{
    const GPtrArray *names = input->notation ? input->notation->header : NULL;
    return names ? find_stated(input, names, error) : find_best(input, expected, error);
}
