/* HTTP to a Trino coordinator, with the model's credentials. They go to no other origin, and in no error. */
#pragma once

#include "base/budget.h"
#include "model/model.h"

typedef struct TrinoConnection TrinoConnection;

/* Reads the ${NAME} in `trino:`, and makes no request. */
TrinoConnection *trino_connection_new(const Model *model, Budget *budget, const atomic_bool *is_stopping,
                                      GError **error);
void trino_connection_free(TrinoConnection *connection);

/* These give the body of a reply with status 200, which lasts until the next request. They try again while
 * the server is busy, and give up when the budget stops or the flag is set. */
const GString *trino_connection_post(TrinoConnection *connection, const char *sql, GError **error);
const GString *trino_connection_get(TrinoConnection *connection, const char *url, GError **error);
/* Tries once, briefly, even after a stop. */
void trino_connection_delete(TrinoConnection *connection, const char *url);
