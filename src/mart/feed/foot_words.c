#include "mart/feed/foot_words.h"

#include <string.h>

enum {
    LONGEST_NOTE = 500
};

#define WORD(text)                                                                                           \
    {                                                                                                        \
        text, sizeof(text) - 1                                                                               \
    }

static bool is_ornament(char byte)
{
    return byte == ' ' || byte == '*' || byte == ':' || byte == '.' || byte == '=' || byte == '-';
}

/* By its first two bytes, which rules out nearly every cell. */
static bool may_begin_label(const char *text)
{
    switch (text[0] | 0x20) {
    case 't':
        return (text[1] | 0x20) == 'o';
    case 's':
        return (text[1] | 0x20) == 'u';
    case 'g':
    case 'j':
    case 'r':
        return true;
    default:
        return (unsigned char)text[0] >= 0x80;
    }
}

static TotalsLabel label_by_start(const char *text, size_t length)
{
    static const struct {
        const char *text;
        size_t length;
    } words[] = {WORD("grand totals"), WORD("grand total"), WORD("total general"), WORD("total général"),
                 WORD("total geral"),  WORD("total"),       WORD("totals"),        WORD("totale"),
                 WORD("totaal"),       WORD("totalt"),      WORD("totaux"),        WORD("toplam"),
                 WORD("subtotal"),     WORD("sum"),         WORD("summe"),         WORD("summa"),
                 WORD("suma"),         WORD("gesamt"),      WORD("gesamtsumme"),   WORD("gesamtergebnis"),
                 WORD("razem"),        WORD("jami"),        WORD("Итого"),         WORD("ИТОГО"),
                 WORD("итого"),        WORD("Итог"),        WORD("Общий итог"),    WORD("Всего"),
                 WORD("ВСЕГО"),        WORD("всего"),       WORD("Разом"),         WORD("Всього"),
                 WORD("合计"),         WORD("总计"),        WORD("合計"),          WORD("합계")};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        size_t size = words[i].length;
        if (size <= length && (size == length || text[size] == ' ' || text[size] == ':') &&
            (text[1] | 0x20) == (words[i].text[1] | 0x20) && !g_ascii_strncasecmp(text, words[i].text, size))
            return size == length ? LABEL_WHOLLY : LABEL_PARTLY;
    }
    return LABEL_NONE;
}

static bool ends_in(const char *text, size_t length, const char *ending)
{
    size_t size = strlen(ending);
    return length > size && text[length - size] == ' ' &&
           !g_ascii_strncasecmp(text + length - size, ending, size);
}

TotalsLabel totals_label(const CsvCell *cell)
{
    const char *text = cell->text;
    size_t length = cell->length;
    for (; length && is_ornament(*text); length--)
        text++;
    while (length && is_ornament(text[length - 1]))
        length--;
    TotalsLabel label = length > 2 && may_begin_label(text) ? label_by_start(text, length) : LABEL_NONE;
    if (!label && (ends_in(text, length, " total") || ends_in(text, length, " totals") ||
                   ends_in(text, length, " Итог")))
        return LABEL_PARTLY;
    return label;
}

static const char COUNT_NOTE[] =
    "^[(]?(?|(\\d[\\d,]{0,14}) (?:row|record|line)(?:s|[(]s[)])?"
    "(?: (?:selected|affected|returned|fetched|retrieved|exported|in set.*))?"
    "|(?:total |number of )?(?:rows|records|row count|record count|count) ?[:=]? ?(\\d[\\d,]{0,14})"
    "|total:? (\\d[\\d,]{0,14}) [a-z]+s|no rows selected())[)]?[.]?$";

static const char OTHER_NOTE[] =
    "^[-*= ]*(?:(?:report |file )?(?:generated|exported|printed|created|prepared|extracted|run)"
    "(?: (?:on|at|by|from|date)\\b|:| \\d)|(?:source|notes?|elapsed|completion time): "
    "|page \\d+ of \\d+$|end of (?:report|file|data|export)[-*=. ]*$)";

void notes_clear(Notes *notes)
{
    g_clear_pointer(&notes->count, g_regex_unref);
    g_clear_pointer(&notes->other, g_regex_unref);
}

bool notes_know(Notes *notes, const CsvCell *cell, int64_t *count)
{
    if (!notes->count)
        *notes = (Notes){g_regex_new(COUNT_NOTE, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL),
                         g_regex_new(OTHER_NOTE, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL)};
    g_autofree char *text = g_strndup(cell->text, MIN(cell->length, LONGEST_NOTE));
    g_autoptr(GMatchInfo) match = NULL;
    *count = -1;
    if (!g_regex_match(notes->count, text, 0, &match))
        return g_regex_match(notes->other, text, 0, NULL);
    g_autofree char *digits = g_match_info_fetch(match, 1);
    *count = 0;
    for (const char *at = digits; *at; at++)
        *count = *at == ',' ? *count : *count * 10 + (*at - '0');
    return true;
}
