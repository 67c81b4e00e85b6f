#include "accounts/proof.h"

#include "accounts/directory.h"
#include "accounts/password.h"

#include <string.h>

void proof_clear(Proof *proof)
{
    account_free(proof->account);
}

static bool check_in_directory(Accounts *accounts, const Directory *directory, Claim claim, Proof *proof,
                               GError **error)
{
    DirectoryFinding finding;
    bool answered = directory_find(directory, claim.name, claim.password, &finding, error);
    if (!finding.account)
        return answered;
    account_free(proof->account);
    proof->account = finding.account;
    if (!answered || !finding.is_proven)
        return answered;
    proof->account->signed_in = instant_now();
    g_autoptr(GError) cause = NULL;
    g_auto(Lease) writer = accounts_writer(accounts);
    if (users_follow_directory(writer.catalog, proof->account, &cause)) {
        proof->verdict = proof->account->user->roles[0] ? PROOF_RIGHT : PROOF_NO_ROLE;
    } else if (cause->code != DAYBOOK_ERROR_DENIED) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    return true;
}

static bool check_password(Accounts *accounts, const Model *model, Claim claim, Proof *proof, GError **error)
{
    const Account *account = proof->account;
    if (accounts_match_password(accounts, account ? account->password : NULL, claim.password))
        proof->verdict = PROOF_RIGHT;
    const Directory *directory = model->sign_in->directory;
    if ((account && !account->entry) || !directory || !user_name_is_valid(claim.name) ||
        strlen(claim.password) > PASSWORD_MAX_BYTES)
        return true;
    return check_in_directory(accounts, directory, claim, proof, error);
}

/* A name that is nobody's is left out, since it may be a password that was typed in the wrong box. */
static bool record(Accounts *accounts, Claim claim, const Proof *proof, GError **error)
{
    Actor actor = {proof->account ? proof->account->user->name : NULL, claim.client};
    g_auto(Lease) writer = accounts_writer(accounts);
    if (proof->verdict == PROOF_THROTTLED)
        return audit_record(writer.catalog, actor, AUDIT_SIGN_IN_THROTTLED, NULL, NULL, error);
    const char *reason = proof->account ? "wrong password" : "unknown name";
    return audit_record(writer.catalog, actor, AUDIT_SIGN_IN_FAILED, NULL,
                        json_pack("{ss}", "reason", proof->verdict == PROOF_NO_ROLE ? "no role" : reason),
                        error);
}

static bool find_account(Accounts *accounts, const char *name, Account **account, GError **error)
{
    g_auto(Lease) reader = accounts_reader(accounts);
    return users_find(reader.catalog, name, account, error);
}

bool proof_check(Accounts *accounts, Throttle *throttle, const Model *model, Claim claim, Proof *proof,
                 GError **error)
{
    *proof = (Proof){.verdict = PROOF_WRONG};
    if (!user_name_is_valid(claim.name))
        claim.name = "";
    if (!find_account(accounts, claim.name, &proof->account, error))
        return false;
    Attempt attempt = throttle_begin(throttle, claim.name, claim.client);
    if (attempt.retry_after) {
        proof->verdict = PROOF_THROTTLED;
        proof->retry_after = attempt.retry_after;
        return !attempt.is_news || record(accounts, claim, proof, error);
    }
    if (!check_password(accounts, model, claim, proof, error)) {
        throttle_end(throttle, &attempt, ATTEMPT_UNDECIDED);
        return false;
    }
    throttle_end(throttle, &attempt, proof->verdict == PROOF_RIGHT ? ATTEMPT_RIGHT : ATTEMPT_WRONG);
    return proof->verdict == PROOF_RIGHT || record(accounts, claim, proof, error);
}
