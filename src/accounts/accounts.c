#include "accounts/accounts.h"

#include "accounts/directory.h"
#include "accounts/password.h"
#include "accounts/served_rights.h"
#include "accounts/sessions.h"
#include "accounts/tokens.h"

#include <string.h>

enum {
    READERS = 4,
    HASHES_AT_ONCE = 2,
    /* A session's use is stored this often, or ten times in its idle time. */
    TOUCH_SECONDS = 60,
    MOST_WAITING_TOUCHES = 4096,
};

struct Accounts {
    GAsyncQueue *readers, *writer; /* of Catalog */
    GAsyncQueue *hash_turns;
    GThreadPool *toucher;
    GMutex lock;          /* guards the two below */
    GHashTable *checked;  /* when the directory last answered for each name, on the monotonic clock */
    int64_t silent_until; /* after a failure it is left alone for a while, so that requests do not pile up */
};

static Lease lease_from(GAsyncQueue *pool)
{
    return (Lease){g_async_queue_pop(pool), pool};
}

Lease accounts_reader(Accounts *accounts)
{
    return lease_from(accounts->readers);
}

Lease accounts_writer(Accounts *accounts)
{
    return lease_from(accounts->writer);
}

void lease_end(Lease *lease)
{
    g_async_queue_push_front(lease->pool, lease->catalog);
}

/* A touch that fails is made again by the session's next request. */
static void touch_session(void *hash, void *accounts)
{
    g_auto(Lease) writer = accounts_writer(accounts);
    sessions_touch(writer.catalog, hash, NULL);
    g_free(hash);
}

static bool add_connection(GAsyncQueue *pool, const char *home, GError **error)
{
    Catalog *catalog = catalog_open(home, error);
    if (!catalog)
        return false;
    g_async_queue_push(pool, catalog);
    return catalog_run(catalog, "PRAGMA synchronous = NORMAL", NULL, error);
}

Accounts *accounts_open(const char *home, GError **error)
{
    g_autoptr(Accounts) accounts = g_new0(Accounts, 1);
    accounts->readers = g_async_queue_new_full((GDestroyNotify)catalog_close);
    accounts->writer = g_async_queue_new_full((GDestroyNotify)catalog_close);
    accounts->hash_turns = g_async_queue_new();
    accounts->toucher = g_thread_pool_new(touch_session, accounts, 1, FALSE, NULL);
    accounts->checked = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_mutex_init(&accounts->lock);
    for (int i = 0; i < HASHES_AT_ONCE; i++)
        g_async_queue_push(accounts->hash_turns, accounts);
    for (int i = 0; i < READERS; i++)
        if (!add_connection(accounts->readers, home, error))
            return NULL;
    return add_connection(accounts->writer, home, error) ? g_steal_pointer(&accounts) : NULL;
}

void accounts_close(Accounts *accounts)
{
    g_thread_pool_free(accounts->toucher, FALSE, TRUE);
    g_async_queue_unref(accounts->readers);
    g_async_queue_unref(accounts->writer);
    g_async_queue_unref(accounts->hash_turns);
    g_hash_table_unref(accounts->checked);
    g_mutex_clear(&accounts->lock);
    g_free(accounts);
}

bool accounts_note_model(Accounts *accounts, const Model *model, GError **error)
{
    if (model->sign_in->directory && !directory_check(model->sign_in->directory, error))
        return false;
    g_mutex_lock(&accounts->lock);
    g_hash_table_remove_all(accounts->checked);
    accounts->silent_until = 0;
    g_mutex_unlock(&accounts->lock);
    g_auto(Lease) writer = accounts_writer(accounts);
    return served_rights_note(writer.catalog, model, error);
}

static bool is_due(Accounts *accounts, const Directory *directory, const char *name, bool *is_silent)
{
    int64_t now = g_get_monotonic_time();
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&accounts->lock);
    const int64_t *checked = g_hash_table_lookup(accounts->checked, name);
    *is_silent = now < accounts->silent_until;
    return !checked || now - *checked >= directory->recheck * G_USEC_PER_SEC;
}

/* Brings the stored account up to date, and gives it. Whoever the directory no longer knows loses their
 * roles. */
