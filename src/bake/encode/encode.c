/* Encodes the spans of all clips on a pool of threads, and joins each clip's pages under its head. */
#include "bake/encode/section.h"

#include <pthread.h>
#include <unistd.h>

enum { MAX_THREADS = 256 };

typedef struct task {
    const sn_plan *plan;
    size_t span;
} task;

typedef struct thread_pool {
    const sn_compress_desc *desc;
    sn_allocator allocator; /* the caller's, which need not be safe on threads */
    task *tasks;
    sn_page_list *lists; /* for each task */
    size_t task_count;
    size_t key_count;

    pthread_mutex_t lock; /* on the allocator, and all that follows */
    size_t next_task, keys_done;
    bool failed;
    sn_error *error;
} thread_pool;

static void *allocate_locked(void *user, size_t size) {
    thread_pool *t = user;
    pthread_mutex_lock(&t->lock);
    void *memory = t->allocator.allocate(t->allocator.user, size);
    pthread_mutex_unlock(&t->lock);
    return memory;
}

static void release_locked(void *user, void *memory, size_t size) {
    thread_pool *t = user;
    pthread_mutex_lock(&t->lock);
    if (t->allocator.release) t->allocator.release(t->allocator.user, memory, size);
    pthread_mutex_unlock(&t->lock);
}

static void *work(void *user) {
    thread_pool *t = user;
    sn_allocator allocator = {0};
    if (t->allocator.allocate) allocator = (sn_allocator){allocate_locked, release_locked, t};
    sn_workspace poses = {0};
    pthread_mutex_lock(&t->lock);
    while (!t->failed && t->next_task < t->task_count) {
        size_t index = t->next_task++;
        pthread_mutex_unlock(&t->lock);
        task job = t->tasks[index];
        sn_error error;
        bool done = (poses.memory || sn_workspace_create(&poses, job.plan->skeleton, &allocator, &error)) &&
                    sn_encode_span(job.plan, job.span, &poses, &allocator, &t->lists[index], &error);
        pthread_mutex_lock(&t->lock);
        if (!done && !t->failed && t->error) *t->error = error;
        t->failed |= !done;
        t->keys_done += sn_plan_span_start(job.plan, job.span + 1) - sn_plan_span_start(job.plan, job.span);
        if (t->desc->progress) t->desc->progress(t->desc->user, (double)t->keys_done / (double)t->key_count);
    }
    pthread_mutex_unlock(&t->lock);
    sn_free(poses.memory);
    return NULL;
}

/* A thread that cannot start only leaves more for the others. */
static bool run_pool(thread_pool *t) {
    size_t wanted = t->task_count < 2  ? 1
                    : t->desc->threads ? t->desc->threads
                                       : (size_t)fmax((double)sysconf(_SC_NPROCESSORS_ONLN), 1);
    pthread_t threads[MAX_THREADS];
    size_t started = 0;
    while (started + 1 < wanted && started + 1 < t->task_count && started < MAX_THREADS &&
           !pthread_create(&threads[started], NULL, work, t))
        started++;
    work(t);
    while (started) pthread_join(threads[--started], NULL);
    return !t->failed;
}

static bool join_pages(const sn_plan *plan, const sn_page_list *lists, sn_arena *arena, sn_encoded_clip *encoded,
                       sn_error *error) {
    *encoded = (sn_encoded_clip){NULL, plan->clip->tracks, plan->clip->track_count};
    if (!plan->span_count) return true;
    size_t head_size = sn_write_head(plan, lists, plan->span_count, NULL);
    size_t size = head_size;
    for (size_t i = 0; i < plan->span_count; i++) {
        if (lists[i].abandoned) return true;
        size += sn_page_list_size(&lists[i]);
    }
    if (size + plan->exact_size >= plan->source_size) return true;
    if (size > UINT32_MAX) return SN_FAIL(error, SN_ERROR_LIMIT, "clip '%s' would pass 4 GiB", plan->clip->name);

    uint8_t *bytes = sn_arena_alloc(arena, size + SN_SPLINE_PADDING, 1, error);
    if (!bytes) return false;
    *encoded = (sn_encoded_clip){bytes, plan->exact, plan->exact_count};
    bytes += sn_write_head(plan, lists, plan->span_count, bytes);
    for (size_t i = 0; i < plan->span_count; i++) {
        memcpy(bytes, lists[i].bytes, sn_page_list_size(&lists[i]));
        bytes += sn_page_list_size(&lists[i]);
    }
    return true;
}

