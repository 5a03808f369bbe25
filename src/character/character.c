#include "character/character.h"

#include "base/algebra.h"
#include "rig/rig.h"

sn_character *sn_character_create(const sn_pack *pack, sn_error *error) {
    if (!pack) return NULL;
    const sn_skeleton *skeleton = sn_pack_skeleton(pack);
    size_t pose_at = sn_align_up(sizeof(sn_character), SN_POSE_ALIGNMENT);
    size_t matrices_at = pose_at + sn_pose_size(skeleton);
    size_t frozen_at = matrices_at + skeleton->node_count * sizeof(sn_mat4);
    uint8_t *block = sn_alloc_raw(sn_skeleton_allocator(skeleton), 1, frozen_at + sn_pose_size(skeleton), error);
    if (!block) return NULL;
    sn_character *character = (sn_character *)(void *)block;
    *character = (sn_character){.skeleton = skeleton,
                                .pose = sn_pose_init(block + pose_at, skeleton),
                                .matrices = (sn_mat4 *)(void *)(block + matrices_at),
                                .pack = pack,
                                .arena.allocator = *sn_skeleton_allocator(skeleton)};
    sn_player_init(&character->player, sn_pose_init(block + frozen_at, skeleton));
    if (!sn_character_dress(character, error)) {
        sn_character_destroy(character);
        return NULL;
    }
    sn_character_refresh(character);
    return character;
}

void sn_character_destroy(sn_character *character) {
    if (!character) return;
    sn_character_forget_shapes(character);
    sn_character_undress(character);
    sn_free(character);
}

void sn_character_update(sn_character *character, double seconds) {
    if (character->shows_animator) sn_character_leave_animator(character);
    sn_player_advance(&character->player, seconds);
    sn_player_sample(&character->player, character->pose);
    sn_character_refresh(character);
}

void sn_character_refresh(sn_character *character) {
    character->host_placed = false;
    sn_pose_to_world(character->pose, character->has_transform ? &character->transform : NULL, character->matrices);
    for (uint32_t i = 0; i < character->palette_count; i++)
        sn_skin_palette(character->skeleton, character->palettes[i].skin, character->matrices,
                        character->palettes[i].matrices);
    if (character->attachments) sn_character_follow_morphs(character);
}

void sn_character_set_transform(sn_character *character, const sn_mat4 *object_to_world) {
    character->has_transform = object_to_world != NULL;
    character->host_placed = character->animator_is_behind = true;
    if (object_to_world) character->transform = *object_to_world;
}

sn_mat4 sn_character_transform(const sn_character *character) {
    return character->has_transform ? character->transform : mat4_identity();
}

const sn_skeleton *sn_character_skeleton(const sn_character *character) { return character->skeleton; }
sn_player *sn_character_player(sn_character *character) { return &character->player; }
sn_pose *sn_character_pose(sn_character *character) { return character->pose; }
const sn_mat4 *sn_character_matrices(const sn_character *character) { return character->matrices; }
