/* The `retarget` and `mirror` keys of a clip. */
#include "formats/recipe/recipe.h"

#include "base/lookup.h"
#include "sinew/scene_retarget.h"

#include <string.h>

/* A node by name, or "#12" by index. */
static int32_t node_of(sn_field place, const sn_skeleton *skeleton, const char *label, const char *which) {
    if (!label || !sn_field_ok(place)) return SN_NONE;
    sn_error *error = place.recipe->error;
    unsigned long index;
    if (sn_label_index(label, &index)) {
        if (index < sn_skeleton_node_count(skeleton)) return (int32_t)index;
        sn_field_fail(place, "the %s has only %u nodes", which, sn_skeleton_node_count(skeleton));
        return SN_NONE;
    }
    int32_t node = sn_skeleton_find_node(skeleton, label, error);
    if (node == SN_NONE) sn_field_check(place, SN_FAIL_AT(error, "in the %s", which));
    return node;
}

static uint32_t read_map(sn_field map, const sn_skeleton *source, const sn_skeleton *target, sn_joint_pair *pairs) {
    uint32_t count = 0;
    for (sn_field member = sn_field_first(map); member.key; member = sn_field_next(member)) {
        int32_t from = node_of(member, source, member.key, "source");
        uint32_t sharers;
        const char **names = sn_field_texts(member, &sharers);
        if (count + sharers > SN_MAX_RETARGET_PAIRS) sn_field_fail(map, "more than %d pairs", SN_MAX_RETARGET_PAIRS);
        for (uint32_t i = 0; i < sharers && sn_field_ok(map); i++)
            pairs[count++] = (sn_joint_pair){from, node_of(sn_field_text_at(member, i), target, names[i], "model")};
    }
    if (sn_field_given(map) && !count) sn_field_fail(map, "the map pairs no joints");
    return count;
}

static int role_of(sn_field member) {
    sn_nearest nearest = {.wanted = member.key};
    for (int role = 0; role < SN_ROLE_COUNT; role++) {
        if (strcmp(sn_role_name(role), member.key) == 0) return role;
        sn_nearest_offer(&nearest, sn_role_name(role));
    }
    sn_field_check(member, sn_nearest_fail(&nearest, "role", member.recipe->error));
    return SN_NONE;
}

/* The roles that are found, overruled by those that are given. */
static const sn_humanoid *read_roles(sn_field roles, const sn_skeleton *skeleton, const char *which,
                                     sn_humanoid *humanoid) {
    if (!sn_field_given(roles)) return NULL;
    sn_error *error = roles.recipe->error;
    sn_error why;
    if (!sn_humanoid_find(skeleton, humanoid, &why) && why.status == SN_ERROR_MEMORY)
        sn_field_check(roles, SN_FAIL(error, why.status, "%s", why.message));
    bool given[SN_ROLE_COUNT] = {0};
    for (sn_field member = sn_field_first(roles); member.key; member = sn_field_next(member)) {
        int role = role_of(member);
        int32_t node = node_of(member, skeleton, sn_field_text(member), which);
        if (!sn_field_ok(roles) || role == SN_NONE) return NULL;
        for (int other = 0; other < SN_ROLE_COUNT; other++) {
            if (other != role && (given[other] || humanoid->nodes[other] != node)) continue;
            humanoid->nodes[other] = other == role ? node : SN_NONE;
            humanoid->unsure[other] = false;
        }
        given[role] = true;
    }
    return humanoid;
}

static void read_settings(sn_field settings, sn_retarget_desc *desc) {
    static const sn_vec3 ups[] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {-1, 0, 0}, {0, -1, 0}, {0, 0, -1}};
    desc->up = ups[sn_field_choice(sn_field_get(settings, "up"), SN_WORDS("auto", "x", "y", "z", "-x", "-y", "-z"), 0)];
    desc->has_floor = sn_field_given(sn_field_get(settings, "floor"));
    desc->floor = (float)sn_field_number(sn_field_get(settings, "floor"), 0);
    desc->face_target = sn_field_choice(sn_field_get(settings, "face"), SN_WORDS("source", "model"), 0) == 1;
    desc->free_feet = !sn_field_bool(sn_field_get(settings, "plant_feet"), true);
}

static void retarget_from(sn_field field, const sn_skeleton *source, sn_clip_desc *clip) {
    sn_recipe *recipe = field.recipe;
    const sn_skeleton *target = sn_recipe_skeleton(field);
    sn_joint_pair pairs[SN_MAX_RETARGET_PAIRS];
    sn_humanoid humanoids[2];
    sn_retarget_desc desc = {.pairs = pairs};
    if (json_is_string(field.json)) {
        sn_field_choice(field, SN_WORDS("auto"), 0);
    } else if (!json_is_true(field.json) &&
               sn_field_keys(field, SN_WORDS("map", "source", "model", "up", "floor", "face", "plant_feet"))) {
        desc.pair_count = read_map(sn_field_get(field, "map"), source, target, pairs);
        desc.source_humanoid = read_roles(sn_field_get(field, "source"), source, "source", &humanoids[0]);
        desc.target_humanoid = read_roles(sn_field_get(field, "model"), target, "model", &humanoids[1]);
        read_settings(field, &desc);
    }
    if (!sn_field_ok(field)) return;
    sn_clip *playable = sn_clip_create(source, clip, recipe->error);
    sn_field_check(field, playable && sn_scene_retarget_clip(recipe->scene, playable, &desc, clip, recipe->error));
    sn_clip_destroy(playable);
}

bool sn_recipe_retarget(sn_field field, const sn_scene *from, sn_clip_desc *clip) {
    if (!sn_field_given(field) || json_is_false(field.json)) return false;
    sn_skeleton *source = sn_scene_skeleton(from, field.recipe->error);
    if (sn_field_check(field, source != NULL)) retarget_from(field, source, clip);
    sn_skeleton_destroy(source);
    return true;
}

void sn_recipe_mirror(sn_field field, sn_clip_desc *clip) {
    if (sn_field_bool(field, false))
        sn_field_check(field, sn_scene_mirror_clip(field.recipe->scene, clip, field.recipe->error));
}
