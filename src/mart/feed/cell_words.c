/* The words of yes and no, of months and of weekdays. */
#include "mart/feed/cell_kinds.h"

enum {
    LONGEST_WORD = 24 /* bytes */
};

typedef struct {
    char text[LONGEST_WORD + 8];
    size_t length;
    int n_letters;
} Word;

/* The letters at the start, in lower case. */
static Word take_word(Cursor *text)
{
    Word word = {0};
    while (text->at < text->end && word.length < LONGEST_WORD) {
        if (g_ascii_isalpha(*text->at)) {
            word.text[word.length++] = g_ascii_tolower(*text->at++);
        } else {
            gunichar code = g_utf8_get_char_validated(text->at, text->end - text->at);
            if (!g_unichar_validate(code) || !g_unichar_isalpha(code))
                break;
            word.length += (size_t)g_unichar_to_utf8(g_unichar_tolower(code), word.text + word.length);
            text->at = g_utf8_next_char(text->at);
        }
        word.n_letters++;
    }
    return word;
}

static bool find_truth(const char *const (*pairs)[2], size_t count, Cursor text, Value *value)
{
    size_t length = (size_t)(text.end - text.at);
    for (size_t i = 0; i < count; i++) {
        for (int truth = 0; truth < 2; truth++) {
            const char *word = pairs[i][truth];
            if (strlen(word) == length &&
                (!memcmp(word, text.at, length) || !g_ascii_strncasecmp(word, text.at, length))) {
                value->number = truth;
                return true;
            }
        }
    }
    return false;
}

CellFault cell_read_boolean(Cursor text, Value *value)
{
    static const char *const common[][2] = {{"false", "true"}, {"0", "1"},       {"no", "yes"},
                                            {"n", "y"},        {"f", "t"},       {"off", "on"},
                                            {"0.0", "1.0"},    {"0.00", "1.00"}, {"0,00", "1,00"}};
    /* A spreadsheet saves true and false in its user's language. */
    static const char *const others[][2] = {{"nein", "ja"},
                                            {"nee", "j"},
                                            {"falsch", "wahr"},
                                            {"non", "oui"},
                                            {"faux", "vrai"},
                                            {"no", "sí"},
                                            {"no", "sì"},
                                            {"no", "si"},
                                            {"falso", "verdadero"},
                                            {"não", "sim"},
                                            {"falso", "verdadeiro"},
                                            {"falso", "vero"},
                                            {"onwaar", "waar"},
                                            {"nie", "tak"},
                                            {"fałsz", "prawda"},
                                            {"нет", "да"},
                                            {"ложь", "истина"},
                                            {"ні", "так"},
                                            {"否", "是"}};
    if (find_truth(common, G_N_ELEMENTS(common), text, value))
        return CELL_GOOD;
    Word word = take_word(&text);
    return text.at == text.end && find_truth(others, G_N_ELEMENTS(others),
                                             (Cursor){word.text, word.text + word.length}, value)
               ? CELL_GOOD
               : CELL_MALFORMED;
}

/* The one name that begins with the word, counted from 1; or 0. */
static int find_begun(const char *const *names, int count, const Word *word)
{
    int found = 0;
    for (int i = 0; i < count && word->n_letters >= 3; i++) {
        if (strncmp(names[i], word->text, word->length) != 0)
            continue;
        if (found)
            return 0;
        found = i + 1;
    }
    return found;
}

bool cursor_take_month(Cursor *text, int *month)
{
    /* No word begins the names of different months in two of these languages. */
    static const char *const languages[][12] = {
        {"january", "february", "march", "april", "may", "june", "july", "august", "september", "october",
         "november", "december"},
        {"januar", "februar", "märz", "april", "mai", "juni", "juli", "august", "september", "oktober",
         "november", "dezember"},
        {"janvier", "février", "mars", "avril", "mai", "juin", "juillet", "août", "septembre", "octobre",
         "novembre", "décembre"},
        {"enero", "febrero", "marzo", "abril", "mayo", "junio", "julio", "agosto", "septiembre", "octubre",
         "noviembre", "diciembre"},
        {"janeiro", "fevereiro", "março", "abril", "maio", "junho", "julho", "agosto", "setembro", "outubro",
         "novembro", "dezembro"},
        {"января", "февраля", "марта", "апреля", "мая", "июня", "июля", "августа", "сентября", "октября",
         "ноября", "декабря"},
        {"", "", "mrz", "", "май", "", "", "", "", "", "", ""}};
    Cursor rest = *text;
    Word word = take_word(&rest);
    for (size_t i = 0; i < G_N_ELEMENTS(languages); i++) {
        *month = find_begun(languages[i], 12, &word);
        if (*month) {
            *text = rest;
            return true;
        }
    }
    return false;
}

bool cursor_take_weekday(Cursor *text)
{
    static const char *const names[] = {"monday", "tuesday",  "wednesday", "thursday",
                                        "friday", "saturday", "sunday"};
    Cursor rest = *text;
    Word word = take_word(&rest);
    if (!find_begun(names, 7, &word))
        return false;
    *text = rest;
    return true;
}
