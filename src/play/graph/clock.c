/* Clocks: how fast they run, where they start and when they end. */
#include "play/graph/animator.h"

void sn_node_restart(sn_animator *animator, uint32_t index, bool showing) {
    const sn_tree_node *nodes = animator->graph->nodes;
    double weight = animator->states[index].from;
    for (uint32_t i = index; i < nodes[index].end; i++) {
        const sn_tree_node *node = &nodes[i];
        if (showing && node->type == SN_NODE_SPRING) continue;
        uint32_t lead = node->type == SN_NODE_MACHINE ? (uint32_t)node->machine->start : 0;
        animator->states[i] = (sn_node_state){.lead = lead, .flags = SN_FRESH};
        if (node->fader == SN_NONE) continue;
        sn_fader *fader = &animator->faders[node->fader];
        *fader = (sn_fader){.goal = fader->goal, .jump = fader->jump, .follower = SN_NONE};
    }
    animator->states[index].from = weight;
}

SN_COLD static void clock_choose_on_line(sn_animator *animator, const sn_tree_node *node, double value,
                                         sn_choice *choice) {
    double low = -INFINITY;
    double high = INFINITY;
    uint32_t below = 0;
    uint32_t above = 0;
    for (uint32_t i = 0; i < node->input_count; i++) {
        double at = sn_evaluate(animator, node->first_point + i);
        if (at <= value && at > low) {
            low = at;
            below = i;
        } else if (at > value && at < high) {
            high = at;
            above = i;
        }
    }
    sn_choice_between(choice, below, above, low == -INFINITY ? 1 : dclamp((value - low) / (high - low), 0, 1));
}

/* The parameter that ends a state has often just jumped, as a speed does to 0, so a state fades out as it last was. */
SN_INLINE double clock_value(sn_animator *animator, uint32_t program, bool keeps, float *kept) {
    if (keeps) return *kept;
    double value = sn_evaluate(animator, program);
    *kept = (float)dclamp(value, -FLT_MAX, FLT_MAX);
    return value;
}

SN_INLINE void clock_choose(sn_animator *animator, uint32_t index) {
    const sn_tree_node *node = &animator->graph->nodes[index];
    sn_node_plan *plan = &animator->node_plans[index];
    if (node->type == SN_NODE_BLEND) {
        sn_choice_between(&plan->choice, 0, 1, dclamp(sn_setting_or(animator, node, SN_SET_WEIGHT, 1), 0, 1));
        return;
    }
    sn_node_state *state = &animator->states[index];
    bool keeps = animator->leaving && (state->flags & SN_WEIGHED);
    state->flags |= SN_WEIGHED;
    uint32_t program = sn_node_program(node, node->type == SN_NODE_BLEND_1D ? SN_SET_VALUE : SN_SET_VALUE_2D);
    double x = clock_value(animator, program, keeps, &state->value[0]);
    if (node->type == SN_NODE_BLEND_1D) {
        clock_choose_on_line(animator, node, x, &plan->choice);
        return;
    }
    sn_point point = {x, clock_value(animator, program + 1, keeps, &state->value[1])};
    sn_triangulation_choose(node->triangulation, point, &plan->triangle, &plan->choice);
}

static double clock_any_pace(sn_animator *animator, uint32_t index, double beat);

/* clock_mean_pace for plain inputs. It has no division, for every clip's time waits on the result. */
SN_INLINE double clock_plain_pace(sn_animator *animator, uint32_t index, double beat) {
    const sn_tree_node *inputs = &animator->graph->nodes[index + 1];
    const sn_choice *choice = &animator->node_plans[index].choice;
    clock_choose(animator, index);
    double sum = choice->weights[0] * sn_graph_clip_pace(inputs[choice->inputs[0]].clip, beat);
    uint32_t heaviest = 0;
    for (uint32_t i = 1; i < choice->count; i++) {
        sum += choice->weights[i] * sn_graph_clip_pace(inputs[choice->inputs[i]].clip, beat);
        if (choice->weights[i] > choice->weights[heaviest]) heaviest = i;
    }
    animator->states[index].lead = choice->inputs[heaviest];
    return sum;
}

/* The seconds that a beat takes: below 0 if the node runs backward, and 0 if it stands still or keeps its own time. */
SN_INLINE double clock_pace(sn_animator *animator, uint32_t index, double beat) {
    const sn_tree_node *node = &animator->graph->nodes[index];
    if (!sn_node_has(node, SN_SET_SPEED)) {
        if (node->plain_inputs) return clock_plain_pace(animator, index, beat);
        if (node->type == SN_NODE_CLIP) return sn_graph_clip_pace(node->clip, beat);
    }
    return clock_any_pace(animator, index, beat);
}

