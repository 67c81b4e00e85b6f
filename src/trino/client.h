/* Trino's protocol: a statement is posted, and its pages are then fetched one after another. */
#pragma once

#include "base/budget.h"
#include "model/model.h"

#include <jansson.h>

/* One thread may use it at a time. It keeps its connection between statements. */
typedef struct TrinoClient TrinoClient;

/* Makes no request. A statement is cancelled when the budget, which may be NULL, stops or the flag is set. */
TrinoClient *trino_client_new(const Model *model, Budget *budget, const atomic_bool *is_stopping,
                              GError **error);
void trino_client_free(TrinoClient *client);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TrinoClient, trino_client_free)

/* Takes one page: an array of rows, which are still to be checked. */
typedef bool TrinoRowReader(const json_t *rows, void *data, GError **error);

/* `read` may be NULL. A statement that does not reach its end is cancelled in the cluster. */
bool trino_client_run(TrinoClient *client, const char *sql, TrinoRowReader *read, void *data, GError **error);
/* Whether the last statement failed with the error that Trino calls this, such as TABLE_NOT_FOUND. */
bool trino_client_met(const TrinoClient *client, const char *name);

/* Fails because a reply is not what the protocol or the statement promises. */
bool trino_fail_reply(GError **error);
