#include "mart/feed/excel/book.h"

#include "base/file.h"
#include "mart/feed/excel/strings.h"

#include <stdio.h>
#include <string.h>

#define ZIP_MAGIC "PK\x03\x04"
#define OLE_MAGIC "\xd0\xcf\x11\xe0"

enum {
    MOST_ENTRIES = 1 << 16 /* of sheets, links and styles */
};

typedef struct {
    ExcelBook *book;
    char *folder;       /* from which links lead */
    GHashTable *paths;  /* by the last word of a link's type, and a worksheet's by "#" and its id */
    GHashTable *custom; /* ExcelFormat by id */
    const char *list;   /* of styles, the one that is open */
} Contents;

static void contents_clear(Contents *contents)
{
    g_free(contents->folder);
    g_hash_table_unref(contents->paths);
    g_hash_table_unref(contents->custom);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Contents, contents_clear)

static bool starts_with(const Input *input, const char *magic)
{
    g_autoptr(FILE) file = fopen(input->path, "re");
    char start[4];
    return file && fread(start, sizeof start, 1, file) == 1 && memcmp(start, magic, sizeof start) == 0;
}

bool excel_is_book(const Input *input)
{
    return starts_with(input, ZIP_MAGIC) || starts_with(input, OLE_MAGIC);
}

static bool refuse_kind(const Input *input, const char *kind, GError **error)
{
    error_set(error, DAYBOOK_ERROR_INPUT, "%s is %s", input->name, kind);
    return error_hint(error, "save it as xlsx with no password, or as CSV");
}

static bool has_room(ExcelPart *part, guint count)
{
    if (count >= MOST_ENTRIES)
        excel_part_refuse(part, "it has more than 65,536 sheets or styles");
    return count < MOST_ENTRIES;
}

static void on_link(void *data, ExcelPart *part, G_GNUC_UNUSED const char *name, const char **attributes)
{
    Contents *contents = data;
    const char *id = excel_attribute(attributes, "Id"), *type = excel_attribute(attributes, "Type"),
               *target = excel_attribute(attributes, "Target");
    if (!id || !type || !target || !has_room(part, g_hash_table_size(contents->paths)))
        return;
    g_autofree char *path = g_canonicalize_filename(target, contents->folder);
    char *key = g_str_has_suffix(type, "/worksheet") ? g_strconcat("#", id, NULL) : g_path_get_basename(type);
    g_hash_table_insert(contents->paths, key, g_strdup(path + 1));
}

static bool is_set(const char **attributes, const char *name)
{
    const char *value = excel_attribute(attributes, name);
    return value && (g_str_equal(value, "1") || g_str_equal(value, "true"));
}

static void on_workbook(void *data, ExcelPart *part, const char *name, const char **attributes)
{
    Contents *contents = data;
    contents->book->from_1904 |= is_set(attributes, "date1904");
    contents->book->awaits_calculation |= is_set(attributes, "fullCalcOnLoad");
    if (!g_str_equal(name, "sheet") || !has_room(part, contents->book->tabs->len))
        return;
    g_autofree char *key = g_strconcat("#", excel_attribute(attributes, "id"), NULL);
    const char *path = g_hash_table_lookup(contents->paths, key);
    const char *title = excel_attribute(attributes, "name"), *state = excel_attribute(attributes, "state");
    if (!path || !title)
        return;
    GString *spelled = g_string_new(NULL);
    excel_spell_text(spelled, title);
    ExcelTab tab = {g_string_free(spelled, false), g_strdup(path), state && !g_str_equal(state, "visible")};
    g_array_append_val(contents->book->tabs, tab);
}

static void on_style(void *data, ExcelPart *part, const char *name, const char **attributes)
{
    Contents *contents = data;
    const char *id = excel_attribute(attributes, "numFmtId");
    const char *code = excel_attribute(attributes, "formatCode");
    if (g_str_equal(name, "numFmts") || g_str_equal(name, "cellXfs")) {
        contents->list = g_str_equal(name, "numFmts") ? "numFmt" : "xf";
    } else if (g_strcmp0(name, contents->list) != 0) {
        return;
    } else if (id && code && has_room(part, g_hash_table_size(contents->custom))) {
        ExcelFormat format = excel_format_parse(code);
        g_hash_table_insert(contents->custom, g_strdup(id), g_memdup2(&format, sizeof format));
    } else if (g_str_equal(name, "xf") && has_room(part, contents->book->formats->len)) {
        const ExcelFormat *custom = id ? g_hash_table_lookup(contents->custom, id) : NULL;
        ExcelFormat format =
            custom ? *custom : excel_format_built_in(id ? g_ascii_strtoull(id, NULL, 10) : 0);
        g_array_append_val(contents->book->formats, format);
    }
}

