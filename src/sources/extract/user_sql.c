#include "sources/extract/user_sql.h"

typedef enum {
    TOKEN_END,
    TOKEN_WORD,
    TOKEN_PARAMETER, /* with its colon */
    TOKEN_OTHER,
} TokenKind;

typedef struct {
    TokenKind kind;
    const char *start, *end;
} Token;

static bool is_in_word(char symbol)
{
    return g_ascii_isalnum(symbol) || symbol == '_' || (unsigned char)symbol >= 0x80;
}

static const char *skip_word(const char *at)
{
    while (is_in_word(*at))
        at++;
    return at;
}

static const char *skip_past(const char *at, const char *closing)
{
    const char *found = strstr(at, closing);
    return found ? found + strlen(closing) : at + strlen(at);
}

static const char *skip_space(const Dialect *dialect, const char *at)
{
    for (;;) {
        if (g_ascii_isspace(*at))
            at++;
        else if (g_str_has_prefix(at, "--") || (*at == '#' && dialect->hash_comments))
            at = skip_past(at, "\n");
        else if (g_str_has_prefix(at, "/*"))
            at = skip_past(at + 2, "*/");
        else
            return at;
    }
}

static const char *skip_quoted(const char *at, char closing, bool has_escapes)
{
    for (at++; *at; at++) {
        if (*at == closing && at[1] != closing)
            return at + 1;
        at += at[1] && (*at == closing || (*at == '\\' && has_escapes));
    }
    return at;
}

/* NULL unless a string or a quoted name starts here. */
static const char *skip_literal(const Dialect *dialect, const char *at)
{
    if (*at == '\'' || *at == '"')
        return skip_quoted(at, *at, dialect->backslash_escapes);
    if (*at == dialect->quote[0] || (*at == '`' && !dialect->dollar_quotes))
        return skip_quoted(at, *at == '`' ? *at : dialect->quote[1], false);
    /* SQLite and SQL Server take [names] as well as their own quotes. */
    if (!dialect->dollar_quotes)
        return *at == '[' ? skip_quoted(at, ']', false) : NULL;
    if (g_ascii_tolower(*at) == 'e' && at[1] == '\'')
        return skip_quoted(at + 1, '\'', true);
    const char *tag_end = *at == '$' ? skip_word(at + 1) : "";
    g_autofree char *tag = *tag_end == '$' ? g_strndup(at, (size_t)(tag_end + 1 - at)) : NULL;
    return tag ? skip_past(tag_end + 1, tag) : NULL;
}

/* `at` is the end of the token before. A colon that follows a number or a name is part of a slice, a[1:n]. */
static Token next_token(const Dialect *dialect, const char *text, const char *at)
{
    at = skip_space(dialect, at);
    if (!*at)
        return (Token){TOKEN_END, at, at};
    const char *literal_end = skip_literal(dialect, at);
    if (literal_end)
        return (Token){TOKEN_OTHER, at, literal_end};
    if (is_in_word(*at))
        return (Token){TOKEN_WORD, at, skip_word(at)};
    if (*at == ':' && (g_ascii_isalpha(at[1]) || at[1] == '_') && (at == text || !is_in_word(at[-1])))
        return (Token){TOKEN_PARAMETER, at, skip_word(at + 1)};
    return (Token){TOKEN_OTHER, at, at + 1 + g_str_has_prefix(at, "::")};
}

/* Moves a token that starts as zeros along the text. False at its end. */
static bool advance(Token *token, const Dialect *dialect, const char *text)
{
    *token = next_token(dialect, text, token->end ? token->end : text);
    return token->kind != TOKEN_END;
}

static bool is_spelled(const char *start, const char *end, const char *word)
{
    return strlen(word) == (size_t)(end - start) && g_ascii_strncasecmp(start, word, strlen(word)) == 0;
}

static const char *find_word(Token token, const char *const *words)
{
    while (*words && !is_spelled(token.start, token.end, *words))
        words++;
    return *words;
}

