/* The hashes of a row and of its key, which both sides work out alike.
 *
 * Rows whose canonical forms differ get different hashes. The reverse need not hold, for keys either: equal
 * rows that hash differently are only fetched for nothing. */
#pragma once

#include "replica/reconcile/canonical.h"

enum {
    BUCKET_BITS = 20, /* of a key's hash */
};

typedef enum {
    HASHER_NONE, /* it is across a network, and daybook knows no hash there */
    HASHER_HERE, /* its rows are at hand, so daybook hashes them */
    HASHER_POSTGRES,
    HASHER_MYSQL,
} Hasher;

typedef struct {
    const Pairing *pairing;
    Hasher hasher[N_SIDES];
    bool is_native; /* both have a faster hash of their own than SHA-256 of the canonical form */
} Hashing;

bool hashing_choose(Hashing *hashing, const Pairing *pairing, Db *const *dbs, GError **error);

/* For HASHER_HERE. The first needs the row's key and no more; the second, the whole row. */
uint32_t hashing_key(const Hashing *hashing, const RowForm *row);
uint64_t hashing_row(const Hashing *hashing, const RowForm *row);

/* A key that is one integer needs no hash: its remainder by this prime serves. */
enum {
    BUCKET_PRIME = 1048573
};
bool hashing_has_plain_key(const Hashing *hashing);

/* hash_sql.c. These append expressions. DbSql.is_users must be set first. */

/* The lowest bits of the key's hash. */
void hashing_add_bucket(DbSql *sql, const Hashing *hashing, Side side, const Db *db, unsigned bits);
/* The sum of the rows' hashes, as text. */
void hashing_add_sum(DbSql *sql, const Hashing *hashing, Side side, const Db *db);
