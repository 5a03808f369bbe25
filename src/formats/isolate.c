/* Runs a reader in a child process, so that its crash, hang or greed for memory is only an error. The child sends back
 * a report, its warnings and inputs as strings, and the scene as a pack. */
#include "formats/reader.h"
#include "sinew/build.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* Processor time, so that a busy machine does not fail a good file. The clock only ends a child that is stuck. */
enum { BASE_SECONDS = 10, SECONDS_PER_MIB = 2, CLOCK_FACTOR = 20 };

typedef struct report {
    sn_error error;
    uint32_t warning_count, input_count, unitless;
    size_t text_size, pack_size;
} report;

static unsigned seconds_allowed(const sn_source *source) {
    return BASE_SECONDS + SECONDS_PER_MIB * (unsigned)(source->size >> 20);
}

static void lower_limit(int resource, rlim_t value) {
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur <= value) return;
    limit.rlim_cur = value;
    setrlimit(resource, &limit);
}

/* The child starts with all that its parent has mapped. */
static void limit_memory(size_t bytes) {
    enum { LIBRARY_BYTES = 256 << 20 };
    char pages[32] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    if (!file) return;
    if (fgets(pages, sizeof pages, file) && bytes < SIZE_MAX / 2)
        lower_limit(RLIMIT_AS, strtoull(pages, NULL, 10) * (rlim_t)sysconf(_SC_PAGESIZE) + LIBRARY_BYTES + bytes);
    fclose(file);
}

static void confine_child(const sn_source *source) {
    static const int fatal[] = {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL, SIGXCPU, SIGALRM, SIGPIPE, SIGINT, SIGTERM};
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    for (size_t i = 0; i < SN_COUNT_OF(fatal); i++) signal(fatal[i], SIG_DFL);
    int nowhere = open("/dev/null", O_WRONLY);
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
    lower_limit(RLIMIT_CORE, 0);
    lower_limit(RLIMIT_CPU, seconds_allowed(source));
    limit_memory(source->desc->memory_limit);
    alarm(CLOCK_FACTOR * seconds_allowed(source));
}

static const char *text_at(const sn_scene *scene, uint32_t i) {
    return i < scene->warning_count ? scene->warnings[i] : scene->inputs[i - scene->warning_count];
}

static _Noreturn void run_child(sn_reader_fn *reader, const sn_source *source, int pipe_end) {
    FILE *out = fdopen(fcntl(pipe_end, F_DUPFD, STDERR_FILENO + 1), "w");
    if (!out) _exit(1);
    confine_child(source);
    report made = {0};
    sn_bytes pack = {0};
    sn_scene *scene = sn_scene_create(NULL, &made.error);
    if (scene && reader(source, scene, &made.error) &&
        sn_build(scene, &(sn_build_desc){.exact = true, .threads = 1}, &pack, &made.error)) {
        made = (report){.warning_count = scene->warning_count,
                        .input_count = scene->input_count,
                        .unitless = scene->unitless,
                        .pack_size = pack.size};
    }
    uint32_t text_count = made.warning_count + made.input_count;
    for (uint32_t i = 0; i < text_count; i++) made.text_size += strlen(text_at(scene, i)) + 1;
    fwrite(&made, sizeof made, 1, out);
    for (uint32_t i = 0; i < text_count; i++) fwrite(text_at(scene, i), strlen(text_at(scene, i)) + 1, 1, out);
    if (pack.size) fwrite(pack.data, pack.size, 1, out);
    _exit(fflush(out) != 0);
}

/* Nothing from the child is trusted: the file may have got the better of it. */
static bool take_scene(const report *made, const char *body, const sn_source *source, sn_scene *scene,
                       sn_error *error) {
    const char *text = body;
    for (size_t i = 0; i < (size_t)made->warning_count + made->input_count && text < body + made->text_size; i++) {
        if (i < made->warning_count)
            sn_scene_warn(scene, "%s", text);
        else if (!sn_scene_add_input(scene, text, error))
            return false;
        text += strlen(text) + 1;
    }
    scene->unitless = made->unitless != 0;
    sn_source pack = {.path = source->path,
                      .bytes = (const uint8_t *)body + made->text_size,
                      .size = made->pack_size,
                      .desc = source->desc};
    return sn_read_pack(&pack, scene, error);
}

/* Clears `heard` if the child ended before it had said everything. */
static bool listen_to_child(int pipe_end, const sn_source *source, sn_scene *scene, bool *heard, sn_error *error) {
    report made;
    *heard = sn_read_fully(pipe_end, &made, sizeof made) == sizeof made && made.text_size <= SIZE_MAX / 4 &&
             made.pack_size <= SIZE_MAX / 4;
    if (!*heard) return false;
    if (!made.pack_size) return SN_FAIL(error, made.error.status, "%.1000s", made.error.message);
    size_t size = made.text_size + made.pack_size;
    char *body = sn_alloc(sn_scene_allocator(scene), size + 1, 1, error);
    if (!body) return false;
    *heard = sn_read_fully(pipe_end, body, size) == (ptrdiff_t)size;
    bool done = *heard && take_scene(&made, body, source, scene, error);
    sn_free(body);
    return done;
}

bool sn_read_isolated(const char *name, sn_reader_fn *reader, const sn_source *source, sn_scene *scene,
                      sn_error *error) {
    int ends[2];
    if (pipe(ends) != 0) return SN_FAIL(error, SN_ERROR_IO, "cannot start %s: %s", name, strerror(errno));
    for (int i = 0; i < 2; i++) fcntl(ends[i], F_SETFD, FD_CLOEXEC);
    pid_t child = fork();
    int cause = errno;
    close(ends[child != 0]);
    if (child == 0) run_child(reader, source, ends[1]);
    bool heard = false;
    bool done = child > 0 && listen_to_child(ends[0], source, scene, &heard, error);
    close(ends[0]);
    if (child < 0) return SN_FAIL(error, SN_ERROR_IO, "cannot start %s: %s", name, strerror(cause));

    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
    if (heard) return done;
    int ended_by = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    if (ended_by == SIGXCPU || ended_by == SIGALRM)
        return SN_FAIL(error, SN_ERROR_LIMIT, "%s was stopped after %u s without finishing; the file may be damaged",
                       name, seconds_allowed(source));
    return SN_FAIL(error, SN_ERROR_INVALID, "%s crashed (%s); the file may be damaged", name,
                   ended_by ? strsignal(ended_by) : "it gave no result");
}
