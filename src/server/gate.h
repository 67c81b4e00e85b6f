/* Who gets in: a browser with a session's cookie, and a script with a token. Any number of threads may use
 * it.
 */
#pragma once

#include "accounts/proof.h"
#include "model/model.h"
#include "model/user.h"
#include "server/http.h"

typedef struct Gate Gate;

typedef enum {
    PASS_TOKEN,
    PASS_SESSION,
    PASS_LINK, /* the printed link's cookie */
} PassKind;

/* Someone who was let in. It borrows nothing from the request. */
typedef struct Visitor {
    User *user;      /* whose rights apply: never NULL */
    char *name;      /* who signed in */
    char *client;    /* their address */
    bool is_view_as; /* an administrator sent `Daybook-As`, and `user` is whom it names */
    bool is_polling; /* a page asks by itself, with `Daybook-Polling`, which keeps no session alive */
    PassKind pass;
    char *secret; /* the hash of their token or cookie */
} Visitor;

Visitor *visitor_copy(const Visitor *visitor);
void visitor_free(Visitor *visitor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Visitor, visitor_free)

Gate *gate_open(const char *home, int port, GError **error);
void gate_close(Gate *gate);

/* To be called with each model before it is served, the first too. Records a change of its roles. */
bool gate_note_model(Gate *gate, const Model *model, GError **error);

/* Whether there is a user, or a directory that can supply one. If not, only loopback may be served. */
bool gate_has_users(Gate *gate, const Model *model);

/* What follows the origin and the prefix in the link to print, for the caller to free: "/signin", and while
 * there are no users its "?token=...". */
char *gate_link_path(Gate *gate, const Model *model);

/* On NULL, `refusal` is set: JSON for the API, and otherwise the sign-in page. */
Visitor *gate_admit(Gate *gate, const Model *model, const Request *request, Reply *refusal);
/* The visitor's rights as they are now, for the caller to free, or NULL if they would no longer be let in. */
User *gate_readmit(Gate *gate, const Model *model, const Visitor *visitor);

/* Adds to the audit trail, as audit_record does. If it fails, the visitor must not get what they asked for.
 */
bool gate_record(Gate *gate, const Visitor *visitor, AuditAction action, const char *cube, json_t *detail,
                 GError **error);

/* The same, unless the same pass has had the very same recorded in about the last ten minutes. */
bool gate_record_once(Gate *gate, const Visitor *visitor, AuditAction action, const char *cube,
                      json_t *detail, GError **error);

/* The rest is for the routes of accounts. */

Accounts *gate_accounts(Gate *gate);
Throttle *gate_throttle(Gate *gate);

/* Whether some user has a password, or there is a directory. */
bool gate_takes_passwords(Gate *gate, const Model *model);
/* The cookie that the printed link's token earns, or NULL. */
const char *gate_follow_link(Gate *gate, const Model *model, const char *token);
/* The request's cookie, or NULL. */
const char *gate_cookie(const Gate *gate, const Request *request);
/* A NULL cookie clears the browser's. */
Reply gate_set_cookie(const Gate *gate, const Model *model, const Request *request, Reply reply,
                      const char *cookie);
