#include "play/graph/animator.h"

#include <string.h>

/* The first pose is the caller's, and the others are made in `memory` as they are needed. */
typedef struct sample_stack {
    sn_pose **poses;
    uint32_t count, made;
    uint8_t *memory;
} sample_stack;

/* The pose's values are undefined. */
SN_INLINE sn_pose *sample_push_blank(const sn_animator *animator, sample_stack *stack) {
    if (stack->count < stack->made) return stack->poses[stack->count++];
    const sn_pose *first = stack->poses[0];
    void *memory = stack->memory;
    stack->memory += animator->pose_size;
    stack->made++;
    /* A pose with no reserve points at nothing of its own, so a copy of a header makes it. */
    stack->poses[stack->count++] = memory;
    return first->reserve ? sn_pose_init(memory, first->skeleton) : memcpy(memory, first, sizeof *first);
}

/* The pose is at rest. */
SN_INLINE sn_pose *sample_push(const sn_animator *animator, sample_stack *stack) {
    sn_pose *pose = sample_push_blank(animator, stack);
    sn_pose_reset(pose);
    return pose;
}

SN_COLD static double sample_lagged_time(const sn_animator *animator, const sn_graph_clip *clip,
                                         const sn_clock_run *run, int lag) {
    sn_lap_time place = sn_graph_clip_place(clip, run->position);
    double time = sn_graph_clip_time(clip, place);
    bool stopped = clip->loop == SN_LOOP_ONCE && (run->position < 0 || run->position > clip->beats);
    if (run->driver != 0 || stopped) return time;
    double window = run->rate * sn_graph_clip_pace(clip, sn_floor(run->position)) * SN_PROBE_SECONDS;
    if (clip->reversed ^ sn_graph_clip_mirrors(clip, place.lap) ^ (animator->header->rewinding != 0)) window = -window;
    double latest = dclamp(time, fmax(0, 2 * window), fmin(clip->duration, clip->duration + 2 * window));
    return latest - (lag - 1) * window;
}

SN_INLINE void sample_clip(const sn_animator *animator, const sn_step *step, sn_pose *pose) {
    const sn_graph_clip *clip = step->clip;
    sn_clip_sample_whole(clip->source, step->time, pose);
    if (!clip->path) return;
    sn_graph_clip_remove_root_motion(clip, step->time, &animator->root_frames[step->node - animator->graph->nodes],
                                     pose);
}

SN_INLINE void sample_converted_clip(const sn_animator *animator, const sn_step *step, sample_stack *stack) {
    sn_pose *pose = sample_push(animator, stack);
    sn_pose *own = sample_push_blank(animator, stack);
    sample_clip(animator, step, own);
    if (step->clip->additive)
        sn_pose_add(pose, own, 1, NULL, pose);
    else
        sn_pose_subtract(own, pose, pose);
    stack->count--;
}

SN_INLINE void sample_join(const sn_step *step, sample_stack *stack) {
    sn_pose **top = &stack->poses[--stack->count];
    if (step->kind == SN_STEP_MIX) {
        sn_pose_mix(top[-1], top[0], step->weights[0], step->node->mask, top[-1]);
    } else if (step->kind == SN_STEP_ADD) {
        sn_pose_add(top[-1], top[0], step->weights[0], step->node->mask, top[-1]);
    } else {
        const sn_layer layers[] = {
            {top[-2], step->weights[2], NULL}, {top[-1], step->weights[1], NULL}, {top[0], step->weights[0], NULL}};
        sn_pose_blend(layers, 3, top[-2]);
        stack->count--;
    }
}

enum { SAMPLE_FOR_REAL = -1 };

/* All at once, so that the processor overlaps them instead of waiting before each clip. */
static void sample_find_times(const sn_animator *animator, const sn_plan *plan, int lag) {
    for (sn_step *step = plan->steps, *end = step + plan->step_count; step < end; step++) {
        const sn_graph_clip *clip = step->clip;
        if (!clip) continue;
        const sn_clock_run *run = &plan->runs[step->run];
        step->time = lag > 0 ? sample_lagged_time(animator, clip, run, lag)
                             : sn_graph_clip_time(clip, sn_graph_clip_place(clip, run->position));
    }
}

static void sample_plan(sn_animator *animator, const sn_plan *plan, int lag, sn_pose *pose, uint8_t *memory) {
    sn_pose *poses[2 * SN_MAX_GRAPH_DEPTH + 2];
    poses[0] = pose;
    sample_stack stack = {.poses = poses, .made = 1, .memory = memory};
    sample_find_times(animator, plan, lag);
    for (const sn_step *step = plan->steps, *end = step + plan->step_count; step < end; step++) {
        if (step->kind == SN_STEP_CLIP) {
            sample_clip(animator, step, sample_push_blank(animator, &stack));
        } else if (step->kind == SN_STEP_CONVERTED_CLIP) {
            sample_converted_clip(animator, step, &stack);
        } else if (step->kind == SN_STEP_INERTIA) {
            if (lag != SAMPLE_FOR_REAL) return;
            if (sn_fade_runs(animator->header->inertia)) sn_inertia_apply(animator, pose);
        } else if (step->kind == SN_STEP_CONTROL) {
            sn_control_apply(animator, step->node, lag != SAMPLE_FOR_REAL,
                             stack.count > 1 ? stack.poses[stack.count - 1] : pose);
        } else if (step->kind == SN_STEP_REST) {
            sn_pose *rest = sample_push(animator, &stack);
            if (step->node->additive) sn_pose_clear(rest);
        } else {
            sample_join(step, &stack);
        }
    }
}

sn_pose *sn_plan_probe(sn_animator *animator, const sn_plan *plan, int lag, uint8_t *memory) {
    sn_pose *pose = sn_pose_init(memory, animator->graph->skeleton);
    sample_plan(animator, plan, lag, pose, memory + animator->pose_size);
    return pose;
}

void sn_animator_sample(sn_animator *animator, sn_pose *pose) {
    sn_scratch stack;
    if (pose->skeleton != animator->graph->skeleton) return;
    sample_plan(animator, &animator->plan, SAMPLE_FOR_REAL, pose, animator->scratch ? animator->scratch : stack.bytes);
}
