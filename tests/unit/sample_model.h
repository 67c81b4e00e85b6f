/* A small model for the tests of models, conditions and queries. */
#pragma once

#include "check.h"
#include "model/model.h"

/* Ten lines: a snapshot cube that ends with its columns, to which a test adds sections from line 11 on. */
#define SAMPLE_CUBE                                                                                          \
    "cubes:\n"                                                                                               \
    "  book:\n"                                                                                              \
    "    kind: snapshots\n"                                                                                  \
    "    date: as_of\n"                                                                                      \
    "    key: [kind, id]\n"                                                                                  \
    "    columns: {as_of: date, kind: text, id: text,\n"                                                     \
    "      region: text, opened: date, seen: timestamp,\n"                                                   \
    "      balance: 'decimal(12,2)', fee: 'decimal(38,4)',\n"                                                \
    "      dpd: integer, rate: float,\n"                                                                     \
    "      ever_late: boolean}\n"

/* SAMPLE_CUBE and then `sections`. Fails the test if that has a mistake. */
Model *sample_model(const char *sections);
/* A snapshot cube `book` with bands and measures, and an events cube `sales` with no key. */
Model *sample_model_full(void);
/* Makes that model the state of a group of tests. */
int sample_model_setup(void **state);
int sample_model_teardown(void **state);

/* Reads JSON in which single quotes stand for double ones. */
json_t *sample_json(const char *text);

/* `before`, `count` times `part`, and `after`. */
char *repeated(const char *before, const char *part, int count, const char *after);
