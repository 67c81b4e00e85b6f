#include "history/s3_failure.h"

#include <string.h>

#define MOST_CHARACTERS 300

static const struct {
    const char *codes, *hint;
} HINTS[] = {
    {" InvalidAccessKeyId SignatureDoesNotMatch ExpiredToken InvalidToken InvalidTokenId ",
     "check `access_key` and `secret_key` under `history`, or else the AWS_ variables"},
    {" AccessDenied ", "the key needs s3:GetObject, s3:PutObject, s3:DeleteObject and s3:ListBucket"},
    {" NoSuchBucket ", "create the bucket, or correct `history` in daybook.yaml"},
    {" PermanentRedirect AuthorizationHeaderMalformed InvalidRegion ",
     "state the bucket's `region` under `history`"},
    {" RequestTimeTooSkewed ", "set this machine's clock"},
};

static bool has_error_code(const S3Outcome *outcome, const char *code)
{
    g_autofree char *element = g_strconcat("<Code>", code, "</Code>", NULL);
    return strstr(outcome->reply->str, element) != NULL;
}

/* A copy that fails after it has begun says so under the status 200. */
bool s3_outcome_is_success(const S3Outcome *outcome)
{
    return outcome->code == CURLE_OK && outcome->status / 100 == 2 && !strstr(outcome->reply->str, "<Error>");
}

bool s3_outcome_is_missing(const S3Outcome *outcome)
{
    return outcome->status == 404 && has_error_code(outcome, "NoSuchKey");
}

static bool is_distrust(CURLcode code)
{
    return code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE;
}

bool s3_outcome_may_pass(const S3Outcome *outcome)
{
    if (outcome->status >= 300 && outcome->status < 500)
        return outcome->status == 408 || outcome->status == 429 || has_error_code(outcome, "RequestTimeout");
    return !is_distrust(outcome->code) && outcome->status != 501 && outcome->status != 507;
}

/* The server's own words, fit for a terminal. Empty if the reply has no such element. */
static char *text_of_element(const S3Outcome *outcome, const S3Access *access, const char *name)
{
    static const char *const entities[][2] = {{"&quot;", "\""}, {"&#34;", "\""}, {"&apos;", "'"},
                                              {"&#39;", "'"},   {"&lt;", "<"},   {"&gt;", ">"},
                                              {"&amp;", "&"}};
    g_autofree char *tag = g_strconcat("<", name, ">", NULL);
    const char *start = strstr(outcome->reply->str, tag);
    start = start ? start + strlen(tag) : "";
    g_autoptr(GString) text = g_string_new_len(start, (gssize)strcspn(start, "<"));
    for (size_t i = 0; i < G_N_ELEMENTS(entities); i++)
        g_string_replace(text, entities[i][0], entities[i][1], 0);
    const char *secrets[] = {access->session_token, access->secret_key, access->access_key};
    for (size_t i = 0; i < G_N_ELEMENTS(secrets); i++)
        if (secrets[i])
            g_string_replace(text, secrets[i], "***", 0);
    for (size_t i = 0; i < text->len; i++)
        text->str[i] = g_ascii_isprint(text->str[i]) ? text->str[i] : '?';
    return g_strndup(text->str, MOST_CHARACTERS);
}

static bool hint_at_code(const char *code, GError **error)
{
    g_autofree char *word = g_strconcat(" ", code, " ", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(HINTS); i++)
        if (strstr(HINTS[i].codes, word))
            return error_hint(error, "%s", HINTS[i].hint);
    return false;
}

bool s3_outcome_fail(const S3Outcome *outcome, const S3Access *access, const char *verb, const char *address,
                     GError **error)
{
    DaybookError kind = s3_outcome_may_pass(outcome) ? DAYBOOK_ERROR_UNREACHABLE : DAYBOOK_ERROR_FAILED;
    g_autofree char *code = text_of_element(outcome, access, "Code");
    g_autofree char *message = text_of_element(outcome, access, "Message");
    if (*code) {
        error_set(error, kind, "cannot %s %s: %s: %s", verb, address, code, message);
        return hint_at_code(code, error);
    }
    if (outcome->code == CURLE_OK)
        error_set(error, kind, "cannot %s %s: %s answered with status %ld", verb, address, access->server,
                  outcome->status);
    else
        error_set(error, kind, "cannot %s %s: cannot reach %s: %s", verb, address, access->server,
                  curl_easy_strerror(outcome->code));
    if (is_distrust(outcome->code))
        return error_hint(error,
                          "name the certificate that vouches for the server in `ca_file` under `history`");
    return error_hint(error, "check that the S3 server is running, and `endpoint` under `history`");
}
