/* The life of a connection and of each request on it, as libmicrohttpd's callbacks. `site` is the Site. */
#pragma once

#include <microhttpd.h>

void exchange_on_connection(void *site, struct MHD_Connection *connection, void **state,
                            enum MHD_ConnectionNotificationCode event);
/* Called for a request's headers, then for each piece of its body, then once more. */
enum MHD_Result exchange_on_request(void *site, struct MHD_Connection *connection, const char *path,
                                    const char *method, const char *version, const char *bytes, size_t *size,
                                    void **state);
void exchange_on_end(void *site, struct MHD_Connection *connection, void **state,
                     enum MHD_RequestTerminationCode reason);
