/* Finds a text file's delimiter and header by the names that are expected in it. */
#pragma once

#include "mart/feed/csv.h"

typedef struct {
    char delimiter;
    int64_t line;
    GPtrArray *names; /* valid UTF-8, not empty, and distinct whatever their case */
    size_t n_named;   /* the rest only come from delimiters at the end of the line */
} CsvHeader;

/* Rows above the header, such as a title, are passed over. `expected` is a set of header_key. */
CsvHeader *csv_header_find(const Input *input, GHashTable *expected, GError **error);
void csv_header_free(CsvHeader *header);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CsvHeader, csv_header_free)

/* What "Contract No." and contract_no have in common. For the caller to free. */
char *header_key(const char *name);
