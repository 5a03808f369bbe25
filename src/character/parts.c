/* The meshes that a character wears. */
#include "character/character.h"

#include "base/algebra.h"
#include "base/aligned.h"
#include "rig/rig.h"

typedef struct parts_rigid_skin {
    sn_skin skin;
    uint16_t joint;
} parts_rigid_skin;

bool sn_character_make_room(sn_character *character, uint32_t parts, uint32_t palettes, sn_error *error) {
    const sn_allocator *allocator = &character->arena.allocator;
    sn_character_palette *grown_palettes = sn_reserve(
        allocator, character->palettes, (size_t)character->palette_count + palettes, sizeof *grown_palettes, error);
    if (!grown_palettes) return false;
    character->palettes = grown_palettes;
    sn_part *grown_parts =
        sn_reserve(allocator, character->parts, (size_t)character->part_count + parts, sizeof *grown_parts, error);
    if (grown_parts) character->parts = grown_parts;
    return grown_parts != NULL;
}

sn_mat4 *sn_character_add_palette(sn_character *character, const sn_skin *skin, sn_arena *arena, sn_error *error) {
    sn_mat4 *matrices = sn_arena_alloc_aligned(arena, skin->joint_count, sizeof *matrices, SN_CACHE_LINE, error);
    if (!matrices) return NULL;
    character->palettes[character->palette_count++] = (sn_character_palette){skin, matrices};
    return matrices;
}

sn_part *sn_character_add_part(sn_character *character, const sn_model *model, const sn_mesh *mesh,
                               const float *weights) {
    sn_part *part = &character->parts[character->part_count++];
    *part = (sn_part){.name = model->nodes[mesh->node].name,
                      .model = model,
                      .mesh = mesh,
                      .geometry = &model->geometries[mesh->geometry],
                      .rigid = mesh->skin == SN_NONE};
    if (part->geometry->morph_count) part->morph_weights = weights + mesh->first_morph;
    return part;
}

bool sn_character_dress(sn_character *character, sn_error *error) {
    const sn_model *model = sn_pack_model(character->pack);
    if (!sn_character_make_room(character, model->mesh_count, model->skin_count, error)) return false;
    for (uint32_t i = 0; i < model->skin_count; i++)
        if (!sn_character_add_palette(character, &model->skins[i], &character->arena, error)) return false;
    for (uint32_t i = 0; i < model->mesh_count; i++) {
        const sn_mesh *mesh = &model->meshes[i];
        sn_part *part = sn_character_add_part(character, model, mesh, sn_pose_morphs(character->pose));
        if (!part->rigid) {
            part->skin = character->palettes[mesh->skin].skin;
            part->palette = character->palettes[mesh->skin].matrices;
            continue;
        }
        parts_rigid_skin *rigid = sn_arena_alloc(&character->arena, 1, sizeof *rigid, error);
        if (!rigid) return false;
        *rigid = (parts_rigid_skin){{part->name, 1, &rigid->joint, &sn_identity_matrix, SN_SKINNING_LINEAR},
                                    (uint16_t)mesh->node};
        part->skin = &rigid->skin;
        part->palette = &character->matrices[mesh->node];
    }
    return true;
}

void sn_character_undress(sn_character *character) {
    character->part_count = 0;
    sn_character_drop_unworn(character);
    sn_free(character->parts);
    sn_free(character->palettes);
    sn_arena_free(&character->arena);
}

const sn_part *sn_character_parts(const sn_character *character, uint32_t *count) {
    *count = character->part_count;
    return character->parts;
}

sn_deformer_desc sn_character_deformer_desc(const sn_character *character, const sn_part *part) {
    return (sn_deformer_desc){part->geometry, part->rigid ? NULL : part->skin, character->skeleton->simd,
                              character->arena.allocator};
}
