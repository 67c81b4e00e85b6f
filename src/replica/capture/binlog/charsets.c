#include "replica/capture/binlog/charsets.h"

#include "replica/capture/binlog/server.h"

/* How the first bytes of a character tell its length. */
typedef enum {
    WIDTH_KEPT, /* it needs no conversion */
    WIDTH_ONE,
    WIDTH_TWO,
    WIDTH_FOUR,
    WIDTH_UTF16,
    WIDTH_UTF16LE,
    WIDTH_DOUBLE_BYTE,
    WIDTH_SHIFT_JIS,
    WIDTH_EUC_JP,
    WIDTH_GB18030,
} Width;

static const struct {
    const char *name;
    Width width;
} WIDTHS[] = {
    {"binary", WIDTH_KEPT},        {"utf8mb4", WIDTH_KEPT},    {"utf8mb3", WIDTH_KEPT},
    {"utf8", WIDTH_KEPT},          {"ucs2", WIDTH_TWO},        {"utf32", WIDTH_FOUR},
    {"utf16", WIDTH_UTF16},        {"utf16le", WIDTH_UTF16LE}, {"big5", WIDTH_DOUBLE_BYTE},
    {"gb2312", WIDTH_DOUBLE_BYTE}, {"gbk", WIDTH_DOUBLE_BYTE}, {"euckr", WIDTH_DOUBLE_BYTE},
    {"sjis", WIDTH_SHIFT_JIS},     {"cp932", WIDTH_SHIFT_JIS}, {"ujis", WIDTH_EUC_JP},
    {"eucjpms", WIDTH_EUC_JP},     {"gb18030", WIDTH_GB18030},
};

typedef struct {
    char text[4];
    uint8_t length; /* 0 until the server was asked */
} Letter;

struct Charset {
    const Db *db;
    char *name;
    Width width;
    Letter bytes[256];
    GHashTable *letters; /* the longer ones, by their bytes as a number */
};

struct Charsets {
    const Db *db;
    GHashTable *by_collation;
};

static void charset_free(void *data)
{
    Charset *charset = data;
    g_hash_table_unref(charset->letters);
    g_free(charset->name);
    g_free(charset);
}

Charsets *charsets_new(const Db *db)
{
    Charsets *charsets = g_new(Charsets, 1);
    *charsets = (Charsets){db, g_hash_table_new_full(NULL, NULL, NULL, charset_free)};
    return charsets;
}

void charsets_free(Charsets *charsets)
{
    g_hash_table_unref(charsets->by_collation);
    g_free(charsets);
}

static char *ask_name(const Db *db, unsigned collation, GError **error)
{
    /* From 10.10, MariaDB has collations with another number for each character set. */
    bool has_shared = binlog_is_mariadb(db) && mysql_get_server_version(mysql_db_handle(db)) >= 101000;
    g_autofree char *name =
        binlog_ask(db, error, "SELECT CHARACTER_SET_NAME FROM information_schema.%s WHERE ID = %u",
                   has_shared ? "COLLATION_CHARACTER_SET_APPLICABILITY" : "COLLATIONS", collation);
    if (!name || *name)
        return g_steal_pointer(&name);
    db_fail(db, error, DAYBOOK_ERROR_DAMAGED, "the binlog has text of an unknown collation, %u", collation);
    return NULL;
}

Charset *charsets_find(Charsets *charsets, unsigned collation, GError **error)
{
    Charset *charset = g_hash_table_lookup(charsets->by_collation, GUINT_TO_POINTER(collation));
    char *name = charset ? NULL : ask_name(charsets->db, collation, error);
    if (!name)
        return charset;
    charset = g_new(Charset, 1);
    *charset = (Charset){.db = charsets->db,
                         .name = name,
                         .width = WIDTH_ONE,
                         .letters = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    for (size_t i = 0; i < G_N_ELEMENTS(WIDTHS); i++)
        if (g_str_equal(name, WIDTHS[i].name))
            charset->width = WIDTHS[i].width;
    g_hash_table_insert(charsets->by_collation, GUINT_TO_POINTER(collation), charset);
    return charset;
}

bool charset_is_binary(const Charset *charset)
{
    return g_str_equal(charset->name, "binary");
}

static size_t width_of_first(Width width, Bytes text)
{
    unsigned first = bytes_byte(&text), second = bytes_byte(&text);
    switch (width) {
    case WIDTH_TWO:
        return 2;
    case WIDTH_FOUR:
        return 4;
    case WIDTH_UTF16:
    case WIDTH_UTF16LE:
        return ((width == WIDTH_UTF16 ? first : second) & 0xfc) == 0xd8 ? 4 : 2;
    case WIDTH_DOUBLE_BYTE:
        return first > 0x80 ? 2 : 1;
    case WIDTH_SHIFT_JIS:
        return (first > 0x80 && first < 0xa0) || first >= 0xe0 ? 2 : 1;
    case WIDTH_EUC_JP:
        return first == 0x8f ? 3 : first > 0x80 ? 2 : 1;
    case WIDTH_GB18030:
        return first <= 0x80 ? 1 : g_ascii_isdigit(second) ? 4 : 2;
    default:
        return 1;
    }
}

static Letter *letter_of(Charset *charset, unsigned code, size_t width)
{
    if (width == 1)
        return &charset->bytes[code];
    Letter *letter = g_hash_table_lookup(charset->letters, GUINT_TO_POINTER(code));
    if (!letter) {
        letter = g_new0(Letter, 1);
        g_hash_table_insert(charset->letters, GUINT_TO_POINTER(code), letter);
    }
    return letter;
}

static bool ask_letter(const Charset *charset, unsigned code, size_t width, Letter *letter, GError **error)
{
    g_autofree char *hex = binlog_ask(
        charset->db, error, "SELECT IFNULL(HEX(CONVERT(CONVERT(X'%0*x' USING %s) USING utf8mb4)), '3F')",
        2 * (int)width, code, charset->name);
    for (const char *at = hex; at && at[0] && at[1] && letter->length < sizeof letter->text; at += 2)
        letter->text[letter->length++] =
            (char)(g_ascii_xdigit_value(at[0]) * 16 + g_ascii_xdigit_value(at[1]));
    return hex != NULL;
}

bool charset_append(Charset *charset, Bytes text, GString *out, GError **error)
{
    if (charset->width == WIDTH_KEPT) {
        bytes_append(out, text);
        return true;
    }
    while (text.left) {
        size_t width = width_of_first(charset->width, text);
        width = MIN(width, text.left);
        unsigned code = (unsigned)bytes_big(&text, width);
        Letter *letter = letter_of(charset, code, width);
        if (!letter->length && !ask_letter(charset, code, width, letter, error))
            return false;
        for (size_t i = 0; i < letter->length; i++)
            g_string_append_c(out, letter->text[i]);
    }
    return true;
}
