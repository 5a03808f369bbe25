#include "sinew/crowd.h"

#include "base/algebra.h"
#include "base/error.h"
#include "clip/clip.h"
#include "play/player.h"
#include "rig/rig.h"

/* Members are sorted into levels a stretch at a time, so that they are still in the cache when their turn comes. */
enum { CROWD_STRETCH = 256, CROWD_MOST_WORKERS = 1024 };

typedef struct crowd_member {
    sn_player player;
    sn_mat4 transform;
    double unposed_seconds;
    uint32_t level;
    uint32_t turn; /* counts updates, from the member's index */
    bool stale;    /* its palette is due whatever its turn */
} crowd_member;

typedef struct crowd_worker {
    sn_pose *poses[SN_BATCH_WIDTH];
    sn_batch *batches[SN_MAX_CROWD_LEVELS];
} crowd_worker;

struct sn_crowd {
    sn_crowd_desc desc;
    uint32_t update_every[SN_MAX_CROWD_LEVELS];
    crowd_member *members;
    crowd_worker *workers;
    uint8_t *frozen_poses;
};

static bool crowd_make_worker(const sn_crowd_desc *desc, crowd_worker *worker, sn_error *error) {
    for (uint32_t level = 0; level < desc->level_count; level++) {
        sn_batch_desc batch = {desc->skeleton, desc->skin, desc->rows_3x4, desc->levels[level].detail};
        worker->batches[level] = sn_batch_create(&batch, error);
        if (!worker->batches[level]) return false;
    }
    for (size_t i = 0; i < SN_BATCH_WIDTH; i++) {
        worker->poses[i] = sn_pose_create(desc->skeleton, error);
        if (!worker->poses[i]) return false;
    }
    return true;
}

static bool crowd_populate(sn_crowd *crowd, sn_error *error) {
    const sn_crowd_desc *desc = &crowd->desc;
    const sn_allocator *allocator = sn_skeleton_allocator(desc->skeleton);
    size_t pose_size = sn_pose_size(desc->skeleton);
    crowd->workers = sn_alloc(allocator, desc->worker_count, sizeof *crowd->workers, error);
    crowd->members = sn_alloc(allocator, desc->member_count, sizeof *crowd->members, error);
    crowd->frozen_poses = sn_alloc_raw(allocator, desc->member_count, pose_size, error);
    if (!crowd->workers || !crowd->members || !crowd->frozen_poses) return false;
    for (uint32_t i = 0; i < desc->worker_count; i++)
        if (!crowd_make_worker(desc, &crowd->workers[i], error)) return false;
    for (uint32_t i = 0; i < desc->level_count; i++) crowd->update_every[i] = desc->levels[i].update_every;
    for (uint32_t i = 0; i < desc->member_count; i++) {
        crowd->members[i] = (crowd_member){.transform = mat4_identity(), .turn = i, .stale = true};
        sn_player_init(&crowd->members[i].player, sn_pose_init(crowd->frozen_poses + i * pose_size, desc->skeleton));
    }
    return true;
}

static bool crowd_check(const sn_crowd_desc *desc, sn_error *error) {
    if (!desc || !desc->skeleton) return SN_FAIL(error, SN_ERROR_INVALID, "a skeleton and a skin are needed");
    if (desc->level_count > SN_MAX_CROWD_LEVELS || desc->worker_count > CROWD_MOST_WORKERS)
        return SN_FAIL(error, SN_ERROR_LIMIT, "a crowd has at most %d levels and %d workers", SN_MAX_CROWD_LEVELS,
                       CROWD_MOST_WORKERS);
    return true;
}

sn_crowd *sn_crowd_create(const sn_crowd_desc *desc, sn_error *error) {
    static const sn_crowd_level full_detail = {0};
    sn_crowd *crowd =
        crowd_check(desc, error) ? sn_alloc(sn_skeleton_allocator(desc->skeleton), 1, sizeof *crowd, error) : NULL;
    if (!crowd) return NULL;
    crowd->desc = *desc;
    if (desc->worker_count == 0) crowd->desc.worker_count = 1;
    if (desc->level_count == 0) {
        crowd->desc.levels = &full_detail;
        crowd->desc.level_count = 1;
    }
    if (crowd_populate(crowd, error)) return crowd;
    sn_crowd_destroy(crowd);
    return NULL;
}

void sn_crowd_destroy(sn_crowd *crowd) {
    if (!crowd) return;
    for (uint32_t i = 0; crowd->workers && i < crowd->desc.worker_count; i++) {
        for (size_t k = 0; k < SN_BATCH_WIDTH; k++) sn_pose_destroy(crowd->workers[i].poses[k]);
        for (size_t k = 0; k < SN_MAX_CROWD_LEVELS; k++) sn_batch_destroy(crowd->workers[i].batches[k]);
    }
    sn_free(crowd->workers);
    sn_free(crowd->members);
    sn_free(crowd->frozen_poses);
    sn_free(crowd);
}

sn_player *sn_crowd_player(sn_crowd *crowd, uint32_t member) {
    return member < crowd->desc.member_count ? &crowd->members[member].player : NULL;
}

