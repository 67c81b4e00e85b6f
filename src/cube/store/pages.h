/* What the kernel did with this process's mapped pages. When memory is short it drops some, and later reads
 * them again from a disk that may have decayed. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* For each of `n` pages from `start`, whether it is in place. The caller frees it. */
bool *pages_in_place(const void *start, size_t n);

/* That takes a while, so it is asked once in an era. */
unsigned pages_era(void);

/* Starts a new era if, since the last call, this process has fewer mapped pages, or has read some from a disk
 * while memory was short. Pages that it gains hide those that it loses, so call it after a spell of work as
 * well as before. */
void pages_review(void);
