/* Measures strips one at a time, and finds the foot that they stand on. */
#include "play/timeline/timeline.h"

#include "rig/names.h"
#include "rig/retarget/names.h"

#include <string.h>

/* A foot counts as higher by the way that it travels in this time. */
#define PROBE_STILLNESS_SECONDS 0.1
#define PROBE_LEAST_SECONDS (1.0 / 30)

/* Of the figure's height. Closer scores are a tie, so that compression does not change the foot. */
#define PROBE_TIE 0.002

static void *probe_take(uint8_t *block, size_t *used, size_t size) {
    void *part = block ? block + *used : NULL;
    *used += sn_align_up(size, SN_CACHE_LINE);
    return part;
}

/* With no block, only measures. */
static size_t probe_carve(uint8_t *block, const sn_skeleton *skeleton) {
    size_t used = 0;
    size_t nodes = skeleton->node_count;
    sn_strip_probe probe = {.skeleton = skeleton};
    probe_take(block, &used, sizeof probe);
    for (size_t i = 0; i < SN_COUNT_OF(probe.poses); i++) {
        void *memory = probe_take(block, &used, sn_pose_size(skeleton));
        if (memory) probe.poses[i] = sn_pose_init(memory, skeleton);
    }
    for (size_t i = 0; i < SN_COUNT_OF(probe.matrices); i++)
        probe.matrices[i] = probe_take(block, &used, nodes * sizeof(sn_mat4));
    probe.scores = probe_take(block, &used, nodes * sizeof(float));
    probe.moving = probe_take(block, &used, nodes);
    probe.channels = probe_take(block, &used, nodes);
    probe.feet = probe_take(block, &used, nodes * sizeof(bool));
    probe.morphs = probe_take(block, &used, skeleton->morph_count * sizeof(bool));
    if (block) memcpy(block, &probe, sizeof probe);
    return used;
}

sn_strip_probe *sn_probe_create(const sn_skeleton *skeleton, sn_error *error) {
    void *block = sn_alloc_raw(sn_skeleton_allocator(skeleton), probe_carve(NULL, skeleton), 1, error);
    if (block) probe_carve(block, skeleton);
    return block;
}

static const sn_pose *probe_pose(sn_strip_probe *probe, sn_strip_at at) {
    sn_strip_apply(at, strip_live(at.track, at.strip)->influence, probe->skeleton->rest, probe->poses[0]);
    return probe->poses[0];
}

sn_place sn_probe_place(sn_strip_probe *probe, sn_strip_at at, int32_t node) {
    return sn_node_place(probe_pose(probe, at), node);
}

void sn_probe_matrices(sn_strip_probe *probe, sn_strip_at at, sn_mat4 *matrices) {
    sn_pose_to_matrices(probe_pose(probe, at), matrices);
}

void sn_probe_mark_moving(sn_strip_probe *probe, const sn_clip *a, const sn_clip *b) {
    const sn_skeleton *skeleton = probe->skeleton;
    sn_clip_coverage(a, probe->moving, probe->morphs);
    sn_clip_coverage(b, probe->channels, probe->morphs);
    for (uint32_t i = 0; i < skeleton->node_count; i++) {
        uint32_t node = skeleton->order[i];
        int32_t parent = skeleton->nodes[node].parent;
        probe->moving[node] |= probe->channels[node] | (parent == SN_NONE ? 0 : probe->moving[parent]);
    }
}

/* `words` are in lower case, and end with NULL. */
static bool probe_name_has(const char *name, const char *const *words) {
    for (; *name; name++) {
        for (const char *const *word = words; *word; word++) {
            size_t i = 0;
            while ((*word)[i] && (name[i] | 0x20) == (*word)[i]) i++;
            if (!(*word)[i]) return true;
        }
    }
    return false;
}

/* Feet are known by their names, or else are the ends of the hierarchy. */
static void probe_find_feet(sn_strip_probe *probe) {
    static const char *const feet[] = {"foot", "toe", "ankle", "heel", "paw", "hoof", NULL};
    static const char *const others[] = {"root", "spawn", "wheel", NULL};
    const sn_skeleton *skeleton = probe->skeleton;
    bool named = false;
    for (uint32_t i = 0; i < skeleton->node_count; i++) {
        const char *name = sn_name_without_prefix(skeleton->nodes[i].name);
        probe->feet[i] =
            probe_name_has(name, feet) && !probe_name_has(name, others) && !sn_joint_name_read(name).helper;
        named |= probe->feet[i];
    }
    probe->feet_known = true;
    if (named) return;
    for (uint32_t i = 0; i < skeleton->node_count; i++) probe->feet[i] = true;
    for (uint32_t i = 0; i < skeleton->node_count; i++)
        if (skeleton->nodes[i].parent != SN_NONE) probe->feet[skeleton->nodes[i].parent] = false;
}

/* Adds each node's height and movement to its score. Gives the figure's height. */
static float probe_score(sn_strip_probe *probe, sn_strip_at at, double seconds) {
    const sn_strip *given = &at.strip->given;
    double ahead = (given->reverse ? -seconds : seconds) * given->speed;
    sn_strip_at later = at;
    later.clip_time = dclamp(at.clip_time + ahead, given->from, given->to);
    if (fabs(later.clip_time - at.clip_time) < fabs(ahead) / 2)
        later.clip_time = dclamp(at.clip_time - ahead, given->from, given->to);
    sn_probe_matrices(probe, at, probe->matrices[0]);
    sn_probe_matrices(probe, later, probe->matrices[1]);
    float lowest = INFINITY;
    float highest = -INFINITY;
    for (uint32_t i = 0; i < probe->skeleton->node_count; i++) {
        sn_vec3 a = mat4_column(&probe->matrices[0][i], 3);
        sn_vec3 b = mat4_column(&probe->matrices[1][i], 3);
        probe->scores[i] += (a.y + b.y) / 2 + vec3_distance(a, b) * (float)(PROBE_STILLNESS_SECONDS / seconds);
        if (a.y < lowest) lowest = a.y;
        if (a.y > highest) highest = a.y;
    }
    return highest - lowest;
}

int32_t sn_probe_planted_foot(sn_strip_probe *probe, sn_strip_at leaving, sn_strip_at arriving, double seconds) {
    uint32_t node_count = probe->skeleton->node_count;
    if (!probe->feet_known) probe_find_feet(probe);
    sn_probe_mark_moving(probe, leaving.strip->given.source, arriving.strip->given.source);
    memset(probe->scores, 0, node_count * sizeof(float));
    seconds = fmax(seconds, PROBE_LEAST_SECONDS);
    probe_score(probe, leaving, seconds);
    double tie = PROBE_TIE * probe_score(probe, arriving, seconds);

    int32_t best = SN_NONE;
    int best_standing = -1; /* a foot that the clips move beats any node that they move, which beats the rest */
    for (uint32_t i = 0; i < node_count; i++) {
        int standing = 2 * (probe->moving[i] != 0) + probe->feet[i];
        if (standing < best_standing) continue;
        if (standing > best_standing || probe->scores[i] < probe->scores[best] - tie) best = (int32_t)i;
        best_standing = standing;
    }
    return best;
}
