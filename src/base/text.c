#include "base/text.h"

#include <stdint.h>
#include <string.h>
#include <utf8proc.h>

/* GLib's own leaves alone what has a case but is no letter, such as a Roman numeral. */
gunichar text_lower(gunichar code)
{
    return (gunichar)utf8proc_tolower((utf8proc_int32_t)code);
}

static inline gunichar next_lower(const char **text)
{
    unsigned char byte = (unsigned char)**text;
    if (byte < 0x80) {
        ++*text;
        return byte >= 'A' && byte <= 'Z' ? byte + 32U : byte;
    }
    gunichar code = g_utf8_get_char(*text);
    *text = g_utf8_next_char(*text);
    return text_lower(code);
}

int text_compare(const char *a, const char *b)
{
    for (const char *left = a, *right = b;;) {
        gunichar x = next_lower(&left);
        gunichar y = next_lower(&right);
        if (x != y)
            return x < y ? -1 : 1;
        if (!x)
            return strcmp(a, b);
    }
}

bool text_starts(const char *text, const char *prefix)
{
    while (*prefix)
        if (next_lower(&text) != next_lower(&prefix))
            return false;
    return true;
}

bool text_contains(const char *text, const char *part)
{
    while (!text_starts(text, part)) {
        if (!*text)
            return false;
        text = g_utf8_next_char(text);
    }
    return true;
}

/* Edits between the first bytes of two names, where swapping two neighbours is one edit. */
static size_t edit_distance(const char *a, const char *b)
{
    enum {
        LONGEST = 64
    };
    size_t n = strnlen(a, LONGEST), m = strnlen(b, LONGEST);
    size_t cost[LONGEST + 1][LONGEST + 1];
    for (size_t i = 0; i <= n; i++) {
        for (size_t j = 0; j <= m; j++) {
            if (!i || !j) {
                cost[i][j] = i + j;
                continue;
            }
            size_t changed = cost[i - 1][j - 1] + (g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]));
            cost[i][j] = MIN(changed, MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = MIN(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[n][m];
}

const char *text_nearest(const char *name, const char *const *candidates, size_t count)
{
    const char *nearest = NULL;
    size_t least = SIZE_MAX;
    for (size_t i = 0; i < count; i++) {
        size_t distance = edit_distance(name, candidates[i]);
        if (distance < least) {
            least = distance;
            nearest = candidates[i];
        }
    }
    return nearest;
}

char *text_fold(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *plain = g_utf8_normalize(valid, -1, G_NORMALIZE_NFKD);
    g_autofree char *folded = g_utf8_casefold(plain, -1);
    return g_utf8_normalize(folded, -1, G_NORMALIZE_NFKC);
}
