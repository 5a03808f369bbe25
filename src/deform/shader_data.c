#include "deform/shader_data.h"

#include "sinew/deform.h"

#include <math.h>
#include <string.h>

void sn_shader_palette(const sn_shader *shader, const sn_skin *skin, const sn_mat4 *palette, float *out) {
    if (shader->dual) {
        sn_skin_dual_palette(skin, palette, (sn_dual_joint *)out);
    } else if (shader->palette == SN_PALETTE_4X4) {
        memcpy(out, palette, shader->joint_count * sizeof *palette);
    } else {
        for (uint32_t joint = 0; joint < shader->joint_count; joint++)
            for (int row = 0; row < 3; row++)
                for (int column = 0; column < 4; column++) *out++ = palette[joint].m[4 * column + row];
    }
}

uint64_t sn_shader_influence_texels(const sn_shader *shader, const sn_geometry *geometry, float *texels) {
    uint32_t each = shader_influence_texels(shader);
    for (size_t vertex = 0; texels && vertex < shader->vertex_count; vertex++) {
        size_t start = vertex * shader->influence_count;
        for (uint32_t i = 0; i < 2 * each; i++) {
            bool padding = i == shader->influence_count;
            *texels++ = padding ? 0 : (float)geometry->joints[start + i];
            *texels++ = padding ? 0 : geometry->weights[start + i];
        }
    }
    return (uint64_t)each * shader->vertex_count;
}

static void shader_store_offsets(const sn_shader *shader, const sn_morph_target *target, size_t entry, float *texel) {
    const float *const kinds[] = {target->positions, target->normals, target->tangents};
    const bool wanted[] = {true, shader->morph_normals, shader->morph_tangents};
    for (int kind = 0; kind < 3; kind++) {
        if (!wanted[kind]) continue;
        if (kinds[kind]) memcpy(texel, kinds[kind] + 3 * entry, 3 * sizeof(float));
        texel += 4;
    }
}

uint64_t sn_shader_morph_texels(const sn_shader *shader, const sn_geometry *geometry, float *texels) {
    size_t kinds = shader_morph_kinds(shader);
    size_t block_texels = SN_MORPH_RUN * kinds;
    size_t row_texels = shader_morph_table_texels(shader);
    uint64_t table_texels = (uint64_t)row_texels * shader->morph_count;
    if (texels) memset(texels, 0, (size_t)sn_shader_morph_texels(shader, geometry, NULL) * 4 * sizeof(float));

    uint64_t block = 0;
    for (size_t morph = 0; morph < shader->morph_count; morph++) {
        const sn_morph_target *target = &geometry->morphs[morph];
        for (size_t entry = 0; entry < target->count; entry++) {
            uint32_t vertex = target->vertices[entry];
            uint32_t run = vertex / SN_MORPH_RUN;
            block += !entry || run != target->vertices[entry - 1] / SN_MORPH_RUN;
            if (!texels) continue;
            texels[4 * morph * row_texels + run] = (float)block;
            size_t texel = (size_t)(table_texels + block * block_texels) + vertex % SN_MORPH_RUN * kinds;
            shader_store_offsets(shader, target, entry, texels + 4 * texel);
        }
    }
    return table_texels + (block + 1) * block_texels;
}

uint64_t sn_shader_morph_weight_texels(const sn_shader *shader, const float *weights, float *texels) {
    size_t count = (size_t)shader->morph_count + 1;
    if (!texels) return count;
    memset(texels, 0, count * 4 * sizeof(float));
    size_t active = 0;
    for (uint32_t morph = 0; weights && morph < shader->morph_count; morph++) {
        if (weights[morph] == 0 || !isfinite(weights[morph])) continue;
        active++;
        texels[4 * active] = (float)morph;
        texels[4 * active + 1] = weights[morph];
    }
    texels[0] = (float)active;
    return count;
}
