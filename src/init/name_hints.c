#include "init/name_hints.h"

#include <glib.h>

enum {
    LONGEST_NAME = 100 /* bytes */
};

/* Each matches whole words. */
static const char *const PATTERNS[] = {
    [HINT_ID] = "(id|no|nr|num|number|code|key|ref|reference|uuid|guid|account|acct|iban|ssn|zip|postcode|"
                "phone|sku|pan)$",
    [HINT_CONTRACT] = "contract|loan|account|acct|agreement|facility|card|policy|deal",
    [HINT_PARTY] = "borrower|customer|cust|client|debtor|obligor|member|cif",
    [HINT_FLAG] = "^is|^has|^ever|flag|flg",
    [HINT_DATE] = "date|dt|day|on$|as_?of|opened|closed|closes|matures",
    [HINT_AS_OF] = "as_?of|as_?at|snapshot|report|reporting|business|balance|position|cut_?off|period|^date$|"
                   "^day$|the_date|(month|period|day)_end",
    [HINT_EVENT_DATE] =
        "paid|payment|posted|posting|transaction|txn|order|sales?|event|created|booking|value|time|timestamp",
    [HINT_OTHER_DATE] =
        "open|opened|opening|issued?|origination|disburse[a-z]*|start|(?<!month_|period_|day_)end|maturity|"
        "matures|closes|closed?|"
        "birth[a-z]*|dob|due|hire|first|last|next|expiry|contract|remodel|updated|modified|exported|"
        "extracted",
    [HINT_MONEY] = "balance|bal|amount|amt|principal|interest|outstanding|overdue|arrears|exposure|limit|"
                   "paid|payment|fees?|"
                   "penalty|price|cost|revenue|provision|collateral|instal+ment|owed|debt|salary|profit",
    [HINT_CONVERTED] = "usd|eur|gbp|lcy|eq|equiv|equivalent|base|local|home",
    [HINT_STATE] = "balance|bal|outstanding|overdue|arrears|dpd|exposure|limit|owed|stock|inventory|on_hand|"
                   "headcount|past_due",
    [HINT_FLOW] = "sales|revenue|quantity|qty|units|cost|amount|amt|paid|payment|fees?|spend|visits|orders|"
                  "hours|minutes|umsatz",
    [HINT_PAID] = "paid|repaid|payments?|repayments?|collected",
    [HINT_RUNNING] = "total|cum[a-z]*|to_date|ytd|mtd|last|next|monthly|due|scheduled|min|minimum|down",
    [HINT_RATE] = "rate|ratio|pct|percent|apr|ltv|score|price|age|term|tenor|days|dpd|months|years|lat|lon|"
                  "latitude|longitude|fico|unit_cost|zinssatz|taux|tasa|ставка",
    [HINT_COUNT] = "count|qty|quantity|units|items|stock|on_hand|headcount|visits|orders|sales|hours|minutes",
    [HINT_CALENDAR] = "year|month|week|quarter|day|hour|period",
    [HINT_CURRENCY] =
        "(currency|ccy|curr?|w(ä|ae)hrung|devise|moneda|moeda|[vw]aluta|валют[аы])(_code|_iso)?$",
    [HINT_DPD] = "^(dpd|days_(past_due|overdue|late|in_arrears|delinquent)|(overdue|late|arrears|delinquency|"
                 "past_due)_days)$",
    [HINT_BALANCE] = "balance|bal|outstanding|exposure|owed",
    [HINT_OVERDUE] = "overdue|arrears|past_due",
    [HINT_PRINCIPAL] = "^(principal|(original|issued|disbursed|loan|approved|initial)_(amount|amt|principal)|"
                       "amount_(issued|disbursed))$",
    [HINT_OPENED] = "open|opened|opening|issued?|origination|originated|disburse[a-z]*|start",
    [HINT_PRODUCT] = "product|loan_type",
    [HINT_MANAGER] = "manager|officer|agent",
};

bool name_hints(const char *name, NameHint hint)
{
    g_autofree char *pattern = g_strdup_printf("(?<![^_])(?:%s)(?![^_])", PATTERNS[hint]);
    return g_regex_match_simple(pattern, name, 0, 0);
}

char *name_from_header(const char *header)
{
    g_autofree char *valid = g_utf8_make_valid(header, -1);
    GString *name = g_string_new(NULL);
    bool is_apart = false, follows_lower = false;
    for (const char *at = valid; *at && name->len < LONGEST_NAME; at = g_utf8_next_char(at)) {
        gunichar code = g_utf8_get_char(at);
        bool is_letter = g_unichar_isalnum(code) || g_unichar_ismark(code);
        if (name->len &&
            (code == '%' || (is_letter && (is_apart || (follows_lower && g_unichar_isupper(code))))))
            g_string_append_c(name, '_');
        if (code == '%')
            g_string_append(name, "pct");
        else if (is_letter)
            g_string_append_unichar(name, g_unichar_tolower(code));
        is_apart = !is_letter;
        follows_lower = g_unichar_islower(code);
    }
    static const char *const reserved[] = {"", "any", "all", "rows", "daybook_line", NULL};
    if (g_ascii_isdigit(name->str[0]) || g_strv_contains(reserved, name->str))
        g_string_prepend(name, name->len ? "column_" : "column");
    return g_string_free(name, false);
}
