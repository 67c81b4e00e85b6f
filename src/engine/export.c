#include "engine/export.h"

/* Cells in a chunk. Each chunk of a pivot groups all rows again, so those are larger. */
enum {
    LIST_CELLS = 500000,
    PIVOT_CELLS = 2000000,
};

struct Export {
    Engine *engine;
    json_t *request;
    Pin pin;
    bool has_begun;
    int64_t count, given; /* rows in all, and so far */
};

Export *export_new(Engine *engine, const json_t *request)
{
    Export *export = g_new0(Export, 1);
    export->engine = engine;
    export->request = json_deep_copy(request);
    return export;
}

void export_free(Export *export)
{
    pin_clear(&export->pin);
    json_decref(export->request);
    g_free(export);
}

static int64_t chunk_rows(const json_t *request)
{
    size_t listed = json_array_size(json_object_get(request, "list"));
    size_t grouped = json_array_size(json_object_get(request, "by")) +
                     json_array_size(json_object_get(request, "measures"));
    return MAX(1, (int64_t)(listed ? LIST_CELLS / listed : PIVOT_CELLS / MAX(grouped, 1)));
}

static int64_t stated(const Export *export, const char *key, int64_t otherwise)
{
    const json_t *value = json_object_get(export->request, key);
    return json_is_integer(value) ? json_integer_value(value) : otherwise;
}

static bool is_absent(const json_t *value)
{
    return !value || json_is_null(value);
}

/* What is wrong in the request stays in its first page, for the engine to refuse. */
static json_t *next_page(const Export *export)
{
    json_t *page = json_copy(export->request);
    const json_t *limit = json_object_get(page, "limit");
    if (is_absent(limit) || json_is_integer(limit)) {
        int64_t left = stated(export, "limit", QUERY_NO_LIMIT) - export->given;
        json_object_set_new(page, "limit", json_integer(MIN(left, chunk_rows(page))));
    }
    if (is_absent(json_object_get(page, "skip")))
        json_object_set_new(page, "skip", json_pack("[s]", "cache"));
    if (export->has_begun) {
        json_object_set_new(page, "offset", json_integer(stated(export, "offset", 0) + export->given));
        json_object_del(page, "totals");
    }
    return page;
}

Result *export_next(Export *export, const Asker *asker, GError **error)
{
    Asker exporter = *asker;
    exporter.is_export = true;
    exporter.pin = &export->pin;
    json_auto_t *page = next_page(export);
    Result *chunk = engine_query(export->engine, page, &exporter, error);
    if (!chunk)
        return NULL;
    export->has_begun = true;
    export->count =
        CLAMP(chunk->count - stated(export, "offset", 0), 0, stated(export, "limit", QUERY_NO_LIMIT));
    export->given += (int64_t)((const Table *)chunk->tables->pdata[0])->n_rows;
    return chunk;
}

int64_t export_count(const Export *export)
{
    return export->count;
}

bool export_is_done(const Export *export)
{
    return export->has_begun && export->given >= export->count;
}