static void on_style_end(void *data, G_GNUC_UNUSED ExcelPart *part, const char *name)
{
    if (g_str_equal(name, "numFmts") || g_str_equal(name, "cellXfs"))
        ((Contents *)data)->list = NULL;
}

static bool read_part(Contents *contents, const char *path, ExcelHandlers handlers, GError **error)
{
    const ExcelBook *book = contents->book;
    g_autoptr(ExcelPart) part = excel_part_open(book->input, book->zip, path, handlers, contents, error);
    return part && excel_part_run(part, error);
}

/* The links of the part at `path` or, if that is empty, of the package. */
static bool read_links(Contents *contents, const char *path, GError **error)
{
    const char *slash = strrchr(path, '/'), *base = slash ? slash + 1 : path;
    g_free(contents->folder);
    contents->folder = g_strdup_printf("/%.*s", (int)(base - path), path);
    g_autofree char *links = g_strdup_printf("%s_rels/%s.rels", contents->folder + 1, base);
    return read_part(contents, links, (ExcelHandlers){on_link, NULL}, error);
}

static bool read_contents(ExcelBook *book, GError **error)
{
    if (zip_name_locate(book->zip, "content.xml", 0) >= 0)
        return refuse_kind(book->input, "an OpenDocument file, such as .ods", error);
    if (zip_name_locate(book->zip, "_rels/.rels", ZIP_FL_NOCASE) < 0)
        return refuse_kind(book->input, "a zip archive, not a workbook", error);
    g_auto(Contents)
        contents = {book, .paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                    .custom = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    if (!read_links(&contents, "", error))
        return false;
    g_autofree char *workbook = g_strdup(g_hash_table_lookup(contents.paths, "officeDocument"));
    if (workbook && g_str_has_suffix(workbook, ".bin"))
        return refuse_kind(book->input, "a binary .xlsb workbook", error);
    if (workbook && !(read_links(&contents, workbook, error) &&
                      read_part(&contents, workbook, (ExcelHandlers){on_workbook, NULL}, error)))
        return false;
    if (!book->tabs->len)
        return refuse_kind(book->input, "a document with no worksheet", error);

    const char *styles = g_hash_table_lookup(contents.paths, "styles");
    book->strings = excel_strings_new(book, g_hash_table_lookup(contents.paths, "sharedStrings"));
    return !styles || read_part(&contents, styles, (ExcelHandlers){on_style, on_style_end}, error);
}

static bool open_zip(ExcelBook *book, GError **error)
{
    if (starts_with(book->input, OLE_MAGIC))
        return refuse_kind(book->input, "an old .xls workbook, or one that is encrypted", error);
    int code = 0;
    book->zip = zip_open(book->input->path, ZIP_RDONLY, &code);
    return book->zip || excel_damaged(book->input, "its zip directory cannot be read", error);
}

static void tab_clear(void *data)
{
    ExcelTab *tab = data;
    g_free(tab->name);
    g_free(tab->path);
}

ExcelBook *excel_book_open(const Input *input, GError **error)
{
    g_autoptr(ExcelBook) book = g_new(ExcelBook, 1);
    *book = (ExcelBook){input, .tabs = g_array_new(false, false, sizeof(ExcelTab)),
                        .formats = g_array_new(false, false, sizeof(ExcelFormat))};
    g_array_set_clear_func(book->tabs, tab_clear);
    return open_zip(book, error) && read_contents(book, error) ? g_steal_pointer(&book) : NULL;
}

void excel_book_close(ExcelBook *book)
{
    g_clear_pointer(&book->strings, excel_strings_free);
    g_clear_pointer(&book->zip, zip_discard);
    g_array_unref(book->tabs);
    g_array_unref(book->formats);
    g_free(book);
}
