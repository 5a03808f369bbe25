#include "rig/kernels.h"
#include "rig/pose_lanes.h"

SN_INLINE wide blend_node_weights(wide weight, const sn_mask *mask, size_t group) {
    return mask ? wide_mul(weight, wide_load(mask->nodes + group * SN_LANES)) : weight;
}

SN_INLINE wide blend_morph_weights(wide weight, const sn_mask *mask, size_t group) {
    return mask ? wide_mul(weight, wide_load(mask->morphs + group * SN_LANES)) : weight;
}

SN_INLINE wide blend_load_morphs(const sn_pose *pose, size_t group) {
    return wide_load(sn_pose_weights(pose) + group * SN_LANES);
}

SN_INLINE void blend_store_morphs(sn_pose *pose, size_t group, wide weights) {
    wide_store(sn_pose_weights(pose) + group * SN_LANES, weights);
}

/* `weight`, negated where `q` lies on the far side of the sphere from `side`. */
SN_INLINE wide blend_toward(wide weight, wide_quat q, wide_quat side) {
    return wide_xor(weight, wide_sign_bit(wide_quat_dot(q, side)));
}

void SN_WIDE(sn_clear_kernel)(sn_pose *pose) {
    wide zero = wide_splat(0);
    wide one = wide_splat(1);
    sn_pose_group *groups = sn_pose_groups(pose);
    for (size_t g = 0, count = pose->group_count; g < count; g++) {
        group_set_position(groups + g, (wide_vec3){zero, zero, zero});
        group_set_rotation(groups + g, (wide_quat){zero, zero, zero, one});
        group_set_scale(groups + g, (wide_vec3){one, one, one});
    }
    for (size_t g = 0; g < pose->morph_group_count; g++) blend_store_morphs(pose, g, zero);
}

SN_INLINE void blend_mix(const sn_pose *a, const sn_pose *b, float weight, const sn_mask *mask, sn_pose *out) {
    wide overall = wide_splat(weight);
    wide one = wide_splat(1);
    const sn_pose_group *from = sn_pose_groups(a);
    const sn_pose_group *to = sn_pose_groups(b);
    sn_pose_group *mixed = sn_pose_groups(out);
    for (size_t g = 0, count = out->group_count; g < count; g++, from++, to++, mixed++) {
        wide t = blend_node_weights(overall, mask, g);
        wide s = wide_sub(one, t);
        wide_quat p = group_rotation(from);
        wide_quat q = group_rotation(to);
        wide cosine = wide_quat_dot(p, q);
        wide_quat sum = wide_quat_madd(q, wide_xor(t, wide_sign_bit(cosine)), wide_quat_scale(p, s));
        /* Both are units, so the sum's length is known before the sum is. Root and quotient then run side by side. */
        wide overlap = wide_mul(wide_add(s, s), t);
        wide square = wide_madd(wide_abs(cosine), overlap, wide_sub(one, overlap));
        group_set_position(mixed, wide_vec3_madd(group_position(to), t, wide_vec3_scale(group_position(from), s)));
        group_set_scale(mixed, wide_vec3_madd(group_scale(to), t, wide_vec3_scale(group_scale(from), s)));
        group_set_rotation(mixed, wide_quat_scale(sum, wide_mul(wide_sqrt(square), wide_div(one, square))));
    }
    for (size_t g = 0; g < out->morph_group_count; g++)
        blend_store_morphs(
            out, g, wide_lerp(blend_load_morphs(a, g), blend_load_morphs(b, g), blend_morph_weights(overall, mask, g)));
}

void SN_WIDE(sn_mix_kernel)(const sn_pose *a, const sn_pose *b, float weight, const sn_mask *mask, sn_pose *out) {
    if (mask)
        blend_mix(a, b, weight, mask, out);
    else
        blend_mix(a, b, weight, NULL, out);
}

SN_INLINE wide blend_layer_weight(const sn_layer *layer) {
    return wide_splat(layer->weight < SN_LARGEST_WEIGHT ? layer->weight : SN_LARGEST_WEIGHT);
}

/* What makes weights that sum to `total` sum to 1. `rest` becomes 1 in the lanes that have no weight, else 0. */
SN_INLINE wide blend_normalizer(wide total, wide *rest) {
    *rest = wide_and(wide_less(total, wide_splat(1e-30F)), wide_splat(1));
    return wide_div(wide_splat(1), wide_add(total, *rest));
}

