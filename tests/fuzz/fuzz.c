#include "fuzz.h"

const Model *fuzz_model(void)
{
    static const Model *model;
    g_autoptr(GError) error = NULL;
    if (!model)
        model = model_read("tests/fuzz", &error);
    g_assert_no_error(error);
    return model;
}

void fuzz_check_outcome(const void *result, const GError *error)
{
    g_assert_true(!result != !error);
    if (!error)
        return;
    const char *hint = error_get_hint(error);
    g_assert_true(error->domain == DAYBOOK_ERROR && error->code != DAYBOOK_ERROR_FAILED);
    g_assert_true(*error->message && g_utf8_validate(error->message, -1, NULL));
    g_assert_true(!hint || g_utf8_validate(hint, -1, NULL));
}
