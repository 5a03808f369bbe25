/* Warns when binding by name bends a body out of shape. Two files of one rig often differ in axes or unit, as a
 * character in glTF and its clips in FBX do. */
#include "formats/recipe/assembly.h"

#include "base/algebra.h"
#include "clip/clip.h"
#include "sinew/humanoid.h"

/* Each bone runs from the first role to the second. */
static const int bones[][2] = {
    {SN_ROLE_HIPS, SN_ROLE_UPPER_ARM}, {SN_ROLE_UPPER_LEG, SN_ROLE_LOWER_LEG}, {SN_ROLE_UPPER_ARM, SN_ROLE_LOWER_ARM}};

typedef struct body_shape {
    sn_vec3 bones[SN_COUNT_OF(bones)];
    float stretch; /* of the first, from rest */
} body_shape;

static sn_vec3 bone_in(const sn_pose *pose, const sn_humanoid *body, size_t bone) {
    sn_mat4 start = sn_pose_node_matrix(pose, body->nodes[bones[bone][0]]);
    sn_mat4 end = sn_pose_node_matrix(pose, body->nodes[bones[bone][1]]);
    return vec3_sub(mat4_column(&end, 3), mat4_column(&start, 3));
}

/* At the clip's start. False if the skeleton is no humanoid, or for want of memory, which also fails the recipe. */
static bool measure(sn_field place, const sn_skeleton *skeleton, const sn_clip_desc *desc, body_shape *shape) {
    sn_humanoid body;
    sn_error why;
    if (!sn_humanoid_find(skeleton, &body, &why)) {
        if (why.status == SN_ERROR_MEMORY)
            sn_field_check(place, SN_FAIL(place.recipe->error, why.status, "%s", why.message));
        return false;
    }
    sn_pose *pose = sn_pose_create(skeleton, place.recipe->error);
    if (!sn_field_check(place, pose != NULL)) return false;
    float at_rest = vec3_length(bone_in(pose, &body, 0));
    sn_tracks_sample(desc->tracks, desc->track_count, 0, pose);
    for (size_t i = 0; i < SN_COUNT_OF(bones); i++) shape->bones[i] = bone_in(pose, &body, i);
    shape->stretch = vec3_length(shape->bones[0]) / at_rest;
    sn_pose_destroy(pose);
    return true;
}

void sn_recipe_warn_of_mismatch(sn_field place, const sn_skeleton *from, const sn_clip_desc *source,
                                const sn_clip_desc *bound) {
    const float widest_angle = 1.1F; /* radians: more than a T-pose and an A-pose differ by */
    const float most_stretch = 3;
    const sn_skeleton *own = sn_recipe_skeleton(place);
    body_shape wanted;
    body_shape got;
    if (!own || from == own || source->additive || !measure(place, from, source, &wanted) ||
        !measure(place, own, bound, &got))
        return;
    bool mismatch = got.stretch > most_stretch * wanted.stretch || wanted.stretch > most_stretch * got.stretch;
    for (size_t i = 0; i < SN_COUNT_OF(bones); i++)
        mismatch |= vec3_dot(got.bones[i], wanted.bones[i]) <
                    cosf(widest_angle) * vec3_length(got.bones[i]) * vec3_length(wanted.bones[i]);
    if (mismatch)
        sn_field_warn(place, "the clip's rig has other axes or units than the model's, so binding by name gives "
                             "another pose; add \"retarget\": \"auto\"");
}
