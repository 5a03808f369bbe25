/* Putting meshes on a live character, and taking them off. */
#include "base/error.h"
#include "character/character.h"
#include "character/outfit.h"
#include "rig/rig.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* What one call attached. It goes with the last of its parts. */
typedef struct sn_attachment {
    struct sn_attachment *next;
    sn_arena arena; /* holds this too */
    sn_outfit outfit;
    const sn_morph *morphs;
    float *weights;   /* for each morph of another pack */
    int32_t *leaders; /* for each of those, the character's morph that it follows, or SN_NONE */
    uint32_t weight_count;
} sn_attachment;

void sn_character_follow_morphs(sn_character *character) {
    const float *own = sn_pose_weights(character->pose);
    for (const sn_attachment *attachment = character->attachments; attachment; attachment = attachment->next)
        for (uint32_t i = 0; i < attachment->weight_count; i++)
            if (attachment->leaders[i] != SN_NONE) attachment->weights[i] = own[attachment->leaders[i]];
}

static bool attach_set_namesakes(const sn_morph *morphs, float *weights, uint32_t count, const char *name,
                                 float weight) {
    bool found = false;
    for (uint32_t i = 0; i < count; i++) {
        if (strcmp(morphs[i].name, name) != 0) continue;
        weights[i] = isfinite(weight) ? weight : 0;
        found = true;
    }
    return found;
}

bool sn_character_set_morph(sn_character *character, const char *morph, float weight) {
    if (!morph) return false;
    const sn_skeleton *own = character->skeleton;
    bool found = attach_set_namesakes(own->morphs, sn_pose_weights(character->pose), own->morph_count, morph, weight);
    for (const sn_attachment *worn = character->attachments; worn; worn = worn->next)
        found |= attach_set_namesakes(worn->morphs, worn->weights, worn->weight_count, morph, weight);
    return found;
}

static bool attach_morphs(const sn_character *character, const sn_model *model, sn_attachment *attachment,
                          sn_error *error) {
    attachment->weights = sn_arena_alloc(&attachment->arena, model->morph_count, sizeof(float), error);
    attachment->leaders = sn_arena_alloc(&attachment->arena, model->morph_count, sizeof(int32_t), error);
    if (!attachment->weights || !attachment->leaders) return false;
    attachment->morphs = model->morphs;
    attachment->weight_count = model->morph_count;
    for (uint32_t i = 0; i < model->morph_count; i++) attachment->weights[i] = model->morphs[i].rest;
    return sn_find_morph_leaders(character->skeleton, model->morphs, model->morph_count, attachment->leaders, error);
}

static const sn_mat4 *attach_palette(sn_character *character, const sn_skin *skin, sn_arena *arena, sn_error *error) {
    sn_mat4 *matrices = sn_character_add_palette(character, skin, arena, error);
    if (matrices) sn_skin_palette(character->skeleton, skin, character->matrices, matrices);
    return matrices;
}

static bool attach_parts(sn_character *character, const sn_pack *pack, sn_attachment *attachment, sn_error *error) {
    const sn_model *model = sn_pack_model(pack);
    const sn_outfit *outfit = &attachment->outfit;
    bool own = pack == character->pack;
    if ((!own && !attach_morphs(character, model, attachment, error)) ||
        !sn_character_make_room(character, outfit->count, outfit->count, error))
        return false;
    const float *weights = own ? sn_pose_morphs(character->pose) : attachment->weights;
    const sn_part *added = character->parts + character->part_count;
    for (uint32_t i = 0; i < outfit->count; i++) {
        const sn_garment *garment = &outfit->garments[i];
        sn_part *part = sn_character_add_part(character, model, garment->mesh, weights);
        part->skin = garment->skin;
        part->palette = garment->first_with_skin < i
                            ? added[garment->first_with_skin].palette
                            : attach_palette(character, garment->skin, &attachment->arena, error);
        if (!part->palette) return false;
    }
    return true;
}

bool sn_character_attach(sn_character *character, const sn_pack *pack, const sn_attach_desc *desc, sn_error *error) {
    if (!pack) return false;
    sn_character_forget_shapes(character);
    sn_arena arena = {.allocator = character->arena.allocator};
    sn_attachment *attachment = sn_arena_alloc(&arena, 1, sizeof *attachment, error);
    if (!attachment) return false;
    attachment->arena = arena;
    uint32_t part_count = character->part_count;
    uint32_t palette_count = character->palette_count;
    if (!sn_outfit_fit(sn_pack_model(pack), sn_pack_skeleton(pack), character->skeleton, desc, &attachment->arena,
                       &attachment->outfit, error) ||
        !attach_parts(character, pack, attachment, error)) {
        character->part_count = part_count;
        character->palette_count = palette_count;
        sn_arena_free(&attachment->arena);
        return false;
    }
    attachment->next = character->attachments;
    character->attachments = attachment;
    sn_character_follow_morphs(character);
    return true;
}

float *sn_character_attached_morphs(sn_character *character, const sn_part *part) {
    return part->model == sn_pack_model(character->pack) ? NULL : (float *)part->morph_weights;
}

static int attach_by_skin(const void *left, const void *right) {
    uintptr_t a = (uintptr_t)((const sn_character_palette *)left)->skin;
    uintptr_t b = (uintptr_t)((const sn_character_palette *)right)->skin;
    return (a > b) - (a < b);
}

/* Among palettes that are sorted by skin. */
static sn_character_palette *attach_find_palette(const sn_character *character, const sn_skin *skin) {
    if (!character->palette_count) return NULL;
    return bsearch(&(sn_character_palette){.skin = skin}, character->palettes, character->palette_count,
                   sizeof *character->palettes, attach_by_skin);
}

/* Leaves the others sorted by skin. */
static void attach_drop_unworn_palettes(sn_character *character) {
    sn_character_palette *palettes = character->palettes;
    if (!character->part_count) character->palette_count = 0;
    if (!character->palette_count) return;
    qsort(palettes, character->palette_count, sizeof *palettes, attach_by_skin);
    for (uint32_t i = 0; i < character->palette_count; i++) palettes[i].matrices = NULL;
    for (const sn_part *part = character->parts; part < character->parts + character->part_count; part++) {
        sn_character_palette *palette = attach_find_palette(character, part->skin);
        if (palette) palette->matrices = (sn_mat4 *)part->palette;
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < character->palette_count; i++)
        if (palettes[i].matrices) palettes[kept++] = palettes[i];
    character->palette_count = kept;
}

void sn_character_drop_unworn(sn_character *character) {
    attach_drop_unworn_palettes(character);
    for (sn_attachment **link = &character->attachments; *link;) {
        sn_attachment *attachment = *link;
        bool worn = false;
        for (uint32_t i = 0; !worn && i < attachment->outfit.count; i++)
            worn = attach_find_palette(character, attachment->outfit.garments[i].skin) != NULL;
        if (worn) {
            link = &attachment->next;
        } else {
            *link = attachment->next;
            sn_arena_free(&attachment->arena);
        }
    }
}

bool sn_character_remove(sn_character *character, const char *mesh, sn_error *error) {
    sn_nearest nearest = {.wanted = mesh ? mesh : ""};
    sn_character_forget_shapes(character);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < character->part_count; i++)
        if (strcmp(character->parts[i].name, nearest.wanted) != 0) character->parts[kept++] = character->parts[i];
    if (kept == character->part_count) {
        for (uint32_t i = 0; error && i < kept; i++) sn_nearest_offer(&nearest, character->parts[i].name);
        return sn_nearest_fail(&nearest, "mesh", error);
    }
    character->part_count = kept;
    sn_character_drop_unworn(character);
    return true;
}
