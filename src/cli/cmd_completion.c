#include "cli/command.h"

/* Where daybook offers nothing, each shell completes a file's name. bash replaces only what follows the last
 * = or :, and quotes nothing itself. */
static const struct {
    const char *shell, *script;
} scripts[] = {
    {"bash", "_daybook() {\n"
             "    local line=${COMP_LINE:0:COMP_POINT} word offer\n"
             "    word=${line##*[[:space:]]}\n"
             "    COMPREPLY=()\n"
             "    while IFS= read -r offer; do\n"
             "        printf -v offer %q \"${offer#\"${word%\"$2\"}\"}\"\n"
             "        COMPREPLY+=(\"${offer//\\\\,/,}\")\n"
             "    done < <(\"$1\" __complete \"$line\" 2>/dev/null)\n"
             "}\n"
             "complete -o default -F _daybook daybook\n"},
    {"zsh", "_daybook() {\n"
            "    local -a offers\n"
            "    offers=(${(f)\"$(${words[1]} __complete \"${words[1,CURRENT-1]} $PREFIX\" 2>/dev/null)\"})\n"
            "    if (($#offers)); then compadd -a offers; else _files; fi\n"
            "}\n"
            "compdef _daybook daybook\n"},
    {"fish", "function __daybook_offers\n"
             "    set -l words (commandline -opc)\n"
             "    set -l offers ($words[1] __complete (commandline -pc) 2>/dev/null)\n"
             "    set -q offers[1]; and printf '%s\\n' $offers\n"
             "end\n"
             "complete -c daybook -f -n '__daybook_offers >/dev/null' -a '(__daybook_offers)'\n"},
};

bool cmd_completion(Call *call, GError **error)
{
    if (!call_parse(call, NULL, 1, 1, error))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(scripts); i++) {
        if (g_str_equal(call->arguments[0], scripts[i].shell)) {
            g_autoptr(GString) text = g_string_new(scripts[i].script);
            return print_text(text, error);
        }
    }
    error_set(error, DAYBOOK_ERROR_USAGE, "there is no completion for \"%s\"", call->arguments[0]);
    return error_hint(error, "choose bash, zsh or fish");
}
