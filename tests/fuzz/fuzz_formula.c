/* Any bytes as a formula. One that parses is also put in a model, where it is linked and given its types. */
#include "fuzz.h"
#include "model/formula.h"

#include <jansson.h>

static const char MODEL_BEFORE[] =
    "cubes:\n"
    "  book:\n"
    "    kind: snapshots\n"
    "    date: as_of\n"
    "    key: [id]\n"
    "    columns: {as_of: date, id: integer, balance: 'decimal(12,2)'}\n"
    "    measures:\n"
    "      contracts: {count: rows}\n"
    "      balance: {sum: balance}\n"
    "      fees: {sum: balance, over_time: sum}\n"
    "      first: {min: as_of}\n"
    "      sound: {formula: balance - contracts}\n"
    "      closing: {formula: yield * yield, over_time: last, where: {id: 1}}\n"
    "      yield:\n"
    "        formula: ";

static void read_in_model(const char *text)
{
    json_auto_t *string = json_string(text);
    if (!string)
        return;
    g_autofree char *scalar = json_dumps(string, JSON_ENCODE_ANY);
    g_autofree char *yaml = g_strconcat(MODEL_BEFORE, scalar, "\n", NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(Model) model = model_parse("/models/bank", yaml, &error);
    fuzz_check_outcome(model, error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const CubeModel *cube = model_cube(fuzz_model(), "book", NULL);
    g_autofree char *text = g_strndup((const char *)data, size);
    g_autoptr(GError) error = NULL;
    g_autoptr(Formula) formula = formula_parse(text, cube->measures, cube->fields, &error);
    fuzz_check_outcome(formula, error);
    if (formula) {
        formula_set_types(formula);
        read_in_model(text);
    }
    return 0;
}
