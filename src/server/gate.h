/* Who gets in: a browser with a session's cookie, and a script with a token. Any number of threads may use
 * it.
 */
#pragma once

#include "accounts/audit.h"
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

/* What follows the origin and the prefix in the link to print, for the caller to free. While nobody can sign
 * in with a password it is "/signin?token=...", which works on loopback only. After that it is "/signin". */
char *gate_link_path(Gate *gate, const Model *model);

/* On NULL, `refusal` is set: JSON for the API, and otherwise the sign-in page. */
Visitor *gate_admit(Gate *gate, const Model *model, const Request *request, Reply *refusal);
/* The visitor's rights as they are now, for the caller to free, or NULL if they would no longer be let in. */
User *gate_readmit(Gate *gate, const Model *model, const Visitor *visitor);

/* Adds to the audit trail, as audit_record does. If it fails, the visitor must not get what they asked for.
 */
bool gate_record(Gate *gate, const Visitor *visitor, AuditAction action, const char *cube, json_t *detail,
                 GError **error);

const char *gate_link_token(const Gate *gate);
Reply gate_sign_in(const Gate *gate, const Request *request);
bool gate_admits(Gate *gate, const Request *request, Reply *refusal);
