/* A side whose request names its one line, which takes no query to find. */
#pragma once

#include "pivot/outline.h"

Outline *only_outline(const Shelf *shelf, GError **error);
