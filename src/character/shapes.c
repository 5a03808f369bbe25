/* A character's vertices and bounds, through deformers that it makes when they are first needed. */
#include "character/character.h"

#include "base/error.h"

#include <float.h>
#include <math.h>

typedef struct sn_part_shape {
    sn_deformer *deformer;
    sn_bounds *bounds;
} sn_part_shape;

void sn_character_forget_shapes(sn_character *character) {
    for (uint32_t i = 0; character->shapes && i < character->part_count; i++) {
        sn_deformer_destroy(character->shapes[i].deformer);
        sn_bounds_destroy(character->shapes[i].bounds);
    }
    sn_free(character->shapes);
    character->shapes = NULL;
}

static sn_part_shape *character_shape(sn_character *character, uint32_t part, sn_error *error) {
    if (!character->shapes)
        character->shapes = sn_alloc(&character->arena.allocator, character->part_count, sizeof(sn_part_shape), error);
    return character->shapes ? &character->shapes[part] : NULL;
}

bool sn_character_deform(sn_character *character, uint32_t part, const sn_vertex_output *out, sn_error *error) {
    if (part >= character->part_count)
        return SN_FAIL(error, SN_ERROR_INVALID, "no part %u: the character wears %u", (unsigned)part,
                       (unsigned)character->part_count);
    const sn_part *worn = &character->parts[part];
    sn_deformer_desc desc = sn_character_deformer_desc(character, worn);
    sn_part_shape *shape = character_shape(character, part, error);
    if (shape && !shape->deformer) shape->deformer = sn_deformer_create(&desc, error);
    if (!shape || !shape->deformer) return false;
    sn_deform(shape->deformer, worn->palette, worn->morph_weights, out);
    return true;
}

static sn_box character_join_boxes(sn_box a, sn_box b) {
    return (sn_box){{fminf(a.min.x, b.min.x), fminf(a.min.y, b.min.y), fminf(a.min.z, b.min.z)},
                    {fmaxf(a.max.x, b.max.x), fmaxf(a.max.y, b.max.y), fmaxf(a.max.z, b.max.z)}};
}

bool sn_character_bounds(sn_character *character, sn_box *box, sn_error *error) {
    sn_box all = {{FLT_MAX, FLT_MAX, FLT_MAX}, {-FLT_MAX, -FLT_MAX, -FLT_MAX}};
    for (uint32_t i = 0; i < character->part_count; i++) {
        const sn_part *worn = &character->parts[i];
        sn_deformer_desc desc = sn_character_deformer_desc(character, worn);
        sn_part_shape *shape = character_shape(character, i, error);
        if (shape && !shape->bounds) shape->bounds = sn_bounds_create(&desc, error);
        if (!shape || !shape->bounds) return false;
        sn_box own = sn_bounds_box(shape->bounds, worn->palette, worn->morph_weights);
        if (own.min.x <= own.max.x) all = character_join_boxes(all, own);
    }
    *box = all;
    return true;
}
