#include "play/expression/syntax.h"

#include "base/algebra.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { RANK_OR = 1, RANK_AND, RANK_COMPARE, RANK_SUM, RANK_PRODUCT, RANK_SIGN };

/* All comparisons come down to `<` and `==`. Longer spellings stand before their prefixes. */
static const struct syntax_operator {
    const char *text;
    int rank;
    sn_opcode op;
    bool swapped, negated;
} syntax_operators[] = {
    {"or", RANK_OR, SN_OP_OR, false, false},
    {"||", RANK_OR, SN_OP_OR, false, false},
    {"and", RANK_AND, SN_OP_AND, false, false},
    {"&&", RANK_AND, SN_OP_AND, false, false},
    {"==", RANK_COMPARE, SN_OP_EQUAL, false, false},
    {"!=", RANK_COMPARE, SN_OP_EQUAL, false, true},
    {"<=", RANK_COMPARE, SN_OP_LESS, true, true},
    {">=", RANK_COMPARE, SN_OP_LESS, false, true},
    {"<", RANK_COMPARE, SN_OP_LESS, false, false},
    {">", RANK_COMPARE, SN_OP_LESS, true, false},
    {"+", RANK_SUM, SN_OP_ADD, false, false},
    {"-", RANK_SUM, SN_OP_SUBTRACT, false, false},
    {"*", RANK_PRODUCT, SN_OP_MULTIPLY, false, false},
    {"/", RANK_PRODUCT, SN_OP_DIVIDE, false, false},
    {"%", RANK_PRODUCT, SN_OP_REMAINDER, false, false},
};

enum { TWO_OR_MORE = 0 };

static const struct syntax_function {
    const char *name;
    sn_opcode op;
    uint32_t arity;
} syntax_functions[] = {
    {"abs", SN_OP_ABS, 1},
    {"sign", SN_OP_SIGN, 1},
    {"floor", SN_OP_FLOOR, 1},
    {"ceil", SN_OP_CEIL, 1},
    {"round", SN_OP_ROUND, 1},
    {"sqrt", SN_OP_SQRT, 1},
    {"exp", SN_OP_EXP, 1},
    {"log", SN_OP_LOG, 1},
    {"pow", SN_OP_POW, 2},
    {"sin", SN_OP_SIN, 1},
    {"cos", SN_OP_COS, 1},
    {"tan", SN_OP_TAN, 1},
    {"asin", SN_OP_ASIN, 1},
    {"acos", SN_OP_ACOS, 1},
    {"atan", SN_OP_ATAN, 1},
    {"atan2", SN_OP_ATAN2, 2},
    {"degrees", SN_OP_DEGREES, 1},
    {"radians", SN_OP_RADIANS, 1},
    {"min", SN_OP_MIN, TWO_OR_MORE},
    {"max", SN_OP_MAX, TWO_OR_MORE},
    {"clamp", SN_OP_CLAMP, 3},
    {"length", SN_OP_LENGTH, TWO_OR_MORE},
    {"lerp", SN_OP_LERP, 3},
    {"smoothstep", SN_OP_SMOOTHSTEP, 3},
    {"if", SN_OP_IF, 3},
};

static const char *const syntax_keywords[] = {"and", "or", "not", "true", "false"};

static bool syntax_is_digit(char c) { return c >= '0' && c <= '9'; }
static bool syntax_is_letter(char c) { return ((c | 32) >= 'a' && (c | 32) <= 'z') || c == '_' || (c & 0x80); }
static bool syntax_is_in_name(char c) { return syntax_is_letter(c) || syntax_is_digit(c) || c == '.'; }

static size_t syntax_name_length(const char *text) {
    size_t length = 0;
    if (syntax_is_letter(*text))
        while (syntax_is_in_name(text[length])) length++;
    return length;
}

static bool syntax_spells(const char *text, size_t length, const char *word) {
    return strncmp(text, word, length) == 0 && !word[length];
}

static bool syntax_is_keyword(const char *text, size_t length) {
    for (size_t i = 0; i < SN_COUNT_OF(syntax_keywords); i++)
        if (syntax_spells(text, length, syntax_keywords[i])) return true;
    return false;
}

bool sn_variable_name_check(const char *name, sn_error *error) {
    size_t length = strlen(name);
    if (length == 0 || syntax_name_length(name) != length)
        return SN_FAIL(error, SN_ERROR_INVALID,
                       "expressions cannot use the name '%s': start with a letter, then letters, digits, '_' and '.'",
                       name);
    if (syntax_is_keyword(name, length))
        return SN_FAIL(error, SN_ERROR_INVALID, "'%s' is a word of expressions, so it cannot be a name", name);
    return true;
}

