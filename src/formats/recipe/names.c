/* Names in a recipe that refer to the scene's nodes and clips. */
#include "formats/recipe/assembly.h"

#include "sinew/assemble.h"

const sn_skeleton *sn_recipe_skeleton(sn_field field) {
    sn_recipe *recipe = field.recipe;
    if (!recipe->skeleton && !recipe->failed) recipe->skeleton = sn_scene_skeleton(recipe->scene, recipe->error);
    return sn_field_check(field, recipe->skeleton) ? recipe->skeleton : NULL;
}

void sn_recipe_forget_skeleton(sn_recipe *recipe) {
    sn_skeleton_destroy(recipe->skeleton);
    recipe->skeleton = NULL;
    recipe->morphs = NULL;
}

static int32_t find_node(sn_field field, const char *name) {
    const sn_skeleton *skeleton = name ? sn_recipe_skeleton(field) : NULL;
    if (!skeleton) return SN_NONE;
    int32_t node = sn_skeleton_find_node(skeleton, name, field.recipe->error);
    sn_field_check(field, node != SN_NONE);
    return node;
}

static const char *node_name(sn_field field, int32_t node) {
    return node == SN_NONE ? NULL : field.recipe->scene->model.nodes[node].name;
}

int32_t sn_field_node(sn_field field) { return find_node(field, sn_field_text(field)); }
const char *sn_field_node_name(sn_field field) { return node_name(field, sn_field_node(field)); }

sn_clip_names sn_recipe_index_clips(sn_field place, const sn_scene *scene) {
    sn_recipe *recipe = place.recipe;
    sn_clip_names names = {0};
    for (uint32_t i = 0; i < scene->clip_count && sn_field_ok(place); i++)
        sn_field_check(place,
                       sn_clip_names_add(&names, sn_scene_arena(recipe->scene), scene->clips[i].name, recipe->error));
    return names;
}

int32_t sn_recipe_find_clip(const sn_scene *scene, const sn_clip_names *names, const char *name, sn_error *error) {
    int32_t index = sn_clip_names_find(names, name);
    return index == SN_NONE ? sn_scene_find_clip(scene, name, error) : index;
}

const sn_mask_entry *sn_field_mask(sn_field field, uint32_t *count) {
    *count = 0;
    if (!sn_field_given(field)) return NULL;
    bool weighted = json_is_object(field.json);
    uint32_t given = weighted ? sn_field_member_count(field) : 0;
    if (!weighted) sn_field_texts(field, &given);
    if (!given) sn_field_fail(field, "the mask names no node");
    sn_mask_entry *entries = sn_field_alloc(field, given, sizeof *entries);
    if (!entries) return NULL;
    if (weighted) {
        for (sn_field m = sn_field_first(field); m.key; m = sn_field_next(m))
            entries[m.index] = (sn_mask_entry){node_name(m, find_node(m, m.key)), (float)sn_field_between(m, 0, 1, 1)};
    } else {
        for (uint32_t i = 0; i < given; i++)
            entries[i] = (sn_mask_entry){sn_field_node_name(sn_field_text_at(field, i)), 1};
    }
    if (!sn_field_ok(field)) return NULL;
    *count = given;
    return entries;
}
