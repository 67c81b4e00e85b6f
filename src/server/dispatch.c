#include "server/dispatch.h"

#include "query/output.h"
#include "server/assets.h"
#include "server/model_json.h"
#include "server/sign_in_page.h"

#include <string.h>

/* Enough for most clicks' replies, so that the buffer seldom moves. */
#define USUAL_REPLY_BYTES 16384

typedef struct {
    const char *method, *path;
    Reply (*answer)(const Site *site, const Request *request);
    bool is_open;
} Route;

static Reply answer_query(const Site *site, const Request *request)
{
    g_autoptr(GError) error = NULL;
    json_auto_t *query = query_read_json(request->body->str, request->body->len, &error);
    g_autoptr(Result) result = query ? engine_query(site->engine, query, &(Asker){0}, &error) : NULL;
    if (!result)
        return reply_error(error);
    GString *json = g_string_sized_new(USUAL_REPLY_BYTES);
    output_result(json, result, OUTPUT_JSON);
    return reply_json(MHD_HTTP_OK, json);
}

static Reply answer_model(const Site *site, G_GNUC_UNUSED const Request *request)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(MartView) view = engine_view(site->engine, &error);
    return view ? reply_document(MHD_HTTP_OK, model_to_json(site->model, view)) : reply_error(error);
}

static Reply answer_health(G_GNUC_UNUSED const Site *site, G_GNUC_UNUSED const Request *request)
{
    return reply_static(MHD_HTTP_OK, "text/plain", "ok\n", strlen("ok\n"));
}

static Reply answer_sign_in(const Site *site, const Request *request)
{
    return sign_in_page(site->gate, site->model, request, &(SignInPage){.status = MHD_HTTP_OK});
}

static const Asset *asset_of(const Request *request)
{
    return asset_find(strcmp(request->path, "/") == 0 ? "/index.html" : request->path);
}

static Reply answer_asset(G_GNUC_UNUSED const Site *site, const Request *request)
{
    const Asset *asset = asset_of(request);
    Reply reply = reply_static(MHD_HTTP_OK, asset->content_type, asset->data, asset->size);
    if (g_str_has_prefix(asset->path, "/assets/"))
        return reply_with_header(reply, "Cache-Control", "private, max-age=31536000, immutable");
    return reply;
}

static const Route *find_route(const Request *request)
{
    static const Route routes[] = {
        {"POST", "/api/v1/query", answer_query, false},
        {"GET", "/api/v1/model", answer_model, false},
        {"GET", "/healthz", answer_health, true},
        {"GET", "/signin", answer_sign_in, true},
    };
    static const Route asset_route = {"GET", NULL, answer_asset, false};
    for (size_t i = 0; i < G_N_ELEMENTS(routes); i++)
        if (strcmp(request->path, routes[i].path) == 0)
            return &routes[i];
    return asset_of(request) ? &asset_route : NULL;
}

Reply routes_answer(const Site *site, const Request *request)
{
    const Route *route = find_route(request);
    Reply refusal;
    bool is_open = route && route->is_open;
    g_autoptr(Visitor) visitor = is_open ? NULL : gate_admit(site->gate, site->model, request, &refusal);
    if (!is_open && !visitor)
        return refusal;
    if (visitor && !user_is_admin(visitor->user))
        return reply_refusal(MHD_HTTP_FORBIDDEN, "only an administrator may do this", NULL);
    if (!route)
        return reply_refusal(MHD_HTTP_NOT_FOUND, "there is nothing at this path",
                             "the API is POST /api/v1/query and GET /api/v1/model");

    const char *method = strcmp(request->method, "HEAD") == 0 ? "GET" : request->method;
    if (strcmp(method, route->method) == 0)
        return route->answer(site, request);
    g_autofree char *hint = g_strconcat("use ", route->method, NULL);
    refusal = reply_refusal(MHD_HTTP_METHOD_NOT_ALLOWED, "this path does not take that method", hint);
    return reply_with_header(refusal, "Allow", route->method);
}
