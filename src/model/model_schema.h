#pragma once

/* A JSON Schema of daybook.yaml, for editors. It checks keys and forms, but not what names refer to. */
const char *model_schema_text(void);
