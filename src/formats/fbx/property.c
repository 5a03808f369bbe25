#include "formats/fbx/property.h"

#include "formats/degrees.h"

sn_dquat sn_fbx_euler(sn_dvec3 degrees, sn_euler_order order) {
    const double angles[3] = {degrees.x, degrees.y, degrees.z};
    const unsigned char *axes = euler_axes(order);
    sn_dquat rotation = dquat_identity();
    for (int i = 0; i < 3; i++) rotation = dquat_turn_degrees(rotation, axes[i], angles[axes[i]]);
    return rotation;
}

static inline double bound_number(const fbx_binding *binding, int i, double time) {
    return binding->curves[i].count ? fbx_curve_value(&binding->curves[i], time) : binding->defaults[i];
}

static inline sn_dvec3 bound_vector(const fbx_binding *binding, double time) {
    return (sn_dvec3){bound_number(binding, 0, time), bound_number(binding, 1, time), bound_number(binding, 2, time)};
}

static double layer_weight(const fbx_layer *layer, double time) {
    const fbx_property *weight = &layer->weight;
    return dclamp((weight->bindings ? bound_number(weight->bindings, 0, time) : weight->rest[0]) / 100, 0, 1);
}

static sn_dvec3 blend_numbers(sn_dvec3 below, const fbx_binding *binding, double time) {
    sn_dvec3 value = bound_vector(binding, time);
    if (binding->layer->blend == FBX_BLEND_OVERRIDE) return value;
    double weight = layer_weight(binding->layer, time);
    if (binding->layer->blend == FBX_BLEND_MIX) return dvec3_lerp(below, value, weight);
    return dvec3_add(below, dvec3_scale(value, weight));
}

sn_dvec3 sn_fbx_vector_at(const fbx_property *property, double time) {
    if (property->bindings && fbx_is_plain(property)) return bound_vector(property->bindings, time);
    sn_dvec3 value = dvec3_load(property->rest);
    for (const fbx_binding *binding = property->bindings; binding; binding = binding->next)
        value = blend_numbers(value, binding, time);
    return value;
}

static sn_dvec3 signed_power(sn_dvec3 v, double exponent) {
    if (exponent == 0) return (sn_dvec3){1, 1, 1};
    return (sn_dvec3){copysign(pow(fabs(v.x), exponent), v.x), copysign(pow(fabs(v.y), exponent), v.y),
                      copysign(pow(fabs(v.z), exponent), v.z)};
}

sn_dvec3 sn_fbx_scale_at(const fbx_property *property, double time) {
    sn_dvec3 scale = dvec3_load(property->rest);
    for (const fbx_binding *binding = property->bindings; binding; binding = binding->next) {
        const fbx_layer *layer = binding->layer;
        if (layer->blend == FBX_BLEND_OVERRIDE || !layer->multiplies_scales) {
            scale = blend_numbers(scale, binding, time);
            continue;
        }
        double weight = layer_weight(layer, time);
        if (layer->blend == FBX_BLEND_MIX) scale = signed_power(scale, 1 - weight);
        scale = dvec3_mul(scale, signed_power(bound_vector(binding, time), weight));
    }
    return scale;
}

sn_dquat sn_fbx_rotation_at(const fbx_property *property, sn_euler_order order, double time) {
    sn_dvec3 degrees = dvec3_load(property->rest);
    sn_dquat rotation = dquat_identity();
    bool as_angles = true;
    for (const fbx_binding *binding = property->bindings; binding; binding = binding->next) {
        const fbx_layer *layer = binding->layer;
        if (layer->blend == FBX_BLEND_OVERRIDE || !layer->composes_rotations) {
            if (!as_angles)
                degrees =
                    dvec3_scale(vec3_widen(sn_quat_to_euler(dquat_narrow(rotation), order)), 1 / SN_RADIANS_PER_DEGREE);
            degrees = blend_numbers(degrees, binding, time);
            as_angles = true;
            continue;
        }
        if (as_angles) rotation = sn_fbx_euler(degrees, order);
        as_angles = false;
        sn_dquat own = sn_fbx_euler(bound_vector(binding, time), order);
        double weight = layer_weight(layer, time);
        rotation = layer->blend == FBX_BLEND_MIX ? dquat_slerp(rotation, own, weight)
                                                 : dquat_mul(rotation, dquat_slerp(dquat_identity(), own, weight));
    }
    return as_angles ? sn_fbx_euler(degrees, order) : rotation;
}
