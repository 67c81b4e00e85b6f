/* Noticing that daybook.yaml gives other rights than it did. */
#pragma once

#include "mart/catalog.h"
#include "model/model.h"

/* Audits each role, and the directory's mapping, that differs from the last model that was noted. */
bool served_rights_note(Catalog *catalog, const Model *model, GError **error);
