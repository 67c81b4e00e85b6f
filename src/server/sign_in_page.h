/* The one page that a stranger may see. */
#pragma once

#include "server/gate.h"

typedef struct {
    unsigned status;
    const char *problem; /* these three may be NULL */
    const char *name;
    const char *next; /* where to go afterwards. Without it, the page's own address */
} SignInPage;

Reply sign_in_page(Gate *gate, const Model *model, const Request *request, const SignInPage *page);
/* The page, with the status and the problem that the error stands for. */
Reply sign_in_failure(Gate *gate, const Model *model, const Request *request, SignInPage page,
                      const GError *error);
