#include "cli/telling.h"

#include "cli/command.h"

Telling telling_new(const char *cube)
{
    return (Telling){console_new(), cube, .most = SIZE_MAX};
}

void tell_progress(const char *message, size_t done, size_t total, void *data)
{
    Telling *telling = data;
    g_autofree char *line =
        g_strdup_printf("%s%s%3zu%% %s", telling->cube ? telling->cube : "", telling->cube ? ": " : "",
                        total ? done * 100 / total : 0, message);
    console_progress(&telling->console, line);
}

void tell_problem(const GError *problem, void *data)
{
    Telling *telling = data;
    console_erase(&telling->console);
    if (++telling->problems <= telling->most)
        print_error(problem);
}

void tell_notice(const char *message, void *data)
{
    Telling *telling = data;
    if (++telling->notices <= telling->most)
        console_line(&telling->console, "note", message);
}
