/* From a request to its route, past every check. */
#pragma once

#include "server/site.h"

/* What is known of a request before its body is read. */
typedef struct {
    const Route *route; /* NULL if there is none */
    char *argument;
    Edition *edition;
    Visitor *visitor; /* NULL for a stranger, and on a route that is open */
} Admission;

/* If not, `refusal` is set. Either way the admission must be cleared. */
bool dispatch_admit(Site *site, const Request *request, Admission *admission, Reply *refusal);
void admission_clear(Admission *admission);

/* `streamed` counts the bytes of a reply whose size is not known in advance. */
Reply dispatch_answer(Site *site, const Request *request, const Admission *admission, size_t *streamed);
