#include "cli/command.h"
#include "model/model_schema.h"

bool cmd_schema(Call *call, GError **error)
{
    g_autoptr(GString) text = g_string_new(model_schema_text());
    return call_parse(call, NULL, 0, 0, error) && print_text(text, error);
}