static bool encode_plans(const sn_plan *plans, uint32_t count, const sn_compress_desc *desc, sn_arena *arena,
                         sn_encoded_clip *encoded, sn_error *error) {
    thread_pool t = {.desc = desc, .allocator = arena->allocator, .lock = PTHREAD_MUTEX_INITIALIZER, .error = error};
    for (size_t i = 0; i < count; i++) {
        t.task_count += plans[i].span_count;
        t.key_count += plans[i].span_count ? plans[i].key_count - 1 : 0;
    }
    if (!(t.tasks = sn_arena_alloc(arena, t.task_count, sizeof *t.tasks, error)) ||
        !(t.lists = sn_arena_alloc(arena, t.task_count, sizeof *t.lists, error)))
        return false;
    for (size_t i = 0, next = 0; i < count; i++)
        for (size_t span = 0; span < plans[i].span_count; span++) t.tasks[next++] = (task){&plans[i], span};

    bool done = run_pool(&t);
    for (size_t i = 0, first = 0; i < count && done; first += plans[i++].span_count)
        done = join_pages(&plans[i], t.lists + first, arena, &encoded[i], error);
    for (size_t i = 0; i < t.task_count; i++) {
        sn_free(t.lists[i].bytes);
        sn_free(t.lists[i].entries);
    }
    pthread_mutex_destroy(&t.lock);
    return done;
}

bool sn_encode_clips(const sn_skeleton *skeleton, const sn_clip_desc *clips, uint32_t count,
                     const sn_compress_desc *desc, sn_arena *arena, sn_encoded_clip *encoded, sn_error *error) {
    for (size_t i = 0; i < count; i++) {
        sn_clip view = {.skeleton = skeleton,
                        .duration = sn_clip_desc_duration(&clips[i]),
                        .tracks = clips[i].tracks,
                        .name = clips[i].name ? clips[i].name : "",
                        .track_count = clips[i].track_count};
        if (!sn_clip_validate(&view, error)) return false;
    }
    sn_tolerances tolerances;
    sn_plan *plans = sn_arena_alloc(arena, count, sizeof *plans, error);
    if (!plans || !sn_tolerances_create(skeleton, clips, count, desc, arena, &tolerances, error)) return false;
    sn_member_finder *finder = sn_member_finder_create(skeleton, &tolerances, arena, error);
    if (!finder) return false;
    for (size_t i = 0; i < count; i++) {
        plans[i] = (sn_plan){.skeleton = skeleton, .tolerances = &tolerances, .clip = &clips[i]};
        if (!sn_plan_clip(&plans[i], finder, arena, error)) return false;
    }
    return encode_plans(plans, count, desc, arena, encoded, error);
}

sn_clip *sn_encoded_clip_create(const sn_skeleton *skeleton, const sn_clip_desc *source, const sn_encoded_clip *encoded,
                                sn_error *error) {
    sn_clip_desc desc = *source;
    desc.duration = sn_clip_desc_duration(source);
    desc.tracks = encoded->tracks;
    desc.track_count = encoded->track_count;
    return sn_spline_clip_create(skeleton, &desc, encoded->bytes, error);
}

sn_clip *sn_clip_compress(const sn_skeleton *skeleton, const sn_clip_desc *clip, const sn_compress_desc *desc,
                          sn_error *error) {
    static const sn_compress_desc defaults = {0};
    static const sn_clip_desc empty = {0};
    if (!desc) desc = &defaults;
    if (!clip) clip = &empty;
    const sn_model *model = desc->model;
    if (!skeleton ||
        (model && (model->node_count != skeleton->node_count || model->morph_count != skeleton->morph_count))) {
        sn_error_set(error, SN_ERROR_INVALID,
                     "compressing needs a skeleton, and any model must have its nodes and morphs");
        return NULL;
    }
    if (model && !sn_model_validate(model, error)) return NULL;
    sn_arena arena = {.allocator = *sn_skeleton_allocator(skeleton)};
    sn_encoded_clip encoded;
    sn_clip *made = sn_encode_clips(skeleton, clip, 1, desc, &arena, &encoded, error)
                        ? sn_encoded_clip_create(skeleton, clip, &encoded, error)
                        : NULL;
    sn_arena_free(&arena);
    return made;
}
