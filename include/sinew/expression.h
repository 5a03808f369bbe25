/* Expressions such as `body.velocity.y < 0 and not on_floor`: compiled once, with their types checked.
 *
 * Every value is finite. Division by zero, and whatever else would be NaN, gives 0 and is reported as a fault. */
#ifndef SINEW_EXPRESSION_H
#define SINEW_EXPRESSION_H

#include "base.h"

#ifdef __cplusplus
extern "C" {
#endif

#define SN_MAX_EXPRESSION_LENGTH 1024 /* bytes */
#define SN_MAX_EXPRESSION_DEPTH 32    /* brackets, calls and signs within one another */

typedef enum sn_type {
    SN_TYPE_NUMBER,
    SN_TYPE_BOOLEAN,
    SN_TYPE_STRING,
    SN_TYPE_TRIGGER /* in graphs: a boolean that turns false when it is used */
} sn_type;

/* "number", "boolean", "string" or "trigger". */
const char *sn_type_name(sn_type type);

/* Where the host keeps a value. Set one member, as in `{.f32 = &body->velocity.y}`. */
typedef struct sn_host_value {
    const float *f32;
    const double *f64;
    const int32_t *i32;
    const bool *flag;
    const char *const *string;
    double (*get_number)(void *user);
    bool (*get_flag)(void *user);
    const char *(*get_string)(void *user);
    void *user; /* for a getter */
} sn_host_value;

typedef struct sn_property {
    const char *name; /* may have dots */
    sn_host_value binding;
} sn_property;

typedef enum sn_fault {
    SN_FAULT_NONE,
    SN_FAULT_DIVISION, /* by zero: the result is 0 */
    SN_FAULT_NAN,      /* from the host, or as from sqrt(-1): it counts as 0 */
    SN_FAULT_OVERFLOW  /* the result is the largest number of its sign */
} sn_fault;

const char *sn_fault_text(sn_fault fault);

typedef struct sn_expression sn_expression;

typedef struct sn_expression_desc {
    const sn_property *properties; /* the names that the text may use; what they point at must outlive it */
    uint32_t property_count;
    sn_allocator allocator;
} sn_expression_desc;

/* The text must give a number or a boolean. An error has the column and the cause. */
sn_expression *sn_expression_create(const char *text, const sn_expression_desc *desc, sn_error *error);
void sn_expression_destroy(sn_expression *expression);

sn_type sn_expression_type(const sn_expression *expression);

/* Reads the properties and gives the result, a boolean as 0 or 1. `fault` may be NULL. One thread at a time. */
double sn_expression_evaluate(sn_expression *expression, sn_fault *fault);

#ifdef __cplusplus
}
#endif
#endif
