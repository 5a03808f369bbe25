/* The `bends` and `tangents` sections. */
#include "formats/recipe/recipe.h"

#include "bake/bend/bend.h"

static void read_bend(sn_field entry) {
    sn_field_keys(entry, SN_WORDS("mesh", "base", "targets", "weights"));
    sn_bend_desc bend = {.mesh = sn_field_text(sn_field_need(entry, "mesh"))};
    bend.base = sn_field_node_name(sn_field_get(entry, "base"));
    bend.weights = (sn_bend_weights)sn_field_choice(sn_field_get(entry, "weights"), SN_WORDS("uv", "auto"), SN_BEND_UV);
    sn_field targets = sn_field_need(entry, "targets");
    uint32_t count;
    sn_field_texts(targets, &count);
    if (count < 1 || count > SN_COUNT_OF(bend.targets))
        sn_field_fail(targets, "a bend has one or two targets, not %u", (unsigned)count);
    for (uint32_t i = 0; i < count && sn_field_ok(entry); i++)
        bend.targets[i] = sn_field_node_name(sn_field_text_at(targets, i));
    const sn_skeleton *skeleton = sn_recipe_skeleton(entry);
    if (skeleton) sn_field_check(entry, sn_scene_bend_valid(entry.recipe->scene, skeleton, &bend, entry.recipe->error));
}

void sn_recipe_bends(sn_field section) {
    for (uint32_t i = 0; i < sn_field_count(section); i++) read_bend(sn_field_at(section, i));
}

void sn_recipe_tangents(sn_field section) {
    sn_recipe *recipe = section.recipe;
    if (sn_field_bool(section, false))
        sn_field_check(section, sn_scene_add_tangents(recipe->scene, SN_NONE, recipe->error));
}
