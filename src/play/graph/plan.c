#include "play/graph/animator.h"

#include <string.h>

void sn_set_triggers(sn_animator *animator, uint64_t triggers, double value) {
    for (uint32_t bit = 0; triggers; bit++, triggers >>= 1)
        if (triggers & 1) sn_set_parameter(animator, animator->graph->triggers[bit], value);
}

uint64_t sn_raised_triggers(const sn_animator *animator, uint32_t program) {
    uint64_t raised = 0;
    uint64_t triggers = animator->graph->programs[program].triggers;
    for (uint32_t bit = 0; triggers; bit++, triggers >>= 1)
        if ((triggers & 1) && animator->slots[animator->graph->triggers[bit]] != 0) raised |= (uint64_t)1 << bit;
    return raised;
}

SN_INLINE void plan_clip(sn_animator *animator, const sn_tree_node *node, uint32_t index, sn_flow flow) {
    uint16_t run = (uint16_t)animator->node_plans[node->clock].run;
    if (flow.shown) {
        bool converts = node->clip->additive != node->additive;
        sn_step *step = sn_plan_step(animator, converts ? SN_STEP_CONVERTED_CLIP : SN_STEP_CLIP, node, 0);
        step->run = run;
        step->clip = node->clip;
    }
    bool heard = flow.heard && node->clip->has_events;
    if (heard || node->clip->path)
        animator->active_clips[animator->active_clip_count++] = (sn_active_clip){(uint16_t)index, run, heard};
}

static sn_flow plan_scaled(sn_animator *animator, const sn_tree_node *node, sn_flow flow) {
    if (sn_node_has(node, SN_SET_SPEED))
        flow.rate = dclamp(flow.rate * sn_setting_or(animator, node, SN_SET_SPEED, 1), -SN_FASTEST, SN_FASTEST);
    return flow;
}

static void plan_weigh_step(const sn_choice *choice, sn_step *step) {
    for (uint32_t i = 0; i < choice->count; i++) step->weights[choice->count - 1 - i] = (float)choice->weights[i];
}

/* Its clock has made its choice already. */
static void plan_choice(sn_animator *animator, uint32_t index, sn_flow flow) {
    const sn_tree_node *node = &animator->graph->nodes[index];
    const sn_choice *choice = &animator->node_plans[index].choice;
    for (uint32_t i = 0; i < choice->count; i++) {
        uint32_t input = node->inputs[choice->inputs[i]];
        animator->node_plans[input].share = choice->weights[i];
        const sn_tree_node *own = node + (input - index);
        if (own->type == SN_NODE_CLIP)
            plan_clip(animator, own, input, flow);
        else
            sn_plan_node(animator, input, flow);
    }
    bool mixes = flow.shown && choice->count > 1;
    animator->node_plans[index].step = mixes ? animator->plan.step_count : 0;
    if (mixes)
        plan_weigh_step(choice, sn_plan_step(animator, choice->count == 2 ? SN_STEP_MIX : SN_STEP_MIX_THREE, node, 0));
}

void sn_plan_layer(sn_animator *animator, const sn_tree_node *node, double weight, bool entering, sn_flow flow) {
    sn_flow under = flow;
    sn_flow over = flow;
    if (weight >= 1 && !node->adds && !node->mask) under.shown = under.heard = false;
    if (weight == 0) over.shown = false;
    if (weight == 0 && !entering) over.heard = false;
    animator->node_plans[node->inputs[0]].share = 1 - weight * node->root_weight;
    animator->node_plans[node->inputs[1]].share = weight * node->root_weight;
    sn_plan_node(animator, node->inputs[0], under);
    sn_plan_node(animator, node->inputs[1], over);
    if (under.shown && over.shown) sn_plan_step(animator, node->adds ? SN_STEP_ADD : SN_STEP_MIX, node, weight);
}

