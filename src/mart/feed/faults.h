/* Gathers kinds of fault into one error of bounded size. Each kind is a line that could stand alone, and then
 * its next few cases, indented. */
#pragma once

#include "base/error.h"

#include <stdint.h>

/* Of each kind. */
#define CASES_SHOWN 3

typedef struct {
    GPtrArray *lines, *hints;
    size_t n_kinds;
} Faults;

Faults faults_new(void);
void faults_clear(Faults *faults);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Faults, faults_clear)

void faults_add(Faults *faults, const char *line, const char *hint);
void faults_add_error(Faults *faults, const GError *error);
/* A further case of the kind that was added last. */
void faults_add_case(Faults *faults, const char *line);

/* True with none. Otherwise fails with DAYBOOK_ERROR_INPUT. */
bool faults_check(const Faults *faults, GError **error);

/* Appends " (the first of 7 bad cells)", unless there is only one. */
void faults_append_count(GString *line, int64_t count, const char *things);
