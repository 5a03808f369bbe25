#include "support/support.h"

#include <float.h>
#include <stdio.h>

static struct {
    float x, y;
    double z;
    int32_t ammo;
    bool on_floor, crouched;
    const char *weapon;
} host;

static double get_twice(void *user) { return 2 * *(float *)user; }
static bool get_airborne(void *user) { return !*(bool *)user; }
static const char *get_mood(void *user) { return user; }

static const sn_property properties[] = {
    {"x", {.f32 = &host.x}},
    {"body.velocity.y", {.f32 = &host.y}},
    {"z", {.f64 = &host.z}},
    {"ammo", {.i32 = &host.ammo}},
    {"on_floor", {.flag = &host.on_floor}},
    {"crouched", {.flag = &host.crouched}},
    {"weapon", {.string = &host.weapon}},
    {"twice", {.get_number = get_twice, .user = &host.x}},
    {"airborne", {.get_flag = get_airborne, .user = &host.on_floor}},
    {"mood", {.get_string = get_mood, .user = "calm"}},
};
static const sn_expression_desc desc = {.properties = properties, .property_count = SN_COUNT_OF(properties)};

static int reset_host(void **state) {
    (void)state;
    host.x = 3;
    host.y = -2;
    host.z = 0;
    host.ammo = 7;
    host.on_floor = false;
    host.crouched = true;
    host.weapon = "sword";
    return 0;
}

static double value_of(const char *text, sn_fault wanted) {
    sn_error error;
    sn_expression *expression = sn_expression_create(text, &desc, &error);
    if (!expression) fail_msg("%s", error.message);
    sn_fault fault;
    double value = sn_expression_evaluate(expression, &fault);
    sn_expression_destroy(expression);
    assert_int_equal(fault, wanted);
    return value;
}

static void gives_known_values(void **state) {
    (void)state;
    static const struct {
        const char *text;
        double value;
    } cases[] = {
        {"body.velocity.y < 0 and not on_floor", 1},
        {"1 + x * 2 - -ammo % 4", 10},
        {"(1 + x) / 8 - 1 - 1", -1.5},
        {"10 - x", 7},
        {"on_floor && crouched || !on_floor", 1},
        {"not x > 5 and crouched == !on_floor", 1},
        {"x >= 3 and x <= 3 and 3 >= x and not (x < 3 or x > 3 or x != 3)", 1},
        {"weapon == 'sword' and weapon != \"axe\" and mood == 'calm' and mood != weapon", 1},
        {"if(crouched, 'a', weapon) == 'a'", 1},
        {"twice + if(airborne, 0.5, 100)", 6.5},
        {"min(x, 9, ammo) + max(x, body.velocity.y, 1) + clamp(x, 0, 1) + abs(body.velocity.y)", 9},
        {"length(x, 4, 12) + lerp(1, x, 0.5) + smoothstep(2, 4, x)", 15.5},
        {"floor(x / 2) + ceil(x / 2) + round(x / 4) + sign(-x) + sqrt(x * x) + pow(2, x)", 14},
        {"degrees(atan2(x, x)) + sin(radians(x * 10)) + cos(pi * x) + log(exp(x))", 47.5},
        {" +1.5e2\t+ .25 + 5. + 0.000000000000000000000000000000000000000000000001e48\n", 156.25},
    };
    for (size_t i = 0; i < SN_COUNT_OF(cases); i++)
        assert_near(value_of(cases[i].text, SN_FAULT_NONE), cases[i].value, 1e-12);
}

static void faults_have_defined_results(void **state) {
    (void)state;
    assert_true(value_of("x / z + 1", SN_FAULT_DIVISION) == 1);
    assert_true(value_of("x % z", SN_FAULT_DIVISION) == 0);
    assert_true(value_of("sqrt(-x) == 0", SN_FAULT_NAN) == 1);
    assert_true(value_of("x * -1e308", SN_FAULT_OVERFLOW) == -DBL_MAX);
    assert_true(value_of("z != 0 and x / z > 1", SN_FAULT_NONE) == 0);
    assert_true(value_of("if(z == 0, 5, x / z)", SN_FAULT_NONE) == 5);
    host.x = NAN;
    host.y = INFINITY;
    host.weapon = NULL;
    assert_true(value_of("x + 2", SN_FAULT_NAN) == 2);
    assert_true(value_of("body.velocity.y > 1e300 and weapon == ''", SN_FAULT_NONE) == 1);
}

static sn_error refusal(const char *text) {
    sn_error error;
    assert_null(sn_expression_create(text, &desc, &error));
    return error;
}

static void errors_give_the_column_and_the_cause(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"x > 1 and on_flor", "column 11", "did you mean 'on_floor'"},
        {"sqr(x)", "column 1 ", "did you mean 'sqrt'"},
        {"x = 1", "column 3", "did you mean '=='"},
        {"x + on_floor", "column 5", "needs a number here, not a boolean"},
        {"on_floor and x", "column 14", "needs a boolean"},
        {"weapon == 1", "column 11", "needs a string"},
        {"'\xc3\xa9' == weapon and", "column 18", "the text ends"},
        {"(x + 1", "column 7", "expected ')'"},
        {"0 < x < 1", "column 7", "do not chain"},
        {"clamp(x, 1)", "column 1 ", "takes 3 values, not 2"},
        {"weapon == 'axe", "column 11", "no closing"},
        {"x + 1 / 0", "column 5", "division by zero"},
        {"1.5f", "column 4", "number"},
        {"x > 0,5", "more than 1 value", "point"},
        {"1e999", "column 1 ", "too large"},
        {"", "column 1 ", "expected a value"},
        {"weapon", "gives a string", "not a number"},
    };
    for (size_t i = 0; i < SN_COUNT_OF(cases); i++) {
        sn_error error = refusal(cases[i][0]);
        assert_contains(error.message, cases[i][1]);
        assert_contains(error.message, cases[i][2]);
    }
}

