/* Names and numbers in a recipe that refer to the scene's morphs. */
#include "formats/recipe/recipe.h"

typedef struct node_morphs {
    int32_t *items;
    int32_t count;
    sn_table named;
} node_morphs;

typedef struct sn_morph_index {
    sn_table owners; /* by name. A joint often shares its name with a mesh, and then the morphs say which is meant */
    node_morphs *nodes;
} sn_morph_index;

static bool add_morph(sn_morph_index *index, sn_scene *scene, int32_t morph, sn_error *error) {
    const sn_model *model = &scene->model;
    sn_arena *arena = sn_scene_arena(scene);
    int32_t node = model->morphs[morph].node;
    node_morphs *own = &index->nodes[node];
    own->items[own->count++] = morph;
    return sn_table_add_name(&index->owners, arena, model->nodes[node].name, node, error) &&
           sn_table_add_name(&own->named, arena, model->morphs[morph].name, morph, error);
}

static sn_morph_index *create_index(sn_field place) {
    sn_scene *scene = place.recipe->scene;
    const sn_model *model = &scene->model;
    sn_morph_index *index = sn_field_alloc(place, 1, sizeof *index);
    node_morphs *nodes = sn_field_alloc(place, model->node_count, sizeof *nodes);
    int32_t *room = sn_field_alloc(place, model->morph_count, sizeof *room);
    if (!index || !nodes || !room) return NULL;
    index->nodes = nodes;
    for (uint32_t i = 0; i < model->morph_count; i++)
        if (model->morphs[i].node != SN_NONE) nodes[model->morphs[i].node].count++;
    for (node_morphs *own = nodes; own < nodes + model->node_count; own++) {
        own->items = room;
        room += own->count;
        own->count = 0;
    }
    for (int32_t i = 0; i < (int32_t)model->morph_count; i++)
        if (model->morphs[i].node != SN_NONE && !sn_field_check(place, add_morph(index, scene, i, place.recipe->error)))
            return NULL;
    return index;
}

static int32_t morph_by_number(sn_field target, const node_morphs *own) {
    if (!target.json && own->count > 1)
        sn_field_fail(target, "the node has %d morphs; name one, or give its index", own->count);
    return own->items[sn_field_integer(target, 0, own->count - 1, 0)];
}

int32_t sn_field_morph(sn_field node, sn_field target) {
    sn_recipe *recipe = node.recipe;
    const char *node_name = sn_field_node_name(node);
    if (node_name && !recipe->morphs) recipe->morphs = create_index(node);
    if (!node_name || !recipe->morphs) return SN_NONE;
    int32_t owner = sn_table_find_name(&recipe->morphs->owners, node_name);
    if (owner == SN_NONE) {
        sn_field_fail(node, "'%.200s' has no morphs", node_name);
        return SN_NONE;
    }
    const char *name = json_string_value(target.json);
    if (!name) return morph_by_number(target, &recipe->morphs->nodes[owner]);
    int32_t morph = sn_table_find_name(&recipe->morphs->nodes[owner].named, name);
    if (morph == SN_NONE) morph = sn_skeleton_find_morph(recipe->skeleton, owner, name, recipe->error);
    sn_field_check(target, morph != SN_NONE);
    return morph;
}
