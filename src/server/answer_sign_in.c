#include "server/account_routes.h"

#include "accounts/sessions.h"
#include "embedded.h"
#include "server/sign_in_page.h"

#include <string.h>

#define LONGEST_NEXT 4096

/* A browser reads `//host` and `/\host` as another site, and drops tabs and line ends before it looks. */
static char *destination(const Request *request, const char *next)
{
    g_autofree char *home = g_strconcat(request->prefix, "/", NULL);
    g_autofree char *sign_in = g_strconcat(home, "signin", NULL);
    bool is_ours = next && strlen(next) <= LONGEST_NEXT && g_str_has_prefix(next, home) &&
                   !g_str_has_prefix(next, sign_in) &&
                   g_regex_match_simple("^/(?![/\\\\])[!-~]*\\z", next, G_REGEX_RAW, 0);
    return g_strdup(is_ours ? next : home);
}

static Reply redirect(const Request *request, const char *next)
{
    g_autofree char *location = destination(request, next);
    return reply_see_other("", location);
}

static Reply with_cookie(const Visit *visit, Reply reply, const char *cookie)
{
    return gate_set_cookie(visit->gate, visit->model, visit->request, reply, cookie);
}

Reply answer_sign_in_page(const Visit *visit)
{
    const char *token = request_parameter(visit->request, "token");
    const char *cookie = gate_follow_link(visit->gate, visit->model, token);
    if (cookie)
        return with_cookie(visit, redirect(visit->request, NULL), cookie);
    g_autofree char *next = destination(visit->request, request_parameter(visit->request, "next"));
    SignInPage page = {token ? MHD_HTTP_UNAUTHORIZED : MHD_HTTP_OK,
                       token ? "This link no longer works." : NULL, NULL, next};
    return sign_in_page(visit->gate, visit->model, visit->request, &page);
}

Reply answer_sign_in_style(G_GNUC_UNUSED const Visit *visit)
{
    return reply_static(MHD_HTTP_OK, "text/css; charset=utf-8", server_sign_in_css,
                        strlen(server_sign_in_css));
}

Reply answer_sign_in_script(G_GNUC_UNUSED const Visit *visit)
{
    return reply_static(MHD_HTTP_OK, "text/javascript; charset=utf-8", server_sign_in_js,
                        strlen(server_sign_in_js));
}

Reply answer_sign_in_icon(G_GNUC_UNUSED const Visit *visit)
{
    return reply_static(MHD_HTTP_OK, "image/svg+xml", server_sign_in_svg, strlen(server_sign_in_svg));
}

static bool prove(const Visit *visit, const char *name, const char *password, Proof *proof, GError **error)
{
    if (!visit->request->is_private)
        return error_set(error, DAYBOOK_ERROR_DENIED, "a password is not accepted in the clear");
    g_autofree char *trimmed = g_strstrip(g_strdup(name));
    return proof_check(gate_accounts(visit->gate), gate_throttle(visit->gate), visit->model,
                       (Claim){trimmed, password, visit->request->client}, proof, error);
}

static bool start_session(const Visit *visit, const Account *account, Secret *cookie, GError **error)
{
    g_auto(Lease) writer = accounts_writer(gate_accounts(visit->gate));
    return sessions_start(writer.catalog, visit->model->sign_in, account, visit->request->client, cookie,
                          error);
}

static const struct {
    unsigned status;
    const char *message, *hint, *sentence;
} REFUSALS[] = {
    [PROOF_WRONG] = {MHD_HTTP_UNAUTHORIZED, "the name or the password is wrong", NULL,
                     "The name or the password is wrong."},
    [PROOF_NO_ROLE] = {MHD_HTTP_FORBIDDEN, "none of your groups has a role here", "ask an administrator",
                       "None of your groups has a role here. Ask an administrator for access."},
    [PROOF_THROTTLED] = {MHD_HTTP_TOO_MANY_REQUESTS, "too many attempts have failed", "try again in a minute",
                         "Too many attempts have failed. Try again in a minute."},
};

static Reply with_retry_after(Reply reply, const Proof *proof)
{
    g_autofree char *seconds = g_strdup_printf("%u", proof->retry_after);
    return proof->retry_after ? reply_with_header(reply, "Retry-After", seconds) : reply;
}

static Reply refuse(const Proof *proof)
{
    return with_retry_after(reply_refusal(REFUSALS[proof->verdict].status, REFUSALS[proof->verdict].message,
                                          REFUSALS[proof->verdict].hint),
                            proof);
}

static bool sign_in(const Visit *visit, const char *name, const char *password, Proof *proof, Secret *cookie,
                    GError **error)
{
    return prove(visit, name, password, proof, error) &&
           (proof->verdict != PROOF_RIGHT || start_session(visit, proof->account, cookie, error));
}

static Reply sign_in_by_json(const Visit *visit)
{
    g_autoptr(GError) error = NULL;
    const char *name, *password;
    json_auto_t *body = request_read_body(visit->request, "{\"name\": TEXT, \"password\": TEXT}", &error,
                                          "{ssss}", "name", &name, "password", &password);
    g_auto(Proof) proof = {0};
    Secret cookie;
    if (!body || !sign_in(visit, name, password, &proof, &cookie, &error))
        return reply_error(error);
    if (proof.verdict != PROOF_RIGHT)
        return refuse(&proof);
    return with_cookie(visit, reply_document(MHD_HTTP_OK, account_to_json(proof.account)), cookie.text);
}

