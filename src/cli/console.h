/* Progress and notes on stderr. On a terminal progress is one line that is redrawn; elsewhere, a line every
 * few seconds. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    bool is_terminal;
    int64_t next_line;
} Console;

Console console_new(void);
void console_progress(Console *console, const char *text);
/* Comes before anything else is printed. */
void console_erase(const Console *console);
/* Prints "label: text". */
void console_line(const Console *console, const char *label, const char *text);
