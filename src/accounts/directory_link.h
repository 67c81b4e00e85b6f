/* One connection to the directory: encrypted as its settings say, with a time limit on each step. */
#pragma once

#include "model/sign_in.h"

#include <ldap.h>

/* The caller fills in the first two. It must not move once it is open. */
typedef struct {
    const Directory *directory;
    GError **error;
    LDAP *ldap;
    struct ldap_conncb callbacks;
} Link;

bool link_open(Link *link);
void link_clear(Link *link);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Link, link_clear)

/* Gives LDAP's result code. An empty password is always wrong. */
int link_bind(const Link *link, const char *dn, const char *password);
/* Turns any result code but success into the link's error. */
bool link_check(const Link *link, const char *step, int code);
