#include "model/formula.h"

#include "model/literal.h"
#include "model/names.h"

#include <string.h>

typedef struct {
    const char *at;
    const GPtrArray *measures, *fields;
    int size;
} Scanner;

static char peek(Scanner *scanner)
{
    while (g_ascii_isspace(*scanner->at))
        scanner->at++;
    return *scanner->at;
}

static Formula *unexpected(const Scanner *scanner, const char *wanted, GError **error)
{
    error_set(error, DAYBOOK_ERROR_QUERY, "the formula needs %s at %s", wanted,
              *scanner->at ? quoted(scanner->at).text : "its end");
    error_hint(error, "a formula joins measures and numbers with + - * / and brackets");
    return NULL;
}

static Formula *node_new(Formula node)
{
    return g_memdup2(&node, sizeof node);
}

static Formula *parse_number(Scanner *scanner, GError **error)
{
    size_t length = strspn(scanner->at, "0123456789.");
    g_autofree char *text = g_strndup(scanner->at, length);
    scanner->at += length;
    const char *point = strchr(text, '.');
    Type type = {.kind = TYPE_INTEGER};
    if (point)
        type = (Type){TYPE_DECIMAL, 38, (int)strnlen(point + 1, DECIMAL_DIGITS), NULL};
    Literal literal;
    if (!literal_parse(type, LITERAL_STORED, text, &literal, error))
        return NULL;
    if (literal.side == LITERAL_EXACT)
        return node_new((Formula){.kind = FORMULA_NUMBER, .type = type, .number = literal.value});
    error_set(error, DAYBOOK_ERROR_LIMIT, "the number %s has more than %d digits", quoted(text).text,
              DECIMAL_DIGITS);
    return NULL;
}

static bool is_in_word(const char *text)
{
    gunichar code = g_utf8_get_char(text);
    return g_unichar_isalnum(code) || g_unichar_ismark(code) || code == '_';
}

/* A word, or any name in double quotes. NULL if there is neither. */
static char *scan_name(Scanner *scanner)
{
    const char *start = scanner->at;
    if (*start == '"') {
        const char *end = strchr(start + 1, '"');
        if (!end)
            return NULL;
        scanner->at = end + 1;
        return g_strndup(start + 1, (size_t)(end - start - 1));
    }
    while (is_in_word(scanner->at))
        scanner->at = g_utf8_next_char(scanner->at);
    return scanner->at > start ? g_strndup(start, (size_t)(scanner->at - start)) : NULL;
}

static Formula *parse_measure(Scanner *scanner, GError **error)
{
    g_autofree char *name = scan_name(scanner);
    if (!name)
        return unexpected(scanner, "a measure or a number", error);
    if (peek(scanner) == '@') {
        error_set(error, DAYBOOK_ERROR_QUERY, "\"@\" is not supported in this version");
        return NULL;
    }
    const Measure *measure = name_find(scanner->measures, name);
    if (measure)
        return node_new((Formula){.kind = FORMULA_MEASURE, .measure = measure});
    name_unknown_among(error, "measure", name, scanner->measures);
    if (name_find(scanner->fields, name))
        error_hint(error, "%s is a field; define a measure of it, such as {sum: %s}, and name that",
                   quoted(name).text, name);
    if (peek(scanner) == '(')
        error_hint(error, "a formula has no functions; define a measure such as {sum: balance} and name it");
    return NULL;
}

static Formula *parse_chain(Scanner *scanner, const char *operators, int depth, GError **error);

static Formula *parse_term(Scanner *scanner, int depth, GError **error)
{
    if (depth > FORMULA_MAX_DEPTH || ++scanner->size > FORMULA_MAX_SIZE) {
        error_set(error, DAYBOOK_ERROR_LIMIT,
                  "the formula is nested more than %d deep or has more than %d parts", FORMULA_MAX_DEPTH,
                  FORMULA_MAX_SIZE);
        return NULL;
    }
    char first = peek(scanner);
    if (g_ascii_isdigit(first) || first == '.')
        return parse_number(scanner, error);
    if (first != '-' && first != '(')
        return parse_measure(scanner, error);
    scanner->at++;
    g_autoptr(Formula) inner =
        first == '-' ? parse_term(scanner, depth + 1, error) : parse_chain(scanner, "+-", depth + 1, error);
    if (!inner)
        return NULL;
    if (first == '-') {
        Formula *zero = node_new((Formula){.kind = FORMULA_NUMBER, .type = {.kind = TYPE_INTEGER}});
        return node_new((Formula){.kind = FORMULA_SUBTRACT, .left = zero, .right = g_steal_pointer(&inner)});
    }
    if (peek(scanner) != ')')
        return unexpected(scanner, "a closing bracket", error);
    scanner->at++;
    return g_steal_pointer(&inner);
}

static Formula *parse_operand(Scanner *scanner, const char *operators, int depth, GError **error)
{
    return *operators == '+' ? parse_chain(scanner, "*/", depth, error) : parse_term(scanner, depth, error);
}

/* Operands joined from the left by either of two operators. */
static Formula *parse_chain(Scanner *scanner, const char *operators, int depth, GError **error)
{
    static const char symbols[] = "+-*/"; /* in the order of FormulaKind */
    g_autoptr(Formula) left = parse_operand(scanner, operators, depth, error);
    while (left && peek(scanner) && strchr(operators, *scanner->at)) {
        FormulaKind kind = (FormulaKind)(FORMULA_ADD + (strchr(symbols, *scanner->at++) - symbols));
        Formula *right = parse_operand(scanner, operators, depth, error);
        if (!right)
            return NULL;
        left = node_new((Formula){.kind = kind, .left = left, .right = right});
    }
    return g_steal_pointer(&left);
}

Formula *formula_parse(const char *text, const GPtrArray *measures, const GPtrArray *fields, GError **error)
{
    Scanner scanner = {.at = text, .measures = measures, .fields = fields};
    g_autoptr(Formula) formula = parse_chain(&scanner, "+-", 0, error);
    if (formula && peek(&scanner))
        return unexpected(&scanner, "an operator", error);
    return g_steal_pointer(&formula);
}

void formula_set_types(Formula *formula)
{
    if (formula->kind == FORMULA_MEASURE)
        formula->type = formula->measure->type;
    if (!formula->left)
        return;
    formula_set_types(formula->left);
    formula_set_types(formula->right);
    Type left = formula->left->type, right = formula->right->type;
    bool is_exact = formula->kind == FORMULA_ADD || formula->kind == FORMULA_SUBTRACT;
    if (!is_exact || left.kind == TYPE_FLOAT || right.kind == TYPE_FLOAT)
        formula->type = (Type){.kind = TYPE_FLOAT};
    else if (left.kind == TYPE_DECIMAL || right.kind == TYPE_DECIMAL)
        formula->type = (Type){TYPE_DECIMAL, 38, MAX(left.scale, right.scale), NULL};
    else
        formula->type = left;
}
