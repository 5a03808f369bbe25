/* Clocks: how fast they run, where they start and when they end. */
#include "play/graph/animator.h"

void sn_twig_restart(sn_animator *animator, uint32_t index, bool showing) {
    const sn_twig *twigs = animator->graph->twigs;
    double weight = animator->states[index].from;
    for (uint32_t i = index; i < twigs[index].end; i++) {
        const sn_twig *twig = &twigs[i];
        if (showing && twig->type == SN_NODE_SPRING) continue;
        uint32_t lead = twig->type == SN_NODE_MACHINE ? (uint32_t)twig->machine->start : 0;
        animator->states[i] = (sn_twig_state){.lead = lead, .flags = SN_FRESH};
        if (twig->fader == SN_NONE) continue;
        sn_fader *fader = &animator->faders[twig->fader];
        *fader = (sn_fader){.goal = fader->goal, .jump = fader->jump, .follower = SN_NONE};
    }
    animator->states[index].from = weight;
}

SN_COLD static void clock_choose_on_line(sn_animator *animator, const sn_twig *twig, double value, sn_choice *choice) {
    double low = -INFINITY;
    double high = INFINITY;
    uint32_t below = 0;
    uint32_t above = 0;
    for (uint32_t i = 0; i < twig->input_count; i++) {
        double at = sn_evaluate(animator, twig->first_point + i);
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
static double clock_value(sn_animator *animator, uint32_t program, bool keeps, float *kept) {
    if (keeps) return *kept;
    double value = sn_evaluate(animator, program);
    *kept = (float)dclamp(value, -FLT_MAX, FLT_MAX);
    return value;
}

static void clock_choose(sn_animator *animator, uint32_t index) {
    const sn_twig *twig = &animator->graph->twigs[index];
    sn_twig_plan *plan = &animator->twigs[index];
    if (twig->type == SN_NODE_BLEND) {
        sn_choice_between(&plan->choice, 0, 1, dclamp(sn_setting_or(animator, twig, SN_SET_WEIGHT, 1), 0, 1));
        return;
    }
    sn_twig_state *state = &animator->states[index];
    bool keeps = animator->leaving && (state->flags & SN_WEIGHED);
    state->flags |= SN_WEIGHED;
    uint32_t program = sn_twig_program(twig, twig->type == SN_NODE_BLEND_1D ? SN_SET_VALUE : SN_SET_VALUE_2D);
    double x = clock_value(animator, program, keeps, &state->value[0]);
    if (twig->type == SN_NODE_BLEND_1D) {
        clock_choose_on_line(animator, twig, x, &plan->choice);
        return;
    }
    sn_point point = {x, clock_value(animator, program + 1, keeps, &state->value[1])};
    sn_plane_choose(twig->plane, point, &plan->triangle, &plan->choice);
}

static double clock_any_pace(sn_animator *animator, uint32_t index, double beat);

/* The seconds that a beat takes: below 0 if the twig runs backward, and 0 if it stands still or keeps its own time. */
SN_INLINE double clock_pace(sn_animator *animator, uint32_t index, double beat) {
    const sn_twig *twig = &animator->graph->twigs[index];
    bool plain = twig->type == SN_NODE_CLIP && !sn_twig_has(twig, SN_SET_SPEED);
    return plain ? sn_reel_pace(twig->reel, beat) : clock_any_pace(animator, index, beat);
}

/* The weighted mean over the inputs that take any time, in the direction of the heaviest of them. */
static double clock_mean_pace(sn_animator *animator, uint32_t index, double beat) {
    const sn_twig *twig = &animator->graph->twigs[index];
    sn_choice *choice = &animator->twigs[index].choice;
    clock_choose(animator, index);
    double sum = 0;
    double total = 0;
    double heaviest = 0;
    double direction = 1;
    uint32_t lead = choice->inputs[0];
    for (uint32_t i = 0; i < choice->count; i++) {
        double pace = clock_pace(animator, twig->inputs[choice->inputs[i]], beat);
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
    const sn_twig *twig = &animator->graph->twigs[index];
    double pace = 0;
    if (twig->type == SN_NODE_CLIP)
        pace = sn_reel_pace(twig->reel, beat);
    else if (sn_node_is_space(twig->type) || (twig->type == SN_NODE_BLEND && !twig->mask))
        pace = clock_mean_pace(animator, index, beat);
    else if (twig->input_count > 0 && animator->graph->twigs[index + 1].clock == twig->clock)
        pace = clock_pace(animator, index + 1, beat);
    if (!sn_twig_has(twig, SN_SET_SPEED)) return pace;
    double speed = sn_setting_or(animator, twig, SN_SET_SPEED, 1);
    return speed == 0 ? 0 : dclamp(pace / speed, -1e100, 1e100);
}

SN_INLINE double clock_rate(sn_animator *animator, uint32_t index, double beat, sn_flow flow) {
    double pace = clock_pace(animator, index, beat);
    return pace == 0 ? 0 : dclamp(flow.rate / pace, -SN_FASTEST, SN_FASTEST);
}

SN_COLD static double clock_start(const sn_animator *animator, uint32_t index, bool backward) {
    const sn_twig *twig = &animator->graph->twigs[index];
    if (twig->finite) return backward ? twig->reel->beats : 0;
    const sn_twig *lead = twig->marked ? sn_twig_lead(animator, index, false) : NULL;
    return lead && lead->clock == (int32_t)index ? sn_reel_position(lead->reel, 0) : 0;
}

static void clock_weigh(sn_animator *animator, uint32_t index, sn_flow flow, sn_run *run) {
    const sn_twig *twig = &animator->graph->twigs[index];
    const sn_driver *driver = &animator->drivers[flow.driver];
    sn_twig_state *state = &animator->states[index];
    double beat = twig->marked ? sn_floor(state->position) : 0;
    double rate = clock_rate(animator, index, beat, flow);
    if ((state->flags & (SN_FRESH | SN_PLACED)) == SN_FRESH) state->position = clock_start(animator, index, rate < 0);
    if (rate != 0) state->flags = rate < 0 ? state->flags | SN_BACKWARD : state->flags & ~(uint32_t)SN_BACKWARD;

    bool falls = (rate < 0) != (driver->left < 0);
    if (twig->finite && !driver->scrubs && rate != 0 && driver->left != 0)
        state->position = falls ? fmin(state->position, twig->reel->beats) : fmax(state->position, 0);

    run->position = state->position;
    run->rate = rate;
    run->has_goal = twig->marked;
    run->goal_is_end = false;
    if (!twig->marked) return;
    double entered = falls ? -sn_floor(-state->position) - 1 : sn_floor(state->position);
    if (entered != beat) run->rate = clock_rate(animator, index, entered, flow);
    run->goal = falls ? entered : entered + 1;
}

/* Keeps what it reads apart from what the plan is pinned to. */
static void clock_weigh_apart(sn_animator *animator, sn_flow flow, sn_run *run) {
    uint64_t pinned = animator->pinned;
    animator->pinned = 0;
    animator->leaving = flow.leaving;
    clock_weigh(animator, run->twig, flow, run);
    run->reads = animator->pinned;
    animator->pinned = pinned;
}

void sn_clock_plan(sn_animator *animator, uint32_t index, sn_flow flow) {
    animator->twigs[index].run = animator->plan.run_count;
    sn_run *run = &animator->plan.runs[animator->plan.run_count++];
    run->twig = (uint16_t)index;
    run->driver = flow.driver;
    run->given_rate = flow.rate;
    clock_weigh_apart(animator, flow, run);
    if (!animator->graph->twigs[index].flat) animator->pinned |= run->reads;
    if (animator->states[index].flags & SN_FRESH) animator->lasts = false;
}

void sn_clock_renew(sn_animator *animator, sn_run *run) {
    clock_weigh_apart(animator, (sn_flow){.rate = run->given_rate}, run);
}

/* Gives the twig at which the way down ends: a clip, a rest, or a machine that is in no end state. */
static const sn_twig *twig_descend(const sn_animator *animator, uint32_t index, bool ending) {
    for (;;) {
        const sn_twig *twig = &animator->graph->twigs[index];
        uint32_t lead = animator->states[index].lead;
        if (twig->input_count == 0) return twig;
        if (ending && twig->type == SN_NODE_MACHINE && twig->machine->has_ends && !twig->desc->inputs[lead].end)
            return twig;
        index = twig->inputs[lead];
    }
}

const sn_twig *sn_twig_lead(const sn_animator *animator, uint32_t index, bool ending) {
    const sn_twig *twig = twig_descend(animator, index, ending);
    return twig->type == SN_NODE_CLIP ? twig : NULL;
}

bool sn_twig_at_end(const sn_animator *animator, uint32_t index) {
    const sn_twig *lead = twig_descend(animator, index, true);
    if (lead->type != SN_NODE_CLIP) return lead->type == SN_NODE_REST;
    const sn_twig_state *clock = &animator->states[lead->clock];
    if (clock->flags & SN_FRESH) return false;
    if (lead->reel->loop != SN_LOOP_ONCE) return clock->flags & SN_LAPPED;
    if (lead->reel->duration == 0) return true;
    return clock->flags & SN_BACKWARD ? clock->position <= 0 : clock->position >= lead->reel->beats;
}

static sn_run *twig_run(const sn_animator *animator, const sn_twig *clip) {
    return &animator->plan.runs[animator->twigs[clip->clock].run];
}

double sn_twig_watch(sn_animator *animator, uint32_t index, sn_flow flow) {
    const sn_twig *lead = sn_twig_lead(animator, index, true);
    if (!lead) return INFINITY;
    sn_run *run = twig_run(animator, lead);
    animator->pinned |= run->reads;
    if (run->rate == 0 || animator->drivers[run->driver].left < 0) return INFINITY;
    double end = sn_reel_end(lead->reel, run->position, run->rate < 0);
    double seconds = (end - run->position) / run->rate;
    if (seconds > 0 && (!run->has_goal || seconds <= (run->goal - run->position) / run->rate + SN_INSTANT)) {
        run->goal = end;
        run->has_goal = run->goal_is_end = true;
    }
    return run->driver == flow.driver ? seconds : INFINITY;
}

static bool reels_share_beats(const sn_reel *a, const sn_reel *b) {
    return a->pattern != 0 && a->pattern == b->pattern;
}

void sn_twig_sync(sn_animator *animator, uint32_t index, const sn_reel *reel, double position) {
    const sn_twig *twigs = animator->graph->twigs;
    double progress = sn_reel_progress(reel, position);
    for (uint32_t i = index; i < twigs[index].end; i++) {
        const sn_reel *own = twigs[i].reel;
        if (twigs[i].clock != (int32_t)i || !own) continue;
        animator->states[i].position = reels_share_beats(own, reel) ? position : sn_reel_position(own, progress);
        animator->states[i].flags |= SN_PLACED;
    }
}

void sn_twig_follow(sn_animator *animator, uint32_t follower, uint32_t leader) {
    const sn_twig *behind = sn_twig_lead(animator, follower, false);
    const sn_twig *ahead = sn_twig_lead(animator, leader, false);
    if (!behind || !ahead) return;
    sn_run *run = twig_run(animator, behind);
    const sn_run *pace = twig_run(animator, ahead);
    if (run->driver != pace->driver || !(run->rate * pace->rate > 0)) return;
    bool shared = reels_share_beats(behind->reel, ahead->reel);
    run->rate = shared ? pace->rate : pace->rate * ahead->reel->passes_per_beat * behind->reel->beats;
}