static void plan_blend(sn_animator *animator, uint32_t index, sn_flow flow) {
    const sn_tree_node *node = &animator->graph->nodes[index];
    if (node->clock != SN_NONE && !node->mask) {
        plan_choice(animator, index, flow);
        return;
    }
    double weight = dclamp(sn_setting_or(animator, node, SN_SET_WEIGHT, 1), 0, 1);
    if (!node->mask) {
        sn_choice_between(&animator->node_plans[index].choice, 0, 1, weight);
        animator->states[index].lead = weight > 0.5;
    }
    sn_plan_layer(animator, node, weight, false, flow);
}

static void plan_only_input(sn_animator *animator, uint32_t index, sn_flow flow) {
    animator->node_plans[index + 1].share = 1;
    sn_plan_node(animator, index + 1, flow);
}

static void plan_control(sn_animator *animator, uint32_t index, sn_flow flow) {
    const sn_graph *graph = animator->graph;
    const sn_tree_node *node = &graph->nodes[index];
    plan_only_input(animator, index, flow);
    if (!flow.shown) {
        animator->states[index].flags |= SN_FRESH;
        return;
    }
    if (index + 1 == graph->inertia_node) sn_plan_step(animator, SN_STEP_INERTIA, node, 0);
    float *values = animator->controls + node->control->first_value;
    for (uint32_t i = 0; i < node->program_count; i++)
        values[i] = (float)dclamp(sn_evaluate(animator, node->first_program + i), -SN_FARTHEST, SN_FARTHEST);
    sn_plan_step(animator, SN_STEP_CONTROL, node, 0);
}

static void plan_add(sn_animator *animator, uint32_t index, sn_flow flow) {
    const sn_tree_node *node = &animator->graph->nodes[index];
    double weight = dclamp(sn_setting_or(animator, node, SN_SET_WEIGHT, 1), -SN_FASTEST, SN_FASTEST);
    sn_plan_layer(animator, node, weight, false, flow);
}

static void plan_space(sn_animator *animator, uint32_t index, sn_flow flow) {
    const sn_tree_node *node = &animator->graph->nodes[index];
    if (node->clock == (int32_t)index) sn_clock_plan(animator, index, flow);
    plan_choice(animator, index, plan_scaled(animator, node, flow));
}

static void plan_any_clip(sn_animator *animator, uint32_t index, sn_flow flow) {
    const sn_tree_node *node = &animator->graph->nodes[index];
    if (node->clock == (int32_t)index) sn_clock_plan(animator, index, flow);
    plan_clip(animator, node, index, flow);
}

static void plan_time_scale(sn_animator *animator, uint32_t index, sn_flow flow) {
    plan_only_input(animator, index, plan_scaled(animator, &animator->graph->nodes[index], flow));
}

static void plan_rest(sn_animator *animator, uint32_t index, sn_flow flow) {
    if (flow.shown) sn_plan_step(animator, SN_STEP_REST, &animator->graph->nodes[index], 0);
}

void sn_plan_node(sn_animator *animator, uint32_t index, sn_flow flow) {
    static sn_plan_fn *const planners[SN_NODE_LAST + 1] = {
        [SN_NODE_CLIP] = plan_any_clip,
        [SN_NODE_BLEND] = plan_blend,
        [SN_NODE_ADD] = plan_add,
        [SN_NODE_BLEND_1D] = plan_space,
        [SN_NODE_BLEND_2D] = plan_space,
        [SN_NODE_ONE_SHOT] = sn_one_shot_plan,
        [SN_NODE_TIME_SCALE] = plan_time_scale,
        [SN_NODE_SEEK] = sn_seek_plan,
        [SN_NODE_MACHINE] = sn_machine_plan,
        [SN_NODE_REST] = plan_rest,
        [SN_NODE_TWO_BONE] = plan_control,
        [SN_NODE_AIM] = plan_control,
        [SN_NODE_CHAIN] = plan_control,
        [SN_NODE_FEET] = plan_control,
        [SN_NODE_SPRING] = plan_control,
    };
    planners[animator->graph->nodes[index].type](animator, index, flow);
}

