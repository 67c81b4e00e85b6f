/* cmocka, with the headers that it needs first, and checks of errors and texts. */
#pragma once

#include "base/error.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib.h>

/* A test that runs between its file's own `set_up` and `tear_down`. */
#define FIXTURE_TEST(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)

/* Fails the test with the error's message, if there is one. */
void assert_no_error(const GError *error);

/* Fails the test unless `text` holds `part`. */
void assert_contains(const char *text, const char *part);

/* Fails the test unless the error has this code, and holds `cause` and, if it is not NULL, `hint`. */
void assert_refused(const GError *error, DaybookError code, const char *cause, const char *hint);