static const char *find_unsteady(Token token, Token next)
{
    static const char *const alone[] = {"LIMIT", "OFFSET",      "ROWNUM", "TABLESAMPLE",
                                        "OVER",  "DBMS_RANDOM", NULL};
    static const char *const calls[] = {"TOP",   "SAMPLE", "RANDOM",          "RAND",
                                        "NEWID", "UUID",   "GEN_RANDOM_UUID", NULL};
    if (find_word(token, calls) && (*next.start == '(' || g_ascii_isdigit(*next.start)))
        return find_word(token, calls);
    if (is_spelled(token.start, token.end, "FETCH") &&
        find_word(next, (const char *const[]){"FIRST", "NEXT", NULL}))
        return "FETCH FIRST";
    if (is_spelled(token.start, token.end, "DISTINCT") && is_spelled(next.start, next.end, "ON"))
        return "DISTINCT ON";
    return find_word(token, alone);
}

SqlTraits db_sql_traits(const Dialect *dialect, const char *text)
{
    static const char *const gathering[] = {"GROUP",  "DISTINCT", "UNION", "INTERSECT",
                                            "EXCEPT", "WITH",     NULL};
    SqlTraits traits = {.is_plain = true};
    int depth = 0;
    for (Token token = {0}; advance(&token, dialect, text);) {
        depth += (*token.start == '(') - (*token.start == ')');
        traits.is_ordered |= depth == 0 && is_spelled(token.start, token.end, "ORDER");
        traits.is_limited |= depth == 0 && find_word(token, (const char *const[]){"LIMIT", "FETCH", NULL});
        traits.is_plain &= !find_word(token, gathering);
        if (!traits.unsteady)
            traits.unsteady = find_unsteady(token, next_token(dialect, text, token.end));
    }
    return traits;
}

static bool is_parameter(Token token, const char *name)
{
    return token.kind == TOKEN_PARAMETER && is_spelled(token.start + 1, token.end, name);
}

bool db_sql_mentions(const Db *db, const char *text, const char *parameter)
{
    for (Token token = {0}; advance(&token, &db->dialect, text);)
        if (is_parameter(token, parameter))
            return true;
    return false;
}

static bool add_parameter(DbSql *sql, Db *db, Token token, const Parameter *parameters, size_t count,
                          GError **error)
{
    for (size_t i = 0; i < count; i++) {
        const char *text = parameters[i].text;
        if (!is_parameter(token, parameters[i].name))
            continue;
        db_sql_add_value(sql, db, date_parse(text, strlen(text), &(Date){0}) ? DB_DATE : DB_TEXT, text);
        return true;
    }
    return error_set(error, DAYBOOK_ERROR_QUERY, "the query has the parameter %.*s, which has no value",
                     (int)(token.end - token.start), token.start);
}

/* The text is to go inside brackets, so it loses the semicolons and comments at its end. */
DbSql *db_sql_of_user(Db *db, const char *text, const Parameter *parameters, size_t count, GError **error)
{
    g_autoptr(DbSql) sql = db_sql_new("");
    sql->is_users = true;
    const char *copied = text, *end = text;
    bool has_ended = false;
    for (Token token = {0}; advance(&token, &db->dialect, text);) {
        if (*token.start == ';') {
            has_ended = true;
            continue;
        }
        if (has_ended) {
            error_set(error, DAYBOOK_ERROR_QUERY, "the SQL has more than one statement");
            return NULL;
        }
        end = token.end;
        if (token.kind != TOKEN_PARAMETER)
            continue;
        g_string_append_len(sql->text, copied, token.start - copied);
        copied = end;
        if (!add_parameter(sql, db, token, parameters, count, error))
            return NULL;
    }
    if (end == text) {
        error_set(error, DAYBOOK_ERROR_QUERY, "the SQL is empty");
        return NULL;
    }
    g_string_append_len(sql->text, copied, end - copied);
    return g_steal_pointer(&sql);
}
