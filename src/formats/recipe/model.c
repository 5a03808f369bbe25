/* The sections that make up the model: `model`, `nodes`, `attach` and `remove`. */
#include "formats/recipe/assembly.h"

#include "base/algebra.h"
#include "sinew/assemble.h"

#include <string.h>

/* Each entry costs a pass over the nodes that the earlier ones have left. */
enum { MOST_ATTACH_ENTRIES = 1000 };

static void keep_clips(sn_field list, const sn_recipe_file *file) {
    const sn_scene *model = file->scene;
    sn_scene *scene = list.recipe->scene;
    uint32_t count;
    const char **names = sn_field_texts(list, &count);
    bool *kept = names ? sn_field_alloc(list, model->clip_count, sizeof *kept) : NULL;
    if (!kept) return;
    for (uint32_t i = 0; i < count; i++) {
        int32_t clip = sn_recipe_find_clip(model, &file->clips, names[i], list.recipe->error);
        if (!sn_field_check(sn_field_text_at(list, i), clip != SN_NONE)) return;
        kept[clip] = true;
    }
    scene->clip_count = 0;
    for (uint32_t i = 0; i < model->clip_count; i++)
        if (kept[i]) scene->clips[scene->clip_count++] = model->clips[i];
}

void sn_recipe_model(sn_field section) {
    sn_recipe *recipe = section.recipe;
    sn_field path = sn_field_path_or_keys(&section, SN_WORDS("file", "scale", "clips"));
    if (!path.json) sn_field_need(section, "file");
    sn_field scale = sn_field_get(section, "scale");
    const sn_recipe_file *unscaled = sn_field_file(path, (sn_field){.recipe = recipe});
    recipe->model = sn_field_file(path, scale);
    if (!recipe->model) return;
    if (unscaled->scene->unitless) recipe->unitless_scale = sn_field_positive(scale, 0);
    sn_field_check(path, sn_scene_share(recipe->scene, recipe->model->scene, recipe->error));
    keep_clips(sn_field_get(section, "clips"), recipe->model);
}

static void add_node(sn_field entry) {
    sn_recipe *recipe = entry.recipe;
    sn_field_keys(entry, SN_WORDS("position", "parent"));
    sn_field position = sn_field_get(entry, "position");
    float values[3] = {0};
    sn_field_floats(position, values, 3);
    const sn_skeleton *before = sn_recipe_skeleton(entry);
    if (!before || !position.json) return;
    int32_t known = sn_skeleton_find_node(before, entry.key, NULL);
    if (!entry.key[0])
        sn_field_fail(entry, "a new node needs a name");
    else if (known != SN_NONE && strcmp(recipe->scene->model.nodes[known].name, entry.key) == 0)
        sn_field_fail(position, "the model has a node named '%.200s' already; a position is for new nodes", entry.key);
    else
        sn_field_check(entry,
                       sn_scene_add_empty(recipe->scene, entry.key, vec3_load(values), recipe->error) != SN_NONE);
}

void sn_recipe_nodes(sn_field section) {
    sn_recipe *recipe = section.recipe;
    for (sn_field entry = sn_field_first(section); entry.key; entry = sn_field_next(entry)) add_node(entry);

    /* A parent may be one of the new nodes, wherever that is written. */
    sn_recipe_forget_skeleton(recipe);
    const sn_skeleton *skeleton = sn_recipe_skeleton(section);
    sn_parent_link *links = sn_field_alloc(section, sn_field_member_count(section), sizeof *links);
    uint32_t count = 0;
    for (sn_field entry = sn_field_first(section); entry.key; entry = sn_field_next(entry)) {
        int32_t node = sn_skeleton_find_node(skeleton, entry.key, recipe->error);
        if (node == SN_NONE) sn_error_prefix(recipe->error, "without a 'position' it must be one of the model's nodes");
        sn_field_check(entry, node != SN_NONE);
        int32_t parent = sn_field_node(sn_field_get(entry, "parent"));
        if (parent != SN_NONE) links[count++] = (sn_parent_link){node, parent};
    }
    if (sn_field_ok(section)) sn_field_check(section, sn_scene_set_parents(recipe->scene, links, count, recipe->error));
}

static sn_mat4 read_offset(sn_field entry) {
    float position[3] = {0};
    float degrees[3] = {0};
    sn_field_floats(sn_field_get(entry, "position"), position, 3);
    sn_field_floats(sn_field_get(entry, "euler"), degrees, 3);
    sn_dvec3 radians = dvec3_scale(vec3_widen(vec3_load(degrees)), SN_RADIANS_PER_DEGREE);
    return mat4_from_transform(
        (sn_transform){vec3_load(position), dquat_narrow(dquat_from_euler(radians, SN_EULER_YXZ)), {1, 1, 1}});
}

static void attach_one(sn_field entry) {
    sn_field place = entry;
    sn_field path = sn_field_path_or_keys(&entry, SN_WORDS("file", "scale", "meshes", "node", "position", "euler"));
    if (!path.json) sn_field_need(entry, "file");
    sn_mat4 offset = read_offset(entry);
    sn_attach_desc desc = {.node = sn_field_node_name(sn_field_get(entry, "node")), .offset = &offset};
    sn_field meshes = sn_field_get(entry, "meshes");
    desc.meshes = sn_field_texts(meshes, &desc.mesh_count);
    const sn_recipe_file *from = sn_field_file(path, sn_field_get(entry, "scale"));
    if (!from || (desc.meshes && !desc.mesh_count)) return;
    sn_recipe *recipe = entry.recipe;
    if (!sn_scene_attach(recipe->scene, from->scene, &desc, recipe->error))
        sn_field_check(place, SN_FAIL_AT(recipe->error, "%s", json_string_value(path.json)));

    /* The next entry may hang on what this one added. */
    sn_recipe_forget_skeleton(recipe);
}

void sn_recipe_attach(sn_field section) {
    if (json_is_object(section.json) || json_is_string(section.json)) {
        attach_one(section);
        return;
    }
    if (sn_field_count(section) > MOST_ATTACH_ENTRIES)
        sn_field_fail(section, "there are more than %d entries; one entry can take any number of meshes from its file",
                      MOST_ATTACH_ENTRIES);
    for (uint32_t i = 0; i < sn_field_count(section); i++) attach_one(sn_field_at(section, i));
}

static sn_table index_own_meshes(sn_field place) {
    sn_recipe *recipe = place.recipe;
    const sn_model *model = recipe->model ? &recipe->model->scene->model : NULL;
    sn_table meshes = {0};
    for (uint32_t i = 0; model && i < model->mesh_count && sn_field_ok(place); i++)
        sn_field_check(place, sn_table_add_name(&meshes, sn_scene_arena(recipe->scene),
                                                model->nodes[model->meshes[i].node].name, (int32_t)i, recipe->error));
    return meshes;
}

/* The model's own meshes go before any are attached, so that an attached one may take the name of one of them. */
static void remove_meshes(sn_field section, bool own) {
    sn_recipe *recipe = section.recipe;
    sn_table own_meshes = index_own_meshes(section);
    uint32_t count;
    const char **names = sn_field_texts(section, &count);
    uint32_t chosen = 0;
    for (uint32_t i = 0; i < count; i++)
        if ((sn_table_find_name(&own_meshes, names[i]) != SN_NONE) == own) names[chosen++] = names[i];
    if (chosen) sn_field_check(section, sn_scene_remove_meshes(recipe->scene, names, chosen, recipe->error));
}

void sn_recipe_remove_own(sn_field section) { remove_meshes(section, true); }
void sn_recipe_remove_attached(sn_field section) { remove_meshes(section, false); }
