/* The routes that describe the server, and the web app's files. */
#include "server/assets.h"
#include "server/model_json.h"
#include "server/openapi.h"
#include "server/site.h"

#include <string.h>

Reply answer_health(G_GNUC_UNUSED const Visit *visit)
{
    return reply_static(MHD_HTTP_OK, "text/plain", "ok\n", strlen("ok\n"));
}

Reply answer_model(const Visit *visit)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(MartView) view = engine_view(visit->engine, &error);
    if (!view)
        return reply_error(error);
    const User *user = visit->visitor->user;
    json_t *model = model_to_json(visit->model, view, user);
    g_autoptr(GError) fault = user_is_admin(user) ? editions_fault(visit->site->editions) : NULL;
    if (fault)
        json_object_set_new(model, "fault", complaint_to_json(fault->message, error_get_hint(fault)));
    return reply_document(MHD_HTTP_OK, model);
}

Reply answer_openapi(G_GNUC_UNUSED const Visit *visit)
{
    g_autoptr(GError) error = NULL;
    json_t *document = openapi_to_json(&error);
    return document ? reply_document(MHD_HTTP_OK, document) : reply_error(error);
}

Reply answer_asset(const Visit *visit)
{
    const Asset *asset = asset_find(visit->request->path);
    Reply reply = reply_compressible(visit->request, asset->content_type,
                                     g_string_new_len((const char *)asset->data, (gssize)asset->size));
    if (g_str_has_prefix(asset->path, "/assets/"))
        return reply_with_header(reply, "Cache-Control", "private, max-age=31536000, immutable");
    return reply;
}
