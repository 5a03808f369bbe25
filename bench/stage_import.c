/* From a glTF, FBX or BVH file to a scene, against assimp where that is installed. */
#include "bench.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

typedef struct importing {
    const char *path;
    const char *bytes; /* or NULL, to read the file */
    size_t size;
} importing;

static void run_sinew(void *user, size_t count) {
    const importing *job = user;
    while (count--) {
        sn_error error;
        sn_scene *scene = job->bytes ? sn_import_bytes(job->bytes, job->size, job->path, NULL, &error)
                                     : sn_import(job->path, NULL, &error);
        bench_require(scene, &error);
        sn_scene_destroy(scene);
    }
}

enum { SINEW, ASSIMP, ASSIMP_INDEXED, RUNNER_COUNT };

#ifdef SN_WITH_ASSIMP
#include <assimp/cimport.h>
#include <assimp/postprocess.h>
#include <sys/wait.h>
#include <unistd.h>

static void run_assimp(void *user, size_t count) {
    while (count--) aiReleaseImport(aiImportFile(((const importing *)user)->path, 0));
}

static void run_assimp_indexed(void *user, size_t count) {
    while (count--)
        aiReleaseImport(
            aiImportFile(((const importing *)user)->path, aiProcess_Triangulate | aiProcess_JoinIdenticalVertices));
}

/* assimp refuses some sound files and aborts on others, so a child tries first. */
static void enter_assimp(importing *job, bench_runner *runners) {
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) _exit(!aiImportFile(job->path, 0));
    int status = 1;
    if (child < 0 || waitpid(child, &status, 0) < 0 || status != 0) return;
    runners[ASSIMP] = (bench_runner){.run = run_assimp, .state = job};
    runners[ASSIMP_INDEXED] = (bench_runner){.run = run_assimp_indexed, .state = job};
}
#else
static void enter_assimp(importing *job, bench_runner *runners) { (void)job, (void)runners; }
#endif

static bool has_own_reader(const char *path) {
    static const char *const endings[] = {".gltf", ".glb", ".fbx", ".bvh"};
    const char *ending = strrchr(path, '.');
    for (size_t i = 0; ending && i < sizeof endings / sizeof endings[0]; i++)
        if (strcasecmp(ending, endings[i]) == 0) return true;
    return false;
}

static void compare_with_assimp(const bench *b) {
    printf("\nImport (ms). assimp runs with no post-processing, and then making indexed triangles as Sinew does.\n"
           "  %-30s %8s %9s %9s %7s %9s %7s\n",
           "", "KiB", "Sinew", "assimp", "ratio", "indexed", "ratio");
    double log_sums[RUNNER_COUNT] = {0};
    int rows = 0;
    for (const bench_subject *subject = b->subjects; subject < b->subjects + b->subject_count; subject++) {
        struct stat file;
        if (!has_own_reader(subject->path) || stat(subject->path, &file) != 0) continue;
        importing job = {.path = subject->path};
        bench_runner runners[RUNNER_COUNT] = {{.run = run_sinew, .state = &job}};
        enter_assimp(&job, runners);
        bench_race(b, runners, RUNNER_COUNT);
        const char *slash = strrchr(job.path, '/');
        printf("  %-30.30s %8.0f %9.3f", slash ? slash + 1 : job.path, (double)file.st_size / 1024,
               runners[SINEW].ns / 1e6);
        for (int i = ASSIMP; i < RUNNER_COUNT && runners[i].run; i++) {
            printf(" %9.3f %6.2fx", runners[i].ns / 1e6, runners[i].ns / runners[SINEW].ns);
            log_sums[i] += log(runners[i].ns / runners[SINEW].ns);
        }
        rows += runners[ASSIMP].run != NULL;
        putchar('\n');
    }
    if (rows > 1)
        printf("  %-59s %6.2fx %9s %6.2fx\n", "geometric mean", exp(log_sums[ASSIMP] / rows), "",
               exp(log_sums[ASSIMP_INDEXED] / rows));
}

/* A chain of joints that turn at random. */
static char *write_take(int frames, size_t *size) {
    enum { JOINTS = 30 };
    char *bytes = NULL;
    FILE *text = open_memstream(&bytes, size);
    bench_require(text, NULL);
    fputs("HIERARCHY\n", text);
    for (int i = 0; i < JOINTS; i++)
        fprintf(text, "%s j%d\n{\nOFFSET 0 1 0\nCHANNELS 3 Zrotation Xrotation Yrotation\n", i ? "JOINT" : "ROOT", i);
    for (int i = 0; i < JOINTS; i++) fputs("}\n", text);
    fprintf(text, "MOTION\nFrames: %d\nFrame Time: 0.00833333\n", frames);
    for (int i = 1; i <= frames * JOINTS * 3; i++)
        fprintf(text, "%.4f%c", 180 * bench_random() - 90, i % (JOINTS * 3) ? ' ' : '\n');
    bench_require(fclose(text) == 0, NULL);
    return bench_defer(free, bytes);
}

static void time_growing_takes(const bench *b) {
    printf("\nImport of a BVH take of 30 joints, from memory\n  %8s %9s %12s\n", "frames", "ms", "ns a frame");
    for (int frames = 120; frames <= 12000; frames *= 10) {
        importing job = {.path = "take.bvh"};
        job.bytes = write_take(frames, &job.size);
        double ns = bench_time(b, run_sinew, &job);
        printf("  %8d %9.3f %12.0f\n", frames, ns / 1e6, ns / frames);
    }
}

void stage_import(bench *b) {
    compare_with_assimp(b);
    time_growing_takes(b);
}
