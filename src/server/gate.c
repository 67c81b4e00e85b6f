#include "server/gate.h"

#include "base/lru.h"
#include "model/names.h"
#include "model/sign_in.h"
#include "server/sign_in_page.h"

#include <string.h>

#define LINK_USER "(link)"

#define REPEAT_SECONDS 600
#define MOST_REMEMBERED 50000

struct Gate {
    Secret link, link_cookie, link_cookie_hash; /* they end with the process, or with the first user */
    char *cookie_name; /* holds the port, since browsers share a host's cookies among its ports */
    Accounts *accounts;
    Throttle *throttle;
    Lru *recorded; /* only its keys matter: the digests of recent records */
    int64_t opened;
};

Visitor *visitor_copy(const Visitor *visitor)
{
    Visitor *copy = g_memdup2(visitor, sizeof *visitor);
    copy->user = user_copy(visitor->user);
    copy->name = g_strdup(visitor->name);
    copy->client = g_strdup(visitor->client);
    copy->secret = g_strdup(visitor->secret);
    return copy;
}

void visitor_free(Visitor *visitor)
{
    if (!visitor)
        return;
    user_free(visitor->user);
    g_free(visitor->name);
    g_free(visitor->client);
    g_free(visitor->secret);
    g_free(visitor);
}

static void *share_nothing(void *mark)
{
    return mark;
}

static void release_nothing(G_GNUC_UNUSED void *mark)
{
}

Gate *gate_open(const char *home, int port, GError **error)
{
    Accounts *accounts = accounts_open(home, error);
    if (!accounts)
        return NULL;
    Gate *gate = g_new(Gate, 1);
    *gate = (Gate){.link = secret_new(),
                   .link_cookie = secret_new(),
                   .cookie_name = g_strdup_printf("daybook_%d", port),
                   .accounts = accounts,
                   .throttle = throttle_new(g_get_monotonic_time),
                   .recorded = lru_new(MOST_REMEMBERED, share_nothing, release_nothing),
                   .opened = g_get_monotonic_time()};
    gate->link_cookie_hash = secret_hash(gate->link_cookie.text);
    return gate;
}

void gate_close(Gate *gate)
{
    accounts_close(gate->accounts);
    throttle_free(gate->throttle);
    lru_free(gate->recorded);
    g_free(gate->cookie_name);
    g_free(gate);
}

Accounts *gate_accounts(Gate *gate)
{
    return gate->accounts;
}

Throttle *gate_throttle(Gate *gate)
{
    return gate->throttle;
}

bool gate_note_model(Gate *gate, const Model *model, GError **error)
{
    return accounts_note_model(gate->accounts, model, error);
}

/* A catalog that cannot be read counts as a yes, which keeps the link shut. */
static bool has_directory_or(Gate *gate, const Model *model, const char *sql)
{
    g_auto(Lease) reader = accounts_reader(gate->accounts);
    int64_t found;
    return model->sign_in->directory || !catalog_integer(reader.catalog, sql, NULL, &found, NULL) || found;
}

bool gate_has_users(Gate *gate, const Model *model)
{
    return has_directory_or(gate, model, "SELECT 1 FROM users LIMIT 1");
}

bool gate_takes_passwords(Gate *gate, const Model *model)
{
    return has_directory_or(gate, model, "SELECT 1 FROM users WHERE password NOT NULL LIMIT 1");
}

char *gate_link_path(Gate *gate, const Model *model)
{
    return gate_has_users(gate, model) ? g_strdup("/signin")
                                       : g_strconcat("/signin?token=", gate->link.text, NULL);
}

const char *gate_follow_link(Gate *gate, const Model *model, const char *token)
{
    return secret_matches(&gate->link, token) && !gate_has_users(gate, model) ? gate->link_cookie.text : NULL;
}

const char *gate_cookie(const Gate *gate, const Request *request)
{
    return request_cookie(request, gate->cookie_name);
}

Reply gate_set_cookie(const Gate *gate, const Model *model, const Request *request, Reply reply,
                      const char *cookie)
{
    g_autofree char *header =
        g_strdup_printf("%s=%s; Path=%s; Max-Age=%" G_GINT64_FORMAT "; HttpOnly; SameSite=Lax%s",
                        gate->cookie_name, cookie ? cookie : "", *request->prefix ? request->prefix : "/",
                        cookie ? model->sign_in->lifetime : 0, request->is_secure ? "; Secure" : "");
    return reply_with_header(reply, "Set-Cookie", header);
}

static User *take_user(Account *found)
{
    g_autoptr(Account) account = found;
    return account ? g_steal_pointer(&account->user) : NULL;
}

/* Whom the visitor's pass stands for now. NULL with no error means nobody. */
static User *holder_of(Gate *gate, const Model *model, const Visitor *visitor, GError **error)
{
    if (visitor->pass == PASS_TOKEN)
        return take_user(accounts_by_token(gate->accounts, model, visitor->secret, error));
    if (visitor->pass == PASS_SESSION)
        return take_user(
            accounts_by_session(gate->accounts, model, visitor->secret, !visitor->is_polling, error));
    return gate_has_users(gate, model) ? NULL : user_new(LINK_USER, (const char *[]){ROLE_ADMIN, NULL}, NULL);
}

