/* Conditions become chains of jumps, so each comparison with a constant is one instruction and `and` and `or` none. */
#include "play/expression/syntax.h"

#include <string.h>

enum { CODER_INSTRUCTIONS_PER_TERM = 4, CODER_NO_JUMP = UINT16_MAX };

typedef struct expression_coder {
    sn_scope *scope;
    sn_instruction *code;
    uint16_t count;
} expression_coder;

static void coder_emit(expression_coder *coder, sn_instruction instruction) {
    coder->code[coder->count++] = instruction;
}

/* Jumps that wait for one target are linked through `out`. */
static void coder_jump(expression_coder *coder, sn_instruction test, uint16_t *waiting) {
    test.out = *waiting;
    *waiting = coder->count;
    coder_emit(coder, test);
}

static void coder_always_jump(expression_coder *coder, uint16_t *waiting) {
    coder_jump(coder, (sn_instruction){.op = SN_OP_WITHIN, .low = 1, .high = 0, .sense = false}, waiting);
}

static void coder_land(expression_coder *coder, uint16_t waiting) {
    while (waiting != CODER_NO_JUMP) {
        sn_instruction *jump = &coder->code[waiting];
        waiting = jump->out;
        jump->out = coder->count;
    }
}

static uint16_t coder_linear(expression_coder *coder, uint16_t out, uint16_t in, double factor, double offset) {
    coder_emit(coder, (sn_instruction){.op = SN_OP_LINEAR, .out = out, .a = in, .low = factor, .high = offset});
    return out;
}

static uint16_t coder_value(expression_coder *coder, const sn_term *term, uint16_t spare);

/* For a term of two operands, the constant one if there is one. `other` is the one that is left. */
static const sn_term *coder_constant_operand(const sn_term *term, const sn_term **other) {
    bool first = term->operands[0]->op == SN_OP_CONSTANT;
    *other = term->operands[first];
    return term->operands[!first]->op == SN_OP_CONSTANT ? term->operands[!first] : NULL;
}

static sn_instruction coder_comparison(expression_coder *coder, const sn_term *term, uint16_t spare) {
    const sn_term *other = NULL;
    const sn_term *bound = coder_constant_operand(term, &other);
    if (!bound) {
        uint16_t a = coder_value(coder, term->operands[0], spare);
        return (sn_instruction){.op = term->op, .a = a, .b = coder_value(coder, term->operands[1], spare + 1)};
    }
    double value = bound->constant;
    if (other->op == SN_OP_VARIABLE) {
        sn_variable *variable = &coder->scope->variables[other->variable];
        variable->low = fmin(variable->low, 2 * value);
        variable->high = fmax(variable->high, 2 * value);
    }
    sn_instruction test = {.op = SN_OP_WITHIN, .a = coder_value(coder, other, spare), .low = value, .high = value};
    if (term->op == SN_OP_LESS) {
        bool below = other == term->operands[0];
        test.low = below ? -INFINITY : nextafter(value, INFINITY);
        test.high = below ? nextafter(value, -INFINITY) : INFINITY;
    }
    return test;
}

/* Jumps if a boolean term comes out as `sense`, and otherwise goes on. */
static void coder_branch(expression_coder *coder, const sn_term *term, bool sense, uint16_t spare, uint16_t *waiting) {
    if (term->op == SN_OP_NOT) {
        coder_branch(coder, term->operands[0], !sense, spare, waiting);
    } else if (term->op == SN_OP_AND || term->op == SN_OP_OR) {
        bool decisive = term->op == SN_OP_OR;
        uint16_t past = CODER_NO_JUMP;
        coder_branch(coder, term->operands[0], decisive, spare, decisive == sense ? waiting : &past);
        coder_branch(coder, term->operands[1], sense, spare, waiting);
        coder_land(coder, past);
    } else {
        sn_instruction test = {.op = SN_OP_WITHIN, .low = 1, .high = 1};
        if (term->op == SN_OP_LESS || term->op == SN_OP_EQUAL)
            test = coder_comparison(coder, term, spare);
        else
            test.a = coder_value(coder, term, spare);
        test.sense = sense;
        coder_jump(coder, test, waiting);
    }
}

static void coder_value_into(expression_coder *coder, const sn_term *term, uint16_t out) {
    uint16_t slot = coder_value(coder, term, out);
    if (slot != out) coder_linear(coder, out, slot, 1, 0);
}

static uint16_t coder_choice(expression_coder *coder, const sn_term *term, uint16_t out) {
    uint16_t otherwise = CODER_NO_JUMP;
    uint16_t done = CODER_NO_JUMP;
    coder_branch(coder, term->operands[0], false, out, &otherwise);
    coder_value_into(coder, term->operands[1], out);
    coder_always_jump(coder, &done);
    coder_land(coder, otherwise);
    coder_value_into(coder, term->operands[2], out);
    coder_land(coder, done);
    return out;
}

static uint16_t coder_truth(expression_coder *coder, const sn_term *term, uint16_t out) {
    uint16_t done = CODER_NO_JUMP;
    coder_linear(coder, out, 0, 0, 0);
    coder_branch(coder, term, false, out + 1, &done);
    coder_linear(coder, out, 0, 0, 1);
    coder_land(coder, done);
    return out;
}

