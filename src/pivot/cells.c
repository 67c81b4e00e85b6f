#include "pivot/cells.h"

#include "model/value_json.h"

/* Members that one query serves: all of one depth, or one line of others. */
typedef struct {
    GArray *members;
    size_t n_fields;   /* that the query groups by */
    GHashTable *slots; /* by path key */
} Band;

struct Cells {
    GHashTable *slots[N_SIDES]; /* by member, counted from 1 */
    const Value **values;       /* by the slots of the row and the column */
    GPtrArray *results;         /* which those point into */
};

void cells_free(Cells *cells)
{
    for (Side side = 0; side < N_SIDES; side++)
        g_hash_table_unref(cells->slots[side]);
    g_free(cells->values);
    g_ptr_array_unref(cells->results);
    g_free(cells);
}

static const Value **place_of(const Cells *cells, size_t row_slot, size_t column_slot)
{
    return &cells->values[(row_slot - 1) * g_hash_table_size(cells->slots[SIDE_COLUMNS]) + column_slot - 1];
}

const Value *cells_at(const Cells *cells, const uint32_t members[N_SIDES])
{
    size_t slots[N_SIDES];
    for (Side side = 0; side < N_SIDES; side++)
        slots[side] =
            GPOINTER_TO_SIZE(g_hash_table_lookup(cells->slots[side], GUINT_TO_POINTER(members[side])));
    return *place_of(cells, slots[SIDE_ROWS], slots[SIDE_COLUMNS]);
}

static void band_free(void *data)
{
    Band *band = data;
    g_array_unref(band->members);
    g_hash_table_unref(band->slots);
    g_free(band);
}

static Band *add_band(GPtrArray *bands, size_t n_fields)
{
    Band *band = g_new(Band, 1);
    *band = (Band){g_array_new(FALSE, FALSE, sizeof(uint32_t)), n_fields,
                   g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    g_ptr_array_add(bands, band);
    return band;
}

static GPtrArray *bands_of(const Outline *outline, const GPtrArray *fields, const GArray *members,
                           GHashTable *slots)
{
    GPtrArray *bands = g_ptr_array_new_with_free_func(band_free);
    Band *by_depth[PATH_MAX_DEPTH + 1] = {0};
    g_autoptr(GString) key = g_string_new(NULL);
    for (guint i = 0; i < members->len; i++) {
        uint32_t id = g_array_index(members, uint32_t, i);
        const Member *member = outline_member(outline, id);
        if (g_hash_table_contains(slots, GUINT_TO_POINTER(id)))
            continue;
        if (!member->is_others && !by_depth[member->depth])
            by_depth[member->depth] = add_band(bands, member->depth);
        Band *band = member->is_others ? add_band(bands, 0) : by_depth[member->depth];
        void *slot = GSIZE_TO_POINTER(g_hash_table_size(slots) + 1);
        Value path[PATH_MAX_DEPTH];
        outline_path(outline, fields, id, path);
        path_key(key, fields, path, band->n_fields);
        g_hash_table_insert(slots, GUINT_TO_POINTER(id), slot);
        g_hash_table_insert(band->slots, g_strdup(key->str), slot);
        g_array_append_val(band->members, id);
    }
    return bands;
}

static void ask_for_band(json_t *question, const Outline *outline, const GPtrArray *fields, const Band *band)
{
    uint32_t first = g_array_index(band->members, uint32_t, 0);
    if (!outline_member(outline, first)->is_others) {
        question_by_first(question, fields, band->n_fields);
        outline_narrow(outline, fields, band->members, question);
        return;
    }
    Value path[PATH_MAX_DEPTH];
    size_t depth = outline_path(outline, fields, first, path);
    question_where_path(question, fields, path, depth);
    const Field *field = fields->pdata[depth];
    json_t *kept = json_array();
    for (uint32_t sibling = outline_member(outline, outline_member(outline, first)->parent)->first_child;
         sibling < first; sibling++) {
        Value value = member_value(outline_member(outline, sibling), field->type);
        json_array_append_new(kept, value_to_json(field->type, &value));
    }
    question_where(question, field, json_pack("{so}", "not", kept));
}

static bool fetch_block(Cells *cells, Inquiry *inquiry, Outline *const outlines[N_SIDES],
                        const Band *const bands[N_SIDES], GError **error)
{
    const Layout *layout = inquiry->layout;
    json_auto_t *question = question_new(layout);
    for (Side side = 0; side < N_SIDES; side++)
        ask_for_band(question, outlines[side], layout->sides[side].fields, bands[side]);
    for (guint i = 0; i < layout->measures->len; i++)
        question_measure(question, layout->measures->pdata[i]);
    if (layout_has_units(layout))
        question_units(question);
    Result *result = inquiry_ask(inquiry, question, error);
    if (!result)
        return false;
    g_ptr_array_add(cells->results, result);

    const Table *table = result->tables->pdata[0];
    g_autoptr(GString) key = g_string_new(NULL);
    for (size_t row = 0; row < table->n_rows; row++) {
        const Value *values = table_row(table, row);
        size_t slots[N_SIDES];
        for (Side side = 0; side < N_SIDES; side++) {
            path_key(key, layout->sides[side].fields, values, bands[side]->n_fields);
            slots[side] = GPOINTER_TO_SIZE(g_hash_table_lookup(bands[side]->slots, key->str));
            values += bands[side]->n_fields;
        }
        if (slots[SIDE_ROWS] && slots[SIDE_COLUMNS])
            *place_of(cells, slots[SIDE_ROWS], slots[SIDE_COLUMNS]) = values;
    }
    return true;
}

Cells *cells_fetch(Inquiry *inquiry, Outline *const outlines[N_SIDES], GArray *const members[N_SIDES],
                   GError **error)
{
    const Layout *layout = inquiry->layout;
    g_autoptr(Cells) cells = g_new(Cells, 1);
    *cells = (Cells){{g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)},
                     .results = g_ptr_array_new_with_free_func((GDestroyNotify)result_free)};
    g_autoptr(GPtrArray) rows = bands_of(outlines[SIDE_ROWS], layout->sides[SIDE_ROWS].fields,
                                         members[SIDE_ROWS], cells->slots[SIDE_ROWS]);
    g_autoptr(GPtrArray) columns = bands_of(outlines[SIDE_COLUMNS], layout->sides[SIDE_COLUMNS].fields,
                                            members[SIDE_COLUMNS], cells->slots[SIDE_COLUMNS]);
    size_t count =
        (size_t)g_hash_table_size(cells->slots[SIDE_ROWS]) * g_hash_table_size(cells->slots[SIDE_COLUMNS]);
    cells->values = g_new0(const Value *, count + 1);
    for (guint row = 0; layout->measures->len && row < rows->len; row++)
        for (guint column = 0; column < columns->len; column++)
            if (!fetch_block(cells, inquiry, outlines,
                             (const Band *[]){rows->pdata[row], columns->pdata[column]}, error))
                return NULL;
    return g_steal_pointer(&cells);
}
