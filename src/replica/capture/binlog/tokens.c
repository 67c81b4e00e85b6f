#include "replica/capture/binlog/tokens.h"

static void sql_token_clear(void *token)
{
    g_free(((SqlToken *)token)->text);
}

static bool skip_prefix(Bytes *text, const char *prefix)
{
    size_t length = strlen(prefix);
    if (text->left < length || memcmp(text->at, prefix, length) != 0)
        return false;
    bytes_take(text, length);
    return true;
}

static void skip_past(Bytes *text, const char *end)
{
    while (text->left && !skip_prefix(text, end))
        bytes_byte(text);
}

/* A comment with an exclamation mark is code. A server that does not run one logs it without the mark. */
static bool skip_blank(Bytes *text)
{
    if (skip_prefix(text, "/*!") || skip_prefix(text, "/*M!")) {
        while (text->left && g_ascii_isdigit(*text->at))
            bytes_byte(text);
    } else if (skip_prefix(text, "/*")) {
        skip_past(text, "*/");
    } else if (skip_prefix(text, "#") || (text->left > 2 && text->at[2] <= ' ' && skip_prefix(text, "--"))) {
        skip_past(text, "\n");
    } else if (*text->at <= ' ') {
        bytes_byte(text);
    } else {
        return skip_prefix(text, "*/");
    }
    return true;
}

static char *take_quoted(Bytes *text, bool has_escapes)
{
    GString *inside = g_string_new(NULL);
    const char quote[] = {(char)bytes_byte(text), '\0'};
    while (text->left) {
        char byte = (char)bytes_byte(text);
        if (byte == *quote && !skip_prefix(text, quote))
            break;
        g_string_append_c(inside, byte == '\\' && has_escapes ? (char)bytes_byte(text) : byte);
    }
    return g_string_free(inside, false);
}

static bool is_in_word(uint8_t byte)
{
    return g_ascii_isalnum(byte) || byte == '_' || byte == '$' || byte >= 0x80;
}

static SqlToken take_token(const LoggedSql *sql, Bytes *text)
{
    uint8_t first = *text->at;
    if (first == '`' || (first == '"' && sql->has_ansi_quotes))
        return (SqlToken){SQL_QUOTED_NAME, take_quoted(text, false)};
    if (first == '\'' || first == '"')
        return (SqlToken){SQL_STRING, take_quoted(text, sql->has_escapes)};
    size_t length = 1;
    while (is_in_word(first) && length < text->left && is_in_word(text->at[length]))
        length++;
    return (SqlToken){SQL_BARE, g_strndup((const char *)bytes_take(text, length).at, length)};
}

GArray *sql_tokens_read(const LoggedSql *sql, size_t most)
{
    GArray *tokens = g_array_new(false, false, sizeof(SqlToken));
    g_array_set_clear_func(tokens, sql_token_clear);
    for (Bytes text = bytes_of(sql->text, sql->length); text.left && tokens->len < most;) {
        if (skip_blank(&text))
            continue;
        SqlToken token = take_token(sql, &text);
        g_autofree char *raw = token.text;
        token.text = g_utf8_make_valid(raw, -1);
        g_array_append_val(tokens, token);
    }
    return tokens;
}

bool sql_token_is(const GArray *tokens, size_t at, const char *words)
{
    if (at >= tokens->len || SQL_TOKEN(tokens, at)->kind != SQL_BARE)
        return false;
    const char *text = SQL_TOKEN(tokens, at)->text;
    for (size_t length = 0; *words; words += length + (words[length] == ' ')) {
        length = strcspn(words, " ");
        if (g_ascii_strncasecmp(text, words, length) == 0 && !text[length])
            return true;
    }
    return false;
}
