/* What the fuzzers share. They run in the repository's root. */
#pragma once

#include "model/model.h"

/* libFuzzer calls these. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other, size_t other_size,
                                 uint8_t *out, size_t room, unsigned int seed);

/* tests/fuzz/daybook.yaml, read once. */
const Model *fuzz_model(void);

/* Aborts unless there is either a result or an error that could be shown to a user. */
void fuzz_check_outcome(const void *result, const GError *error);
