/* Notices changes to daybook.yaml, at the cost of one stat while there are none. For one thread at a time. */
#pragma once

#include "model/model.h"

typedef struct ModelFile ModelFile;

ModelFile *model_file_open(const char *folder);
void model_file_close(ModelFile *file);

/* The model, if the text is not what it was at the last call. Otherwise NULL, with an error only the first
 * time that a text is found broken. A text counts once its writer has closed the file: the first half of a
 * role can be valid, and grant more than the whole. */
Model *model_file_take_change(ModelFile *file, GError **error);
