#include "replica/reconcile/hashing.h"

#include <gnutls/crypto.h>
#include <stdlib.h>
#include <xxhash.h>

enum {
    SHA256_BYTES = 32
};

/* trim_scale came in version 13. PostgreSQL's own hashes depend on the encoding and on the order of bytes. */
#define POSTGRES_PROBE                                                                                       \
    "SELECT CASE WHEN current_setting('server_version_num')::int >= 130000"                                  \
    " THEN current_setting('server_encoding') || hashtextextended('daybook', 1) END"

bool hashing_choose(Hashing *hashing, const Pairing *pairing, Db *const *dbs, GError **error)
{
    *hashing = (Hashing){.pairing = pairing};
    g_autoptr(GPtrArray) marks = g_ptr_array_new_with_free_func(g_free);
    for (Side side = 0; side < N_SIDES; side++) {
        const char *product = db_product(dbs[side]);
        hashing->hasher[side] = g_str_equal(product, "sqlite")  ? HASHER_HERE
                                : g_str_equal(product, "mysql") ? HASHER_MYSQL
                                                                : HASHER_NONE;
        if (!g_str_equal(product, "postgresql"))
            continue;
        g_autoptr(GPtrArray) answer = db_ask_text(dbs[side], POSTGRES_PROBE, error);
        if (!answer)
            return false;
        if (DB_ANSWER(answer, 0, 0)) {
            hashing->hasher[side] = HASHER_POSTGRES;
            g_ptr_array_add(marks, g_strdup(DB_ANSWER(answer, 0, 0)));
        }
    }
    hashing->is_native =
        (marks->len == N_SIDES && g_str_equal(marks->pdata[0], marks->pdata[1])) ||
        (hashing->hasher[SIDE_SOURCE] == HASHER_HERE && hashing->hasher[SIDE_TARGET] == HASHER_HERE);
    return true;
}

bool hashing_has_plain_key(const Hashing *hashing)
{
    const ColumnPair *pair = COLUMN_PAIR(hashing->pairing, 0);
    return hashing->pairing->n_key == 1 && pair->column[SIDE_SOURCE]->kind == DB_INTEGER &&
           pair->column[SIDE_TARGET]->kind == DB_INTEGER;
}

/* 60 bits are fifteen hexadecimal digits, which any database can read as a number. */
uint64_t hashing_row(const Hashing *hashing, const RowForm *row)
{
    if (hashing->is_native)
        return XXH3_64bits(row->form->str, row->form->len);
    uint64_t digest[SHA256_BYTES / sizeof(uint64_t)];
    if (gnutls_hash_fast(GNUTLS_DIG_SHA256, row->form->str, row->form->len, digest) < 0)
        g_error("GnuTLS has no SHA-256");
    return GUINT64_FROM_BE(digest[0]) >> 4;
}

uint32_t hashing_key(const Hashing *hashing, const RowForm *row)
{
    if (hashing_has_plain_key(hashing))
        return (uint32_t)llabs(strtoll(row->form->str, NULL, 10) % BUCKET_PRIME);
    return hashing_row(hashing, row) & ((1U << BUCKET_BITS) - 1);
}
