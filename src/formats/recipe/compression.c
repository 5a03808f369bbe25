/* The `compression` section. */
#include "formats/recipe/recipe.h"

static double read_length(sn_field object, const char *key, double fallback) {
    return sn_field_between(sn_field_get(object, key), 1e-12, 1e12, fallback);
}

void sn_recipe_compression(sn_field section) {
    sn_scene *scene = section.recipe->scene;
    sn_field_keys(section, SN_WORDS("precision", "shell", "nodes"));
    scene->precision = read_length(section, "precision", scene->precision);
    scene->shell = read_length(section, "shell", scene->shell);

    sn_field nodes = sn_field_get(section, "nodes");
    uint32_t count = scene->node_precision_count;
    sn_node_precision *entries = sn_field_alloc(nodes, (size_t)count + sn_field_member_count(nodes), sizeof *entries);
    if (!entries) return;
    for (uint32_t i = 0; i < count; i++) entries[i] = scene->node_precisions[i];
    for (sn_field entry = sn_field_first(nodes); entry.key; entry = sn_field_next(entry)) {
        const sn_skeleton *skeleton = sn_recipe_skeleton(entry);
        if (!skeleton ||
            !sn_field_check(entry, sn_skeleton_find_node(skeleton, entry.key, entry.recipe->error) != SN_NONE))
            return;
        sn_field_keys(entry, SN_WORDS("precision", "shell"));
        entries[count++] = (sn_node_precision){sn_field_key(entry), read_length(entry, "precision", 0),
                                               read_length(entry, "shell", 0)};
    }
    scene->node_precisions = entries;
    scene->node_precision_count = count;
}
