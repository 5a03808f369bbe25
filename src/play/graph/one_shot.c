/* A one-shot plays its second input once over its first, each time that its `when` turns true. */
#include "play/graph/animator.h"

static bool one_shot_holds(sn_animator *animator, const sn_tree_node *node, sn_setting_id id, uint64_t *triggers) {
    if (sn_setting_or(animator, node, id, 0) == 0) return false;
    *triggers = sn_raised_triggers(animator, sn_node_program(node, id));
    return true;
}

bool sn_node_fires(sn_animator *animator, uint32_t index) {
    const sn_tree_node *node = &animator->graph->nodes[index];
    sn_node_state *state = &animator->states[index];
    uint64_t triggers = 0;
    bool holds = one_shot_holds(animator, node, SN_SET_WHEN, &triggers);
    bool fires = holds && (triggers || !(state->flags & SN_WHEN_HELD));
    state->flags = holds && !triggers ? state->flags | SN_WHEN_HELD : state->flags & ~(uint32_t)SN_WHEN_HELD;
    animator->used_triggers |= triggers;
    if (fires) sn_trace_firing(animator, node, SN_SET_WHEN);
    return fires;
}

static double one_shot_seconds(sn_animator *animator, const sn_tree_node *node, sn_setting_id id) {
    return dclamp(sn_setting_or(animator, node, id, 0), 0, SN_FARTHEST);
}

static double one_shot_level(const sn_animator *animator, uint32_t index, double ahead) {
    const sn_tree_node *node = &animator->graph->nodes[index];
    const sn_fader *fader = &animator->faders[node->fader];
    uint32_t flags = animator->states[index].flags;
    if (!(flags & SN_PLAYING)) return 0;
    double from = animator->states[node->inputs[1]].from;
    double level = from + (1 - from) * sn_fade_weight(fader->in, fader->curve, ahead);
    return flags & SN_LEAVING ? level * (1 - sn_fade_weight(fader->out, fader->curve, ahead)) : level;
}

static double one_shot_weight(sn_animator *animator, uint32_t index, double ahead) {
    const sn_tree_node *node = &animator->graph->nodes[index];
    double weight = sn_setting_or(animator, node, SN_SET_WEIGHT, 1);
    return one_shot_level(animator, index, ahead) *
           dclamp(weight, node->adds ? -SN_FASTEST : 0, node->adds ? SN_FASTEST : 1);
}

void sn_one_shot_share(sn_animator *animator, uint32_t index, double ahead) {
    const sn_tree_node *node = &animator->graph->nodes[index];
    double share = one_shot_weight(animator, index, ahead) * node->root_weight;
    animator->node_plans[node->inputs[0]].share = 1 - share;
    animator->node_plans[node->inputs[1]].share = share;
}

static void one_shot_start(sn_animator *animator, uint32_t index, sn_flow flow) {
    const sn_tree_node *node = &animator->graph->nodes[index];
    sn_fader *fader = &animator->faders[node->fader];
    sn_node_state *state = &animator->states[index];
    double level = one_shot_level(animator, index, 0);
    sn_node_restart(animator, node->inputs[1], level > 0);
    animator->states[node->inputs[1]].from = fmin(level, 1);
    fader->in = (sn_fade){0, one_shot_seconds(animator, node, SN_SET_FADE_IN)};
    fader->curve = node->desc->curve;
    state->flags = (state->flags | SN_PLAYING) & ~(uint32_t)SN_LEAVING;
    if (level > 0 && flow.shown) animator->inertia_seconds = fmax(animator->inertia_seconds, fader->in.duration);
}

static void one_shot_leave(sn_animator *animator, uint32_t index, double seconds) {
    animator->faders[animator->graph->nodes[index].fader].out = (sn_fade){0, seconds};
    animator->states[index].flags |= SN_LEAVING;
}

static bool one_shot_stays(const sn_node_state *state) {
    return (state->flags & (SN_PLAYING | SN_LEAVING)) == SN_PLAYING;
}

static void one_shot_decide(sn_animator *animator, uint32_t index, sn_flow flow) {
    const sn_tree_node *node = &animator->graph->nodes[index];
    sn_node_state *state = &animator->states[index];
    uint64_t triggers = 0;
    bool aborts = flow.decides && one_shot_holds(animator, node, SN_SET_ABORT, &triggers);
    animator->used_triggers |= triggers; /* even with no shot to end, lest it end the next */
    if (flow.decides && sn_node_fires(animator, index) && !aborts) one_shot_start(animator, index, flow);
    if (one_shot_stays(state) && aborts) sn_trace_firing(animator, node, SN_SET_ABORT);
    if (one_shot_stays(state) && (aborts || sn_node_at_end(animator, node->inputs[1])))
        one_shot_leave(animator, index, one_shot_seconds(animator, node, SN_SET_FADE_OUT));
    if ((state->flags & SN_LEAVING) && !sn_fade_runs(animator->faders[node->fader].out))
        state->flags &= ~(uint32_t)(SN_PLAYING | SN_LEAVING);
}

void sn_one_shot_plan(sn_animator *animator, uint32_t index, sn_flow flow) {
    const sn_tree_node *node = &animator->graph->nodes[index];
    const sn_node_state *state = &animator->states[index];
    one_shot_decide(animator, index, flow);
    if (!(state->flags & SN_PLAYING)) {
        animator->node_plans[index + 1].share = 1;
        sn_plan_node(animator, index + 1, flow);
        return;
    }
    const sn_fader *fader = &animator->faders[node->fader];
    sn_timer *timer = sn_plan_timer(animator, index, flow);
    animator->reusable = false;
    sn_plan_layer(animator, node, one_shot_weight(animator, index, 0), one_shot_level(animator, index, 0) == 0, flow);
    if (one_shot_stays(state)) {
        /* The fade out ends with the shot, unless that comes too soon for it. */
        double left = sn_node_watch(animator, node->inputs[1], flow) * timer->rate;
        double fade = one_shot_seconds(animator, node, SN_SET_FADE_OUT);
        if (fade > SN_INSTANT && left <= fade + SN_INSTANT) one_shot_leave(animator, index, fade);
        sn_timer_due(timer, left - fade);
    }
    sn_timer_fade(timer, fader->in);
    if (state->flags & SN_LEAVING) sn_timer_fade(timer, fader->out);
}
