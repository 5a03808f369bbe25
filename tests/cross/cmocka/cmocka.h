/* The part of cmocka's interface that the runtime's tests use, for targets that have no cmocka.
 * WASI has no longjmp, so the first failure ends the program. */
#ifndef TEST_CROSS_CMOCKA_H
#define TEST_CROSS_CMOCKA_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

struct CMUnitTest {
    const char *name;
    void (*run)(void **state);
    int (*set_up)(void **state);
    int (*tear_down)(void **state);
};

int run_group(const struct CMUnitTest *tests, size_t count, int (*set_up)(void **), int (*tear_down)(void **));
_Noreturn void _fail(const char *file, int line); // NOLINT(bugprone-reserved-identifier)
void check_true(bool holds, const char *text, const char *file, int line);
void check_range(uintmax_t value, uintmax_t least, uintmax_t most, const char *file, int line);
void check_integer(uintmax_t got, uintmax_t wanted, const char *file, int line);

#define cmocka_unit_test_setup_teardown(test, set_up, tear_down) ((struct CMUnitTest){#test, test, set_up, tear_down})
#define cmocka_unit_test_setup(test, set_up) cmocka_unit_test_setup_teardown(test, set_up, NULL)
#define cmocka_unit_test(test) cmocka_unit_test_setup(test, NULL)
#define cmocka_run_group_tests(tests, set_up, tear_down)                                                               \
    run_group(tests, sizeof(tests) / sizeof((tests)[0]), set_up, tear_down)

#define print_error(...) fprintf(stderr, __VA_ARGS__)
#define fail() _fail(__FILE__, __LINE__)
#define fail_msg(...) (print_error(__VA_ARGS__), print_error("\n"), fail())

#define assert_true(value) check_true(value, #value, __FILE__, __LINE__)
#define assert_false(value) assert_true(!(value))
#define assert_null(pointer) assert_true((pointer) == NULL)
#define assert_non_null(pointer) assert_true((pointer) != NULL)
#define assert_ptr_equal(a, b) assert_true((const void *)(a) == (const void *)(b))
#define assert_ptr_not_equal(a, b) assert_true((const void *)(a) != (const void *)(b))
#define assert_int_equal(a, b) check_integer((uintmax_t)(a), (uintmax_t)(b), __FILE__, __LINE__)
#define assert_int_not_equal(a, b) assert_true((uintmax_t)(a) != (uintmax_t)(b))
#define assert_in_range(value, least, most) check_range(value, least, most, __FILE__, __LINE__)
#define assert_string_equal(a, b) assert_true(strcmp(a, b) == 0)
#define assert_string_not_equal(a, b) assert_true(strcmp(a, b) != 0)
#define assert_memory_equal(a, b, size) assert_true(memcmp(a, b, size) == 0)
#define assert_memory_not_equal(a, b, size) assert_true(memcmp(a, b, size) != 0)

#endif