SN_INLINE void blend_node_group(const sn_layer *layers, uint32_t count, size_t g, sn_pose *out) {
    wide total = wide_splat(0);
    for (uint32_t i = 0; i < count; i++)
        if (layers[i].weight > 0)
            total = wide_add(total, blend_node_weights(blend_layer_weight(layers + i), layers[i].mask, g));
    wide share;
    wide normalizer = blend_normalizer(total, &share);

    const sn_pose_group *group = sn_pose_groups(out->skeleton->rest) + g;
    wide_vec3 position = wide_vec3_scale(group_position(group), share);
    wide_quat rotation = wide_quat_scale(group_rotation(group), share);
    wide_vec3 scale = wide_vec3_scale(group_scale(group), share);
    for (uint32_t i = 0; i < count; i++) {
        if (!(layers[i].weight > 0)) continue;
        group = sn_pose_groups(layers[i].pose) + g;
        share = wide_mul(blend_node_weights(blend_layer_weight(layers + i), layers[i].mask, g), normalizer);
        wide_quat q = group_rotation(group);
        rotation = wide_quat_madd(q, blend_toward(share, q, rotation), rotation);
        position = wide_vec3_madd(group_position(group), share, position);
        scale = wide_vec3_madd(group_scale(group), share, scale);
    }
    group_set_position(sn_pose_groups(out) + g, position);
    group_set_rotation(sn_pose_groups(out) + g, wide_quat_normalize(rotation));
    group_set_scale(sn_pose_groups(out) + g, scale);
}

SN_INLINE void blend_morph_group(const sn_layer *layers, uint32_t count, size_t g, sn_pose *out) {
    wide total = wide_splat(0);
    wide sum = total;
    for (uint32_t i = 0; i < count; i++) {
        if (!(layers[i].weight > 0)) continue;
        wide weight = blend_morph_weights(blend_layer_weight(layers + i), layers[i].mask, g);
        total = wide_add(total, weight);
        sum = wide_madd(blend_load_morphs(layers[i].pose, g), weight, sum);
    }
    wide rest;
    wide normalizer = blend_normalizer(total, &rest);
    blend_store_morphs(out, g, wide_madd(blend_load_morphs(out->skeleton->rest, g), rest, wide_mul(sum, normalizer)));
}

void SN_WIDE(sn_blend_kernel)(const sn_layer *layers, uint32_t count, sn_pose *out) {
    for (size_t g = 0; g < out->group_count; g++) blend_node_group(layers, count, g, out);
    for (size_t g = 0; g < out->morph_group_count; g++) blend_morph_group(layers, count, g, out);
}

void SN_WIDE(sn_add_kernel)(const sn_pose *base, const sn_pose *delta, float weight, const sn_mask *mask,
                            sn_pose *out) {
    wide overall = wide_splat(weight);
    const sn_pose_group *under = sn_pose_groups(base);
    const sn_pose_group *over = sn_pose_groups(delta);
    sn_pose_group *sum = sn_pose_groups(out);
    for (size_t g = 0, count = out->group_count; g < count; g++, under++, over++, sum++) {
        wide t = blend_node_weights(overall, mask, g);
        wide s = wide_sub(wide_splat(1), t);
        wide_quat turn = group_rotation(over);
        turn = wide_quat_scale(turn, wide_xor(t, wide_sign_bit(turn.w)));
        turn.w = wide_add(turn.w, s);
        wide_vec3 factor = wide_vec3_madd(group_scale(over), t, (wide_vec3){s, s, s});
        wide_vec3 scale = group_scale(under);
        group_set_position(sum, wide_vec3_madd(group_position(over), t, group_position(under)));
        group_set_rotation(sum, wide_quat_normalize(wide_quat_mul(group_rotation(under), turn)));
        group_set_scale(
            sum, (wide_vec3){wide_mul(scale.x, factor.x), wide_mul(scale.y, factor.y), wide_mul(scale.z, factor.z)});
    }
    for (size_t g = 0; g < out->morph_group_count; g++)
        blend_store_morphs(
            out, g,
            wide_madd(blend_load_morphs(delta, g), blend_morph_weights(overall, mask, g), blend_load_morphs(base, g)));
}

void SN_WIDE(sn_subtract_kernel)(const sn_pose *pose, const sn_pose *base, sn_pose *out) {
    wide one = wide_splat(1);
    const sn_pose_group *over = sn_pose_groups(pose);
    const sn_pose_group *under = sn_pose_groups(base);
    sn_pose_group *delta = sn_pose_groups(out);
    for (size_t g = 0, count = out->group_count; g < count; g++, under++, over++, delta++) {
        wide_quat inverse = group_rotation(under);
        inverse.w = wide_xor(inverse.w, wide_splat(-0.0F));
        wide_quat turn = wide_quat_mul(inverse, group_rotation(over));
        group_set_rotation(delta, wide_quat_scale(turn, wide_or(one, wide_sign_bit(turn.w))));
        group_set_position(delta, wide_vec3_madd(group_position(under), wide_splat(-1), group_position(over)));
        for (size_t row = SN_ROW_SCALE; row < SN_POSE_ROWS; row++) {
            wide divisor = wide_load(under->rows[row]);
            wide flat = wide_less(wide_abs(divisor), wide_splat(1e-20F));
            wide_store(delta->rows[row], wide_select(flat, one, wide_div(wide_load(over->rows[row]), divisor)));
        }
    }
    for (size_t g = 0; g < out->morph_group_count; g++)
        blend_store_morphs(out, g, wide_sub(blend_load_morphs(pose, g), blend_load_morphs(base, g)));
}
