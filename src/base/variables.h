/* The ${NAME} in a setting, which stand for variables of the environment. */
#pragma once

#include "base/error.h"

/* Appends a variable's value to the text so far. `rest` is what follows it. */
typedef void VariableAppender(GString *out, const char *value, const char *rest);

/* For the caller to free. With a NULL `append`, values go in as they are. Fails with DAYBOOK_ERROR_USAGE if a
 * variable is not set. */
char *variables_fill(const char *text, VariableAppender *append, GError **error);
