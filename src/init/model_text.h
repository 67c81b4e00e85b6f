/* A proposal as the text of daybook.yaml. */
#pragma once

#include "init/proposal.h"

/* The file that the model's first line sends editors to. */
#define SCHEMA_FILE "daybook.schema.json"

/* For the caller to free. */
char *proposal_text(const Proposal *proposal);
