/* Turns text of any of the server's character sets into UTF-8. No library has quite the server's tables, so
 * the server is asked, once for each character. */
#pragma once

#include "replica/capture/binlog/bytes.h"
#include "sources/db.h"

typedef struct Charsets Charsets;
typedef struct Charset Charset;

/* `db` must outlive it. */
Charsets *charsets_new(const Db *db);
void charsets_free(Charsets *charsets);

/* It belongs to `charsets`. */
Charset *charsets_find(Charsets *charsets, unsigned collation, GError **error);

bool charset_is_binary(const Charset *charset);
/* Binary is appended as it is. */
bool charset_append(Charset *charset, Bytes text, GString *out, GError **error);
