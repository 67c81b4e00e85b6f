/* The SELECT that gives a source's rows their types, joins the lookups, and tallies rows and bad cells. */
#pragma once

#include "mart/feed/source.h"

/* The flag, in a lookup's table, of a row that matched. It takes the lookup's index. */
#define MATCHED_COLUMN "\"matched %zu\""

/* Where one slot's values come from. With no column and no constant, a lookup supplies it. */
typedef struct {
    const SourceColumn *column;
    char *constant; /* SQL */
} Supply;

/* `supplies` has one entry for each slot of the reading's schema, and the converter needs a rule for each. */
void typing_append_select(GString *sql, const Source *source, const Supply *supplies);

/* Appends the arguments of daybook_tally that say which lookups a row did not match. */
void typing_append_unmatched(GString *sql, const GPtrArray *lookups);

/* Appends an expression that spells a row's key for a message: kind "loan", contract_no "007". */
void typing_append_key(GString *sql, const GPtrArray *key);
