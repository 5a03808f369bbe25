#include "bake/retarget/retarget.h"
#include "base/text.h"

#include <stdio.h>

const char *sn_node_label(const sn_skeleton *skeleton, int32_t node, char buffer[SN_NODE_LABEL_SIZE]) {
    const char *name = ik_has_node(skeleton, node) ? skeleton->nodes[node].name : "";
    if (*name && *name != '#' && sn_skeleton_find_node(skeleton, name, NULL) == node) return name;
    snprintf(buffer, SN_NODE_LABEL_SIZE, "#%d", node);
    return buffer;
}

static void warn_of_doubts(sn_scene *scene, const char *which, const sn_skeleton *skeleton,
                           const sn_humanoid *humanoid) {
    char list[800] = "";
    size_t length = 0;
    for (int role = 0; role < SN_ROLE_COUNT; role++) {
        char label[SN_NODE_LABEL_SIZE];
        if (humanoid->unsure[role])
            sn_append(list, sizeof list, &length, "%s%s is '%.60s'", length ? ", " : "", sn_role_name(role),
                      sn_node_label(skeleton, humanoid->nodes[role], label));
    }
    if (*list) sn_scene_warn(scene, "retargeting is unsure of joints of %s, and guesses that %s", which, list);
}

static const char *kept_label(sn_scene *scene, const sn_skeleton *skeleton, int32_t node, sn_error *error) {
    char label[SN_NODE_LABEL_SIZE];
    return sn_arena_string(sn_scene_arena(scene), sn_node_label(skeleton, node, label), error);
}

bool sn_retarget_report(sn_scene *scene, const char *clip, const sn_retarget *retarget, const sn_retarget_desc *desc,
                        sn_error *error) {
    const sn_retarget_info *info = &retarget->info;
    if (info->source_humanoid) {
        char source[240];
        snprintf(source, sizeof source, "the source of '%.200s'", clip);
        warn_of_doubts(scene, source, retarget->source, info->source_humanoid);
        warn_of_doubts(scene, "the model", retarget->target, info->target_humanoid);
    }
    if (!desc->face_target && fabsf(info->facing) > (float)SN_PI / 4)
        sn_scene_warn(scene,
                      "clip '%.200s' faces as its source does, %.0f degrees from the model's own way; "
                      "\"face\": \"model\" turns it",
                      clip, fabsf(info->facing) / SN_RADIANS_PER_DEGREE);

    sn_joint_names *pairs = sn_scene_alloc(scene, info->pair_count, sizeof *pairs, error);
    for (uint32_t i = 0; pairs && i < info->pair_count; i++) {
        pairs[i].source = kept_label(scene, retarget->source, info->pairs[i].source, error);
        pairs[i].target = kept_label(scene, retarget->target, info->pairs[i].target, error);
        if (!pairs[i].source || !pairs[i].target) return false;
    }
    sn_retarget_note *notes =
        pairs ? sn_scene_grow(scene, scene->retargets, scene->retarget_count, sizeof *notes, error) : NULL;
    if (!notes) return false;
    notes[scene->retarget_count++] = (sn_retarget_note){clip, pairs, info->pair_count};
    scene->retargets = notes;
    return true;
}
