#include "clip/retargeted.h"

#include "base/aligned.h"
#include "clip/bind.h"
#include "rig/retarget/plan.h"

sn_pose *sn_arena_pose(sn_arena *arena, const sn_skeleton *skeleton, sn_error *error) {
    void *memory = sn_arena_alloc_aligned(arena, 1, sn_pose_size(skeleton), SN_POSE_ALIGNMENT, error);
    return memory ? sn_pose_init(memory, skeleton) : NULL;
}

sn_pose **sn_spread_samples(const sn_clip *clip, uint32_t *count, sn_arena *arena, sn_error *error) {
    const sn_skeleton *skeleton = sn_clip_skeleton(clip);
    double most = dclamp(1e6 / (sn_skeleton_node_count(skeleton) + 1), 8, 400);
    *count = (uint32_t)dclamp(sn_clip_duration(clip) * 60 + 1, 1, most);
    sn_pose **samples = sn_arena_alloc(arena, *count, sizeof(sn_pose *), error);
    for (uint32_t i = 0; samples && i < *count; i++) {
        samples[i] = sn_arena_pose(arena, skeleton, error);
        if (!samples[i]) return NULL;
        sn_clip_sample(clip, i ? sn_clip_duration(clip) * i / (*count - 1) : 0, samples[i]);
    }
    return samples;
}

static void retargeted_restore_bones(const sn_retargeted *take, sn_pose *pose) {
    for (uint32_t i = 0; i < take->collapsed_count; i++)
        sn_pose_set_position(pose, take->collapsed[i], pose->skeleton->nodes[take->collapsed[i]].rest.position);
}

/* Some exporters, such as MakeHuman's, key the positions of joints that do not slide as 0. */
static bool retargeted_survey(sn_retargeted *take, sn_retarget_desc *desc, sn_arena *work, sn_error *error) {
    const sn_skeleton *skeleton = take->clip->skeleton;
    sn_pose **samples = sn_spread_samples(take->clip, &desc->sample_count, work, error);
    take->collapsed = samples ? sn_alloc(&work->allocator, skeleton->node_count, sizeof(int32_t), error) : NULL;
    if (!take->collapsed) return false;
    for (uint32_t i = skeleton->root_count; i < skeleton->node_count; i++) {
        int32_t node = skeleton->order[i];
        float tiny = 0.01F * vec3_length(skeleton->nodes[node].rest.position);
        uint32_t sample = 0;
        while (sample < desc->sample_count && vec3_length(sn_pose_position(samples[sample], node)) < tiny) sample++;
        if (sample == desc->sample_count) take->collapsed[take->collapsed_count++] = node;
    }
    if (take->collapsed_count < 4) take->collapsed_count = 0; /* so few are roots, not bones */
    for (uint32_t i = 0; i < desc->sample_count; i++) retargeted_restore_bones(take, samples[i]);
    desc->samples = (const sn_pose *const *)samples;
    return true;
}

bool sn_retargeted_open(sn_retargeted *take, const sn_clip *clip, const sn_skeleton *target,
                        const sn_retarget_desc *desc, sn_error *error) {
    if (clip->additive)
        return SN_FAIL(error, SN_ERROR_INVALID,
                       "an additive clip holds no poses: retarget first, then make it additive");
    take->clip = clip;
    sn_retarget_desc filled = desc ? *desc : (sn_retarget_desc){0};
    sn_arena work = {.allocator = *sn_skeleton_allocator(target)};
    if (filled.sample_count || retargeted_survey(take, &filled, &work, error))
        take->retarget = sn_retarget_create(clip->skeleton, target, &filled, error);
    sn_arena_free(&work);
    return take->retarget != NULL;
}

void sn_retargeted_close(sn_retargeted *take) {
    sn_retarget_destroy(take->retarget);
    sn_free(take->collapsed);
}

void sn_retargeted_source(const sn_retargeted *take, double seconds, sn_pose *source) {
    sn_clip_sample(take->clip, seconds, source);
    retargeted_restore_bones(take, source);
}

void sn_retargeted_coverage(const sn_retargeted *take, uint8_t *node_channels) {
    const sn_retarget *retarget = take->retarget;
    for (uint32_t i = 0; i < retarget->move_count; i++) node_channels[retarget->moves[i].target] |= SN_POSITIONS;
    for (uint32_t i = 0; i < retarget->output_count * SN_LANES; i++) {
        const sn_retarget_output *output = &retarget->outputs[i / SN_LANES];
        if (output->written[i % SN_LANES] != 0) node_channels[output->group * SN_LANES + i % SN_LANES] |= SN_ROTATIONS;
    }
}

static void retargeted_sample(const sn_clip *clip, double seconds, sn_pose *pose) {
    const sn_retargeted *take = clip->data;
    sn_scratch stack;
    sn_pose *source = sn_pose_init(stack.bytes, take->clip->skeleton);
    sn_retargeted_source(take, seconds, source);
    sn_retarget_pose(take->retarget, source, pose);
}

static void retargeted_cover(const sn_clip *clip, uint8_t *node_channels,
                             bool *morphs) { /* NOLINT(readability-non-const-parameter): the hook's type */
    (void)morphs;
    sn_retargeted_coverage(clip->data, node_channels);
}

static size_t retargeted_size(const sn_clip *clip) {
    return sizeof(sn_retarget) + ((const sn_retargeted *)clip->data)->retarget->arena.total;
}

static void retargeted_release(sn_clip *clip) { sn_retargeted_close((sn_retargeted *)clip->data); }

/* An empty clip with the settings and events of `clip`, and room for an sn_retargeted. */
static sn_clip *retargeted_shell(const sn_clip *clip, const sn_skeleton *skeleton, void **data, sn_error *error) {
    sn_arena work = {.allocator = *sn_skeleton_allocator(skeleton)};
    sn_clip_desc desc;
    sn_clip *shell = NULL;
    if (sn_clip_describe(clip, &work, &desc, error)) {
        desc.track_count = 0;
        shell = sn_clip_create_with_data(skeleton, &desc, sizeof(sn_retargeted), data, error);
    }
    sn_arena_free(&work);
    return shell;
}

sn_clip *sn_clip_retarget(const sn_clip *clip, const sn_skeleton *skeleton, const sn_retarget_desc *desc,
                          sn_error *error) {
    static const sn_clip_kind kind = {.sample = retargeted_sample,
                                      .coverage = retargeted_cover,
                                      .size = retargeted_size,
                                      .release = retargeted_release};
    if (!clip || !skeleton) return NULL;
    if (sn_pose_size(clip->skeleton) > SN_SCRATCH_BYTES) {
        sn_error_set(error, SN_ERROR_LIMIT, "clip '%.200s' has too large a skeleton to retarget as it plays; %s",
                     clip->name, "convert it in a recipe, or use sn_retarget_pose");
        return NULL;
    }
    void *take;
    sn_clip *made = retargeted_shell(clip, skeleton, &take, error);
    if (!made) return NULL;
    made->kind = &kind;
    made->data = take;
    if (sn_retargeted_open(take, clip, skeleton, desc, error)) return made;
    sn_error_prefix(error, "clip '%.200s'", clip->name);
    sn_clip_destroy(made);
    return NULL;
}