static bool read_pass(const Gate *gate, const Request *request, Visitor *visitor)
{
    bool is_bearer = request_header(request, "Authorization") != NULL;
    const char *secret = is_bearer ? request_bearer(request) : gate_cookie(gate, request);
    if (!secret)
        return false;
    visitor->secret = g_strdup(secret_hash(secret + strspn(secret, " ")).text);
    visitor->pass = is_bearer ? PASS_TOKEN : PASS_SESSION;
    if (!is_bearer && secret_matches(&gate->link_cookie_hash, visitor->secret))
        visitor->pass = PASS_LINK;
    return true;
}

static bool wants_page(const Request *request)
{
    return !g_str_has_prefix(request->path, "/api/");
}

static Reply refuse_stranger(Gate *gate, const Model *model, const Request *request)
{
    if (wants_page(request))
        return sign_in_page(gate, model, request, &(SignInPage){.status = MHD_HTTP_UNAUTHORIZED});
    return reply_refusal(
        MHD_HTTP_UNAUTHORIZED,
        request_header(request, "Authorization") ? "the token is not valid" : "you are not signed in",
        "sign in, or send `Authorization: Bearer TOKEN` with a token from `daybook user token NAME`");
}

static bool only_reads(const Request *request)
{
    static const char *const questions[] = {"/api/v1/query", "/api/v1/pivot", "/api/v1/report",
                                            "/api/v1/export", NULL};
    return request_only_reads(request) || g_strv_contains(questions, request->path);
}

static bool view_as(Gate *gate, const Model *model, const Request *request, Visitor *visitor, GError **error)
{
    const char *header = request_header(request, "Daybook-As");
    if (!header)
        return true;
    if (!user_is_admin(visitor->user))
        return error_set(error, DAYBOOK_ERROR_DENIED, "only an administrator may send Daybook-As");
    if (!only_reads(request))
        return error_set(error, DAYBOOK_ERROR_DENIED, "nothing can be changed while viewing as another user");
    g_autofree char *name = g_uri_unescape_string(header, NULL);
    User *other = take_user(accounts_by_name(gate->accounts, model, name ? name : "", error));
    if (!other)
        return !*error &&
               error_set(error, DAYBOOK_ERROR_USAGE, "Daybook-As: there is no user %s who can get in",
                         quoted(name ? name : header).text);
    user_free(visitor->user);
    visitor->user = other;
    visitor->is_view_as = true;
    return gate_record_once(gate, visitor, AUDIT_VIEW_AS, NULL, json_object(), error);
}

Visitor *gate_admit(Gate *gate, const Model *model, const Request *request, Reply *refusal)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Visitor) visitor = g_new0(Visitor, 1);
    visitor->is_polling = request_header(request, "Daybook-Polling") != NULL;
    if (read_pass(gate, request, visitor))
        visitor->user = holder_of(gate, model, visitor, &error);
    if (visitor->user) {
        visitor->name = g_strdup(visitor->user->name);
        visitor->client = g_strdup(request->client);
        if (view_as(gate, model, request, visitor, &error))
            return g_steal_pointer(&visitor);
    }
    if (!error)
        *refusal = refuse_stranger(gate, model, request);
    else if (!visitor->user && wants_page(request))
        *refusal = sign_in_failure(gate, model, request, (SignInPage){0}, error);
    else
        *refusal = reply_error(error);
    return NULL;
}

User *gate_readmit(Gate *gate, const Model *model, const Visitor *visitor)
{
    g_autoptr(User) holder = holder_of(gate, model, visitor, NULL);
    if (!holder || !visitor->is_view_as)
        return g_steal_pointer(&holder);
    return user_is_admin(holder)
               ? take_user(accounts_by_name(gate->accounts, model, visitor->user->name, NULL))
               : NULL;
}

bool gate_record(Gate *gate, const Visitor *visitor, AuditAction action, const char *cube, json_t *detail,
                 GError **error)
{
    if (visitor->is_view_as) {
        json_t *marked = json_pack("{ss}", "as", visitor->user->name);
        json_object_update_missing_new(marked, detail);
        detail = marked;
    }
    g_auto(Lease) writer = accounts_writer(gate->accounts);
    return audit_record(writer.catalog, (Actor){visitor->name, visitor->client}, action, cube, detail, error);
}

/* It is known only once it is on record, so requests that come at the same moment may each be recorded. */
bool gate_record_once(Gate *gate, const Visitor *visitor, AuditAction action, const char *cube,
                      json_t *detail, GError **error)
{
    json_int_t period = (g_get_monotonic_time() - gate->opened) / G_USEC_PER_SEC / REPEAT_SECONDS;
    json_auto_t *all = json_pack("[Isssis?o]", period, visitor->secret, visitor->user->name, visitor->client,
                                 (int)action, cube, detail);
    g_autofree char *text = json_dumps(all, JSON_COMPACT | JSON_SORT_KEYS);
    Secret digest = secret_hash(text);
    if (lru_find(gate->recorded, digest.text))
        return true;
    if (!gate_record(gate, visitor, action, cube, json_incref(detail), error))
        return false;
    lru_keep(gate->recorded, digest.text, gate, 1);
    return true;
}
