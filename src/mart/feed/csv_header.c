#include "mart/feed/csv_header.h"

#include "mart/schema.h"

#include <string.h>

enum {
    ROWS_SEARCHED = 30,
    MOST_COLUMNS = 16384, /* as in a spreadsheet */
};

typedef struct {
    CsvHeader *header;
    guint matches;
} Candidate;

char *header_key(const char *name)
{
    g_autofree char *normal = g_utf8_normalize(name, -1, G_NORMALIZE_NFKC);
    char *key = g_utf8_casefold(normal ? normal : "", -1);
    char *end = key;
    for (const char *at = key; *at; at++)
        if (!g_ascii_isspace(*at) && !strchr("_-.", *at))
            *end++ = *at;
    *end = '\0';
    return key;
}

void csv_header_free(CsvHeader *header)
{
    g_ptr_array_unref(header->names);
    g_free(header);
}

static CsvHeader *header_of(const CsvRecord *record, char delimiter)
{
    CsvHeader *header = g_new(CsvHeader, 1);
    *header = (CsvHeader){delimiter, record->line, g_ptr_array_new_with_free_func(g_free), 0};
    for (size_t i = 0; i < MIN(record->n_cells, MOST_COLUMNS + 1); i++) {
        const CsvCell *cell = &record->cells[i];
        g_ptr_array_add(header->names, g_strstrip(g_utf8_make_valid(cell->text, (gssize)cell->length)));
        if (cell->length)
            header->n_named = i + 1;
    }
    return header;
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
        g_autoptr(CsvHeader) header = header_of(record, delimiter);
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
                error_set(error, DAYBOOK_ERROR_INPUT,
                          "%s, line %" G_GINT64_FORMAT ": two columns are named %s", input->name,
                          header->line, *name);
                return error_hint(error, "remove or rename one of them");
            }
            g_autofree char *taken = *name;
            *name = g_strdup_printf("%s(%u)", taken, i + 1);
        }
    }
    return true;
}

CsvHeader *csv_header_find(const Input *input, GHashTable *expected, GError **error)
{
    Candidate best = {0};
    g_autoptr(GError) failure = NULL;
    for (const char *delimiter = ",;\t|"; *delimiter; delimiter++) {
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
