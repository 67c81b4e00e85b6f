/* {"user": NAME} in a role's condition, which stands for the values of the user's attribute. */
#pragma once

#include "model/condition_parse.h"

bool attribute_is_named(const ConditionParser *parser, const json_t *json);
/* One value or a list of them, as a new list with the attributes' values in place. `subject` is a leaf with
 * only its field or measure set. */
json_t *attributes_fill_in(ConditionParser *parser, const Condition *subject, const json_t *json,
                           GError **error);
