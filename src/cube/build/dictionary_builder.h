/* Gives codes to one load's texts, and writes the new ones as a leaf. For one thread at a time. */
#pragma once

#include "cube/store/dictionary.h"

typedef struct {
    const char *text; /* NULL for a blank. It need not end in NUL */
    size_t length;
} TextRef;

typedef struct DictionaryBuilder DictionaryBuilder;

/* `known` has been verified, and outlives the builder. */
DictionaryBuilder *dictionary_builder_new(const Dictionary *known);
void dictionary_builder_free(DictionaryBuilder *builder);

/* The codes of new texts are provisional. Returns the reason if a text cannot be stored, else NULL. */
const char *dictionary_builder_code(DictionaryBuilder *builder, const TextRef *texts, size_t n, Datum *codes);

/* Writes the new texts, if there are any, and makes the provisional codes among `codes` final. `names` holds
 * the known leaves' files, and is brought up to date. */
bool dictionary_builder_finish(DictionaryBuilder *builder, Datum *codes, size_t n, const char *folder,
                               GPtrArray *names, GError **error);
