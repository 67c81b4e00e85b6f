#include "check.h"

#include "accounts/accounts.h"
#include "accounts/sessions.h"
#include "accounts/tokens.h"
#include "base/file.h"
#include "views/saved_views.h"

typedef struct {
    char *folder;
    Model *model;
    Catalog *catalog;
    Accounts *accounts;
} Fixture;

/* The tokens whose hashes the dump holds. */
static const char *const OLD_TOKENS[][2] = {
    {"Ann", "c0f40f44ee3bd506c15109f5d4f5b90e427ca1560a4859c07f987b6244bdd860"},
    {"ann", "f7da0ac23bf9874e82037f458a0eb446df87e3d29825ec9aaaf8e88082b467b4"},
};

static void write_old_catalog(const char *home)
{
    g_autofree char *dump = NULL;
    g_autofree char *path = g_build_filename(home, "catalog.db", NULL);
    assert_true(g_file_get_contents("tests/unit/catalog_1.sql", &dump, NULL, NULL));
    assert_true(file_make_folder(home, NULL));
    sqlite3 *connection;
    assert_int_equal(sqlite3_open(path, &connection), SQLITE_OK);
    assert_int_equal(sqlite3_exec(connection, dump, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(connection);
}

static int set_up(void **state)
{
    Fixture *fixture = *state = g_new0(Fixture, 1);
    fixture->folder = g_dir_make_tmp("daybook-accounts-XXXXXX", NULL);
    fixture->model = model_parse(fixture->folder,
                                 "cubes: {book: {kind: events, date: day, columns: {day: date},\n"
                                 "  feeds: {all: {files: book.csv}}, measures: {rows: {count: rows}}}}\n"
                                 "sign_in: {idle: 10 minutes, lifetime: 1 hour}\n",
                                 NULL);
    write_old_catalog(fixture->model->home);
    fixture->catalog = catalog_open(fixture->model->home, NULL);
    fixture->accounts = accounts_open(fixture->model->home, NULL);
    return fixture->accounts ? 0 : -1;
}

static int tear_down(void **state)
{
    g_autofree Fixture *fixture = *state;
    g_autofree char *folder = fixture->folder;
    accounts_close(fixture->accounts);
    catalog_close(fixture->catalog);
    model_free(fixture->model);
    return file_remove_tree(folder, NULL) ? 0 : -1;
}

static void run(const Fixture *fixture, const char *sql)
{
    assert_true(catalog_run(fixture->catalog, sql, NULL, NULL));
}

/* Gives the cookie's hash. */
static Secret start_session(const Fixture *fixture)
{
    g_autoptr(Account) account = users_get(fixture->catalog, "ann", NULL);
    Secret cookie;
    assert_true(sessions_start(fixture->catalog, fixture->model->sign_in, account, "::1", &cookie, NULL));
    return secret_hash(cookie.text);
}

static bool is_alive(const Fixture *fixture, const Secret *session)
{
    g_autoptr(Account) account =
        accounts_by_session(fixture->accounts, fixture->model, session->text, true, NULL);
    return account != NULL;
}

/* Waits for the uses that are still to be stored. */
static void restart(Fixture *fixture)
{
    accounts_close(fixture->accounts);
    fixture->accounts = accounts_open(fixture->model->home, NULL);
}

static void the_users_of_an_old_catalog_can_save_views(void **state)
{
    const Fixture *fixture = *state;
    g_autoptr(Account) ann = users_get(fixture->catalog, "ann", NULL);
    json_auto_t *name = json_string("Totals"), *view = json_object();
    int64_t id;
    assert_true(saved_views_add(fixture->catalog, fixture->model, ann->user,
                                &(ViewChange){.name = name, .state = view}, &id, NULL));
    g_autoptr(SavedView) saved = saved_views_get(fixture->catalog, ann->user, id, NULL);
    assert_string_equal(json_string_value(json_object_get(saved->summary, "owner")), "ann");
}

static void the_users_and_tokens_of_format_1_survive(void **state)
{
    const Fixture *fixture = *state;
    for (size_t i = 0; i < G_N_ELEMENTS(OLD_TOKENS); i++) {
        g_autoptr(Account) holder =
            accounts_by_token(fixture->accounts, fixture->model, secret_hash(OLD_TOKENS[i][1]).text, NULL);
        g_autoptr(Account) named = users_get(fixture->catalog, OLD_TOKENS[i][0], NULL);
        assert_non_null(holder);
        assert_true(user_is_admin(holder->user));
        assert_string_equal(holder->user->name, OLD_TOKENS[i][0]);
        assert_string_equal(named->user->name, OLD_TOKENS[i][0]);
    }
    assert_true(users_remove(fixture->catalog, (Actor){0}, "ann", NULL));
    g_autoptr(Table) tokens = tokens_list(fixture->catalog, NULL, NULL);
    assert_int_equal(tokens->n_rows, 1);
    assert_string_equal(table_row(tokens, 0)[1].text, "Ann");
}

static void a_session_ends_when_idle_and_use_keeps_it(void **state)
{
    Fixture *fixture = *state;
    Secret used = start_session(fixture);
    Secret unused = start_session(fixture);
    run(fixture, "UPDATE sessions SET seen = seen - 400");
    assert_true(is_alive(fixture, &used));
    g_autoptr(Account) polled =
        accounts_by_session(fixture->accounts, fixture->model, unused.text, false, NULL);
    assert_non_null(polled);
    restart(fixture);
    run(fixture, "UPDATE sessions SET seen = seen - 400");
    assert_true(is_alive(fixture, &used));
    assert_false(is_alive(fixture, &unused));
}

static void a_session_ends_with_its_lifetime_however_busy(void **state)
{
    const Fixture *fixture = *state;
    Secret session = start_session(fixture);
    run(fixture, "UPDATE sessions SET started = started - 3400");
    assert_true(is_alive(fixture, &session));
    run(fixture, "UPDATE sessions SET started = started - 201");
    assert_false(is_alive(fixture, &session));
}

static void a_session_is_recognised_while_others_write(void **state)
{
    const Fixture *fixture = *state;
    Secret session = start_session(fixture);
    run(fixture, "UPDATE sessions SET seen = seen - 400");
    g_auto(Lease) writer = accounts_writer(fixture->accounts);
    g_autoptr(Transaction) refresh = catalog_begin_write(fixture->catalog, NULL);
    run(fixture, "UPDATE state SET version = 9");
    assert_true(is_alive(fixture, &session));
}

static void a_password_that_changes_during_a_sign_in_starts_no_session(void **state)
{
    const Fixture *fixture = *state;
    g_autoptr(Account) checked = users_get(fixture->catalog, "ann", NULL);
    account_free(users_edit(fixture->catalog, fixture->model, (Actor){0}, "ann",
                            &(UserChange){.password = "x"}, NULL));
    Secret cookie;
    assert_false(sessions_start(fixture->catalog, fixture->model->sign_in, checked, "::1", &cookie, NULL));
}

static void what_cannot_be_audited_does_not_happen(void **state)
{
    const Fixture *fixture = *state;
    run(fixture, "CREATE TRIGGER full BEFORE INSERT ON audit BEGIN SELECT raise(ABORT, 'disk full'); END");
    g_autoptr(Account) account = users_get(fixture->catalog, "ann", NULL);
    Token token;
    assert_false(
        sessions_start(fixture->catalog, fixture->model->sign_in, account, "::1", &token.secret, NULL));
    assert_false(tokens_add(fixture->catalog, (Actor){0}, "ann", NULL, &token, NULL));
    int64_t passes;
    assert_true(catalog_integer(fixture->catalog,
                                "SELECT count(*) + (SELECT count(*) FROM sessions) FROM tokens", NULL,
                                &passes, NULL));
    assert_int_equal(passes, G_N_ELEMENTS(OLD_TOKENS));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(the_users_and_tokens_of_format_1_survive),
        FIXTURE_TEST(the_users_of_an_old_catalog_can_save_views),
        FIXTURE_TEST(a_session_ends_when_idle_and_use_keeps_it),
        FIXTURE_TEST(a_session_ends_with_its_lifetime_however_busy),
        FIXTURE_TEST(a_session_is_recognised_while_others_write),
        FIXTURE_TEST(a_password_that_changes_during_a_sign_in_starts_no_session),
        FIXTURE_TEST(what_cannot_be_audited_does_not_happen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
