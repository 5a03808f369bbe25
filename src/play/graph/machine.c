/* Every state has a weight. A fade takes them all from where they stood toward the new state, so it can be interrupted
 * any number of times. A state that is entered again while it still shows would jump, and inertia hides that. */
#include "play/graph/animator.h"

#define MACHINE_LEAST_WEIGHT 1e-5

/* `progress` is how far the fade has come. */
static double machine_weight(const sn_animator *animator, const sn_twig *twig, uint32_t state, bool current,
                             double progress) {
    return animator->states[twig->inputs[state]].from * (1 - progress) + (current ? progress : 0);
}

void sn_machine_share(sn_animator *animator, uint32_t index, double ahead) {
    const sn_twig *twig = &animator->graph->twigs[index];
    const sn_fader *fader = &animator->faders[twig->fader];
    double progress = sn_fade_weight(fader->in, fader->curve, ahead);
    for (uint32_t i = 0; i < twig->input_count; i++)
        animator->twigs[twig->inputs[i]].share =
            machine_weight(animator, twig, i, i == animator->states[index].lead, progress);
}

SN_COLD static void machine_enter(sn_animator *animator, uint32_t index, uint32_t to, const sn_transition *how,
                                  double fade, sn_flow flow) {
    const sn_twig *twig = &animator->graph->twigs[index];
    sn_fader *fader = &animator->faders[twig->fader];
    uint32_t from = animator->states[index].lead;
    double progress = sn_fade_weight(fader->in, fader->curve, 0);
    for (uint32_t i = 0; i < twig->input_count; i++) {
        double weight = machine_weight(animator, twig, i, i == from, progress);
        animator->states[twig->inputs[i]].from = weight < MACHINE_LEAST_WEIGHT ? 0 : fmin(weight, 1);
    }
    uint32_t entered = twig->inputs[to];
    bool showing = animator->states[entered].from > 0;
    bool syncs = how->at == SN_SWITCH_SYNC;
    const sn_twig *lead = syncs ? sn_twig_lead(animator, twig->inputs[from], false) : NULL;
    double phase = lead ? animator->states[lead->clock].position : 0;
    if (!how->resume) sn_twig_restart(animator, entered, showing);
    if (lead) sn_twig_sync(animator, entered, lead->reel, phase);

    bool jumps = how->inertial || showing;
    if (jumps && flow.shown) animator->absorb = fmax(animator->absorb, fade);
    animator->states[index].lead = to;
    animator->lasts = false;
    fader->in = (sn_fade){0, how->inertial ? 0 : fade};
    fader->curve = how->curve;
    fader->follower = syncs && from != to ? (int32_t)from : SN_NONE;
    fader->wait = 0;
}

/* What a machine waits for, as far as it has looked. */
typedef struct machine_outlook {
    sn_timer *timer;
    bool watches_end;
} machine_outlook;

SN_COLD static bool machine_is_due(sn_animator *animator, uint32_t index, const sn_exit *exit,
                                   machine_outlook *outlook) {
    const sn_twig *twig = &animator->graph->twigs[index];
    bool due = true;
    if (exit->after != SN_NONE) {
        double wait = sn_evaluate(animator, (uint32_t)exit->after) - animator->faders[twig->fader].in.elapsed;
        sn_timer_due(outlook->timer, wait);
        due = wait <= SN_INSTANT;
    }
    if (exit->desc->at != SN_SWITCH_END) return due;
    outlook->watches_end = true;
    return due && sn_twig_at_end(animator, twig->inputs[animator->states[index].lead]);
}

static const sn_exit *machine_pick(sn_animator *animator, uint32_t index, machine_outlook *outlook) {
    const sn_twig *twig = &animator->graph->twigs[index];
    uint32_t state = animator->states[index].lead;
    const sn_exit *best = NULL;
    double best_priority = 0;
    for (int any = 0; any < 2; any++) {
        const sn_exits *exits = &twig->machine->exits[any ? twig->input_count : state];
        for (const sn_exit *exit = exits->items, *end = exit + exits->count; exit < end; exit++) {
            if (exit->when != SN_NONE && !sn_plan_test(animator, (uint32_t)exit->when)) continue;
            if ((any && exit->to == (int32_t)state) || exit->desc->travel_only) continue;
            if (!machine_is_due(animator, index, exit, outlook)) continue;
            double priority = sn_evaluate_or(animator, exit->priority, 0);
            if (!sn_exit_beats(exit, priority, best, best_priority)) continue;
            best = exit;
            best_priority = priority;
        }
    }
    return best;
}

/* The next hop, once the fade of the last has ended. */
SN_COLD static const sn_exit *machine_pick_hop(sn_animator *animator, uint32_t index, machine_outlook *outlook) {
    const sn_twig *twig = &animator->graph->twigs[index];
    sn_fader *fader = &animator->faders[twig->fader];
    const sn_exit *exit = sn_machine_route(animator, twig, animator->states[index].lead, (uint32_t)fader->goal);
    if (!exit) {
        fader->goal = SN_NONE;
        return machine_pick(animator, index, outlook);
    }
    double wait = fader->wait - fader->in.elapsed;
    sn_timer_due(outlook->timer, wait);
    return machine_is_due(animator, index, exit, outlook) && wait <= SN_INSTANT ? exit : NULL;
}