/* The weighted mean over the inputs that take any time, in the direction of the heaviest of them. */
static double clock_mean_pace(sn_animator *animator, uint32_t index, double beat) {
    const sn_tree_node *node = &animator->graph->nodes[index];
    sn_choice *choice = &animator->node_plans[index].choice;
    clock_choose(animator, index);
    double sum = 0;
    double total = 0;
    double heaviest = 0;
    double direction = 1;
    uint32_t lead = choice->inputs[0];
    for (uint32_t i = 0; i < choice->count; i++) {
        double pace = clock_pace(animator, node->inputs[choice->inputs[i]], beat);
        if (pace == 0) continue;
        sum += choice->weights[i] * fabs(pace);
        total += choice->weights[i];
        if (choice->weights[i] <= heaviest) continue;
        heaviest = choice->weights[i];
        direction = pace;
        lead = choice->inputs[i];
    }
    animator->states[index].lead = lead;
    return total > 0 ? copysign(sum / total, direction) : 0;
}

static double clock_any_pace(sn_animator *animator, uint32_t index, double beat) {
    const sn_tree_node *node = &animator->graph->nodes[index];
    double pace = 0;
    if (node->type == SN_NODE_CLIP)
        pace = sn_graph_clip_pace(node->clip, beat);
    else if (sn_node_is_space(node->type) || (node->type == SN_NODE_BLEND && !node->mask))
        pace = clock_mean_pace(animator, index, beat);
    else if (node->input_count > 0 && animator->graph->nodes[index + 1].clock == node->clock)
        pace = clock_pace(animator, index + 1, beat);
    if (!sn_node_has(node, SN_SET_SPEED)) return pace;
    double speed = sn_setting_or(animator, node, SN_SET_SPEED, 1);
    return speed == 0 ? 0 : dclamp(pace / speed, -1e100, 1e100);
}

SN_INLINE double clock_rate(sn_animator *animator, uint32_t index, double beat, sn_flow flow) {
    double pace = clock_pace(animator, index, beat);
    return pace == 0 ? 0 : dclamp(flow.rate / pace, -SN_FASTEST, SN_FASTEST);
}

SN_COLD static double clock_start(const sn_animator *animator, uint32_t index, bool backward) {
    const sn_tree_node *node = &animator->graph->nodes[index];
    if (node->plays_once) return backward ? node->clip->beats : 0;
    const sn_tree_node *lead = node->has_markers ? sn_node_lead(animator, index, false) : NULL;
    return lead && lead->clock == (int32_t)index ? sn_graph_clip_position(lead->clip, 0) : 0;
}

SN_INLINE void clock_weigh(sn_animator *animator, uint32_t index, sn_flow flow, sn_clock_run *run) {
    const sn_tree_node *node = &animator->graph->nodes[index];
    const sn_driver *driver = &animator->drivers[flow.driver];
    sn_node_state *state = &animator->states[index];
    double beat = node->has_markers ? sn_floor(state->position) : 0;
    double rate = clock_rate(animator, index, beat, flow);
    if ((state->flags & (SN_FRESH | SN_SYNCED)) == SN_FRESH) state->position = clock_start(animator, index, rate < 0);
    if (rate != 0) state->flags = rate < 0 ? state->flags | SN_BACKWARD : state->flags & ~(uint32_t)SN_BACKWARD;

    bool falls = (rate < 0) != (driver->left < 0);
    if (node->plays_once && !driver->scrubs && rate != 0 && driver->left != 0)
        state->position = falls ? fmin(state->position, node->clip->beats) : fmax(state->position, 0);

    run->position = state->position;
    run->rate = rate;
    run->has_goal = node->has_markers;
    run->goal_is_end = false;
    if (!node->has_markers) return;
    double entered = falls ? -sn_floor(-state->position) - 1 : sn_floor(state->position);
    if (entered != beat) run->rate = clock_rate(animator, index, entered, flow);
    run->goal = falls ? entered : entered + 1;
}

/* Keeps what it reads apart from what the plan depends on. */
SN_INLINE void clock_weigh_apart(sn_animator *animator, sn_flow flow, sn_clock_run *run) {
    uint64_t depends_on = animator->depends_on;
    animator->depends_on = 0;
    animator->leaving = flow.leaving;
    clock_weigh(animator, run->node, flow, run);
    run->reads = animator->depends_on;
    animator->depends_on = depends_on;
}

