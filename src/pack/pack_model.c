/* The model's records in a pack. */
#include "pack/pack.h"
#include "sinew/humanoid.h"

/* A flag, then the array if there is one. */
static void archive_optional_floats(sn_archive *archive, const float **floats, uint64_t count) {
    bool present = *floats != NULL;
    sn_archive_bool(archive, &present);
    if (present) SN_ARCHIVE_BLOCK(archive, *floats, count);
}

static void archive_node(sn_archive *archive, sn_node *node) {
    sn_archive_name(archive, &node->name);
    sn_archive_index(archive, &node->parent);
    sn_archive_index(archive, &node->source_index);
    sn_archive_floats(archive, (float *)&node->rest, sizeof node->rest / sizeof(float));
}

static void archive_morph(sn_archive *archive, sn_morph *morph) {
    sn_archive_name(archive, &morph->name);
    sn_archive_index(archive, &morph->node);
    sn_archive_floats(archive, &morph->rest, 1);
}

static void archive_skin(sn_archive *archive, sn_skin *skin) {
    sn_archive_name(archive, &skin->name);
    SN_ARCHIVE_ENUM(archive, skin->skinning, SN_SKINNING_DUAL_QUATERNION);
    sn_archive_u32(archive, &skin->joint_count);
    SN_ARCHIVE_BLOCK(archive, skin->joints, skin->joint_count);
    SN_ARCHIVE_BLOCK(archive, skin->inverse_binds, skin->joint_count);
}

static void archive_morph_target(sn_archive *archive, sn_morph_target *target) {
    sn_archive_u32(archive, &target->count);
    uint64_t floats = (uint64_t)target->count * 3;
    SN_ARCHIVE_BLOCK(archive, target->vertices, target->count);
    SN_ARCHIVE_BLOCK(archive, target->positions, floats);
    archive_optional_floats(archive, &target->normals, floats);
    archive_optional_floats(archive, &target->tangents, floats);
}

static void archive_source_order(sn_archive *archive, sn_geometry *geometry) {
    bool present = geometry->source_to_vertex != NULL;
    sn_archive_bool(archive, &present);
    if (!present) return;
    SN_ARCHIVE_BLOCK(archive, geometry->source_to_vertex, geometry->vertex_count);
    for (uint32_t i = 0; archive->reading && !archive->failed && i < geometry->vertex_count; i++)
        if (geometry->source_to_vertex[i] >= geometry->vertex_count)
            sn_archive_refuse(archive, "a vertex does not exist");
}

static void archive_geometry(sn_archive *archive, sn_geometry *geometry) {
    SN_ARCHIVE_ENUM(archive, geometry->topology, SN_POINTS);
    sn_archive_u32(archive, &geometry->index_count);
    SN_ARCHIVE_ENUM(archive, geometry->vertex_count, SN_MAX_VERTICES);
    SN_ARCHIVE_ENUM(archive, geometry->uv_set_count, SN_MAX_UV_SETS);
    SN_ARCHIVE_ENUM(archive, geometry->influence_count, SN_MAX_INFLUENCES);
    uint64_t vertices = geometry->vertex_count;
    SN_ARCHIVE_BLOCK(archive, geometry->indices, geometry->index_count);
    SN_ARCHIVE_BLOCK(archive, geometry->positions, vertices * 3);
    archive_optional_floats(archive, &geometry->normals, vertices * 3);
    archive_optional_floats(archive, &geometry->tangents, vertices * 4);
    archive_optional_floats(archive, &geometry->colors, vertices * 4);
    SN_ARCHIVE_BLOCK(archive, geometry->uvs, vertices * 2 * geometry->uv_set_count);
    SN_ARCHIVE_BLOCK(archive, geometry->joints, vertices * geometry->influence_count);
    SN_ARCHIVE_BLOCK(archive, geometry->weights, vertices * geometry->influence_count);
    SN_ARCHIVE_LIST(archive, sn_morph_target, geometry->morphs, geometry->morph_count, archive_morph_target);
    archive_source_order(archive, geometry);
}

static void archive_mesh(sn_archive *archive, sn_mesh *mesh) {
    sn_archive_index(archive, &mesh->node);
    sn_archive_u32(archive, &mesh->primitive);
    sn_archive_index(archive, &mesh->geometry);
    sn_archive_index(archive, &mesh->skin);
    sn_archive_index(archive, &mesh->material);
    sn_archive_index(archive, &mesh->first_morph);
}

static void archive_material(sn_archive *archive, sn_material *material) {
    sn_archive_name(archive, &material->name);
    sn_archive_floats(archive, material->color, 4);
    sn_archive_index(archive, &material->texture);
    sn_archive_u32(archive, &material->uv_set);
    for (size_t i = 0; i < 2; i++) SN_ARCHIVE_ENUM(archive, material->wrap[i], SN_WRAP_MIRROR);
    SN_ARCHIVE_ENUM(archive, material->alpha, SN_ALPHA_BLEND);
    sn_archive_floats(archive, &material->alpha_cutoff, 1);
    sn_archive_bool(archive, &material->double_sided);
}

static void archive_texture(sn_archive *archive, sn_texture *texture) {
    sn_archive_name(archive, &texture->name);
    sn_archive_u32(archive, &texture->size);
    SN_ARCHIVE_BLOCK(archive, texture->data, texture->size);
}

void sn_archive_model(sn_archive *archive, sn_model *model) {
    SN_ARCHIVE_LIST(archive, sn_node, model->nodes, model->node_count, archive_node);
    SN_ARCHIVE_LIST(archive, sn_morph, model->morphs, model->morph_count, archive_morph);
    SN_ARCHIVE_LIST(archive, sn_skin, model->skins, model->skin_count, archive_skin);
    SN_ARCHIVE_LIST(archive, sn_geometry, model->geometries, model->geometry_count, archive_geometry);
    SN_ARCHIVE_LIST(archive, sn_mesh, model->meshes, model->mesh_count, archive_mesh);
    SN_ARCHIVE_LIST(archive, sn_material, model->materials, model->material_count, archive_material);
    SN_ARCHIVE_LIST(archive, sn_texture, model->textures, model->texture_count, archive_texture);
    bool has_roles = model->roles != NULL;
    sn_archive_bool(archive, &has_roles);
    if (has_roles) SN_ARCHIVE_BLOCK(archive, model->roles, SN_ROLE_COUNT);
}

void sn_archive_mask_entry(sn_archive *archive, sn_mask_entry *entry) {
    sn_archive_name(archive, &entry->node);
    sn_archive_floats(archive, &entry->weight, 1);
}
