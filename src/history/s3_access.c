#include "history/s3_access.h"

#include "base/variables.h"

#include <string.h>

void s3_access_free(S3Access *access)
{
    char *texts[] = {access->server,     access->url,           access->region, access->access_key,
                     access->secret_key, access->session_token, access->ca_file};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    g_free(access);
}

static char *copy_variable(const char *name)
{
    const char *value = g_getenv(name);
    return value && *value ? g_strdup(value) : NULL;
}

static bool choose(const char *written, const char *variable, char **value, GError **error)
{
    *value = written ? variables_fill(written, NULL, error) : variable ? copy_variable(variable) : NULL;
    return *value || !written;
}

/* Any of them may hold a secret by mistake, so none is repeated. */
static bool check_form(const char *value, const char *what, const char *pattern, const char *form,
                       GError **error)
{
    return !value || g_regex_match_simple(pattern, value, G_REGEX_RAW, 0) ||
           error_set(error, DAYBOOK_ERROR_USAGE, "the history store's %s must be %s", what, form);
}

static bool find_keys(S3Access *access, const HistorySetting *setting, GError **error)
{
    if (!choose(setting->access_key, "AWS_ACCESS_KEY_ID", &access->access_key, error) ||
        !choose(setting->secret_key, "AWS_SECRET_ACCESS_KEY", &access->secret_key, error))
        return false;
    if (!access->access_key || !access->secret_key) {
        error_set(error, DAYBOOK_ERROR_USAGE, "there are no keys for the history store's bucket");
        return error_hint(error, "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or `access_key` and "
                                 "`secret_key` under `history`");
    }
    access->session_token = setting->access_key ? NULL : copy_variable("AWS_SESSION_TOKEN");
    const char *line = "^[^[:cntrl:]]+\\z", *form = "one line of text";
    return check_form(access->access_key, "access key", line, form, error) &&
           check_form(access->secret_key, "secret key", line, form, error) &&
           check_form(access->session_token, "session token", line, form, error);
}

static bool find_server(S3Access *access, const HistorySetting *setting, const char *bucket, GError **error)
{
    if (!choose(setting->region, "AWS_REGION", &access->region, error) ||
        !choose(setting->endpoint, "AWS_ENDPOINT_URL", &access->server, error) ||
        !check_form(access->region, "region", "^[\\w-]{1,64}\\z", "a name such as eu-central-1", error) ||
        !check_form(access->server, "endpoint", "^https?://[^@?#/[:^graph:]]+/?\\z",
                    "http://HOST:PORT or https://HOST:PORT, with no user or path", error))
        return false;
    if (!access->region)
        access->region = g_strdup("us-east-1");
    /* Amazon's certificate does not cover a host with more dots. */
    bool is_in_host = !access->server && !strchr(bucket, '.');
    if (!access->server)
        access->server = g_strdup_printf("https://%s%ss3.%s.amazonaws.com", is_in_host ? bucket : "",
                                         is_in_host ? "." : "", access->region);
    access->url = g_build_path("/", access->server, is_in_host ? "" : bucket, "/", NULL);
    return true;
}

S3Access *s3_access_new(const HistorySetting *setting, const char *bucket, const char *folder, GError **error)
{
    g_autoptr(S3Access) access = g_new0(S3Access, 1);
    g_autofree char *ca_file = NULL;
    if (!find_keys(access, setting, error) || !find_server(access, setting, bucket, error) ||
        !choose(setting->ca_file, NULL, &ca_file, error))
        return NULL;
    access->ca_file = ca_file ? g_canonicalize_filename(ca_file, folder) : NULL;
    return g_steal_pointer(&access);
}
