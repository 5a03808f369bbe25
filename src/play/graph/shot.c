/* One-shots and seeks: the twigs that act as their `when` turns true. */
#include "play/graph/animator.h"

static bool shot_holds(sn_animator *animator, const sn_twig *twig, sn_setting_id id, uint64_t *triggers) {
    if (sn_setting_or(animator, twig, id, 0) == 0) return false;
    *triggers = sn_raised_triggers(animator, sn_twig_program(twig, id));
    return true;
}

/* A trigger counts each time that it is set. */
static bool shot_fires(sn_animator *animator, uint32_t index) {
    const sn_twig *twig = &animator->graph->twigs[index];
    sn_twig_state *state = &animator->states[index];
    uint64_t triggers = 0;
    bool holds = shot_holds(animator, twig, SN_SET_WHEN, &triggers);
    bool fires = holds && (triggers || !(state->flags & SN_HELD));
    state->flags = holds && !triggers ? state->flags | SN_HELD : state->flags & ~(uint32_t)SN_HELD;
    animator->spent |= triggers;
    if (fires) sn_note_shot(animator, twig, SN_SET_WHEN);
    return fires;
}

static double shot_seconds(sn_animator *animator, const sn_twig *twig, sn_setting_id id) {
    return dclamp(sn_setting_or(animator, twig, id, 0), 0, SN_FARTHEST);
}

static double shot_level(const sn_animator *animator, uint32_t index, double ahead) {
    const sn_twig *twig = &animator->graph->twigs[index];
    const sn_fader *fader = &animator->faders[twig->fader];
    uint32_t flags = animator->states[index].flags;
    if (!(flags & SN_PLAYING)) return 0;
    double from = animator->states[twig->inputs[1]].from;
    double level = from + (1 - from) * sn_fade_weight(fader->in, fader->curve, ahead);
    return flags & SN_LEAVING ? level * (1 - sn_fade_weight(fader->out, fader->curve, ahead)) : level;
}

static double shot_weight(sn_animator *animator, uint32_t index, double ahead) {
    const sn_twig *twig = &animator->graph->twigs[index];
    double weight = sn_setting_or(animator, twig, SN_SET_WEIGHT, 1);
    return shot_level(animator, index, ahead) *
           dclamp(weight, twig->adds ? -SN_FASTEST : 0, twig->adds ? SN_FASTEST : 1);
}

void sn_shot_share(sn_animator *animator, uint32_t index, double ahead) {
    const sn_twig *twig = &animator->graph->twigs[index];
    double share = shot_weight(animator, index, ahead) * twig->root_weight;
    animator->twigs[twig->inputs[0]].share = 1 - share;
    animator->twigs[twig->inputs[1]].share = share;
}

static void shot_start(sn_animator *animator, uint32_t index, sn_flow flow) {
    const sn_twig *twig = &animator->graph->twigs[index];
    sn_fader *fader = &animator->faders[twig->fader];
    sn_twig_state *state = &animator->states[index];
    double level = shot_level(animator, index, 0);
    sn_twig_restart(animator, twig->inputs[1], level > 0);
    animator->states[twig->inputs[1]].from = fmin(level, 1);
    fader->in = (sn_fade){0, shot_seconds(animator, twig, SN_SET_FADE_IN)};
    fader->curve = twig->desc->curve;
    state->flags = (state->flags | SN_PLAYING) & ~(uint32_t)SN_LEAVING;
    if (level > 0 && flow.shown) animator->absorb = fmax(animator->absorb, fader->in.duration);
}

static void shot_leave(sn_animator *animator, uint32_t index, double seconds) {
    animator->faders[animator->graph->twigs[index].fader].out = (sn_fade){0, seconds};
    animator->states[index].flags |= SN_LEAVING;
}

static bool shot_stays(const sn_twig_state *state) { return (state->flags & (SN_PLAYING | SN_LEAVING)) == SN_PLAYING; }

static void shot_decide(sn_animator *animator, uint32_t index, sn_flow flow) {
    const sn_twig *twig = &animator->graph->twigs[index];
    sn_twig_state *state = &animator->states[index];
    uint64_t triggers = 0;
    bool aborts = flow.decides && shot_holds(animator, twig, SN_SET_ABORT, &triggers);
    animator->spent |= triggers; /* even with no shot to end, lest it end the next */
    if (flow.decides && shot_fires(animator, index) && !aborts) shot_start(animator, index, flow);
    if (shot_stays(state) && aborts) sn_note_shot(animator, twig, SN_SET_ABORT);
    if (shot_stays(state) && (aborts || sn_twig_at_end(animator, twig->inputs[1])))
        shot_leave(animator, index, shot_seconds(animator, twig, SN_SET_FADE_OUT));
    if ((state->flags & SN_LEAVING) && !sn_fade_runs(animator->faders[twig->fader].out))
        state->flags &= ~(uint32_t)(SN_PLAYING | SN_LEAVING);
}

void sn_shot_plan(sn_animator *animator, uint32_t index, sn_flow flow) {
    const sn_twig *twig = &animator->graph->twigs[index];
    const sn_twig_state *state = &animator->states[index];
    shot_decide(animator, index, flow);
    if (!(state->flags & SN_PLAYING)) {
        animator->twigs[index + 1].share = 1;
        sn_plan_twig(animator, index + 1, flow);
        return;
    }
    const sn_fader *fader = &animator->faders[twig->fader];
    sn_timer *timer = sn_plan_timer(animator, index, flow);
    animator->lasts = false;
    sn_plan_layer(animator, twig, shot_weight(animator, index, 0), shot_level(animator, index, 0) == 0, flow);
    if (shot_stays(state)) {
        /* The fade out ends with the shot, unless that comes too soon for it. */
        double left = sn_twig_watch(animator, twig->inputs[1], flow) * timer->rate;
        double fade = shot_seconds(animator, twig, SN_SET_FADE_OUT);
        if (fade > SN_INSTANT && left <= fade + SN_INSTANT) shot_leave(animator, index, fade);
        sn_timer_due(timer, left - fade);
    }
    sn_timer_fade(timer, fader->in);
    if (state->flags & SN_LEAVING) sn_timer_fade(timer, fader->out);
}

/* A seek with no `when` is its input's only source of time. One with a `when` starts its input again and runs it
 * quietly up to the time, so that machines and blend spaces land where playing would have taken them. */
void sn_seek_plan(sn_animator *animator, uint32_t index, sn_flow flow) {
    const sn_twig *twig = &animator->graph->twigs[index];
    sn_twig_state *state = &animator->states[index];
    bool jumps = sn_twig_has(twig, SN_SET_WHEN);
    double time = dclamp(sn_setting_or(animator, twig, SN_SET_TIME, 0), -SN_FARTHEST, SN_FARTHEST);
    if (jumps && flow.decides && shot_fires(animator, index)) {
        sn_twig_restart(animator, index + 1, true);
        state->position = time;
    }
    double left = jumps ? state->position : time - state->position;
    if (fabs(left) < SN_INSTANT) left = 0;
    if (!jumps || left != 0) {
        bool quiet = jumps || ((state->flags & SN_FRESH) && left != 0);
        flow.rate = 1;
        flow.driver = (uint16_t)animator->driver_count++;
        animator->drivers[flow.driver] = (sn_driver){.left = left, .twig = index, .scrubs = !jumps, .quiet = quiet};
    }
    animator->twigs[index + 1].share = 1;
    sn_plan_twig(animator, index + 1, flow);
}
