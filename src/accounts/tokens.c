#include "accounts/tokens.h"

#include "accounts/listing.h"

#define LONGEST_LABEL 200

static json_t *describe(int64_t id, const char *user, const char *label)
{
    return json_pack("{sIssss?}", "token", (json_int_t)id, "user", user, "label", label);
}

bool tokens_add(Catalog *catalog, Actor actor, const char *user, const char *label, Token *token,
                GError **error)
{
    if (label && (!g_utf8_validate(label, -1, NULL) || g_utf8_strlen(label, -1) > LONGEST_LABEL))
        return error_set(error, DAYBOOK_ERROR_USAGE, "a label is a text of at most %d characters",
                         LONGEST_LABEL);
    token->secret = secret_new();
    Secret hash = secret_hash(token->secret.text);
    g_autoptr(Transaction) transaction = catalog_begin_write(catalog, error);
    g_autoptr(Account) account = transaction ? users_get(catalog, user, error) : NULL;
    return account &&
           catalog_integer(catalog, "INSERT INTO tokens (hash, user, label) VALUES (?, ?, ?) RETURNING id",
                           BIND(TEXT(hash.text), TEXT(account->user->name), TEXT(label)), &token->id,
                           error) &&
           audit_record(catalog, actor, AUDIT_TOKEN_ADDED, NULL,
                        describe(token->id, account->user->name, label), error) &&
           transaction_commit(transaction, error);
}

static json_t *delete_token(Catalog *catalog, const char *id, GError **error)
{
    g_auto(Rows) rows =
        catalog_rows(catalog, "DELETE FROM tokens WHERE id = ? RETURNING id, user, label", BIND(TEXT(id)));
    json_t *token =
        rows_next(&rows) ? describe(rows_integer(&rows, 0), rows_text(&rows, 1), rows_text(&rows, 2)) : NULL;
    if (rows_finish(&rows, error) && !token) {
        /* The id is not repeated, since it may be the token itself. */
        error_set(error, DAYBOOK_ERROR_UNKNOWN, "there is no token with that id");
        error_hint(error, "`daybook user tokens` lists the ids");
    }
    return token;
}

bool tokens_revoke(Catalog *catalog, Actor actor, const char *id, GError **error)
{
    g_autoptr(Transaction) transaction = catalog_begin_write(catalog, error);
    json_t *token = transaction ? delete_token(catalog, id, error) : NULL;
    return token && audit_record(catalog, actor, AUDIT_TOKEN_REVOKED, NULL, token, error) &&
           transaction_commit(transaction, error);
}

Table *tokens_list(Catalog *catalog, const char *user, GError **error)
{
    g_autoptr(Account) account = user ? users_get(catalog, user, error) : NULL;
    if (user && !account)
        return NULL;
    return listing(catalog,
                   "SELECT id, user, label, created FROM tokens WHERE ?1 IS NULL OR user = ?1 ORDER BY id",
                   BIND(TEXT(account ? account->user->name : NULL)),
                   (const TypeKind[]){TYPE_INTEGER, TYPE_TEXT, TYPE_TEXT, TYPE_TIMESTAMP}, error);
}

bool tokens_find(Catalog *catalog, const char *hash, Account **account, GError **error)
{
    g_auto(Rows) rows = catalog_rows(
        catalog, "SELECT " ACCOUNT_COLUMNS " FROM tokens JOIN users ON name = user WHERE hash = ?",
        BIND(TEXT(hash)));
    *account = rows_next(&rows) ? account_from_row(&rows) : NULL;
    return rows_finish(&rows, error);
}
