/* Expressions on their own, over the host's properties. */
#include "play/expression/program.h"

enum { EXPRESSION_MAX_PROPERTIES = 16384 };

struct sn_expression {
    sn_program program;
    sn_host_value *bindings; /* one for each of the program's reads */
    double *slots;
    sn_arena arena;
};

const char *sn_type_name(sn_type type) {
    static const char *const names[] = {"number", "boolean", "string", "trigger"};
    return (unsigned)type < SN_COUNT_OF(names) ? names[type] : "";
}

const char *sn_fault_text(sn_fault fault) {
    static const char *const texts[] = {"no fault", "division by zero", "not a number", "overflow"};
    return (unsigned)fault < SN_COUNT_OF(texts) ? texts[fault] : "";
}

static bool expression_declare(const sn_expression_desc *desc, sn_scope *scope, sn_error *error) {
    if (desc->property_count > EXPRESSION_MAX_PROPERTIES)
        return SN_FAIL(error, SN_ERROR_LIMIT, "more than %d properties", EXPRESSION_MAX_PROPERTIES);
    scope->variables = sn_alloc(&desc->allocator, desc->property_count, sizeof *scope->variables, error);
    if (!scope->variables) return false;
    for (uint32_t i = 0; i < desc->property_count; i++) {
        const sn_property *property = &desc->properties[i];
        if (!sn_variable_name_check(property->name ? property->name : "", error)) return false;
        if (sn_host_value_source_count(&property->binding) != 1)
            return SN_FAIL(error, SN_ERROR_INVALID, "property '%s' needs one field or getter", property->name);
        scope->variables[i] = (sn_variable){.name = property->name, .type = sn_host_value_type(&property->binding)};
    }
    scope->slot_count = scope->variable_count = desc->property_count;
    return true;
}

static bool expression_compile(sn_expression *expression, const char *text, const sn_expression_desc *desc,
                               sn_scope *scope, sn_error *error) {
    sn_program *program = &expression->program;
    if (!expression_declare(desc, scope, error) || !sn_program_compile(scope, text, program, 1, error)) return false;
    if (program->type == SN_TYPE_STRING)
        return SN_FAIL(error, SN_ERROR_INVALID, "\"%s\" gives a string, not a number or a boolean", text);
    program->text = NULL;
    expression->slots = sn_arena_alloc(scope->arena, scope->slot_count, sizeof(double), error);
    expression->bindings = sn_arena_alloc(scope->arena, program->read_count, sizeof(sn_host_value), error);
    if (!expression->slots || !expression->bindings) return false;
    for (uint32_t i = 0; i < program->read_count; i++)
        expression->bindings[i] = desc->properties[program->reads[i]].binding;
    return true;
}

sn_expression *sn_expression_create(const char *text, const sn_expression_desc *desc, sn_error *error) {
    static const sn_expression_desc defaults = {0};
    if (!desc) desc = &defaults;
    sn_expression *expression = sn_alloc(&desc->allocator, 1, sizeof *expression, error);
    if (!expression) return NULL;
    expression->arena.allocator = desc->allocator;
    sn_scope scope = {.noun = "property", .arena = &expression->arena};
    bool compiled = expression_compile(expression, text ? text : "", desc, &scope, error);
    sn_free(scope.variables);
    sn_free(scope.strings);
    if (compiled) return expression;
    sn_expression_destroy(expression);
    return NULL;
}

void sn_expression_destroy(sn_expression *expression) {
    if (!expression) return;
    sn_arena_free(&expression->arena);
    sn_free(expression);
}

sn_type sn_expression_type(const sn_expression *expression) { return expression->program.type; }

double sn_expression_evaluate(sn_expression *expression, sn_fault *fault) {
    const sn_program *program = &expression->program;
    const sn_host_value *bindings = expression->bindings;
    const uint16_t *reads = program->reads;
    double *slots = expression->slots;
    sn_fault unheard;
    if (!fault) fault = &unheard;
    *fault = SN_FAULT_NONE;
    for (uint32_t i = 0, count = program->read_count; i < count; i++)
        slots[reads[i]] = sn_host_value_read(&bindings[i], fault);
    return program->code ? sn_code_run(program->code, slots, fault) : sn_program_peek(program, slots);
}
