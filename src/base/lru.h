/* Recent things by name, within a budget of bytes. The least recently used goes first. */
#pragma once

#include <glib.h>

/* Any number of threads may use it. */
typedef struct Lru Lru;

/* `share` gives another reference to a thing, and `release` ends one. */
Lru *lru_new(size_t budget, void *(*share)(void *thing), GDestroyNotify release);
void lru_free(Lru *lru);

/* NULL, or a reference for the caller. */
void *lru_find(Lru *lru, const char *key);
/* Keeps a reference of its own, unless the thing is larger than the whole budget. */
void lru_keep(Lru *lru, const char *key, void *thing, size_t size);
