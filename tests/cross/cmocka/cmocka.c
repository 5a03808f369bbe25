#include "cmocka.h"

#include <stdlib.h>

void _fail(const char *file, int line) { // NOLINT(bugprone-reserved-identifier)
    print_error("%s:%d: failed\n", file, line);
    exit(EXIT_FAILURE);
}

void check_true(bool holds, const char *text, const char *file, int line) {
    if (holds) return;
    print_error("not true: %s\n", text);
    _fail(file, line);
}

void check_range(uintmax_t value, uintmax_t least, uintmax_t most, const char *file, int line) {
    if (value >= least && value <= most) return;
    print_error("%lld is not from %lld to %lld\n", (long long)value, (long long)least, (long long)most);
    _fail(file, line);
}

void check_integer(uintmax_t got, uintmax_t wanted, const char *file, int line) {
    if (got == wanted) return;
    print_error("%lld is not %lld\n", (long long)got, (long long)wanted);
    _fail(file, line);
}

int run_group(const struct CMUnitTest *tests, size_t count, int (*set_up)(void **), int (*tear_down)(void **)) {
    void *shared = NULL;
    if (set_up) assert_int_equal(set_up(&shared), 0);
    for (const struct CMUnitTest *test = tests; test < tests + count; test++) {
        void *state = shared;
        print_error("%s\n", test->name);
        if (test->set_up) assert_int_equal(test->set_up(&state), 0);
        test->run(&state);
        if (test->tear_down) assert_int_equal(test->tear_down(&state), 0);
    }
    if (tear_down) assert_int_equal(tear_down(&shared), 0);
    return EXIT_SUCCESS;
}