static const char *form_value(GHashTable *form, const char *name)
{
    const char *value = form ? g_hash_table_lookup(form, name) : NULL;
    return value ? value : "";
}

static Reply sign_in_by_form(const Visit *visit)
{
    const Request *request = visit->request;
    g_autoptr(GHashTable) form =
        g_uri_parse_params(request->body->str, MIN((gssize)request->body->len, REQUEST_SHORT_BODY), "&",
                           G_URI_PARAMS_WWW_FORM, NULL);
    const char *name = form_value(form, "name");
    g_autofree char *next = destination(request, form_value(form, "next"));
    g_autoptr(GError) error = NULL;
    g_auto(Proof) proof = {0};
    Secret cookie;
    if (!sign_in(visit, name, form_value(form, "password"), &proof, &cookie, &error))
        return sign_in_failure(visit->gate, visit->model, request, (SignInPage){.name = name, .next = next},
                               error);
    if (proof.verdict == PROOF_RIGHT)
        return with_cookie(visit, redirect(request, next), cookie.text);
    SignInPage page = {REFUSALS[proof.verdict].status, REFUSALS[proof.verdict].sentence, name, next};
    return with_retry_after(sign_in_page(visit->gate, visit->model, request, &page), &proof);
}

Reply answer_sign_in(const Visit *visit)
{
    const char *type = request_header(visit->request, "Content-Type");
    bool is_json =
        (type && g_str_has_prefix(type, "application/json")) || visit->request->body->str[0] == '{';
    return is_json ? sign_in_by_json(visit) : sign_in_by_form(visit);
}

/* It asks nothing of the directory, so that signing out works while that is down. */
static bool end_session(const Visit *visit, const char *cookie, GError **error)
{
    Secret hash = secret_hash(cookie);
    g_autoptr(Account) account = NULL;
    int64_t idle;
    g_auto(Lease) writer = accounts_writer(gate_accounts(visit->gate));
    return sessions_find(writer.catalog, visit->model->sign_in, hash.text, &account, &idle, error) &&
           (!account || sessions_end(writer.catalog, (Actor){account->user->name, visit->request->client},
                                     hash.text, error));
}

Reply answer_sign_out(const Visit *visit)
{
    g_autoptr(GError) error = NULL;
    const char *cookie = gate_cookie(visit->gate, visit->request);
    if (cookie && !end_session(visit, cookie, &error))
        return reply_error(error);
    return with_cookie(visit, reply_see_other(visit->request->prefix, "/signin"), NULL);
}

Reply answer_me(const Visit *visit)
{
    static const char *const passes[] = {
        [PASS_TOKEN] = "token", [PASS_SESSION] = "session", [PASS_LINK] = "link"};
    const Visitor *visitor = visit->visitor;
    g_autoptr(GError) error = NULL;
    g_autoptr(Account) account = NULL;
    g_auto(Lease) reader = accounts_reader(gate_accounts(visit->gate));
    if (!users_find(reader.catalog, visitor->user->name, &account, &error))
        return reply_error(error);
    json_t *me = user_to_json(visitor->user);
    json_object_update_new(me,
                           json_pack("{sbsbssss?}", "is_admin", user_is_admin(visitor->user), "has_password",
                                     account && account->password, "by", passes[visitor->pass], "viewer",
                                     visitor->is_view_as ? visitor->name : NULL));
    return reply_document(MHD_HTTP_OK, me);
}

static Account *store_password(const Visit *visit, const char *password, GError **error)
{
    Accounts *accounts = gate_accounts(visit->gate);
    const Visitor *visitor = visit->visitor;
    g_autofree char *hash = accounts_hash_password(accounts, password, error);
    g_autoptr(Catalog) catalog = hash ? catalog_open(visit->model->home, error) : NULL;
    return catalog ? users_edit(catalog, visit->model, (Actor){visitor->name, visitor->client}, visitor->name,
                                &(UserChange){.password = hash}, error)
                   : NULL;
}

Reply answer_change_password(const Visit *visit)
{
    g_autoptr(GError) error = NULL;
    const char *current, *new;
    json_auto_t *body = request_read_body(visit->request, "{\"current\": TEXT, \"new\": TEXT}", &error,
                                          "{ssss}", "current", &current, "new", &new);
    g_auto(Proof) proof = {0};
    if (!body || !prove(visit, visit->visitor->name, current, &proof, &error))
        return reply_error(error);
    if (proof.verdict == PROOF_WRONG)
        return reply_refusal(MHD_HTTP_FORBIDDEN, "the current password is wrong", NULL);
    if (proof.verdict != PROOF_RIGHT)
        return refuse(&proof);
    /* The change ends every session, so this browser is given a new one. */
    bool is_browser = visit->visitor->pass == PASS_SESSION;
    Secret cookie;
    g_autoptr(Account) account = store_password(visit, new, &error);
    if (!account || (is_browser && !start_session(visit, account, &cookie, &error)))
        return reply_error(error);
    Reply reply = reply_document(MHD_HTTP_OK, account_to_json(account));
    return is_browser ? with_cookie(visit, reply, cookie.text) : reply;
}
