#include "server/sign_in_page.h"

#include "embedded.h"

static const char NO_USERS[] =
    "There are no users yet. Open the sign-in link that <code>daybook serve</code> "
    "printed. Each start prints a new one.";
static const char NO_PASSWORDS[] = "No user has a password yet. On the server, set one with "
                                   "<code>daybook user edit NAME --password-stdin</code>";

static char *escape(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text ? text : "", -1);
    return g_markup_escape_text(valid, -1);
}

static gboolean fill_slot(const GMatchInfo *match, GString *html, void *slots)
{
    g_autofree char *name = g_match_info_fetch(match, 1);
    g_string_append(html, g_hash_table_lookup(slots, name));
    return FALSE;
}

Reply sign_in_page(Gate *gate, const Model *model, const Request *request, const SignInPage *page)
{
    const char *advice = gate_has_users(gate, model) ? NO_PASSWORDS : NO_USERS;
    g_autoptr(GHashTable) slots = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    g_hash_table_insert(slots, "advice", g_strdup(gate_takes_passwords(gate, model) ? "" : advice));
    g_hash_table_insert(slots, "prefix", escape(request->prefix));
    g_hash_table_insert(slots, "problem", escape(page->problem));
    g_hash_table_insert(slots, "name", escape(page->name));
    g_hash_table_insert(slots, "next", escape(page->next));
    g_autoptr(GRegex) slot = g_regex_new("\\{\\{(\\w+)\\}\\}", 0, 0, NULL);
    g_autofree char *html = g_regex_replace_eval(slot, server_sign_in_html, -1, 0, 0, fill_slot, slots, NULL);
    return reply_text(page->status, "text/html; charset=utf-8", g_string_new(html));
}

Reply sign_in_failure(Gate *gate, const Model *model, const Request *request, SignInPage page,
                      const GError *error)
{
    Reply failure = reply_error(error);
    page.status = failure.status;
    page.problem = g_error_matches(error, DAYBOOK_ERROR, DAYBOOK_ERROR_DIRECTORY)
                       ? "The directory of users cannot be reached. Try again soon."
                       : "Signing in does not work just now. If this goes on, the server's log says why.";
    Reply reply = sign_in_page(gate, model, request, &page);
    reply.cause = g_steal_pointer(&failure.cause);
    reply_clear(&failure);
    return reply;
}
