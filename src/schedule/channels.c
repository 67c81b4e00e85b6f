#include "schedule/channels.h"

#include "base/variables.h"
#include "query/output.h"
#include "schedule/child.h"

#include <curl/curl.h>

#define MOST_LINES 10
#define LINE_CHARACTERS 600
#define GLANCE_MICROS 10000

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CURL, curl_easy_cleanup)

unsigned channels_of(const Model *model)
{
    return (model->alerts.webhook ? CHANNEL_WEBHOOK : 0) | (model->alerts.command ? CHANNEL_COMMAND : 0);
}

static const char *text_at(const json_t *alert, const char *key)
{
    return json_string_value(json_object_get(alert, key));
}

static void append_line(GString *out, const json_t *alert)
{
    const char *cube = text_at(alert, "cube"), *first = text_at(alert, "first"),
               *last = text_at(alert, "last");
    const char *message = text_at(alert, "message");
    g_string_append_printf(out, "\n%s%s%s", cube ? cube : "", cube ? " " : "", text_at(alert, "kind"));
    if (first)
        g_string_append_printf(out, " %s", first);
    if (g_strcmp0(first, last) != 0)
        g_string_append_printf(out, " to %s", last);
    g_autofree char *shortened =
        g_utf8_substring(message, 0, MIN(g_utf8_strlen(message, -1), LINE_CHARACTERS));
    /* A report of faults keeps its lines, indented so that none can pass for another alert. */
    g_auto(GStrv) lines = g_strsplit(shortened, "\n", -1);
    for (char **line = lines; *line; line++)
        output_printable(g_string_append(out, line == lines ? ": " : "\n  "), *line);
}

static GString *describe(const Model *model, const json_t *alerts)
{
    GString *text = g_string_new(NULL);
    output_printable(text, model->title);
    size_t count = json_array_size(alerts);
    for (size_t i = 0; i < MIN(count, MOST_LINES); i++)
        append_line(text, json_array_get(alerts, i));
    if (count > MOST_LINES)
        g_string_append_printf(text, "\nand %zu more, which `daybook status` lists", count - MOST_LINES);
    return text;
}

static char *body_of(const Model *model, const char *text, json_t *alerts)
{
    json_auto_t *body = json_pack("{sssssO}", "text", text, "title", model->title, "alerts", alerts);
    return json_dumps(body, JSON_COMPACT);
}

/* A message may quote a feed, and in a chat tool <!channel> or @all would call everyone. */
static void defuse(GString *text)
{
    g_string_replace(text, "&", "&amp;", 0);
    g_string_replace(text, "<", "&lt;", 0);
    g_string_replace(text, ">", "&gt;", 0);
    g_string_replace(text, "@", "@\u200b", 0);
}

static size_t ignore_reply(G_GNUC_UNUSED char *bytes, size_t size, size_t count, G_GNUC_UNUSED void *data)
{
    return size * count;
}

static int is_abandoned(void *abandon, G_GNUC_UNUSED curl_off_t a, G_GNUC_UNUSED curl_off_t b,
                        G_GNUC_UNUSED curl_off_t c, G_GNUC_UNUSED curl_off_t d)
{
    return abandon && *(const atomic_bool *)abandon;
}

static bool post(const Model *model, const char *body, const atomic_bool *abandon, GError **error)
{
    g_autoptr(GError) unset = NULL;
    g_autofree char *url = variables_fill(model->alerts.webhook, NULL, &unset);
    if (!url)
        return error_set(error, DAYBOOK_ERROR_FAILED, "the webhook failed: %s", unset->message);
    if (!g_str_has_prefix(url, "https://") && !g_str_has_prefix(url, "http://"))
        return error_set(error, DAYBOOK_ERROR_FAILED,
                         "the webhook's URL must start with https:// or http://");
    g_autoptr(CURL) curl = curl_easy_init();
    struct curl_slist *headers = curl_slist_append(NULL, "Content-Type: application/json");
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "daybook/" DAYBOOK_VERSION);
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, (long)model->alerts.timeout);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, ignore_reply);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, is_abandoned);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, abandon);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    CURLcode code = curl_easy_perform(curl);
    curl_slist_free_all(headers);
    if (code != CURLE_OK)
        return error_set(error, DAYBOOK_ERROR_FAILED, "the webhook failed: %s", curl_easy_strerror(code));
    long status = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    return status / 100 == 2 ||
           error_set(error, DAYBOOK_ERROR_FAILED, "the webhook answered with status %ld", status);
}

static bool run_command(const Model *model, const char *text, const char *body, const atomic_bool *abandon,
                        GError **error)
{
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "DAYBOOK_ALERT", text, true);
    g_autofree char *line = g_strconcat(body, "\n", NULL);
    g_autoptr(Child) child =
        child_start_shell(model->folder, model->alerts.command, environment, line, error);
    if (!child)
        return false;
    int64_t deadline = g_get_monotonic_time() + model->alerts.timeout * G_USEC_PER_SEC;
    for (; !child_has_ended(child); g_usleep(GLANCE_MICROS))
        if (g_get_monotonic_time() > deadline || (abandon && *abandon))
            return error_set(error, DAYBOOK_ERROR_FAILED, "the alert command did not end in time");
    g_autofree char *end = child_describe_end(child);
    return child_status(child) == 0 || error_set(error, DAYBOOK_ERROR_FAILED, "the alert command %s", end);
}

bool channel_send(const Model *model, Channel channel, json_t *alerts, const atomic_bool *abandon,
                  GError **error)
{
    g_autoptr(GString) text = describe(model, alerts);
    if (channel == CHANNEL_WEBHOOK)
        defuse(text);
    g_autofree char *body = body_of(model, text->str, alerts);
    return channel == CHANNEL_WEBHOOK ? post(model, body, abandon, error)
                                      : run_command(model, text->str, body, abandon, error);
}
