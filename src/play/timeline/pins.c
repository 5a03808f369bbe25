/* Each strip's offset: the movement of the whole object that the pins have added up to. */
#include "play/timeline/timeline.h"

static sn_dquat pin_rotation_of(const sn_mat4 *matrix) {
    sn_dmat4 wide = mat4_widen(matrix);
    return dtransform_from_mat4(&wide).rotation;
}

sn_place sn_node_place(const sn_pose *pose, int32_t node) {
    sn_mat4 matrix = sn_pose_node_matrix(pose, node);
    sn_dquat rest = pin_rotation_of(&pose->skeleton->rest_matrices[node]);
    return (sn_place){vec3_widen(mat4_column(&matrix, 3)), dquat_mul(pin_rotation_of(&matrix), dquat_conjugate(rest))};
}

sn_place sn_place_movement(const sn_place *from, const sn_place *to, sn_match match) {
    sn_place movement = place_identity();
    if (match == SN_MATCH_FULL) movement.rotation = dquat_mul(to->rotation, dquat_conjugate(from->rotation));
    if (match == SN_MATCH_HEADING)
        movement.rotation = place_yaw(dquat_heading(to->rotation) - dquat_heading(from->rotation));
    movement.position = dvec3_sub(to->position, dquat_rotate(movement.rotation, from->position));
    if (match == SN_MATCH_FLOOR || match == SN_MATCH_HEADING) movement.position.y = 0;
    return movement;
}

sn_place sn_handover_movement(const sn_handover *handover, const sn_place *offset, sn_match match) {
    sn_place from = place_mul(offset, &handover->arriving);
    sn_place to = place_mul(offset, &handover->leaving);
    return sn_place_movement(&from, &to, match);
}

/* Rounding must not build up into a scale over thousands of products. */
static sn_place pin_chain(const sn_place *a, const sn_place *b) {
    sn_place product = place_mul(a, b);
    product.rotation = dquat_normalize(product.rotation);
    return product;
}

sn_place sn_strip_offset(const sn_laid_track *track, const sn_laid_strip *strip, uint32_t pass) {
    sn_place offset = strip_live(track, strip)->offset;
    if (!pass || !strip->given.pin) return offset;
    for (sn_place power = strip->step;; power = pin_chain(&power, &power)) {
        if (pass & 1) offset = pin_chain(&power, &offset);
        pass >>= 1;
        if (!pass) return offset;
    }
}

/* Gives the node that it measured. */
static int32_t pin_measure(sn_strip_probe *probe, sn_strip_at leaving, const sn_laid_strip *strip, double seconds,
                           sn_handover *handover) {
    sn_strip_at arriving = {leaving.track, strip, strip_first_time(&strip->given)};
    int32_t node = strip->auto_pin ? sn_probe_planted_foot(probe, leaving, arriving, seconds) : strip->node;
    handover->leaving = sn_probe_place(probe, leaving, node);
    handover->arriving = sn_probe_place(probe, arriving, node);
    return node;
}

static void pin_to_previous(const sn_laid_track *track, sn_laid_strip *strip, double clip_time, sn_strip_probe *probe) {
    const double same = 1e-9;
    const sn_laid_strip *before = strip - 1;
    double overlap = strip_overlap(before, strip);
    if (strip->met_revision != before->revision || fabs(strip->met_at - clip_time) > same ||
        fabs(strip->met_for - overlap) > same) {
        strip->node = pin_measure(probe, (sn_strip_at){track, before, clip_time}, strip, overlap, &strip->entry);
        strip->met_revision = before->revision;
        strip->met_at = clip_time;
        strip->met_for = overlap;
    }
    sn_place *offset = &strip_live(track, strip)->offset;
    sn_place movement = sn_handover_movement(&strip->entry, offset, strip->given.match);
    *offset = pin_chain(&movement, offset);
}

static void pin_to_itself(const sn_laid_track *track, sn_laid_strip *strip, sn_strip_probe *probe) {
    const sn_strip *given = &strip->given;
    if (!strip->loop_known) {
        sn_strip_at leaving = {track, strip, given->reverse ? given->from : given->to};
        strip->loop_node = pin_measure(probe, leaving, strip, 0, &strip->loop);
        strip->loop_known = true;
    }
    strip->step = sn_handover_movement(&strip->loop, &strip_live(track, strip)->offset, given->match);
}

void sn_strips_pin(sn_laid_track *track, uint32_t first, sn_strip_probe *probe) {
    for (uint32_t i = first; i < track->count; i++) {
        sn_laid_strip *strip = &track->strips[i];
        bool pinned = strip->given.pin != NULL;
        bool repeats = strip->given.repeat > 1;
        if (i == 0) {
            track->live[i].offset = place_identity();
            strip->any_pinned = pinned && repeats;
        } else {
            sn_strip_moment moment = strip_moment(track, strip - 1, strip->given.start);
            track->live[i].offset = sn_strip_offset(track, strip - 1, moment.pass);
            strip->any_pinned = pinned || strip[-1].any_pinned;
            if (pinned) pin_to_previous(track, strip, moment.clip_time, probe);
        }
        if (pinned && (repeats || i == 0)) pin_to_itself(track, strip, probe);
        if (pinned && i == 0) {
            strip->node = strip->loop_node;
            strip->met_revision = 0;
        }
        /* A pinned repeat of the strip before may wrap during the fade. */
        const sn_laid_strip *steady = !pinned && i > 0 && strip[-1].given.repeat > 1 ? strip - 1 : strip;
        track->live[i].steady_node = steady->any_pinned ? steady->node : SN_NONE;
        track->live[i].steady_match = steady->given.match;
    }
    track->pinned = track->count && track->strips[track->count - 1].any_pinned;
}