static Account *ask_directory(Accounts *accounts, const Directory *directory, const Account *stored,
                              GError **error)
{
    DirectoryFinding finding;
    bool answered = directory_find(directory, stored->login, NULL, &finding, error);
    g_autoptr(Account) found = finding.account;
    if (!answered) {
        g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&accounts->lock);
        accounts->silent_until = g_get_monotonic_time() + directory->timeout * G_USEC_PER_SEC;
        return NULL;
    }
    if (!found || strcmp(found->entry, stored->entry) != 0 ||
        strcmp(found->user->name, stored->user->name) != 0) {
        account_free(found);
        found = g_new(Account, 1);
        *found = (Account){.user = user_from_json(stored->user->name, NULL, NULL),
                           .entry = g_strdup(stored->entry),
                           .login = g_strdup(stored->login)};
    }
    json_auto_t *before = account_to_json(stored);
    json_auto_t *after = account_to_json(found);
    if (json_equal(before, after))
        return g_steal_pointer(&found);
    g_auto(Lease) writer = accounts_writer(accounts);
    return users_follow_directory(writer.catalog, found, error) ? g_steal_pointer(&found) : NULL;
}

static bool recheck(Accounts *accounts, const Directory *directory, Account **account, GError **error)
{
    bool is_silent;
    if (!is_due(accounts, directory, (*account)->user->name, &is_silent))
        return true;
    if (is_silent)
        return error_set(error, DAYBOOK_ERROR_DIRECTORY, "%s has just failed to answer", directory->url);
    int64_t now = g_get_monotonic_time();
    g_autoptr(Account) stored = *account;
    *account = ask_directory(accounts, directory, stored, error);
    if (!*account)
        return false;
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&accounts->lock);
    g_hash_table_insert(accounts->checked, g_strdup(stored->user->name), g_memdup2(&now, sizeof now));
    return true;
}

/* Takes over the account, and gives it back if it is local or the directory has lately vouched for it. */
static Account *vouched(Accounts *accounts, const Model *model, Account *found, GError **error)
{
    if (!found || !found->entry)
        return found;
    g_autoptr(Account) account = found;
    const Directory *directory = model->sign_in->directory;
    if (!directory)
        return NULL;
    /* Without a service account, only a sign-in can ask. */
    bool is_current = directory->bind ? recheck(accounts, directory, &account, error)
                                      : instant_now() - account->signed_in <= directory->recheck;
    return is_current && account->user->roles[0] ? g_steal_pointer(&account) : NULL;
}

Account *accounts_by_token(Accounts *accounts, const Model *model, const char *hash, GError **error)
{
    Account *account;
    Lease reader = accounts_reader(accounts);
    tokens_find(reader.catalog, hash, &account, error);
    lease_end(&reader);
    return vouched(accounts, model, account, error);
}

Account *accounts_by_session(Accounts *accounts, const Model *model, const char *hash, bool is_use,
                             GError **error)
{
    Account *account;
    int64_t idle;
    Lease reader = accounts_reader(accounts);
    sessions_find(reader.catalog, model->sign_in, hash, &account, &idle, error);
    lease_end(&reader);
    if (account && is_use && idle > MIN(TOUCH_SECONDS, model->sign_in->idle / 10) &&
        g_thread_pool_unprocessed(accounts->toucher) < MOST_WAITING_TOUCHES)
        g_thread_pool_push(accounts->toucher, g_strdup(hash), NULL);
    return vouched(accounts, model, account, error);
}

Account *accounts_by_name(Accounts *accounts, const Model *model, const char *name, GError **error)
{
    Account *account;
    Lease reader = accounts_reader(accounts);
    users_find(reader.catalog, name, &account, error);
    lease_end(&reader);
    return vouched(accounts, model, account, error);
}

char *accounts_hash_password(Accounts *accounts, const char *password, GError **error)
{
    void *turn = g_async_queue_pop(accounts->hash_turns);
    char *hash = password_hash(password, error);
    g_async_queue_push(accounts->hash_turns, turn);
    return hash;
}

bool accounts_match_password(Accounts *accounts, const char *hash, const char *password)
{
    void *turn = g_async_queue_pop(accounts->hash_turns);
    bool matches = password_matches(hash, password);
    g_async_queue_push(accounts->hash_turns, turn);
    return matches;
}