void sn_clock_plan(sn_animator *animator, uint32_t index, sn_flow flow) {
    animator->node_plans[index].run = animator->plan.run_count;
    sn_clock_run *run = &animator->plan.runs[animator->plan.run_count++];
    run->node = (uint16_t)index;
    run->driver = flow.driver;
    run->given_rate = flow.rate;
    clock_weigh_apart(animator, flow, run);
    if (!animator->graph->nodes[index].only_clips) animator->depends_on |= run->reads;
    if (animator->states[index].flags & SN_FRESH) animator->reusable = false;
}

void sn_clock_renew(sn_animator *animator, sn_clock_run *run) {
    clock_weigh_apart(animator, (sn_flow){.rate = run->given_rate}, run);
}

/* Gives the node at which the way down ends: a clip, a rest, or a machine that is in no end state. */
static const sn_tree_node *clock_descend(const sn_animator *animator, uint32_t index, bool ending) {
    for (;;) {
        const sn_tree_node *node = &animator->graph->nodes[index];
        uint32_t lead = animator->states[index].lead;
        if (node->input_count == 0) return node;
        if (ending && node->type == SN_NODE_MACHINE && node->machine->has_ends && !node->desc->inputs[lead].end)
            return node;
        index = node->inputs[lead];
    }
}

const sn_tree_node *sn_node_lead(const sn_animator *animator, uint32_t index, bool ending) {
    const sn_tree_node *node = clock_descend(animator, index, ending);
    return node->type == SN_NODE_CLIP ? node : NULL;
}

bool sn_node_at_end(const sn_animator *animator, uint32_t index) {
    const sn_tree_node *lead = clock_descend(animator, index, true);
    if (lead->type != SN_NODE_CLIP) return lead->type == SN_NODE_REST;
    const sn_node_state *clock = &animator->states[lead->clock];
    if (clock->flags & SN_FRESH) return false;
    if (lead->clip->loop != SN_LOOP_ONCE) return clock->flags & SN_LAPPED;
    if (lead->clip->duration == 0) return true;
    return clock->flags & SN_BACKWARD ? clock->position <= 0 : clock->position >= lead->clip->beats;
}

static sn_clock_run *clock_run_of(const sn_animator *animator, const sn_tree_node *node) {
    return &animator->plan.runs[animator->node_plans[node->clock].run];
}

double sn_node_watch(sn_animator *animator, uint32_t index, sn_flow flow) {
    const sn_tree_node *lead = sn_node_lead(animator, index, true);
    if (!lead) return INFINITY;
    sn_clock_run *run = clock_run_of(animator, lead);
    animator->depends_on |= run->reads;
    if (run->rate == 0 || animator->drivers[run->driver].left < 0) return INFINITY;
    double end = sn_graph_clip_end(lead->clip, run->position, run->rate < 0);
    double seconds = (end - run->position) / run->rate;
    if (seconds > 0 && (!run->has_goal || seconds <= (run->goal - run->position) / run->rate + SN_INSTANT)) {
        run->goal = end;
        run->has_goal = run->goal_is_end = true;
    }
    return run->driver == flow.driver ? seconds : INFINITY;
}

static bool clock_clips_share_beats(const sn_graph_clip *a, const sn_graph_clip *b) {
    return a->pattern != 0 && a->pattern == b->pattern;
}

void sn_node_sync(sn_animator *animator, uint32_t index, const sn_graph_clip *clip, double position) {
    const sn_tree_node *nodes = animator->graph->nodes;
    double progress = sn_graph_clip_progress(clip, position);
    for (uint32_t i = index; i < nodes[index].end; i++) {
        const sn_graph_clip *own = nodes[i].clip;
        if (nodes[i].clock != (int32_t)i || !own) continue;
        animator->states[i].position =
            clock_clips_share_beats(own, clip) ? position : sn_graph_clip_position(own, progress);
        animator->states[i].flags |= SN_SYNCED;
    }
}

void sn_node_follow(sn_animator *animator, uint32_t follower, uint32_t leader) {
    const sn_tree_node *behind = sn_node_lead(animator, follower, false);
    const sn_tree_node *ahead = sn_node_lead(animator, leader, false);
    if (!behind || !ahead) return;
    sn_clock_run *run = clock_run_of(animator, behind);
    const sn_clock_run *pace = clock_run_of(animator, ahead);
    if (run->driver != pace->driver || !(run->rate * pace->rate > 0)) return;
    bool shared = clock_clips_share_beats(behind->clip, ahead->clip);
    run->rate = shared ? pace->rate : pace->rate * ahead->clip->passes_per_beat * behind->clip->beats;
}
