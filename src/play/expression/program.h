/* Compiled expressions. They run over an array of slots: the variables, and then temporaries. Every slot is finite.
 * A boolean is 0 or 1, and a string is its hash. */
#ifndef SN_PLAY_EXPRESSION_PROGRAM_H
#define SN_PLAY_EXPRESSION_PROGRAM_H

#include "base/error.h"
#include "base/memory.h"
#include "sinew/expression.h"

#include <float.h>
#include <math.h>

/* Keeps what is rare from weighing on the function that calls it. */
#if defined(__GNUC__)
#define SN_COLD __attribute__((noinline))
#else
#define SN_COLD
#endif

typedef enum sn_opcode {
    /* These jump to `out` if their test comes out as `sense`. */
    SN_OP_WITHIN, /* low <= a <= high */
    SN_OP_LESS,
    SN_OP_EQUAL,

    SN_OP_ANSWER, /* ends with `high` */
    SN_OP_RETURN, /* ends with a */
    SN_OP_LINEAR, /* a * low + high, into `out` */

    /* From here on, sn_operate gives the result. */
    SN_OP_ADD,
    SN_OP_SUBTRACT,
    SN_OP_MULTIPLY,
    SN_OP_DIVIDE,
    SN_OP_REMAINDER,
    SN_OP_NEGATE,
    SN_OP_ABS,
    SN_OP_SIGN,
    SN_OP_FLOOR,
    SN_OP_CEIL,
    SN_OP_ROUND,
    SN_OP_SQRT,
    SN_OP_EXP,
    SN_OP_LOG,
    SN_OP_POW,
    SN_OP_SIN,
    SN_OP_COS,
    SN_OP_TAN,
    SN_OP_ASIN,
    SN_OP_ACOS,
    SN_OP_ATAN,
    SN_OP_ATAN2,
    SN_OP_DEGREES,
    SN_OP_RADIANS,
    SN_OP_MIN,
    SN_OP_MAX,
    SN_OP_LENGTH,
    SN_OP_CLAMP,
    SN_OP_LERP,
    SN_OP_SMOOTHSTEP,

    /* Only in syntax trees. */
    SN_OP_CONSTANT,
    SN_OP_VARIABLE,
    SN_OP_NOT,
    SN_OP_AND,
    SN_OP_OR,
    SN_OP_IF
} sn_opcode;

typedef struct sn_instruction {
    double low, high;
    uint8_t op;
    bool sense;
    uint16_t out, a, b, c;
} sn_instruction;

typedef struct sn_variable {
    const char *name;
    sn_type type;
    uint64_t trigger; /* its bit, if it is one */
    double low, high; /* compiling widens these to the constants that it is compared with */
} sn_variable;

/* What expressions are compiled against. */
typedef struct sn_scope {
    sn_variable *variables;
    uint32_t variable_count;
    const char *noun;     /* what messages call a variable */
    sn_arena *arena;      /* for the programs */
    uint32_t slot_count;  /* compiling raises it to what the programs need */
    const char **strings; /* the literals so far, perhaps repeated; from sn_reserve */
    uint32_t string_count;
} sn_scope;

typedef struct sn_program {
    const sn_instruction *code; /* NULL for a constant or a lone variable */
    double constant;
    int32_t variable; /* the lone variable, or SN_NONE */
    sn_type type;     /* never a trigger */
    uint64_t triggers;
    uint64_t read_bits;    /* bit i % 64 for each variable i that it mentions */
    const uint16_t *reads; /* each variable that it mentions, once */
    uint32_t read_count;
    const char *text;
} sn_program;

/* Compiles up to `most` expressions with commas between them, and gives how many there were, or 0.
 * `text` must outlive the programs. */
uint32_t sn_program_compile(sn_scope *scope, const char *text, sn_program *programs, uint32_t most, sn_error *error);

static inline bool sn_program_is_constant(const sn_program *program) {
    return !program->code && program->variable == SN_NONE;
}

/* `fault` is written only if there is one. */
double sn_code_run(const sn_instruction *code, double *slots, sn_fault *fault);

/* The value of a program that has no code. */
static inline double sn_program_peek(const sn_program *program, const double *slots) {
    return program->variable == SN_NONE ? program->constant : slots[program->variable];
}

double sn_operate(sn_opcode op, double a, double b, double c, sn_fault *fault);

/* A whole number below 2^53. */
double sn_string_value(const char *text, size_t length);

/* Refuses a name that no expression could use. */
bool sn_variable_name_check(const char *name, sn_error *error);

bool sn_scope_add_string(sn_scope *scope, const char *text, size_t length, sn_error *error);

/* A value from the host as a slot holds it. Infinity is a fair distance or limit, so only NaN is a fault. */
static inline double sn_slot_value(double value, sn_fault *fault) {
    if (fabs(value) <= DBL_MAX) return value;
    if (!isnan(value)) return copysign(DBL_MAX, value);
    *fault = SN_FAULT_NAN;
    return 0;
}

/* How many of its sources are set: a sound binding has one. */
uint32_t sn_host_value_source_count(const sn_host_value *binding);
sn_type sn_host_value_type(const sn_host_value *binding);

/* For all but float, bool and integer fields. */
double sn_host_value_read_rare(const sn_host_value *binding);

static inline double sn_host_value_read(const sn_host_value *binding, sn_fault *fault) {
    if (binding->f32) return sn_slot_value(*binding->f32, fault);
    if (binding->flag) return *binding->flag;
    if (binding->i32) return *binding->i32;
    return sn_slot_value(sn_host_value_read_rare(binding), fault);
}

#endif
