#include "play/graph/animator.h"

/* A seek with no `when` is its input's only source of time. One with a `when` starts its input again and runs it
 * quietly up to the time, so that machines and blend spaces land where playing would have taken them. */
void sn_seek_plan(sn_animator *animator, uint32_t index, sn_flow flow) {
    const sn_tree_node *node = &animator->graph->nodes[index];
    sn_node_state *state = &animator->states[index];
    bool jumps = sn_node_has(node, SN_SET_WHEN);
    double time = dclamp(sn_setting_or(animator, node, SN_SET_TIME, 0), -SN_FARTHEST, SN_FARTHEST);
    if (jumps && flow.decides && sn_node_fires(animator, index)) {
        sn_node_restart(animator, index + 1, true);
        state->position = time;
    }
    double left = jumps ? state->position : time - state->position;
    if (fabs(left) < SN_INSTANT) left = 0;
    if (!jumps || left != 0) {
        bool quiet = jumps || ((state->flags & SN_FRESH) && left != 0);
        flow.rate = 1;
        flow.driver = (uint16_t)animator->driver_count++;
        animator->drivers[flow.driver] = (sn_driver){.left = left, .node = index, .scrubs = !jumps, .quiet = quiet};
    }
    animator->node_plans[index + 1].share = 1;
    sn_plan_node(animator, index + 1, flow);
}
