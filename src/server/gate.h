/* Who gets in: a browser that has followed the sign-in link, and a script with a user's token. Any number of
 * threads may use it. */
#pragma once

#include "server/http.h"

typedef struct Gate Gate;

Gate *gate_open(const char *home, int port, GError **error);
void gate_close(Gate *gate);

/* The token of the sign-in link. It and the cookie that it gives end with the process. */
const char *gate_link_token(const Gate *gate);

/* GET /signin. */
Reply gate_sign_in(const Gate *gate, const Request *request);

/* If not, `refusal` is set: JSON for the API, and otherwise the sign-in page. */
bool gate_admits(Gate *gate, const Request *request, Reply *refusal);
