/* cmocka, with the headers that it needs first. */
#pragma once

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
