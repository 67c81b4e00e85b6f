/* How the files of a feed or a lookup are written. */
#include "model/names.h"
#include "model/sections.h"

#include <string.h>

typedef struct {
    const CubeModel *cube;
    Notation *notation;
    const char *column; /* whose markers are being read, or NULL */
} NotationReader;

/* A year, a month and a day, once each and in any order. What follows them is the time of day. */
static bool is_date_format(const char *format)
{
    g_autofree char *upper = g_ascii_strup(format, -1);
    g_auto(GStrv) parts = g_regex_split_simple(
        "^(YYYY|YY|M{1,4}|DD?)[^[:alnum:]]*((?1))[^[:alnum:]]*((?1))(?:[ T].*)?$", upper, 0, 0);
    return g_strv_length(parts) > 3 && *parts[1] != *parts[2] && *parts[2] != *parts[3] &&
           *parts[1] != *parts[3];
}

static bool read_date_format(const Node *node, char **date_format, GError **error)
{
    if (!node_copy_text(node, "date_format", date_format, error))
        return false;
    const char *format = *date_format;
    if (!format || is_date_format(format))
        return true;
    mistake(error, node_get(node, "date_format")->line, "%s is not a date format", quoted(format).text);
    return error_hint(error, "put YYYY, MM and DD in the file's order, as in DD/MM/YYYY");
}

static bool read_encoding(const Node *node, char **encoding, GError **error)
{
    if (!node_copy_text(node, "encoding", encoding, error))
        return false;
    if (!*encoding)
        return true;
    /* After a slash, iconv takes orders to drop or replace what it cannot read. */
    g_autofree char *nothing =
        strchr(*encoding, '/') ? NULL : g_convert("", 0, "UTF-8", *encoding, NULL, NULL, NULL);
    if (nothing)
        return true;
    mistake(error, node_get(node, "encoding")->line, "%s is not an encoding", quoted(*encoding).text);
    return error_hint(error, "use a name that `iconv --list` shows, such as windows-1252 or windows-1251");
}

static bool read_decimal(const Node *node, char *decimal, GError **error)
{
    int choice = node ? node_choose(node, WORDS("point", "comma", ".", ","), error) : 0;
    if (node && choice >= 0)
        *decimal = choice % 2 ? ',' : '.';
    return choice >= 0;
}

/* YAML would take NULL for no value, but here it is the word that a file has. */
static const char *word_of(const Node *node, GError **error)
{
    return node->text && *node->text ? node->text : node_text(node, error);
}

static bool read_marker(const Node *node, void *data, GError **error)
{
    NotationReader *reader = data;
    const char *text = word_of(node, error);
    if (text)
        notation_add_blank(reader->notation, reader->column, text);
    return text != NULL;
}

static bool read_column_markers(const Node *node, void *data, GError **error)
{
    NotationReader *reader = data;
    const CubeModel *cube = reader->cube;
    const Column *column =
        column_named(cube, &(Node){NODE_TEXT, node->key, node->line, .text = node->key}, error);
    if (!column)
        return false;
    if (column->sql)
        return mistake(error, node->line, "%s is a derived column, which no file has",
                       quoted(column->name).text);
    if (column == cube->date || g_ptr_array_find(cube->key, column, NULL))
        return mistake(error, node->line, "%s is the cube's %s, which cannot be blank",
                       quoted(column->name).text, column == cube->date ? "date" : "key");
    reader->column = column->name;
    return node_each_item(node, read_marker, reader, error);
}

static bool read_blanks(NotationReader *reader, const Node *owner, GError **error)
{
    for (size_t i = 0; i < owner->n_children; i++) {
        const Node *node = owner->children[i];
        if (g_str_equal(node->key, "blanks"))
            return node->kind == NODE_MAP ? node_each_entry(node, read_column_markers, reader, error)
                                          : node_each_item(node, read_marker, reader, error);
    }
    return true;
}

static bool read_header_name(const Node *node, void *data, GError **error)
{
    GPtrArray *header = data;
    const char *name = word_of(node, error);
    if (!name)
        return false;
    if (g_ptr_array_find_with_equal_func(header, name, g_str_equal, NULL))
        return mistake(error, node->line, "\"header\" names %s twice", quoted(name).text);
    g_ptr_array_add(header, g_strdup(name));
    return true;
}

static bool read_header(const Node *node, GPtrArray **header, GError **error)
{
    if (!node)
        return true;
    if (node->kind != NODE_LIST) {
        mistake(error, node->line, "\"header\" is a list of names, for files that have no header");
        return error_hint(error, "name every column in the files' order, as in [id, branch, amount]");
    }
    *header = g_ptr_array_new_with_free_func(g_free);
    return node_each_item(node, read_header_name, *header, error);
}

static bool check_has_files(const Node *node, GError **error)
{
    static const char *const keys[] = {"encoding", "sheet", "decimal", "blanks", "header"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys) && !node_get(node, "files"); i++)
        if (node_get(node, keys[i]))
            return mistake(error, node_get(node, keys[i])->line, "\"%s\" goes only with \"files\"", keys[i]);
    return true;
}

bool read_notation(const CubeModel *cube, const Node *node, Notation *notation, GError **error)
{
    return check_has_files(node, error) && read_date_format(node, &notation->date_format, error) &&
           read_encoding(node, &notation->encoding, error) &&
           node_copy_text(node, "sheet", &notation->sheet, error) &&
           read_decimal(node_get(node, "decimal"), &notation->decimal, error) &&
           read_blanks(&(NotationReader){cube, notation, NULL}, node, error) &&
           read_header(node_get(node, "header"), &notation->header, error);
}