static uint16_t coder_arithmetic(expression_coder *coder, const sn_term *term, uint16_t out) {
    const sn_term *other = NULL;
    bool linear = term->op == SN_OP_ADD || term->op == SN_OP_SUBTRACT || term->op == SN_OP_MULTIPLY;
    const sn_term *constant = linear ? coder_constant_operand(term, &other) : NULL;
    if (constant) {
        uint16_t in = coder_value(coder, other, out);
        double value = constant->constant;
        if (term->op == SN_OP_MULTIPLY) return coder_linear(coder, out, in, value, 0);
        if (term->op == SN_OP_ADD) return coder_linear(coder, out, in, 1, value);
        double sign = other == term->operands[0] ? 1 : -1;
        return coder_linear(coder, out, in, sign, -sign * value);
    }
    uint16_t in[3] = {0};
    for (int i = 0; i < 3 && term->operands[i]; i++) in[i] = coder_value(coder, term->operands[i], out + i);
    coder_emit(coder, (sn_instruction){.op = term->op, .out = out, .a = in[0], .b = in[1], .c = in[2]});
    return out;
}

/* Gives the slot that holds the result. It may write `spare` and all slots after it. */
static uint16_t coder_value(expression_coder *coder, const sn_term *term, uint16_t spare) {
    if (term->op == SN_OP_VARIABLE) return term->variable;
    if (coder->scope->slot_count <= spare) coder->scope->slot_count = spare + 1U;
    if (term->op == SN_OP_CONSTANT) return coder_linear(coder, spare, 0, 0, term->constant);
    if (term->op == SN_OP_IF) return coder_choice(coder, term, spare);
    return term->type == SN_TYPE_BOOLEAN ? coder_truth(coder, term, spare) : coder_arithmetic(coder, term, spare);
}

static void coder_program(expression_coder *coder, const sn_term *term) {
    uint16_t spare = (uint16_t)coder->scope->variable_count;
    if (term->type != SN_TYPE_BOOLEAN) {
        coder_emit(coder, (sn_instruction){.op = SN_OP_RETURN, .a = coder_value(coder, term, spare)});
        return;
    }
    uint16_t untrue = CODER_NO_JUMP;
    coder_branch(coder, term, false, spare, &untrue);
    coder_emit(coder, (sn_instruction){.op = SN_OP_ANSWER, .high = 1});
    coder_land(coder, untrue);
    coder_emit(coder, (sn_instruction){.op = SN_OP_ANSWER, .high = 0});
}

static bool program_list_reads(const sn_parser *parser, sn_program *program) {
    uint16_t reads[SN_MAX_EXPRESSION_LENGTH / 2 + 1];
    uint32_t count = 0;
    for (uint32_t i = 0; i < parser->term_count; i++) {
        const sn_term *term = &parser->terms[i];
        if (term->op != SN_OP_VARIABLE) continue;
        uint32_t at = 0;
        while (at < count && reads[at] != term->variable) at++;
        if (at == count) reads[count++] = term->variable;
        program->read_bits |= (uint64_t)1 << term->variable % 64;
        program->triggers |= parser->scope->variables[term->variable].trigger;
    }
    program->read_count = count;
    if (count == 0) return true;
    program->reads = sn_arena_copy(parser->scope->arena, reads, program->read_count, sizeof *reads, parser->error);
    return program->reads != NULL;
}

static bool program_compile_one(sn_parser *parser, sn_instruction *room, sn_program *program) {
    parser->term_count = 0;
    const sn_term *term = sn_parse_expression(parser);
    if (!term) return false;
    *program = (sn_program){.constant = term->constant,
                            .variable = term->op == SN_OP_VARIABLE ? term->variable : SN_NONE,
                            .type = term->type,
                            .text = parser->text};
    if (!program_list_reads(parser, program)) return false;
    if (term->op == SN_OP_CONSTANT || term->op == SN_OP_VARIABLE) return true;
    expression_coder coder = {.scope = parser->scope, .code = room};
    coder_program(&coder, term);
    program->code = sn_arena_copy(parser->scope->arena, room, coder.count, sizeof *room, parser->error);
    return program->code != NULL;
}

static uint32_t program_compile_list(sn_parser *parser, sn_instruction *room, sn_program *programs, uint32_t most) {
    for (uint32_t i = 0; i < most; i++) {
        if (!program_compile_one(parser, room, &programs[i])) return 0;
        if (*parser->cursor++ != ',') return i + 1;
    }
    sn_error_set(parser->error, SN_ERROR_INVALID, "\"%.200s\" has more than %u value%s; decimals take a point",
                 parser->text, (unsigned)most, most == 1 ? "" : "s");
    return 0;
}

uint32_t sn_program_compile(sn_scope *scope, const char *text, sn_program *programs, uint32_t most, sn_error *error) {
    size_t length = 0;
    while (length <= SN_MAX_EXPRESSION_LENGTH && text[length]) length++;
    if (length > SN_MAX_EXPRESSION_LENGTH) {
        sn_error_set(error, SN_ERROR_LIMIT, "the expression is longer than %d bytes", SN_MAX_EXPRESSION_LENGTH);
        return 0;
    }
    size_t limit = sn_term_limit(length);
    size_t term_size = sizeof(sn_term) + CODER_INSTRUCTIONS_PER_TERM * sizeof(sn_instruction);
    sn_instruction *room = sn_alloc_raw(&scope->arena->allocator, limit, term_size, error);
    if (!room) return 0;
    sn_parser parser = {.scope = scope, .text = text, .cursor = text, .error = error};
    parser.terms = (sn_term *)(void *)(room + limit * CODER_INSTRUCTIONS_PER_TERM);
    uint32_t count = program_compile_list(&parser, room, programs, most);
    sn_free(room);
    return count;
}

bool sn_scope_add_string(sn_scope *scope, const char *text, size_t length, sn_error *error) {
    const char **strings =
        sn_reserve(&scope->arena->allocator, scope->strings, scope->string_count + 1, sizeof *strings, error);
    if (!strings) return false;
    scope->strings = strings;
    strings[scope->string_count] = sn_arena_text(scope->arena, text, length, error);
    return strings[scope->string_count++] != NULL;
}
