/* cmocka, with the headers that it needs first. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib.h>

/* Fails the test with the error's message, if there is one. */
void assert_no_error(const GError *error);

/* Fails the test unless `text` holds `part`. */
void assert_contains(const char *text, const char *part);
