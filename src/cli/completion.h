/* The shells' scripts know nothing of daybook. They run `daybook __complete LINE`, with the line up to the
 * cursor, and it prints each word that could replace the last. Placeholders such as CUBE and FIELD, in a
 * command's arguments and options, say what may stand there. */
#pragma once

#include "cli/command.h"

bool complete_line(const char *line, const Command *commands, size_t count, GError **error);

/* For call_parse, which alone sees a command's options. `lists` ends in NULL. */
bool complete_call(const Call *call, const GOptionEntry *const *lists, GError **error);
