#include "base/algebra.h"
#include "rig/kernels.h"

static bool blend_fits(const sn_pose *pose, const sn_mask *mask, const sn_pose *out) {
    return pose->skeleton == out->skeleton && (!mask || mask->skeleton == out->skeleton);
}

static bool blend_is_plain(const sn_layer *layer, const sn_pose *out) {
    return layer->weight > 0 && layer->weight < SN_LARGEST_WEIGHT && !layer->mask &&
           layer->pose->skeleton == out->skeleton;
}

void sn_pose_blend(const sn_layer *layers, uint32_t count, sn_pose *out) {
    if (count == 2 && blend_is_plain(layers, out) && blend_is_plain(layers + 1, out)) {
        float weight = layers[1].weight / (layers[0].weight + layers[1].weight);
        SN_WIDE_PICK(out->simd, sn_mix_kernel)(layers[0].pose, layers[1].pose, weight, NULL, out);
        return;
    }
    for (uint32_t i = 0; i < count; i++)
        if (layers[i].weight > 0 && !blend_fits(layers[i].pose, layers[i].mask, out)) return;
    SN_WIDE_PICK(out->simd, sn_blend_kernel)(layers, count, out);
}

void sn_pose_mix(const sn_pose *a, const sn_pose *b, float weight, const sn_mask *mask, sn_pose *out) {
    if (!blend_fits(a, mask, out) || !blend_fits(b, NULL, out)) return;
    if (!(weight > 0))
        sn_pose_copy(a, out);
    else if (weight >= 1 && !mask)
        sn_pose_copy(b, out);
    else
        SN_WIDE_PICK(out->simd, sn_mix_kernel)(a, b, clamp(weight, 0, 1), mask, out);
}

void sn_pose_add(const sn_pose *base, const sn_pose *delta, float weight, const sn_mask *mask, sn_pose *out) {
    const float largest = 1e3F; /* far past any use, and small enough to leave rotations a direction */
    if (!blend_fits(base, mask, out) || !blend_fits(delta, NULL, out)) return;
    if (weight == 0 || isnan(weight))
        sn_pose_copy(base, out);
    else
        SN_WIDE_PICK(out->simd, sn_add_kernel)(base, delta, clamp(weight, -largest, largest), mask, out);
}

void sn_pose_subtract(const sn_pose *pose, const sn_pose *base, sn_pose *out) {
    if (blend_fits(pose, NULL, out) && blend_fits(base, NULL, out))
        SN_WIDE_PICK(out->simd, sn_subtract_kernel)(pose, base, out);
}
