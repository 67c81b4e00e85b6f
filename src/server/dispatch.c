#include "server/dispatch.h"

#include "server/assets.h"

#include <string.h>

static const Route ASSET_ROUTE = {"GET", "/", ACCESS_SIGNED_IN, answer_asset};

/* `argument`, unless NULL, gets what stood for the pattern's {name}. */
static bool path_matches(const char *pattern, const char *path, char **argument)
{
    size_t before = strcspn(pattern, "{");
    if (!pattern[before])
        return g_str_equal(pattern, path);
    if (strncmp(pattern, path, before) != 0)
        return false;
    size_t length = strcspn(path + before, "/");
    if (!length || !g_str_equal(strchr(pattern, '}') + 1, path + before + length) ||
        !g_utf8_validate(path, -1, NULL))
        return false;
    if (argument)
        *argument = g_strndup(path + before, length);
    return true;
}

static const Route *find_route(const Request *request, char **argument)
{
    const char *method = request_only_reads(request) ? "GET" : request->method;
    for (const Route *route = routes; route->path; route++)
        if (g_str_equal(route->method, method) && path_matches(route->path, request->path, argument))
            return route;
    return request_only_reads(request) && asset_find(request->path) ? &ASSET_ROUTE : NULL;
}

static Reply refuse_route(const Request *request)
{
    g_autoptr(GString) methods = g_string_new(asset_find(request->path) ? "GET" : NULL);
    for (const Route *route = routes; route->path; route++)
        if (path_matches(route->path, request->path, NULL))
            g_string_append(g_string_append(methods, methods->len ? ", " : ""), route->method);
    if (!methods->len)
        return reply_refusal(MHD_HTTP_NOT_FOUND, "there is nothing at this path",
                             "/api/v1/openapi.json lists the routes");
    g_autofree char *hint = g_strconcat("use ", methods->str, NULL);
    Reply refusal = reply_refusal(MHD_HTTP_METHOD_NOT_ALLOWED, "this path does not take that method", hint);
    return reply_with_header(refusal, "Allow", methods->str);
}

static bool refuse(Reply *refusal, Reply reply)
{
    *refusal = reply;
    return false;
}

bool dispatch_admit(Site *site, const Request *request, Admission *admission, Reply *refusal)
{
    const Route *route = admission->route = find_route(request, &admission->argument);
    if (site->is_stopping)
        return refuse(
            refusal, reply_refusal(MHD_HTTP_SERVICE_UNAVAILABLE, "the server is stopping", "try again soon"));
    /* A load balancer asks by any name, and in the clear. */
    if (route && route->answer == answer_health)
        return true;
    bool is_open = route && route->access == ACCESS_OPEN;
    if (!front_allows(site->front, request, !is_open && request_bearer(request), refusal))
        return false;
    /* The app's links are relative, so its own address must end in a slash. */
    if (!*request->path)
        return refuse(refusal, reply_see_other(request->prefix, "/"));

    g_autoptr(GError) error = NULL;
    admission->edition = editions_take(site->editions, site->gate, &error);
    if (!admission->edition)
        return refuse(refusal, reply_error(error));
    if (is_open)
        return true;
    admission->visitor = gate_admit(site->gate, admission->edition->model, request, refusal);
    if (!admission->visitor)
        return false;
    if (!route)
        return refuse(refusal, refuse_route(request));
    return route->access != ACCESS_ADMIN || user_is_admin(admission->visitor->user) ||
           refuse(refusal,
                  reply_refusal(MHD_HTTP_FORBIDDEN, "this is for administrators", "ask one of them"));
}

void admission_clear(Admission *admission)
{
    g_clear_pointer(&admission->argument, g_free);
    g_clear_pointer(&admission->visitor, visitor_free);
    g_clear_pointer(&admission->edition, edition_unref);
}

Reply dispatch_answer(Site *site, const Request *request, const Admission *admission, size_t *streamed)
{
    Edition *edition = admission->edition;
    return admission->route->answer(&(Visit){.request = request,
                                             .visitor = admission->visitor,
                                             .argument = admission->argument,
                                             .model = edition ? edition->model : NULL,
                                             .engine = edition ? edition->engine : NULL,
                                             .gate = site->gate,
                                             .site = site,
                                             .edition = edition,
                                             .streamed = streamed});
}
