/* What a request asks for, in labels and plain words. Each appends to `out`. */
#pragma once

#include "pivot/layout.h"

/* "2026-11-30", or "1 month earlier". */
void wording_other_date(GString *out, const OtherDate *other);
/* As a request spells it. */
void wording_value(GString *out, const json_t *value);
void wording_field(GString *out, const Field *field);
void wording_measure(GString *out, const Measure *measure);
void wording_figure(GString *out, const Figure *figure);

/* A `where` or a `having` that has been checked in this scope. Its outermost parts get a line each. */
void wording_condition(GString *out, Scope *scope, const json_t *condition, bool is_having);
/* `spelling` is the request's entry for it. */
void wording_keep(GString *out, const Layout *layout, Side side, const Keep *keep, const json_t *spelling);
void wording_band(GString *out, const Field *band);
