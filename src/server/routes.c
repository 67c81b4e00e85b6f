#include "server/routes.h"

#include "server/account_routes.h"
#include "server/site.h"

const Route routes[] = {
    {"GET", "/signin", ACCESS_OPEN, answer_sign_in_page},
    {"POST", "/signin", ACCESS_OPEN, answer_sign_in},
    {"GET", "/signin.css", ACCESS_OPEN, answer_sign_in_style},
    {"GET", "/signin.js", ACCESS_OPEN, answer_sign_in_script},
    {"GET", "/signin.svg", ACCESS_OPEN, answer_sign_in_icon},
    {"POST", "/signout", ACCESS_OPEN, answer_sign_out},
    {"GET", "/api/v1/me", ACCESS_SIGNED_IN, answer_me},
    {"POST", "/api/v1/me/password", ACCESS_SIGNED_IN, answer_change_password},
    {"GET", "/api/v1/users", ACCESS_ADMIN, answer_list_users},
    {"POST", "/api/v1/users", ACCESS_ADMIN, answer_save_user},
    {"PATCH", "/api/v1/users/{name}", ACCESS_ADMIN, answer_save_user},
    {"DELETE", "/api/v1/users/{name}", ACCESS_ADMIN, answer_remove_user},
    {"GET", "/api/v1/tokens", ACCESS_ADMIN, answer_list_tokens},
    {"POST", "/api/v1/tokens", ACCESS_ADMIN, answer_add_token},
    {"DELETE", "/api/v1/tokens/{id}", ACCESS_ADMIN, answer_revoke_token},
    {"GET", "/api/v1/audit", ACCESS_ADMIN, answer_audit},
    {"POST", "/api/v1/query", ACCESS_SIGNED_IN, answer_query},
    {"POST", "/api/v1/pivot", ACCESS_SIGNED_IN, answer_pivot_page},
    {"POST", "/api/v1/export", ACCESS_SIGNED_IN, answer_export},
    {"GET", "/api/v1/export/{id}", ACCESS_SIGNED_IN, answer_download},
    {"GET", "/api/v1/model", ACCESS_SIGNED_IN, answer_model},
    {"GET", "/api/v1/openapi.json", ACCESS_SIGNED_IN, answer_openapi},
    {"GET", "/healthz", ACCESS_OPEN, answer_health},
    {"GET", "/metrics", ACCESS_SIGNED_IN, answer_metrics},
    {0},
};
