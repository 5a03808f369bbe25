#include "motion.h"

#include "rig/rig.h"

float *motion_track(motion *m, int32_t target, sn_channel channel) {
    size_t room = 3 * (size_t)sn_skeleton_node_count(m->skeleton) + sn_skeleton_morph_count(m->skeleton);
    if (!m->clip.tracks) m->clip.tracks = sn_arena_alloc(&m->arena, room, sizeof(sn_track), NULL);
    assert_true(m->clip.track_count < room);
    sn_track *track = (sn_track *)m->clip.tracks + m->clip.track_count++;
    *track = (sn_track){target, channel, m->interpolation, SN_EULER_YXZ, m->key_count, m->times, m->rate, NULL};
    float *values = sn_arena_alloc(&m->arena, m->key_count, sn_track_key_width(track) * sizeof(float), NULL);
    track->values = values;
    return values;
}

void motion_wander(motion *m, int32_t target, sn_channel channel, float reach) {
    float *values = motion_track(m, target, channel);
    const sn_track *track = &m->clip.tracks[m->clip.track_count - 1];
    sn_transform rest = m->clip.additive || channel == SN_CHANNEL_MORPH ? transform_identity()
                                                                        : sn_skeleton_nodes(m->skeleton)[target].rest;
    sn_vec3 speeds = random_vec3(&m->seed, 6);
    sn_vec3 phases = random_vec3(&m->seed, 3);
    size_t width = sn_channel_width(channel);
    size_t stride = sn_track_key_width(track);
    for (uint32_t key = 0; key < m->key_count; key++) {
        sn_vec3 angles = vec3_add(vec3_scale(speeds, (float)sn_track_key_time(track, key)), phases);
        sn_vec3 offset = vec3_scale(
            vec3_add(VEC3(sinf(angles.x), sinf(angles.y), sinf(angles.z)), random_vec3(&m->seed, 0.003F)), reach);
        float *value = values + key * stride + (stride > width ? width : 0);
        if (channel == SN_CHANNEL_ROTATION)
            quat_store(quat_mul(rest.rotation, quat_from_euler(offset, SN_EULER_YXZ)), value);
        else if (channel == SN_CHANNEL_MORPH)
            *value = fmaxf(offset.x, 0);
        else
            vec3_store(channel == SN_CHANNEL_EULER
                           ? offset
                           : vec3_add(channel == SN_CHANNEL_SCALE ? rest.scale : rest.position, offset),
                       value);
    }
}

void motion_dance(motion *m, float reach) {
    for (int32_t node = 0; node < (int32_t)sn_skeleton_node_count(m->skeleton); node++) {
        motion_wander(m, node, SN_CHANNEL_ROTATION, reach);
        if (sn_skeleton_nodes(m->skeleton)[node].parent == SN_NONE) motion_wander(m, node, SN_CHANNEL_POSITION, reach);
    }
}

sn_skeleton *chain_skeleton(uint32_t count, float bone) {
    sn_node *nodes = sn_alloc(NULL, count, sizeof *nodes, NULL);
    for (uint32_t i = 0; i < count; i++)
        nodes[i] = (sn_node){
            i + 1 == count ? "tip" : "link", (int32_t)i - 1, {{i ? bone : 0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}}, SN_NONE};
    sn_skeleton *skeleton = sn_skeleton_create(&(sn_skeleton_desc){.nodes = nodes, .node_count = count}, NULL);
    sn_free(nodes);
    return skeleton;
}

double pose_error(const sn_pose *source, const sn_pose *decoded, double shell, int32_t only) {
    const sn_skeleton *skeleton = sn_pose_skeleton(source);
    sn_dmat4(*matrices)[2] = sn_alloc_raw(NULL, skeleton->node_count, sizeof *matrices, NULL);
    double largest = 0;
    for (uint32_t i = 0; i < skeleton->node_count; i++) {
        int32_t node = skeleton->order[i];
        int32_t parent = skeleton->nodes[node].parent;
        for (size_t side = 0; side < 2; side++) {
            sn_dmat4 local = dmat4_from_transform(transform_widen(sn_pose_transform(side ? decoded : source, node)));
            matrices[node][side] = parent == SN_NONE ? local : dmat4_mul(&matrices[parent][side], &local);
        }
        for (size_t axis = 0; axis < 3 && (only == SN_NONE || only == node); axis++) {
            double point[3] = {0};
            point[axis] = shell / fmax(dvec3_length(dmat4_column(&matrices[node][0], axis)),
                                       0.1 * vec3_length(mat4_column(&skeleton->rest_matrices[node], axis)));
            double error = dvec3_distance(dmat4_point(&matrices[node][0], dvec3_load(point)),
                                          dmat4_point(&matrices[node][1], dvec3_load(point)));
            if (!(error <= largest)) largest = isnan(error) ? INFINITY : error;
        }
    }
    sn_free(matrices);
    return largest;
}

void show(const sn_clip *clip, double seconds, sn_pose *pose) {
    (sn_clip_is_additive(clip) ? sn_pose_clear : sn_pose_reset)(pose);
    sn_clip_sample(clip, seconds, pose);
    if (sn_clip_is_additive(clip)) sn_pose_add(sn_clip_skeleton(clip)->rest, pose, 1, NULL, pose);
}

static double error_at(const sn_clip *source, const sn_clip *clip, double seconds, sn_pose *poses[2]) {
    show(source, seconds, poses[0]);
    show(clip, seconds, poses[1]);
    return pose_error(poses[0], poses[1], SN_DEFAULT_SHELL, SN_NONE);
}

sn_clip *compress_and_check(motion *m) {
    sn_error error = {0};
    sn_clip *source = sn_clip_create(m->skeleton, &m->clip, NULL);
    sn_clip *clip = sn_clip_compress(m->skeleton, &m->clip, NULL, &error);
    assert_string_equal(error.message, "");
    assert_near(sn_clip_duration(clip), sn_clip_duration(source), 0);
    sn_pose *poses[2] = {sn_pose_create(m->skeleton, NULL), sn_pose_create(m->skeleton, NULL)};
    const sn_track *timing = m->clip.tracks;
    double worst = 0;
    for (uint32_t key = 0; key < timing->key_count; key++) {
        double time = sn_track_key_time(timing, key);
        worst = fmax(worst, error_at(source, clip, time, poses));
        double next = key + 1 < timing->key_count ? sn_track_key_time(timing, key + 1) : time + 1;
        for (int probe = 0; probe < 2; probe++)
            assert_near(error_at(source, clip, time + (next - time) * random_between(&m->seed, 0, 1), poses), 0,
                        5 * PRECISION);
    }
    assert_near(worst, 0, PRECISION);
    assert_true(sn_clip_accuracy(clip).error <= PRECISION && worst <= sn_clip_accuracy(clip).error + 0.02 * PRECISION);
    assert_true(sn_clip_size(clip) <= sn_clip_size(source));
    sn_pose_destroy(poses[0]);
    sn_pose_destroy(poses[1]);
    sn_clip_destroy(source);
    sn_arena_free(&m->arena);
    return clip;
}

void assert_same_pose(const sn_pose *a, const sn_pose *b) {
    assert_memory_equal(sn_pose_groups(a), sn_pose_groups(b),
                        a->group_count * sizeof(sn_pose_group) + a->morph_count * sizeof(float));
}