static void machine_jump(sn_animator *animator, uint32_t index, sn_flow flow) {
    static const sn_transition plainly = {0};
    const sn_twig *twig = &animator->graph->twigs[index];
    sn_fader *fader = &animator->faders[twig->fader];
    sn_note_transition(animator, twig, (uint32_t)fader->goal, NULL, false);
    double fade = animator->states[index].flags & SN_FRESH ? 0 : fader->jump; /* its start state has not shown */
    machine_enter(animator, index, (uint32_t)fader->goal, &plainly, fade, flow);
    fader->goal = SN_NONE;
}

/* Fires transitions until none is due or one would lead back to a state of this instant. Gives the triggers used. */
static uint64_t machine_decide(sn_animator *animator, uint32_t index, sn_flow flow, machine_outlook *outlook) {
    const sn_twig *twig = &animator->graph->twigs[index];
    sn_fader *fader = &animator->faders[twig->fader];
    if (fader->goal == (int32_t)animator->states[index].lead) fader->goal = SN_NONE;
    if (fader->goal != SN_NONE && fader->jump >= 0) machine_jump(animator, index, flow);
    uint64_t visited[SN_MAX_GRAPH_INPUTS / 64] = {0};
    uint64_t used = 0;
    for (;;) {
        if (fader->goal != SN_NONE) animator->lasts = false;
        const sn_exit *exit = fader->goal == SN_NONE ? machine_pick(animator, index, outlook)
                                                     : machine_pick_hop(animator, index, outlook);
        if (exit) animator->lasts = false;
        if (!exit || (visited[exit->to / 64] >> exit->to % 64 & 1)) return used;
        uint32_t from = animator->states[index].lead;
        visited[from / 64] |= (uint64_t)1 << from % 64;

        bool travelling = fader->goal != SN_NONE;
        sn_note_transition(animator, twig, (uint32_t)exit->to, exit, travelling);
        double fade = dclamp(sn_evaluate_or(animator, exit->fade, 0), 0, SN_FARTHEST);
        uint64_t triggers =
            travelling || exit->when == SN_NONE ? 0 : sn_raised_triggers(animator, (uint32_t)exit->when);
        sn_set_triggers(animator, triggers, 0);
        used |= triggers;
        machine_enter(animator, index, (uint32_t)exit->to, exit->desc, fade, flow);
        if (fader->goal == exit->to) fader->goal = SN_NONE;
        if (fader->goal != SN_NONE) fader->wait = fade;
        outlook->timer->horizon = INFINITY;
        outlook->watches_end = false;
    }
}

/* States are mixed in their own order, so that the pose is a continuous function of the weights. */
SN_COLD static void machine_plan_fade(sn_animator *animator, uint32_t index, sn_flow flow) {
    const sn_twig *twig = &animator->graph->twigs[index];
    const sn_fader *fader = &animator->faders[twig->fader];
    uint32_t current = animator->states[index].lead;
    sn_machine_share(animator, index, 0);
    double total = 0;
    bool followed = false;
    for (uint32_t i = 0; i < twig->input_count; i++) {
        double weight = animator->twigs[twig->inputs[i]].share;
        if (weight == 0 && i != current) continue;
        sn_flow own = flow;
        if (weight == 0) own.shown = false;
        if (i != current) own.heard = own.decides = false;
        if (i != current) own.leaving = true;
        sn_plan_twig(animator, twig->inputs[i], own);
        if (own.shown && total > 0) sn_plan_step(animator, SN_STEP_MIX, twig, weight / (total + weight));
        total += weight;
        followed |= (int32_t)i == fader->follower;
    }
    if (flow.shown && total == 0) sn_plan_step(animator, SN_STEP_REST, twig, 0); /* only from a doctored save */
    if (followed) sn_twig_follow(animator, twig->inputs[fader->follower], twig->inputs[current]);
}

void sn_machine_plan(sn_animator *animator, uint32_t index, sn_flow flow) {
    const sn_twig *twig = &animator->graph->twigs[index];
    machine_outlook outlook = {.timer = sn_plan_timer(animator, index, flow)};
    uint64_t used = flow.decides ? machine_decide(animator, index, flow, &outlook) : 0;
    uint32_t current = twig->inputs[animator->states[index].lead];
    bool ended = outlook.watches_end && sn_twig_at_end(animator, current);
    sn_timer_fade(outlook.timer, animator->faders[twig->fader].in);
    if (outlook.timer->fading) {
        machine_plan_fade(animator, index, flow);
    } else {
        animator->twigs[current].share = 1;
        sn_plan_twig(animator, current, flow);
    }
    if (outlook.watches_end) {
        sn_twig_watch(animator, current, flow);
        animator->overtaken |= !ended && sn_twig_at_end(animator, current);
    }
    if (!used) return;
    /* Machines beside this one see the triggers that it used, though those within it did not. */
    sn_set_triggers(animator, used, 1);
    animator->spent |= used;
}
