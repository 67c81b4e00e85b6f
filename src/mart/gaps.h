/* The dates that a cube will never get whole, because a replica has no snapshot of them. */
#pragma once

#include "model/model.h"

/* A run of dates that one feed lacks for one reason. Days off count where they would carry such a date. */
typedef struct {
    Date first, last;
    char *why; /* a sentence, which names the feed and its replica */
} Gap;

/* An array of Gap, feed by feed. */
GArray *gaps_find(const Model *model, const CubeModel *cube);
bool gaps_hold(const GArray *gaps, Date date);
