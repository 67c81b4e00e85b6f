#include "pivot/pivot.h"

#include "pivot/members.h"
#include "query/request_json.h"

#include <string.h>

#define CACHE_BYTES ((size_t)256 << 20)
#define USUAL_LINES 200

static void *share_outline(void *outline)
{
    return outline_ref(outline);
}

Lru *pivot_cache_new(void)
{
    return lru_new(CACHE_BYTES, share_outline, (GDestroyNotify)outline_unref);
}

bool pivot_is_request(const json_t *request)
{
    return json_object_get(request, "rows") || json_object_get(request, "columns") ||
           json_object_get(request, "values");
}

/* Users share an outline only if they have the same roles and attributes. */
static char *outline_key(const Pivot *pivot, Side side, bool is_head, const Asker *asker)
{
    const User *user = asker->user;
    g_autofree char *roles = user ? g_strjoinv(" ", user->roles) : NULL;
    json_auto_t *all = json_pack("[Iibbs?O?o]", (json_int_t)mart_view_version(pivot->pin.view),
                                 (int)asker->executor, asker->is_export, is_head, roles,
                                 user ? user->attributes : NULL, members_inputs(pivot->layout, side));
    return json_dumps(all, JSON_COMPACT | JSON_SORT_KEYS);
}

static bool find_outline(Pivot *pivot, Lru *cache, const Inquiry *inquiry, Side side, bool is_head,
                         GError **error)
{
    g_autofree char *key = cache && !pivot->layout->plan->query->skip_cache
                               ? outline_key(pivot, side, is_head, inquiry->asker)
                               : NULL;
    Outline *kept = key ? lru_find(cache, key) : NULL;
    Outline *outline = pivot->outlines[side] = kept ? kept : members_outline(inquiry, side, is_head, error);
    if (!outline)
        return false;
    if (key && !kept)
        lru_keep(cache, key, outline, strlen(key) + outline_bytes(outline));
    Remarks remarks = outline->remarks;
    remarks.is_fresh &= !kept;
    remarks_add(&pivot->remarks, remarks);
    return true;
}

static bool check_not_empty(const Layout *layout, GError **error)
{
    if (layout->figures->len || layout->sides[SIDE_ROWS].fields->len ||
        layout->sides[SIDE_COLUMNS].fields->len)
        return true;
    error_set(error, DAYBOOK_ERROR_QUERY, "the pivot asks for nothing");
    return error_hint(error, "give it `values`, or fields under `rows` or `columns`");
}

bool pivot_window(const Pivot *pivot, Span window[N_SIDES], GError **error)
{
    static const char *const keys[] = {"row", "rows", "column", "columns", NULL};
    const json_t *stated = request_get(pivot->layout->request, "window");
    bool valid = !stated || request_check_keys(stated, "\"window\"", keys, error);
    for (size_t side = 0; valid && side < N_SIDES; side++) {
        window[side] = (Span){0, USUAL_LINES};
        valid = request_count(stated, keys[2 * side], UINT32_MAX, &window[side].first, error) &&
                request_count(stated, keys[2 * side + 1], PAGE_MAX_LINES, &window[side].count, error);
    }
    return valid;
}

static Pivot *open_for(Engine *engine, Lru *cache, const json_t *request, const Asker *asker, Span *window,
                       GError **error)
{
    g_autoptr(Pivot) pivot = g_new0(Pivot, 1);
    pivot->engine = engine;
    Asker pinned = *asker;
    pinned.pin = &pivot->pin;
    pivot->layout = layout_read(engine, request, &pinned, error);
    bool valid = pivot->layout && check_not_empty(pivot->layout, error) &&
                 (!window || pivot_window(pivot, window, error));
    for (Side side = 0; valid && side < N_SIDES; side++) {
        bool is_head = window && window[side].first + window[side].count <= MEMBERS_HEAD;
        valid =
            find_outline(pivot, cache, &(Inquiry){engine, pivot->layout, &pinned, {0}}, side, is_head, error);
    }
    return valid ? g_steal_pointer(&pivot) : NULL;
}

Pivot *pivot_open(Engine *engine, Lru *cache, const json_t *request, const Asker *asker, GError **error)
{
    return open_for(engine, cache, request, asker, NULL, error);
}

Pivot *pivot_open_window(Engine *engine, Lru *cache, const json_t *request, const Asker *asker,
                         Span window[N_SIDES], GError **error)
{
    return open_for(engine, cache, request, asker, window, error);
}

void pivot_close(Pivot *pivot)
{
    for (Side side = 0; side < N_SIDES; side++)
        g_clear_pointer(&pivot->outlines[side], outline_unref);
    g_clear_pointer(&pivot->layout, layout_free);
    pin_clear(&pivot->pin);
    g_free(pivot);
}

Page *pivot_page(Pivot *pivot, const Span window[N_SIDES], const Asker *asker, GError **error)
{
    Asker pinned = *asker;
    pinned.pin = &pivot->pin;
    return page_new(&(Inquiry){pivot->engine, pivot->layout, &pinned, pivot->remarks}, pivot->outlines,
                    window, error);
}
