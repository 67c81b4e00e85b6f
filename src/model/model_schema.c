#include "model/model_schema.h"

#include "embedded.h"

const char *model_schema_text(void)
{
    return model_schema_json;
}
