/* The signs and codes of currencies that stand beside a number. */
#include "mart/feed/cell_kinds.h"

/* ISO 4217, with codes that were withdrawn lately. Any three capitals would not do: 12 MLN is not 12. */
static const char CODES[] =
    " AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BRL BSD BTN BWP BYN BYR BZD"
    " CAD CDF CHF CLF CLP CNH CNY COP CRC CUC CUP CVE CZK DJF DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GEL GHS"
    " GIP GMD GNF GTQ GYD HKD HNL HRK HTG HUF IDR ILS INR IQD IRR ISK JMD JOD JPY KES KGS KHR KMF KPW KRW KWD"
    " KYD KZT LAK LBP LKR LRD LSL LTL LVL LYD MAD MDL MGA MKD MMK MNT MOP MRU MUR MVR MWK MXN MYR MZN NAD NGN"
    " NIO NOK NPR NZD OMR PAB PEN PGK PHP PKR PLN PYG QAR RMB RON RSD RUB RUR RWF SAR SBD SCR SDG SEK SGD SHP"
    " SLE SLL SOS SRD SSP STN SVC SYP SZL THB TJS TMT TND TOP TRY TTD TWD TZS UAH UGX USD UYU UZS VED VES VND"
    " VUV WST XAF XCD XCG XDR XOF XPF YER ZAR ZMW ZWG ZWL ";

static const char WORDS[] =
    " руб р грн тг сум сўм сом смн лв дин ден Br so'm soʻm zł Kč Ft kr Kr kn lei Lei KM TL Fr"
    " SFr Rs Rp RM KSh Ksh TSh USh FCFA CFA Bs S/ 元 円 원 ";

static bool is_listed(const char *list, const char *sign)
{
    char word[sizeof(CurrencySign) + 2] = " ";
    g_strlcat(word, sign, sizeof word);
    g_strlcat(word, " ", sizeof word);
    return strstr(list, word) != NULL;
}

/* Such as €, and $ after a country's letters. A cent is not the unit. */
static bool is_symbol(const char *sign)
{
    const char *symbol = sign;
    while (g_ascii_isupper(*symbol) && symbol - sign < 3)
        symbol++;
    gunichar code = g_utf8_get_char(symbol);
    return g_unichar_type(code) == G_UNICODE_CURRENCY_SYMBOL && code != 0xa2 && code != 0xffe0 &&
           !*g_utf8_next_char(symbol);
}

static bool is_currency(Cursor word, bool may_be_code, CurrencySign *sign)
{
    size_t length = (size_t)(word.end - word.at);
    if (length == 0 || length >= sizeof sign->text)
        return false;
    *sign = (CurrencySign){0};
    memcpy(sign->text, word.at, length);
    return is_symbol(sign->text) || is_listed(WORDS, sign->text) ||
           (may_be_code && is_listed(CODES, sign->text));
}

static bool is_of_sign(gunichar code)
{
    return g_unichar_isalpha(code) || g_unichar_type(code) == G_UNICODE_CURRENCY_SYMBOL || code == '/' ||
           code == '\'';
}

static bool take_leading(Cursor *text, CurrencySign *sign)
{
    Cursor rest = *text;
    while (rest.at < rest.end && is_of_sign(g_utf8_get_char(rest.at)))
        rest.at = g_utf8_next_char(rest.at);
    /* TOP100 is more likely a name than an amount. */
    bool may_be_code = false;
    for (const char *at = rest.at; at < rest.end; at++)
        may_be_code |= !g_ascii_isdigit(*at);
    if (!is_currency((Cursor){text->at, rest.at}, may_be_code, sign))
        return false;
    /* The point ends the word in Rs.50, and begins the number in $.50. */
    if (is_listed(WORDS, sign->text))
        cursor_take(&rest, ".");
    *text = rest;
    return true;
}

static bool take_trailing(Cursor *text, CurrencySign *sign)
{
    Cursor word = {.end = text->end - (text->end[-1] == '.')};
    for (word.at = word.end; word.at > text->at && is_of_sign(g_utf8_get_char(g_utf8_prev_char(word.at)));)
        word.at = g_utf8_prev_char(word.at);
    if (!is_currency(word, true, sign))
        return false;
    text->end = word.at;
    return true;
}

bool cursor_take_currency(Cursor *text, CurrencySign *sign)
{
    return text->at < text->end && (take_leading(text, sign) || take_trailing(text, sign));
}