static bool plan_runs_forward(const sn_animator *animator) {
    return animator->drivers[0].left > 0 && !animator->drivers[0].scrubs;
}

static void plan_take_parameters(sn_animator *animator) {
    memcpy(animator->planned, animator->slots, animator->graph->desc.parameter_count * sizeof(double));
    animator->changed = 0;
}

static void plan_once(sn_animator *animator, bool decides) {
    const sn_graph *graph = animator->graph;
    sn_clock_run *runs = animator->former.runs;
    sn_step *steps = animator->former.steps;
    animator->former = animator->plan;
    animator->plan = (sn_plan){.runs = runs, .steps = steps};
    animator->driver_count = 1;
    animator->active_clip_count = animator->timer_count = 0;
    animator->used_triggers = 0;
    animator->inertia_seconds = 0;
    animator->overtaken = false;
    animator->reusable = plan_runs_forward(animator);
    animator->depends_on = animator->guard_count = 0;
    sn_plan_node(animator, 0, (sn_flow){.rate = 1, .shown = true, .heard = true, .decides = decides});
    if (graph->inertia_node == 0) sn_plan_step(animator, SN_STEP_INERTIA, graph->nodes, 0);
    plan_take_parameters(animator);
    if (animator->used_triggers) sn_set_triggers(animator, animator->used_triggers, 0);
    if (animator->inertia_seconds > 0) sn_inertia_start(animator);
    if (animator->used_triggers || animator->driver_count > 1) animator->reusable = false;
    for (const sn_timer *timer = animator->timers; timer < animator->timers + animator->timer_count; timer++)
        if (timer->fading || timer->horizon != INFINITY) animator->reusable = false;
}

void sn_plan_graph(sn_animator *animator, bool decides) {
    plan_once(animator, decides);
    for (int depth = 0; animator->overtaken && depth < SN_MAX_GRAPH_DEPTH; depth++) plan_once(animator, decides);
}

static bool plan_renew_run(sn_animator *animator, sn_clock_run *run) {
    const sn_tree_node *node = &animator->graph->nodes[run->node];
    const sn_node_plan *own = &animator->node_plans[run->node];
    const sn_choice *choice = &own->choice;
    sn_choice before = *choice;
    sn_clock_renew(animator, run);
    if (choice->count != before.count) return false;
    for (uint32_t i = 0; i < choice->count; i++) {
        if (choice->inputs[i] != before.inputs[i]) return false;
        animator->node_plans[node->inputs[choice->inputs[i]]].share = choice->weights[i];
    }
    if (own->step) plan_weigh_step(choice, &animator->plan.steps[own->step]);
    return true;
}

bool sn_plan_renew(sn_animator *animator) {
    if (!animator->reusable || !plan_runs_forward(animator)) return false;
    uint64_t changed = animator->changed;
    if (!changed) return true;
    plan_take_parameters(animator);
    if (changed & animator->depends_on) return false;
    for (uint32_t i = 0; i < animator->guard_count; i++) {
        const sn_program *guard = &animator->programs[animator->guards[i]];
        if ((guard->read_bits & changed) && sn_evaluate_untracked(animator, guard) != 0) return false;
    }
    for (sn_clock_run *run = animator->plan.runs, *end = run + animator->plan.run_count; run < end; run++)
        if ((run->reads & changed) && !plan_renew_run(animator, run)) return false;
    return true;
}

void sn_plan_standing(sn_animator *animator) {
    sn_trace_fn *on_trace = animator->on_trace;
    uint64_t fault_count = animator->fault_count;
    animator->on_trace = NULL;
    animator->drivers[0] = (sn_driver){0};
    sn_plan_graph(animator, false);
    animator->on_trace = on_trace;
    animator->fault_count = fault_count;
}
