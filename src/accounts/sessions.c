#include "accounts/sessions.h"

#define MOST_SESSIONS_OF_A_USER 100

static bool drop_old(Catalog *catalog, const SignIn *rules, const char *user, GError **error)
{
    return catalog_run(
        catalog,
        "DELETE FROM sessions WHERE seen < unixepoch() - ? OR started < unixepoch() - ?"
        " OR rowid IN (SELECT rowid FROM sessions WHERE user = ?"
        " ORDER BY seen DESC, rowid DESC LIMIT -1 OFFSET ?)",
        BIND(INTEGER(rules->idle), INTEGER(rules->lifetime), TEXT(user), INTEGER(MOST_SESSIONS_OF_A_USER)),
        error);
}

bool sessions_start(Catalog *catalog, const SignIn *rules, const Account *account, const char *client,
                    Secret *cookie, GError **error)
{
    const char *name = account->user->name;
    *cookie = secret_new();
    Secret hash = secret_hash(cookie->text);
    int64_t started;
    g_autoptr(Transaction) transaction = catalog_begin_write(catalog, error);
    if (!transaction ||
        !catalog_integer(catalog,
                         "INSERT INTO sessions (hash, user) SELECT ?, name FROM users"
                         " WHERE name = ? AND password IS ? AND entry IS ? RETURNING 1",
                         BIND(TEXT(hash.text), TEXT(name), TEXT(account->password), TEXT(account->entry)),
                         &started, error))
        return false;
    if (!started)
        return error_set(error, DAYBOOK_ERROR_DENIED, "the account has just been changed");
    return drop_old(catalog, rules, name, error) &&
           audit_record(catalog, (Actor){name, client}, AUDIT_SIGN_IN, NULL,
                        json_pack("{ss}", "by", account->entry ? "directory" : "password"), error) &&
           transaction_commit(transaction, error);
}

bool sessions_end(Catalog *catalog, Actor actor, const char *hash, GError **error)
{
    g_autoptr(Transaction) transaction = catalog_begin_write(catalog, error);
    return transaction &&
           catalog_run(catalog, "DELETE FROM sessions WHERE hash = ?", BIND(TEXT(hash)), error) &&
           audit_record(catalog, actor, AUDIT_SIGN_OUT, NULL, NULL, error) &&
           transaction_commit(transaction, error);
}

bool sessions_find(Catalog *catalog, const SignIn *rules, const char *hash, Account **account, int64_t *idle,
                   GError **error)
{
    g_auto(Rows) rows = catalog_rows(catalog,
                                     "SELECT " ACCOUNT_COLUMNS
                                     ", started, seen FROM sessions JOIN users ON name = user WHERE hash = ?",
                                     BIND(TEXT(hash)));
    *account = NULL;
    if (rows_next(&rows)) {
        int64_t now = instant_now();
        *idle = now - rows_integer(&rows, ACCOUNT_N_COLUMNS + 1);
        if (*idle <= rules->idle && now - rows_integer(&rows, ACCOUNT_N_COLUMNS) <= rules->lifetime)
            *account = account_from_row(&rows);
    }
    return rows_finish(&rows, error);
}

bool sessions_touch(Catalog *catalog, const char *hash, GError **error)
{
    return catalog_run(catalog, "UPDATE sessions SET seen = unixepoch() WHERE hash = ?", BIND(TEXT(hash)),
                       error);
}
