/* Asking LDAP or Active Directory about one person. Each call has its own connection. */
#pragma once

#include "accounts/users.h"
#include "model/sign_in.h"

typedef struct {
    Account *account; /* NULL unless exactly one entry answers to the name. For the caller to free */
    bool is_proven;   /* the password was right. Only then, or with none given, are the roles filled in */
} DirectoryFinding;

/* Without a password it needs the service account. Fails only if the directory cannot say. */
bool directory_find(const Directory *directory, const char *login, const char *password,
                    DirectoryFinding *finding, GError **error);

/* Fails if the environment or the disk lacks what the settings name. */
bool directory_check(const Directory *directory, GError **error);