void sn_crowd_set_transform(sn_crowd *crowd, uint32_t member, const sn_mat4 *object_to_world) {
    if (member < crowd->desc.member_count)
        crowd->members[member].transform = object_to_world ? *object_to_world : mat4_identity();
}

void sn_crowd_set_level(sn_crowd *crowd, uint32_t member, uint32_t level) {
    if (member < crowd->desc.member_count)
        crowd->members[member].level = level < crowd->desc.level_count ? level : crowd->desc.level_count - 1;
}

size_t sn_crowd_palette_floats(const sn_crowd *crowd) { return sn_batch_palette_floats(crowd->workers[0].batches[0]); }

static void crowd_advance(const sn_crowd *crowd, crowd_member *member, double seconds) {
    uint32_t every = crowd->update_every[member->level];
    member->stale |= every <= 1 || member->turn % every == 0;
    member->turn++;
    if (isfinite(seconds)) member->unposed_seconds += seconds;
    sn_player_advance(&member->player, seconds);
}

static void crowd_prefetch(const void *memory, size_t size) {
    for (size_t at = 0; at < size; at += SN_CACHE_LINE) SN_PREFETCH((const uint8_t *)memory + at);
}

/* The start of a clip's storage says where the rest is, so a miss there would hold everything up. */
static void crowd_prefetch_clips(const sn_player *player) {
    const size_t head_size = 4 * SN_CACHE_LINE;
    if (player->current.clip && player->current.clip->data) crowd_prefetch(player->current.clip->data, head_size);
    const sn_clip *leaving = player->fade_left > 0 && !player->from_frozen ? player->previous.clip : NULL;
    if (leaving && leaving->data) crowd_prefetch(leaving->data, head_size);
}

/* Poses the listed members, which are of one level, and writes their palettes. */
static void crowd_pose(sn_crowd *crowd, uint32_t worker, const uint32_t *due, uint32_t count, float *palettes) {
    size_t floats = sn_crowd_palette_floats(crowd);
    sn_batch_item items[SN_BATCH_WIDTH];
    for (uint32_t i = 0; i < count; i++) {
        crowd_member *member = &crowd->members[due[i]];
        uint32_t lane = i % SN_BATCH_WIDTH;
        sn_pose *pose = crowd->workers[worker].poses[lane];
        items[lane] = (sn_batch_item){pose, &member->transform, palettes + due[i] * floats};
        if (i + 1 < count) crowd_prefetch_clips(&crowd->members[due[i + 1]].player);
        crowd_prefetch(items[lane].palette, floats * sizeof *palettes);
        if (crowd->desc.pose)
            crowd->desc.pose(crowd->desc.user, worker, due[i], member->unposed_seconds, pose);
        else
            sn_player_sample(&member->player, pose);
        member->unposed_seconds = 0;
        member->stale = false;
        if (lane + 1 == SN_BATCH_WIDTH || i + 1 == count)
            sn_batch_run(crowd->workers[worker].batches[member->level], items, lane + 1);
    }
}

void sn_crowd_update_range(sn_crowd *crowd, uint32_t worker, uint32_t first, uint32_t count, double seconds,
                           float *palettes) {
    uint32_t total = crowd->desc.member_count;
    if (worker >= crowd->desc.worker_count || first >= total) return;
    uint32_t end = count < total - first ? first + count : total;
    while (first < end) {
        uint32_t stop = end - first < CROWD_STRETCH ? end : first + CROWD_STRETCH;
        for (uint32_t i = first; i < stop; i++) crowd_advance(crowd, &crowd->members[i], seconds);
        for (uint32_t level = 0; level < crowd->desc.level_count; level++) {
            uint32_t due[CROWD_STRETCH];
            uint32_t due_count = 0;
            for (uint32_t i = first; i < stop; i++)
                if (crowd->members[i].stale && crowd->members[i].level == level) due[due_count++] = i;
            crowd_pose(crowd, worker, due, due_count, palettes);
        }
        first = stop;
    }
}

typedef struct crowd_job {
    sn_crowd *crowd;
    double seconds;
    float *palettes;
} crowd_job;

/* Workers take stretches in turn, since near and far members, which differ in cost, often lie together. */
static void crowd_run_job(void *context, uint32_t worker) {
    const crowd_job *job = context;
    const sn_crowd_desc *desc = &job->crowd->desc;
    uint64_t share = sn_align_up(desc->member_count / desc->worker_count + 1, SN_BATCH_WIDTH);
    if (share > CROWD_STRETCH) share = CROWD_STRETCH;
    for (uint64_t first = worker * share; first < desc->member_count; first += share * desc->worker_count)
        sn_crowd_update_range(job->crowd, worker, (uint32_t)first, (uint32_t)share, job->seconds, job->palettes);
}

void sn_crowd_update(sn_crowd *crowd, double seconds, float *palettes) {
    const sn_crowd_desc *desc = &crowd->desc;
    if (desc->parallel_for && desc->worker_count > 1)
        desc->parallel_for(desc->user, desc->worker_count, crowd_run_job, &(crowd_job){crowd, seconds, palettes});
    else
        sn_crowd_update_range(crowd, 0, 0, desc->member_count, seconds, palettes);
}
