/* The words, names and signs of a statement, without its comments. */
#pragma once

#include "replica/capture/binlog/statement.h"

typedef struct {
    enum {
        SQL_BARE, /* a word, a number or a sign */
        SQL_QUOTED_NAME,
        SQL_STRING,
    } kind;
    char *text; /* without quotes */
} SqlToken;

/* An array of SqlToken: the first `most`. */
GArray *sql_tokens_read(const LoggedSql *sql, size_t most);
#define SQL_TOKEN(tokens, index) (&g_array_index(tokens, SqlToken, index))

/* Whether there is a bare token at that place, and it is in any case one of `words`, which have spaces
 * between them. */
bool sql_token_is(const GArray *tokens, size_t at, const char *words);
