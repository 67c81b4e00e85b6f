/* Finds a text file's delimiter and header by the names that are expected in it. */
#pragma once

#include "mart/feed/csv.h"
#include "mart/schema.h"

typedef struct {
    char delimiter;
    int64_t line;     /* 0 if the file has none, and its notation names the columns */
    GPtrArray *names; /* valid UTF-8, not empty, and distinct whatever their case */
    size_t n_named;   /* the rest only come from delimiters at the end of the line */
    bool is_garbled;  /* it has bytes that are not UTF-8 */
    GArray *keys; /* of guint: the columns that no row leaves blank, as far as the caller has added them */
    const Slot **slots; /* if the caller adds them: what each named column supplies, or NULL */
} CsvHeader;

/* Rows above the header, such as a title, are passed over. `expected` is a set of header_key. */
CsvHeader *csv_header_find(const Input *input, GHashTable *expected, GError **error);
void csv_header_free(CsvHeader *header);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CsvHeader, csv_header_free)

/* The record has at least `n_named` cells. */
bool csv_header_is_repeated(const CsvHeader *header, const CsvRecord *record);

/* What "Contract No." and contract_no have in common. For the caller to free. */
char *header_key(const char *name);
