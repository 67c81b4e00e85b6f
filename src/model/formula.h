/* Formulas: numbers and measures, joined by + - * / and brackets. */
#pragma once

#include "base/error.h"
#include "model/measure.h"

/* How deep brackets may nest, and formulas that use formulas. */
#define FORMULA_MAX_DEPTH 32
/* The most terms and operators in a formula, with the formulas that it uses written out. */
#define FORMULA_MAX_SIZE 1000

/* `measures` holds those that it may name, and `fields` only serve a hint. The measures need not be complete
 * yet, so the formula has no types. Fails with DAYBOOK_ERROR_QUERY or _LIMIT. */
Formula *formula_parse(const char *text, const GPtrArray *measures, const GPtrArray *fields, GError **error);

/* Gives each part its type, from those of the measures. */
void formula_set_types(Formula *formula);
