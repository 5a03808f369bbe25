/* Names and numbers in a recipe that refer to the scene's morphs. */
#include "formats/recipe/recipe.h"

#include "base/sort.h"

typedef struct sn_morph_index {
    sn_table owners; /* by name. A joint often shares its name with a mesh, and then the morphs say which is meant */
    sn_buckets by_node;
    sn_table *by_name; /* for each node */
} sn_morph_index;

static sn_morph_index *create_index(sn_scene *scene, sn_error *error) {
    const sn_model *model = &scene->model;
    sn_arena *arena = sn_scene_arena(scene);
    sn_morph_index *index = sn_arena_alloc(arena, 1, sizeof *index, error);
    uint32_t *nodes = index ? sn_arena_alloc(arena, model->morph_count, sizeof *nodes, error) : NULL;
    if (!nodes || !(index->by_name = sn_arena_alloc(arena, model->node_count, sizeof *index->by_name, error)))
        return NULL;
    for (uint32_t i = 0; i < model->morph_count; i++) {
        int32_t node = model->morphs[i].node;
        nodes[i] = node == SN_NONE ? model->node_count : (uint32_t)node;
        if (node != SN_NONE &&
            !(sn_table_add_name(&index->owners, arena, model->nodes[node].name, node, error) &&
              sn_table_add_name(&index->by_name[node], arena, model->morphs[i].name, (int32_t)i, error)))
            return NULL;
    }
    return sn_sort_into_buckets(arena, nodes, model->morph_count, model->node_count + 1, &index->by_node, error) ? index
                                                                                                                 : NULL;
}

static int32_t morph_by_number(sn_field target, const sn_buckets *by_node, int32_t node) {
    int32_t count = (int32_t)(by_node->starts[node + 1] - by_node->starts[node]);
    if (!target.json && count > 1) sn_field_fail(target, "the node has %d morphs; name one, or give its index", count);
    return (int32_t)by_node->items[by_node->starts[node] + (uint32_t)sn_field_integer(target, 0, count - 1, 0)];
}

int32_t sn_field_morph(sn_field node, sn_field target) {
    sn_recipe *recipe = node.recipe;
    const char *node_name = sn_field_node_name(node);
    if (node_name && !recipe->morphs) recipe->morphs = create_index(recipe->scene, recipe->error);
    if (!node_name || !sn_field_check(node, recipe->morphs)) return SN_NONE;
    int32_t owner = sn_table_find_name(&recipe->morphs->owners, node_name);
    if (owner == SN_NONE) {
        sn_field_fail(node, "'%.200s' has no morphs", node_name);
        return SN_NONE;
    }
    const char *name = json_string_value(target.json);
    if (!name) return morph_by_number(target, &recipe->morphs->by_node, owner);
    int32_t morph = sn_table_find_name(&recipe->morphs->by_name[owner], name);
    if (morph == SN_NONE) morph = sn_skeleton_find_morph(recipe->skeleton, owner, name, recipe->error);
    sn_field_check(target, morph != SN_NONE);
    return morph;
}
