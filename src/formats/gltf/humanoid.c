/* The table of a body's joints: that of VRM 0.x, VRM 1.0 or VRM Animation, or the one that Sinew exports. */
#include "sinew/humanoid.h"
#include "formats/gltf/gltf.h"

#include <stdio.h>
#include <string.h>

static int32_t node_of(gltf_reader *gltf, const gltf_value *value, const char *bone) {
    double node = value_is(value, GLTF_NUMBER) ? value->number : SN_NONE;
    if (node >= 0 && node < gltf_count(gltf, GLTF_NODES)) return (int32_t)node;
    if (node >= 0) sn_scene_warn(gltf->scene, "the humanoid's %s is node %g, which does not exist", bone, node);
    return SN_NONE;
}

/* VRM 0.x has a list of bones, and the others an object. */
static int32_t vrm_node(gltf_reader *gltf, const gltf_value *bones, const char *bone) {
    const gltf_value *entry = sn_gltf_field(bones, bone);
    for (uint32_t i = 0; !entry && i < value_count(bones); i++) {
        const char *name = value_text(sn_gltf_field(value_at(bones, i), "bone"));
        if (name && strcmp(name, bone) == 0) entry = value_at(bones, i);
    }
    return node_of(gltf, sn_gltf_field(entry, "node"), bone);
}

/* `role` ends in a digit, as in "leftThumb1". VRM 1.0 renamed the joints of the thumb. */
static int32_t vrm_finger(gltf_reader *gltf, const gltf_value *bones, const char *role) {
    static const char *const joints[2][3] = {{"Proximal", "Intermediate", "Distal"},
                                             {"Metacarpal", "Proximal", "Distal"}};
    int stem = (int)strlen(role) - 1;
    char bone[32];
    snprintf(bone, sizeof bone, "%.*sMetacarpal", stem, role);
    bool renamed = sn_gltf_field(bones, bone) != NULL;
    snprintf(bone, sizeof bone, "%.*s%s", stem, role, joints[renamed][role[stem] - '1']);
    return vrm_node(gltf, bones, bone);
}

static int32_t vrm_role(gltf_reader *gltf, const gltf_value *bones, int role) {
    static const char *const spine_from_the_top[] = {"upperChest", "chest", "spine"};
    const char *name = sn_role_name(role);
    if (strpbrk(name, "123")) return vrm_finger(gltf, bones, name);
    if (role != SN_ROLE_CHEST) return vrm_node(gltf, bones, name);
    int32_t node = SN_NONE;
    for (size_t i = 0; i < SN_COUNT_OF(spine_from_the_top) && node == SN_NONE; i++)
        node = vrm_node(gltf, bones, spine_from_the_top[i]);
    return node;
}

bool sn_gltf_read_humanoid(gltf_reader *gltf) {
    static const char *const extensions[] = {"VRMC_vrm", "VRMC_vrm_animation", "VRM"};
    const gltf_value *root = &gltf->tree.root;
    const gltf_value *bones = NULL;
    for (size_t i = 0; i < SN_COUNT_OF(extensions) && !bones; i++)
        bones = sn_gltf_field(sn_gltf_field(sn_gltf_extension(root, extensions[i]), "humanoid"), "humanBones");
    const gltf_value *own = sn_gltf_field(sn_gltf_field(root, "extras"), "humanoid");
    if (!bones && !own) return true;

    int32_t *roles = sn_scene_alloc(gltf->scene, SN_ROLE_COUNT, sizeof *roles, gltf->error);
    for (int role = 0; roles && role < SN_ROLE_COUNT; role++) {
        const char *name = sn_role_name(role);
        roles[role] = bones ? vrm_role(gltf, bones, role) : node_of(gltf, sn_gltf_field(own, name), name);
    }
    gltf->scene->model.roles = roles;
    return roles != NULL;
}
