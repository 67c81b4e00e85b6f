/* The tables that tell a story. docs/stories.md defines their columns. Each leaves out what lies before
 * `from`.
 */
#pragma once

#include "loans/story.h"

void story_write_contracts(const Story *story, LoanReport *report);
void story_write_history(const Story *story, Date from, LoanReport *report);
/* `episodes` and `paydowns`, if the story has days past due. */
void story_write_episodes(const Story *story, Date from, LoanReport *report);
void story_write_changes(const Story *story, Date from, LoanReport *report);
