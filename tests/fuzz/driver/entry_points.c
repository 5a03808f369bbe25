/* libFuzzer's way in. $SINEW_FUZZ_TARGET names the target. */
#include "fuzz/fuzz.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>

/* Of processor time, since libFuzzer's own limit is of wall time, which a busy machine passes by itself. */
enum { SECONDS_AN_INPUT = 2 };

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static void report_slow_input(int signal) {
    (void)signal;
    abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static const fuzz_target *target;
    if (!target) {
        target = fuzz_find_target(getenv("SINEW_FUZZ_TARGET"));
        FUZZ_CHECK(target);
        sigaction(SIGVTALRM, &(struct sigaction){.sa_handler = report_slow_input}, NULL);
    }
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_sec = SECONDS_AN_INPUT}, NULL);
    fuzz_one(target, &(fuzz_run){.bytes = bytes, .size = size});
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){0}, NULL);
    return 0;
}
