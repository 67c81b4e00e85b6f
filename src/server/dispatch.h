/* What each path answers. */
#pragma once

#include "engine/engine.h"
#include "server/gate.h"

typedef struct {
    const Model *model;
    Engine *engine;
    Gate *gate;
} Site;

Reply routes_answer(const Site *site, const Request *request);
