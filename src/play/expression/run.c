#include "play/expression/program.h"

#include "base/algebra.h"
#include "base/simd.h"
#include "base/text.h"

#include <string.h>

static double operation_mend(double result, sn_fault *fault) {
    if (fabs(result) <= DBL_MAX) return result;
    *fault = SN_FAULT_OVERFLOW;
    return sn_slot_value(result, fault);
}

static double operation_divided_by_zero(sn_fault *fault) {
    *fault = SN_FAULT_DIVISION;
    return 0;
}

static double operation_smoothstep(double low, double high, double x) {
    double t = low == high ? x >= high : dclamp((x - low) / (high - low), 0, 1);
    return t * t * (3 - 2 * t);
}

SN_INLINE double operation_result(sn_opcode op, double a, double b, double c, sn_fault *fault) {
    // clang-format off
    switch (op) {
    case SN_OP_ADD: return a + b;
    case SN_OP_SUBTRACT: return a - b;
    case SN_OP_MULTIPLY: return a * b;
    case SN_OP_DIVIDE: return b == 0 ? operation_divided_by_zero(fault) : a / b;
    case SN_OP_REMAINDER: return b == 0 ? operation_divided_by_zero(fault) : fmod(a, b);
    case SN_OP_NEGATE: return -a;
    case SN_OP_ABS: return fabs(a);
    case SN_OP_SIGN: return (a > 0) - (a < 0);
    case SN_OP_FLOOR: return floor(a);
    case SN_OP_CEIL: return ceil(a);
    case SN_OP_ROUND: return round(a);
    case SN_OP_SQRT: return sqrt(a);
    case SN_OP_EXP: return exp(a);
    case SN_OP_LOG: return log(a);
    case SN_OP_POW: return pow(a, b);
    case SN_OP_SIN: return sin(a);
    case SN_OP_COS: return cos(a);
    case SN_OP_TAN: return tan(a);
    case SN_OP_ASIN: return asin(a);
    case SN_OP_ACOS: return acos(a);
    case SN_OP_ATAN: return atan(a);
    case SN_OP_ATAN2: return atan2(a, b);
    case SN_OP_DEGREES: return a / SN_RADIANS_PER_DEGREE;
    case SN_OP_RADIANS: return a * SN_RADIANS_PER_DEGREE;
    case SN_OP_MIN: return a < b ? a : b;
    case SN_OP_MAX: return a > b ? a : b;
    case SN_OP_LENGTH: return sqrt(a * a + b * b);
    case SN_OP_CLAMP: return dclamp(a, b, c);
    case SN_OP_LERP: return a * (1 - c) + b * c;
    case SN_OP_SMOOTHSTEP: return operation_smoothstep(a, b, c);
    default: return 0;
    }
    // clang-format on
}

double sn_operate(sn_opcode op, double a, double b, double c, sn_fault *fault) {
    return operation_mend(operation_result(op, a, b, c, fault), fault);
}

/* Runs the tests against constants from `in` on, which are most of most conditions. */
static inline const sn_instruction *code_test(const sn_instruction *code, const sn_instruction *in,
                                              const double *slots) {
    while (in->op == SN_OP_WITHIN) {
        double a = slots[in->a];
        if (in->sense ? a >= in->low && a <= in->high : a < in->low || a > in->high)
            in = code + in->out;
        else
            in++;
    }
    return in;
}

SN_COLD static double code_calculate(const sn_instruction *code, const sn_instruction *in, double *slots,
                                     sn_fault *fault) {
    for (const sn_instruction *next; in->op != SN_OP_ANSWER; in = code_test(code, next, slots)) {
        double a = slots[in->a];
        next = in + 1;
        if (in->op == SN_OP_RETURN) return a;
        if (in->op == SN_OP_LINEAR)
            slots[in->out] = operation_mend(a * in->low + in->high, fault);
        else if (in->op > SN_OP_LINEAR)
            slots[in->out] = operation_mend(operation_result(in->op, a, slots[in->b], slots[in->c], fault), fault);
        else if ((in->op == SN_OP_LESS ? a < slots[in->b] : a == slots[in->b]) == in->sense)
            next = code + in->out;
    }
    return in->high;
}

double sn_code_run(const sn_instruction *code, double *slots, sn_fault *fault) {
    const sn_instruction *in = code_test(code, code, slots);
    return in->op == SN_OP_ANSWER ? in->high : code_calculate(code, in, slots, fault);
}

double sn_string_value(const char *text, size_t length) {
    uint64_t hash = sn_text_hash(text, length);
    return (double)(int64_t)((hash ^ hash << 32) >> 11);
}

uint32_t sn_host_value_source_count(const sn_host_value *binding) {
    return !!binding->f32 + !!binding->f64 + !!binding->i32 + !!binding->flag + !!binding->string +
           !!binding->get_number + !!binding->get_flag + !!binding->get_string;
}

sn_type sn_host_value_type(const sn_host_value *binding) {
    if (binding->flag || binding->get_flag) return SN_TYPE_BOOLEAN;
    return binding->string || binding->get_string ? SN_TYPE_STRING : SN_TYPE_NUMBER;
}

double sn_host_value_read_rare(const sn_host_value *binding) {
    if (binding->f64) return *binding->f64;
    if (binding->get_number) return binding->get_number(binding->user);
    if (binding->get_flag) return binding->get_flag(binding->user);
    const char *text = binding->string ? *binding->string : binding->get_string(binding->user);
    return sn_string_value(text, text ? strlen(text) : 0);
}
