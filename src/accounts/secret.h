/* Tokens of 256 random bits, in hexadecimal. */
#pragma once

#include <stdbool.h>

typedef struct {
    char text[65];
} Secret;

Secret secret_new(void);
/* A token cannot be guessed, so unlike a password it needs no slow or salted hash. */
Secret secret_hash(const char *token);
/* Takes a time that does not depend on where they differ. `text` may be NULL. */
bool secret_matches(const Secret *secret, const char *text);

/* To be called before any other use of libsodium. */
void secret_start_sodium(void);