static void keeps_to_its_limits(void **state) {
    (void)state;
    char text[SN_MAX_EXPRESSION_LENGTH + 2] = "";
    for (int depth = SN_MAX_EXPRESSION_DEPTH; depth <= SN_MAX_EXPRESSION_DEPTH + 1; depth++) {
        memset(text, '(', depth);
        text[depth] = 'x';
        memset(text + depth + 1, ')', depth);
        if (depth == SN_MAX_EXPRESSION_DEPTH) assert_true(value_of(text, SN_FAULT_NONE) == 3);
    }
    assert_int_equal(refusal(text).status, SN_ERROR_LIMIT);
    for (int i = 0; i < SN_MAX_EXPRESSION_LENGTH - 1; i++) text[i] = i % 2 ? '+' : 'x';
    assert_true(value_of(text, SN_FAULT_NONE) == 1.5 * SN_MAX_EXPRESSION_LENGTH);
    memset(text + SN_MAX_EXPRESSION_LENGTH - 1, ' ', 2);
    assert_int_equal(refusal(text).status, SN_ERROR_LIMIT);
}

/* Writes a random expression while it works out the value. Small whole numbers make ties common. */
typedef struct draft {
    uint64_t seed;
    char text[4096];
    size_t length;
} draft;

static void put(draft *d, const char *text) { d->length += snprintf(d->text + d->length, 64, "%s", text); }
static bool draft_boolean(draft *d, int depth);

static double draft_number(draft *d, int depth) {
    static const char *const leaves[] = {"x", "body.velocity.y", "0", "3"};
    static const double values[] = {3, -2, 0, 3};
    uint32_t kind = random_below(&d->seed, 4);
    if (depth == 0 || random_below(&d->seed, 4) == 0) {
        put(d, leaves[kind]);
        return values[kind];
    }
    put(d, kind == 3 ? "if(" : "(");
    bool first = kind == 3 && draft_boolean(d, depth - 1);
    put(d, kind == 3 ? "," : "");
    double a = draft_number(d, depth - 1);
    put(d, (const char *[]){"+", "-", "*", ","}[kind]);
    double b = draft_number(d, depth - 1);
    put(d, ")");
    return (double[]){a + b, a - b, a * b, first ? a : b}[kind];
}

static bool draft_boolean(draft *d, int depth) {
    uint32_t kind = random_below(&d->seed, 12);
    if (depth == 0) {
        put(d, (const char *[]){"on_floor", "crouched", "false", "true"}[kind % 4]);
        return kind % 2;
    }
    bool negated = random_below(&d->seed, 4) == 0;
    put(d, negated ? "(!(" : "((");
    double a = kind < 6 ? draft_number(d, depth - 1) : draft_boolean(d, depth - 1);
    put(d, (const char *[]){"<", "<=", ">", ">=", "==", "!=", "==", "!=", "&&", "||", " and ", " or "}[kind]);
    double b = kind < 6 ? draft_number(d, depth - 1) : draft_boolean(d, depth - 1);
    put(d, "))");
    bool results[] = {a<b, a <= b, a> b, a >= b, a == b, a != b, a == b, a != b, a && b, a || b, a && b, a || b};
    return results[kind] != negated;
}

static void random_expressions_agree_with_c(void **state) {
    (void)state;
    draft d = {.seed = 1};
    for (int i = 0; i < 4000; i++) {
        d.length = 0;
        double wanted = i % 2 ? draft_boolean(&d, 4) : draft_number(&d, 4);
        if (value_of(d.text, SN_FAULT_NONE) != wanted) fail_msg("%s is not %g", d.text, wanted);
        /* Damaged, it is refused or gives some finite value. */
        d.text[random_below(&d.seed, (uint32_t)d.length)] = (char)random_below(&d.seed, 128);
        sn_expression *expression = sn_expression_create(d.text, &desc, NULL);
        assert_true(!expression || isfinite(sn_expression_evaluate(expression, NULL)));
        sn_expression_destroy(expression);
    }
}

static bool compile_one(const sn_allocator *allocator, void *user, sn_error *error) {
    sn_expression_desc own = desc;
    own.allocator = *allocator;
    sn_expression *expression = sn_expression_create(user, &own, error);
    bool made = expression != NULL;
    sn_expression_destroy(expression);
    return made;
}

static void survives_failed_allocations(void **state) {
    (void)state;
    fail_every_allocation(compile_one, "x > 1 and weapon == 'sword'");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(gives_known_values, reset_host),
        cmocka_unit_test_setup(faults_have_defined_results, reset_host),
        cmocka_unit_test_setup(errors_give_the_column_and_the_cause, reset_host),
        cmocka_unit_test_setup(keeps_to_its_limits, reset_host),
        cmocka_unit_test_setup(random_expressions_agree_with_c, reset_host),
        cmocka_unit_test(survives_failed_allocations),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
