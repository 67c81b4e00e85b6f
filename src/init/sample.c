#include "init/sample.h"

#include "init/name_hints.h"
#include "mart/feed/csv_header.h"

static void sample_column_free(void *data)
{
    SampleColumn *column = data;
    g_free(column->name);
    g_free(column->header);
    g_free(column->name_in_lookup);
    g_ptr_array_unref(column->values);
    g_hash_table_unref(column->codes_by_text);
    g_array_unref(column->codes);
    g_clear_pointer(&column->dates, g_array_unref);
    g_free(column);
}

Sample *sample_new(void)
{
    Sample *sample = g_new(Sample, 1);
    *sample = (Sample){g_ptr_array_new_with_free_func(sample_column_free),
                       g_array_new(false, false, sizeof(guint32)), .share = 1, .is_whole = true};
    return sample;
}

void sample_free(Sample *sample)
{
    g_ptr_array_unref(sample->columns);
    g_array_unref(sample->files);
    g_free(sample);
}

static bool has_name(const Sample *sample, const char *name)
{
    g_autofree char *key = header_key(name);
    for (guint i = 0; i < sample->columns->len; i++) {
        g_autofree char *other = header_key(((const SampleColumn *)sample->columns->pdata[i])->name);
        if (g_str_equal(key, other))
            return true;
    }
    return false;
}

SampleColumn *sample_column_from(const Sample *sample, SampleOrigin origin)
{
    for (guint i = 0; i < sample->columns->len; i++)
        if (((SampleColumn *)sample->columns->pdata[i])->origin == origin)
            return sample->columns->pdata[i];
    return NULL;
}

char *sample_free_name(const Sample *sample, const char *wanted)
{
    char *name = g_strdup(wanted);
    for (int number = 2; has_name(sample, name); number++) {
        g_free(name);
        name = g_strdup_printf("%s_%d", wanted, number);
    }
    return name;
}

SampleColumn *sample_add_column(Sample *sample, const char *header, SampleOrigin origin)
{
    g_autofree char *wanted = name_from_header(header);
    SampleColumn *column = g_new(SampleColumn, 1);
    *column = (SampleColumn){sample_free_name(sample, wanted),
                             g_strdup(header),
                             origin,
                             .values = g_ptr_array_new_with_free_func(g_free),
                             .codes_by_text = g_hash_table_new(g_str_hash, g_str_equal),
                             .codes = g_array_new(false, true, sizeof(guint32))};
    g_ptr_array_add(column->values, g_strdup(""));
    g_array_set_size(column->codes, sample_rows(sample));
    g_ptr_array_add(sample->columns, column);
    return column;
}

SampleColumn *sample_find(const Sample *sample, const char *header)
{
    g_autofree char *key = header_key(header);
    SampleColumn *by_name = NULL;
    for (guint i = 0; i < sample->columns->len; i++) {
        SampleColumn *column = sample->columns->pdata[i];
        g_autofree char *theirs = header_key(column->header);
        if (g_str_equal(key, theirs))
            return column;
        by_name = g_str_equal(column->name, header) ? column : by_name;
    }
    return by_name;
}

bool column_is_renamed(const SampleColumn *column)
{
    g_autofree char *theirs = header_key(column->header);
    g_autofree char *ours = header_key(column->name);
    return !g_str_equal(theirs, ours);
}

guint32 column_code(SampleColumn *column, const char *text, size_t length)
{
    if (length == 0)
        return NO_VALUE;
    /* A NUL would hide the rest, and is no more text than this byte is. */
    g_autofree char *value = memchr(text, 0, length) ? g_strdup("\xff") : g_strndup(text, length);
    guint32 code = GPOINTER_TO_UINT(g_hash_table_lookup(column->codes_by_text, value));
    if (code)
        return code;
    g_hash_table_insert(column->codes_by_text, value, GUINT_TO_POINTER(column->values->len));
    g_ptr_array_add(column->values, g_steal_pointer(&value));
    return column->values->len - 1;
}

void column_put(SampleColumn *column, const char *text, size_t length)
{
    guint32 code = column_code(column, text, length);
    g_array_append_val(column->codes, code);
}

static void set_rows(Sample *sample, guint rows)
{
    for (guint i = 0; i < sample->columns->len; i++)
        if (((SampleColumn *)sample->columns->pdata[i])->codes->len != rows)
            g_array_set_size(((SampleColumn *)sample->columns->pdata[i])->codes, rows);
}

void sample_end_row(Sample *sample, guint32 file)
{
    g_array_append_val(sample->files, file);
    set_rows(sample, sample_rows(sample));
}

void sample_drop_last_row(Sample *sample)
{
    g_array_set_size(sample->files, sample_rows(sample) - 1);
    set_rows(sample, sample_rows(sample));
}

void column_blank_out(SampleColumn *column, guint32 code)
{
    g_autoptr(GPtrArray) before = column->values;
    g_autofree guint32 *renumbered = g_new0(guint32, before->len);
    column->values = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(column->values, g_strdup(""));
    g_hash_table_remove_all(column->codes_by_text);
    column->has_blank = false;
    for (guint row = 0; row < column->codes->len; row++) {
        guint32 *cell = &g_array_index(column->codes, guint32, row);
        if (*cell != NO_VALUE && *cell != code && !renumbered[*cell]) {
            renumbered[*cell] = column->values->len;
            g_hash_table_insert(column->codes_by_text, before->pdata[*cell],
                                GUINT_TO_POINTER(column->values->len));
            g_ptr_array_add(column->values, g_steal_pointer(&before->pdata[*cell]));
        }
        *cell = renumbered[*cell];
        column->has_blank |= *cell == NO_VALUE;
    }
}

bool sample_is_unique(const Sample *sample, const GPtrArray *columns)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autofree uint64_t *hashes = g_new0(uint64_t, sample_rows(sample) + 1);
    for (guint row = 0; row < sample_rows(sample); row++) {
        for (guint i = 0; i < columns->len; i++)
            hashes[row] = hashes[row] * UINT64_C(0x9e3779b97f4a7c15) + column_at(columns->pdata[i], row) + 1;
        if (!g_hash_table_add(seen, &hashes[row]))
            return false;
    }
    return true;
}
