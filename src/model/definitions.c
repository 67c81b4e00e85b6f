/* The JSON is turned into nodes without lines, so that it is read and checked just as the model's is. */
#include "model/definitions.h"

#include "model/formula.h"
#include "model/literal.h"
#include "model/names.h"
#include "model/sections.h"

static void *keep(GPtrArray *memory, void *block)
{
    g_ptr_array_add(memory, block);
    return block;
}

static const char *spelling_of(const json_t *json, GPtrArray *memory)
{
    if (json_is_string(json))
        return json_string_value(json);
    GString *text = g_string_new(NULL);
    literal_spell(text, json);
    return keep(memory, g_string_free(text, FALSE));
}

static Node *node_of(const json_t *json, const char *key, GPtrArray *memory)
{
    Node *node = keep(memory, g_new(Node, 1));
    *node = (Node){.key = key, .n_children = json_array_size(json) + json_object_size(json)};
    node->kind = json_is_object(json)  ? NODE_MAP
                 : json_is_array(json) ? NODE_LIST
                 : json_is_null(json)  ? NODE_NULL
                                       : NODE_TEXT;
    node->text = node->kind == NODE_TEXT ? spelling_of(json, memory) : NULL;
    node->children = keep(memory, g_new(Node *, node->n_children + 1));
    void *entry = json_object_iter((json_t *)json);
    for (size_t i = 0; i < node->n_children; i++) {
        node->children[i] = entry
                                ? node_of(json_object_iter_value(entry), json_object_iter_key(entry), memory)
                                : node_of(json_array_get(json, i), key, memory);
        entry = entry ? json_object_iter_next((json_t *)json, entry) : NULL;
    }
    return node;
}

static bool read_own_bands(Definitions *definitions, const Node *root, GError **error)
{
    CubeModel *names = &definitions->names;
    guint n_given = names->fields->len;
    bool valid = read_bands(names, root, error);
    for (guint i = n_given; i < names->fields->len; i++) {
        Field *band = names->fields->pdata[i];
        band->of = name_find(names->fields, band->column->name);
        g_ptr_array_add(definitions->bands, band);
    }
    return valid;
}

/* Its parts, with the formulas that it uses written out. It stops counting once that is too many. */
static int size_of(const Formula *formula, int so_far)
{
    if (!formula || so_far > FORMULA_MAX_SIZE)
        return so_far;
    return size_of(formula->measure ? formula->measure->formula : formula->left,
                   size_of(formula->right, so_far + 1));
}

static bool check_operands(const Formula *formula, int *count, GError **error)
{
    if (formula->left)
        return check_operands(formula->left, count, error) && check_operands(formula->right, count, error);
    *count += formula->measure != NULL;
    return !formula->measure || type_is_numeric(formula->measure->type) ||
           error_set(error, DAYBOOK_ERROR_QUERY, "a formula needs numbers, and %s has the type %s",
                     quoted(formula->measure->name).text, type_kind_name(formula->measure->type.kind));
}

static bool check_formula(const Formula *formula, GError **error)
{
    int n_operands = 0;
    if (size_of(formula, 0) > FORMULA_MAX_SIZE)
        return error_set(error, DAYBOOK_ERROR_LIMIT,
                         "the formula has more than %d parts, with the formulas that it uses written out",
                         FORMULA_MAX_SIZE);
    return check_operands(formula, &n_operands, error) &&
           (n_operands || error_set(error, DAYBOOK_ERROR_QUERY, "the formula names no measure"));
}

static bool read_own_formula(const Node *node, void *data, GError **error)
{
    Definitions *definitions = data;
    CubeModel *names = &definitions->names;
    if (!node_check_name(node, error) || !node_check_unique(node, names->measures, error) ||
        !node_check_keys(node, WORDS("formula", "label", "format"), error))
        return false;
    Measure *measure = g_new(Measure, 1);
    *measure =
        (Measure){.name = g_strdup(node->key), .kind = MEASURE_FORMULA, .over_time = OVER_TIME_OPERANDS};
    g_ptr_array_add(definitions->formulas, measure);
    const char *text = node_text(node_require(node, "formula", error), error);
    measure->formula = text ? formula_parse(text, names->measures, names->fields, error) : NULL;
    if (!measure->formula || !check_formula(measure->formula, error)) {
        g_prefix_error(error, "%s: ", quoted(node->key).text);
        return false;
    }
    formula_set_types(measure->formula);
    measure->type = measure->date_type = measure->formula->type;
    g_ptr_array_add(names->measures, measure);
    return read_format(measure, node_get(node, "format"), error) &&
           node_copy_label(node, &measure->label, error);
}

static GPtrArray *borrowing_copy(const GPtrArray *items)
{
    GPtrArray *copy = g_ptr_array_new();
    g_ptr_array_extend(copy, (GPtrArray *)items, NULL, NULL);
    return copy;
}

static Definitions *definitions_new(const CubeModel *shown)
{
    Definitions *definitions = g_atomic_rc_box_new(Definitions);
    *definitions = (Definitions){{.columns = g_ptr_array_new(),
                                  .fields = borrowing_copy(shown->fields),
                                  .hierarchies = borrowing_copy(shown->hierarchies),
                                  .measures = borrowing_copy(shown->measures)},
                                 g_ptr_array_new_with_free_func((GDestroyNotify)field_free),
                                 g_ptr_array_new_with_free_func((GDestroyNotify)measure_free)};
    for (guint i = 0; i < shown->fields->len; i++) {
        const Field *field = shown->fields->pdata[i];
        if (field->kind == FIELD_COLUMN)
            g_ptr_array_add(definitions->names.columns, (void *)field->column);
    }
    return definitions;
}

Definitions *definitions_read(const CubeModel *shown, const json_t *json, GError **error)
{
    if (json_object_size(json_object_get(json, "bands")) +
            json_object_size(json_object_get(json, "measures")) >
        DEFINITIONS_MAX) {
        error_set(error, DAYBOOK_ERROR_LIMIT, "\"define\" has more than %d bands and measures",
                  DEFINITIONS_MAX);
        return NULL;
    }
    g_autoptr(GPtrArray) memory = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(Definitions) definitions = definitions_new(shown);
    const Node *root = node_of(json, "define", memory);
    if (node_check_keys(root, WORDS("bands", "measures"), error) &&
        read_own_bands(definitions, root, error) &&
        node_each_entry(node_get(root, "measures"), read_own_formula, definitions, error))
        return g_steal_pointer(&definitions);
    g_prefix_error(error, "in \"define\": ");
    return NULL;
}

Definitions *definitions_ref(Definitions *definitions)
{
    return g_atomic_rc_box_acquire(definitions);
}

static void definitions_clear(void *data)
{
    Definitions *definitions = data;
    const CubeModel *names = &definitions->names;
    GPtrArray *parts[] = {names->columns,  names->fields,      names->hierarchies,
                          names->measures, definitions->bands, definitions->formulas};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        g_ptr_array_unref(parts[i]);
}

void definitions_unref(Definitions *definitions)
{
    g_atomic_rc_box_release_full(definitions, definitions_clear);
}
