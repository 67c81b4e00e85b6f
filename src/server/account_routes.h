/* The routes of signing in, of one's own account, and of the administration of users. */
#pragma once

#include "server/routes.h"

Reply answer_sign_in_page(const Visit *visit);
Reply answer_sign_in_style(const Visit *visit);
Reply answer_sign_in_script(const Visit *visit);
Reply answer_sign_in_icon(const Visit *visit);
Reply answer_sign_in(const Visit *visit);
Reply answer_sign_out(const Visit *visit);
Reply answer_me(const Visit *visit);
Reply answer_change_password(const Visit *visit);

Reply answer_roles(const Visit *visit);
Reply answer_list_users(const Visit *visit);
/* Changes the user that the path names, or else adds one. */
Reply answer_save_user(const Visit *visit);
Reply answer_remove_user(const Visit *visit);
Reply answer_list_tokens(const Visit *visit);
Reply answer_add_token(const Visit *visit);
Reply answer_revoke_token(const Visit *visit);
Reply answer_audit(const Visit *visit);
