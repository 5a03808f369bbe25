#include "bench.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

static const struct stage {
    const char *name;
    void (*run)(bench *b);
} stages[] = {BENCH_STAGES};

static int usage(void) {
    fputs("Usage: sinew-bench [options] [FILE[,scale=F][,skip=FRAMES][,step=FRAMES][,name=NAME]]...\n\n"
          "  --peer NAME=PLUGIN[,OPTION=VALUE...]  Adds a contender. Of several with one name, the best counts.\n"
          "                                        Options: precision and shell in metres, clips_only=1, and its own.\n"
          "                                        With no peer, Sinew's plain C path stands in.\n"
          "  --sinew PLUGIN                        Times another build of Sinew's plug-in, such as sinew-128.so.\n"
          "  --stage NAME[,NAME...]                Runs only these stages.\n"
          "  --rounds N                            Batches that each median is taken of; 21 by default.\n\n"
          "With no FILE it takes the demo's figure. Files of one name pool their takes.\nStages:",
          stderr);
    for (size_t i = 0; i < sizeof stages / sizeof stages[0]; i++) fprintf(stderr, " %s", stages[i].name);
    fputs("\n", stderr);
    return 2;
}

static double option_or(const char *options, const char *key, double fallback) {
    const char *found = strstr(options, key);
    return found ? strtod(found + strlen(key), NULL) : fallback;
}

static bench_contender load_contender(const char *name, const char *path, const char *options) {
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    void *symbol = library ? dlsym(library, "peer_get") : NULL;
    const contender_api *(*get)(void) = NULL;
    memcpy((void *)&get, (void *)&symbol, sizeof get);
    const contender_api *api = get ? get() : NULL;
    if (!api || api->abi != CONTENDER_ABI) {
        fprintf(stderr, "sinew-bench: %s\n", get ? "the plug-in has another interface" : dlerror());
        exit(1);
    }
    return (bench_contender){name,
                             options,
                             api,
                             (float)option_or(options, "precision=", 1e-4),
                             (float)option_or(options, "shell=", 0.03),
                             option_or(options, "clips_only=", 0) != 0};
}

static bool add_peer(bench *b, char *spec) {
    char *path = strchr(spec, '=');
    if (!path || b->contender_count == BENCH_MOST_CONTENDERS) return false;
    *path++ = 0;
    char *options = path + strcspn(path, ",");
    if (*options) *options++ = 0;
    b->contenders[b->contender_count++] = load_contender(spec, path, options);
    return true;
}

static bool is_listed(const char *list, const char *name) {
    for (size_t length; *list; list += length + (list[length] == ',')) {
        length = strcspn(list, ",");
        if (length == strlen(name) && strncmp(list, name, length) == 0) return true;
    }
    return false;
}

int main(int argc, char **argv) {
    static bench b = {.contender_count = 1, .rounds = 21};
    b.subjects = bench_alloc((size_t)argc, sizeof *b.subjects);
    const char *chosen = NULL;
    const char *sinew = BENCH_PLUGINS "/sinew.so";
    for (int i = 1; i < argc; i++) {
        const char *word = argv[i];
        if (word[0] != '-')
            bench_add_subject(&b, argv[i]);
        else if (++i < argc && strcmp(word, "--stage") == 0)
            chosen = argv[i];
        else if (i < argc && strcmp(word, "--sinew") == 0)
            sinew = argv[i];
        else if (i < argc && strcmp(word, "--rounds") == 0)
            b.rounds = (int)strtol(argv[i], NULL, 10);
        else if (i == argc || strcmp(word, "--peer") != 0 || !add_peer(&b, argv[i]))
            return usage();
    }
    if (b.rounds < 1) return usage();
    static char figure[] = BENCH_PLUGINS "/../demo/figure.glb";
    if (b.subject_count == 0) bench_add_subject(&b, figure);
    b.contenders[0] = load_contender("Sinew", sinew, "");
    if (b.contender_count == 1)
        b.contenders[b.contender_count++] = load_contender("plain C", BENCH_PLUGINS "/sinew-plain.so", "");

    printf("Sinew %s, %s. Medians of %d batches. A ratio is the other's figure over Sinew's.\n", SN_VERSION,
           sn_simd_name(SN_SIMD_BEST), b.rounds);
    size_t ran = 0;
    for (size_t i = 0; i < sizeof stages / sizeof stages[0]; i++) {
        if (chosen && !is_listed(chosen, stages[i].name)) continue;
        size_t mark = bench_mark();
        stages[i].run(&b);
        bench_release(mark);
        ran++;
    }
    return ran ? 0 : usage();
}