/* Puts the column before the error. */
static const sn_term *parser_locate(const sn_parser *parser, const char *at) {
    unsigned column = 1;
    for (const char *c = parser->text; c < at; c++) column += (*c & 0xc0) != 0x80;
    sn_error_prefix(parser->error, "column %u of \"%.200s%s\"", column, parser->text,
                    strlen(parser->text) > 200 ? "..." : "");
    return NULL;
}

SN_PRINTF(3, 4) static const sn_term *parser_fail(const sn_parser *parser, const char *at, const char *format, ...) {
    char cause[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    sn_error_set(parser->error, SN_ERROR_INVALID, "%s", cause);
    return parser_locate(parser, at);
}

static const char *parser_skip(sn_parser *parser) {
    parser->cursor += strspn(parser->cursor, " \t\r\n");
    return parser->cursor;
}

static const sn_term *parser_expected(sn_parser *parser, const char *what) {
    const char *at = parser_skip(parser);
    if (!*at) return parser_fail(parser, at, "expected %s, but the text ends", what);
    if (strchr("=&|", *at) && at[1] != *at)
        return parser_fail(parser, at, "'%c' is no operator; did you mean '%c%c'?", *at, *at, *at);
    size_t length = syntax_name_length(at);
    return parser_fail(parser, at, "expected %s, not '%.*s'", what, length ? (int)length : 1, at);
}

static bool parser_sees(sn_parser *parser, const char *token) {
    const char *at = parser_skip(parser);
    return syntax_spells(at, syntax_is_letter(*token) ? syntax_name_length(at) : strlen(token), token);
}

static bool parser_takes(sn_parser *parser, const char *token) {
    if (!parser_sees(parser, token)) return false;
    parser->cursor += strlen(token);
    return true;
}

static const sn_term *parser_add(sn_parser *parser, sn_term term) {
    parser->terms[parser->term_count] = term;
    return &parser->terms[parser->term_count++];
}

static const sn_term *parser_constant(sn_parser *parser, const char *at, sn_type type, double value) {
    return parser_add(parser, (sn_term){.op = SN_OP_CONSTANT, .type = type, .constant = value, .at = at});
}

static double syntax_fold(sn_opcode op, const double *values, sn_fault *fault) {
    switch (op) {
    case SN_OP_LESS:
        return values[0] < values[1];
    case SN_OP_EQUAL:
        return values[0] == values[1];
    case SN_OP_NOT:
        return values[0] == 0;
    case SN_OP_AND:
        return values[0] != 0 && values[1] != 0;
    case SN_OP_OR:
        return values[0] != 0 || values[1] != 0;
    case SN_OP_IF:
        return values[0] != 0 ? values[1] : values[2];
    default:
        return sn_operate(op, values[0], values[1], values[2], fault);
    }
}

/* The type that operand `index` must have. */
static sn_type syntax_operand_type(const sn_term *term, int index) {
    if (term->op == SN_OP_NOT || term->op == SN_OP_AND || term->op == SN_OP_OR) return SN_TYPE_BOOLEAN;
    if (term->op == SN_OP_EQUAL) return term->operands[0]->type;
    if (term->op == SN_OP_IF) return index == 0 ? SN_TYPE_BOOLEAN : term->operands[1]->type;
    return SN_TYPE_NUMBER;
}

/* Checks the operands' types, and folds the term if they are all constants. */
static const sn_term *parser_operation(sn_parser *parser, const char *spelling, sn_term term) {
    double values[3] = {0};
    bool constant = true;
    for (int i = 0; i < 3 && term.operands[i]; i++) {
        const sn_term *operand = term.operands[i];
        term.type = syntax_operand_type(&term, i);
        if (operand->type != term.type)
            return parser_fail(parser, operand->at, "'%s' needs a %s here, not a %s", spelling, sn_type_name(term.type),
                               sn_type_name(operand->type));
        constant = constant && operand->op == SN_OP_CONSTANT;
        values[i] = operand->constant;
    }
    if (term.op == SN_OP_LESS || term.op == SN_OP_EQUAL) term.type = SN_TYPE_BOOLEAN;
    if (!constant) return parser_add(parser, term);

    sn_fault fault = SN_FAULT_NONE;
    double value = syntax_fold(term.op, values, &fault);
    if (fault) return parser_fail(parser, term.at, "%s", sn_fault_text(fault));
    return parser_constant(parser, term.at, term.type, value);
}

static const sn_term *parser_binary(sn_parser *parser, int rank);

/* strtod gets the digits with no point, which would depend on the locale. */
static const sn_term *parser_number(sn_parser *parser) {
    const char *at = parser->cursor;
    const char *c = at;
    char digits[64];
    int count = 0;
    long exponent = 0;
    for (bool fraction = false; syntax_is_digit(*c) || (*c == '.' && !fraction); c++) {
        if (*c == '.') {
            fraction = true;
            continue;
        }
        if (count == 1 && digits[0] == '0') count = 0;
        if (count < 40)
            digits[count++] = *c;
        else
            exponent++;
        exponent -= fraction;
    }
    if ((*c | 32) == 'e' && syntax_is_digit(c[1 + (c[1] == '-' || c[1] == '+')])) {
        char *end = NULL;
        exponent += (long)dclamp((double)strtol(c + 1, &end, 10), -99999, 99999);
        c = end;
    }
    if (syntax_is_in_name(*c)) return parser_fail(parser, c, "a number cannot go on like this");
    snprintf(digits + count, sizeof digits - count, "e%ld", exponent);
    double value = strtod(digits, NULL);
    if (!isfinite(value)) return parser_fail(parser, at, "the number is too large");
    parser->cursor = c;
    return parser_constant(parser, at, SN_TYPE_NUMBER, value);
}

static const sn_term *parser_string(sn_parser *parser) {
    const char *at = parser->cursor;
    const char *end = strchr(at + 1, *at);
    if (!end) return parser_fail(parser, at, "the string has no closing %c", *at);
    size_t length = (size_t)(end - at - 1);
    if (!sn_scope_add_string(parser->scope, at + 1, length, parser->error)) return NULL;
    parser->cursor = end + 1;
    return parser_constant(parser, at, SN_TYPE_STRING, sn_string_value(at + 1, length));
}

static const sn_term *parser_unknown(const sn_parser *parser, const char *at, size_t length, bool called) {
    char name[128];
    snprintf(name, sizeof name, "%.*s", (int)length, at);
    sn_nearest nearest = {.wanted = name};
    const sn_scope *scope = parser->scope;
    if (called) {
        for (size_t i = 0; i < SN_COUNT_OF(syntax_functions); i++) sn_nearest_offer(&nearest, syntax_functions[i].name);
    } else {
        for (uint32_t i = 0; i < scope->variable_count; i++) sn_nearest_offer(&nearest, scope->variables[i].name);
        sn_nearest_offer(&nearest, "true");
        sn_nearest_offer(&nearest, "false");
    }
    sn_nearest_fail(&nearest, called ? "function" : scope->noun, parser->error);
    return parser_locate(parser, at);
}

static const sn_term *parser_call(sn_parser *parser, const char *at, const struct syntax_function *function) {
    sn_term call = {.op = function->op, .at = at};
    uint32_t count = 0;
    do {
        const sn_term *argument = parser_binary(parser, RANK_OR);
        if (!argument) return NULL;
        if (function->arity == TWO_OR_MORE && count == 2) {
            call.operands[0] = parser_operation(parser, function->name, call);
            if (!call.operands[0]) return NULL;
            count = 1;
        }
        if (count < 3) call.operands[count] = argument;
        count++;
    } while (parser_takes(parser, ","));
    if (!parser_takes(parser, ")")) return parser_expected(parser, "')'");
    if (function->arity == TWO_OR_MORE && count < 2)
        return parser_fail(parser, at, "'%s' takes two or more values", function->name);
    if (function->arity != TWO_OR_MORE && count != function->arity)
        return parser_fail(parser, at, "'%s' takes %u value%s, not %u", function->name, (unsigned)function->arity,
                           function->arity == 1 ? "" : "s", (unsigned)count);
    return parser_operation(parser, function->name, call);
}

static const sn_term *parser_name(sn_parser *parser) {
    const char *at = parser->cursor;
    size_t length = syntax_name_length(at);
    if (length == 0 || syntax_is_keyword(at, length)) return parser_expected(parser, "a value");
    parser->cursor += length;
    if (parser_takes(parser, "(")) {
        for (size_t i = 0; i < SN_COUNT_OF(syntax_functions); i++)
            if (syntax_spells(at, length, syntax_functions[i].name))
                return parser_call(parser, at, &syntax_functions[i]);
        return parser_unknown(parser, at, length, true);
    }
    for (uint32_t i = 0; i < parser->scope->variable_count; i++) {
        const sn_variable *variable = &parser->scope->variables[i];
        if (!syntax_spells(at, length, variable->name)) continue;
        sn_type type = variable->type == SN_TYPE_TRIGGER ? SN_TYPE_BOOLEAN : variable->type;
        return parser_add(parser, (sn_term){.op = SN_OP_VARIABLE, .type = type, .variable = (uint16_t)i, .at = at});
    }
    if (syntax_spells(at, length, "pi")) return parser_constant(parser, at, SN_TYPE_NUMBER, SN_PI);
    return parser_unknown(parser, at, length, false);
}

static const sn_term *parser_prefixed(sn_parser *parser, const char *at, const char *spelling, sn_opcode op, int rank) {
    const sn_term *operand = parser_binary(parser, rank);
    return operand ? parser_operation(parser, spelling, (sn_term){.op = op, .operands = {operand}, .at = at}) : NULL;
}

static const sn_term *parser_value(sn_parser *parser) {
    if (*parser_skip(parser) == '+') parser->cursor++;
    const char *at = parser_skip(parser);
    if (syntax_is_digit(*at) || (*at == '.' && syntax_is_digit(at[1]))) return parser_number(parser);
    if (*at == '"' || *at == '\'') return parser_string(parser);
    if (parser_takes(parser, "true")) return parser_constant(parser, at, SN_TYPE_BOOLEAN, 1);
    if (parser_takes(parser, "false")) return parser_constant(parser, at, SN_TYPE_BOOLEAN, 0);
    if (parser_takes(parser, "-")) return parser_prefixed(parser, at, "-", SN_OP_NEGATE, RANK_SIGN);
    if (parser_takes(parser, "not")) return parser_prefixed(parser, at, "not", SN_OP_NOT, RANK_COMPARE);
    if (parser_takes(parser, "!")) return parser_prefixed(parser, at, "!", SN_OP_NOT, RANK_COMPARE);
    if (!parser_takes(parser, "(")) return parser_name(parser);
    const sn_term *inner = parser_binary(parser, RANK_OR);
    return !inner || parser_takes(parser, ")") ? inner : parser_expected(parser, "')'");
}

static const struct syntax_operator *parser_operator(sn_parser *parser) {
    for (size_t i = 0; i < SN_COUNT_OF(syntax_operators); i++)
        if (parser_sees(parser, syntax_operators[i].text)) return &syntax_operators[i];
    return NULL;
}

static const sn_term *parser_join(sn_parser *parser, const struct syntax_operator *sign, const sn_term *left,
                                  const sn_term *right) {
    sn_term term = {.op = sign->op, .at = left->at};
    term.operands[sign->swapped] = left;
    term.operands[!sign->swapped] = right;
    const sn_term *joined = parser_operation(parser, sign->text, term);
    if (!joined || !sign->negated) return joined;
    return parser_operation(parser, sign->text, (sn_term){.op = SN_OP_NOT, .operands = {joined}, .at = left->at});
}

/* Takes all operators of at least `rank`. */
static const sn_term *parser_binary(sn_parser *parser, int rank) {
    if (parser->depth > SN_MAX_EXPRESSION_DEPTH) {
        sn_error_set(parser->error, SN_ERROR_LIMIT, "nested more than %d deep", SN_MAX_EXPRESSION_DEPTH);
        return parser_locate(parser, parser_skip(parser));
    }
    parser->depth++;
    const sn_term *left = parser_value(parser);
    parser->depth--;
    for (bool compared = false; left;) {
        const struct syntax_operator *sign = parser_operator(parser);
        if (!sign || sign->rank < rank) break;
        if (compared && sign->rank == RANK_COMPARE)
            return parser_fail(parser, parser->cursor, "comparisons do not chain; join them with 'and'");
        compared = sign->rank == RANK_COMPARE;
        parser->cursor += strlen(sign->text);
        const sn_term *right = parser_binary(parser, sign->rank + 1);
        left = right ? parser_join(parser, sign, left, right) : NULL;
    }
    return left;
}

const sn_term *sn_parse_expression(sn_parser *parser) {
    const sn_term *term = parser_binary(parser, RANK_OR);
    if (!term) return NULL;
    char next = *parser_skip(parser);
    return next == ',' || next == '\0' ? term : parser_expected(parser, "an operator");
}
