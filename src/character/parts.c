/* The meshes that a character wears. */
#include "character/character.h"

#include "rig/rig.h"

static const sn_mat4 parts_identity = {{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}};

typedef struct parts_rigid_skin {
    sn_skin skin;
    uint16_t joint;
} parts_rigid_skin;

static bool parts_make_palettes(sn_character *character, const sn_model *model, sn_error *error) {
    character->palettes = sn_arena_alloc(&character->arena, model->skin_count, sizeof *character->palettes, error);
    if (!character->palettes) return false;
    for (uint32_t i = 0; i < model->skin_count; i++) {
        uint8_t *memory = sn_arena_alloc(&character->arena, model->skins[i].joint_count + 1, sizeof(sn_mat4), error);
        if (!memory) return false;
        memory += (0 - (uintptr_t)memory) % SN_CACHE_LINE;
        character->palettes[character->palette_count++] =
            (sn_character_palette){&model->skins[i], (sn_mat4 *)(void *)memory};
    }
    return true;
}

bool sn_character_dress(sn_character *character, sn_error *error) {
    const sn_model *model = sn_pack_model(character->pack);
    if (!parts_make_palettes(character, model, error)) return false;
    character->parts = sn_arena_alloc(&character->arena, model->mesh_count, sizeof(sn_part), error);
    if (!character->parts) return false;
    for (uint32_t i = 0; i < model->mesh_count; i++) {
        const sn_mesh *mesh = &model->meshes[i];
        sn_part *part = &character->parts[character->part_count++];
        *part = (sn_part){.name = model->nodes[mesh->node].name,
                          .model = model,
                          .mesh = mesh,
                          .geometry = &model->geometries[mesh->geometry],
                          .rigid = mesh->skin == SN_NONE};
        if (part->geometry->morph_count) part->morph_weights = sn_pose_morphs(character->pose) + mesh->first_morph;
        if (!part->rigid) {
            part->skin = character->palettes[mesh->skin].skin;
            part->palette = character->palettes[mesh->skin].matrices;
            continue;
        }
        parts_rigid_skin *rigid = sn_arena_alloc(&character->arena, 1, sizeof *rigid, error);
        if (!rigid) return false;
        *rigid = (parts_rigid_skin){{part->name, 1, &rigid->joint, &parts_identity, SN_SKINNING_LINEAR},
                                    (uint16_t)mesh->node};
        part->skin = &rigid->skin;
        part->palette = &character->matrices[mesh->node];
    }
    return true;
}

const sn_part *sn_character_parts(const sn_character *character, uint32_t *count) {
    *count = character->part_count;
    return character->parts;
}

sn_deformer_desc sn_character_deformer_desc(const sn_character *character, const sn_part *part) {
    return (sn_deformer_desc){part->geometry, part->rigid ? NULL : part->skin, character->skeleton->simd,
                              character->arena.allocator};
}
