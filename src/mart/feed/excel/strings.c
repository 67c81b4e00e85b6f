#include "mart/feed/excel/strings.h"

enum {
    MOST_BYTES = 1 << 30
};

struct ExcelStrings {
    const ExcelBook *book;
    char *path;
    ExcelPart *part; /* once a string is needed */
    GString *all;    /* each ends in NUL */
    GArray *starts;  /* of guint32 */
    GString *runs;   /* of the string being read */
    bool in_phonetic;
};

static void on_start(void *data, ExcelPart *part, const char *name, G_GNUC_UNUSED const char **attributes)
{
    ExcelStrings *strings = data;
    if (g_str_equal(name, "t") && !strings->in_phonetic)
        excel_part_collect(part, strings->runs);
    strings->in_phonetic |= g_str_equal(name, "rPh");
}

static void on_end(void *data, ExcelPart *part, const char *name)
{
    ExcelStrings *strings = data;
    strings->in_phonetic &= !g_str_equal(name, "rPh");
    if (!g_str_equal(name, "si"))
        return;
    guint32 start = (guint32)strings->all->len;
    g_array_append_val(strings->starts, start);
    excel_spell_text(strings->all, strings->runs->str);
    g_string_append_c(strings->all, '\0');
    g_string_truncate(strings->runs, 0);
    if (strings->all->len + strings->starts->len * sizeof start > MOST_BYTES)
        excel_part_refuse(part, "its shared strings take more than 1 GB");
    else
        excel_part_pause(part);
}

ExcelStrings *excel_strings_new(const ExcelBook *book, const char *path)
{
    ExcelStrings *strings = g_new(ExcelStrings, 1);
    *strings =
        (ExcelStrings){book, g_strdup(path), .all = g_string_new(NULL),
                       .starts = g_array_new(false, false, sizeof(guint32)), .runs = g_string_new(NULL)};
    return strings;
}

void excel_strings_free(ExcelStrings *strings)
{
    g_clear_pointer(&strings->part, excel_part_close);
    g_free(strings->path);
    g_string_free(strings->all, true);
    g_string_free(strings->runs, true);
    g_array_unref(strings->starts);
    g_free(strings);
}

static bool read_through(ExcelStrings *strings, guint64 index, GError **error)
{
    while (strings->part && index >= strings->starts->len && !excel_part_has_ended(strings->part))
        if (!excel_part_run(strings->part, error))
            return false;
    return true;
}

bool excel_strings_append(ExcelStrings *strings, const char *number, GString *out, GError **error)
{
    const ExcelBook *book = strings->book;
    if (strings->path && !strings->part) {
        strings->part = excel_part_open(book->input, book->zip, strings->path,
                                        (ExcelHandlers){on_start, on_end}, strings, error);
        if (!strings->part)
            return false;
    }
    char *end;
    guint64 index = g_ascii_strtoull(number, &end, 10);
    if (!read_through(strings, index, error))
        return false;
    if (*end || index >= strings->starts->len)
        return excel_damaged(book->input, "a cell names a shared string that is not there", error);
    g_string_append(out, strings->all->str + g_array_index(strings->starts, guint32, index));
    return true;
}

bool excel_strings_verify(ExcelStrings *strings, GError **error)
{
    return read_through(strings, G_MAXUINT64, error);
}
