/* Brings vertex data as readers find it into the form of sn_geometry. */
#include "bake/scene.h"

#include <math.h>
#include <string.h>

/* Gives how many influences are left, at the front. */
static uint32_t tidy_vertex(uint16_t *joints, float *weights, uint32_t count) {
    uint32_t kept = 0;
    double sum = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint16_t joint = joints[i];
        float weight = weights[i];
        if (!(weight > 0) || !isfinite(weight)) continue;
        weight = fminf(weight, 1e30F);
        sum += weight;
        uint32_t place = 0;
        while (place < kept && joints[place] != joint) place++;
        if (place < kept)
            weight += weights[place];
        else
            kept++;
        for (; place > 0 && weights[place - 1] < weight; place--) {
            joints[place] = joints[place - 1];
            weights[place] = weights[place - 1];
        }
        joints[place] = joint;
        weights[place] = weight;
    }
    if (kept == 0) {
        weights[kept++] = 1;
        sum = 1;
    }
    double normalizer = 1 / sum;
    for (uint32_t i = 0; i < kept; i++) weights[i] = (float)(weights[i] * normalizer);
    for (uint32_t i = kept; i < count; i++) {
        joints[i] = 0;
        weights[i] = 0;
    }
    return kept;
}

void sn_geometry_set_influences(sn_geometry *geometry, uint16_t *joints, float *weights, uint32_t count) {
    uint32_t needed = count ? 1 : 0;
    for (size_t vertex = 0; count && vertex < geometry->vertex_count; vertex++) {
        uint32_t kept = tidy_vertex(joints + vertex * count, weights + vertex * count, count);
        if (kept > needed) needed = kept;
    }
    for (size_t vertex = 1; needed < count && vertex < geometry->vertex_count; vertex++)
        for (size_t i = 0; i < needed; i++) {
            joints[vertex * needed + i] = joints[vertex * count + i];
            weights[vertex * needed + i] = weights[vertex * count + i];
        }
    geometry->influence_count = needed;
    geometry->joints = joints;
    geometry->weights = weights;
}

static bool moves(const float *offsets, size_t vertex) {
    return offsets && (offsets[3 * vertex] != 0 || offsets[3 * vertex + 1] != 0 || offsets[3 * vertex + 2] != 0);
}

static const float *pick_offsets(sn_scene *scene, const sn_morph_target *target, const float *dense, sn_error *error) {
    float *picked = sn_scene_alloc(scene, target->count, 3 * sizeof(float), error);
    for (size_t i = 0; picked && dense && i < target->count; i++)
        memcpy(picked + 3 * i, dense + 3 * (size_t)target->vertices[i], 3 * sizeof(float));
    return picked;
}

bool sn_morph_target_from_dense(sn_scene *scene, uint32_t vertex_count, const float *positions, const float *normals,
                                const float *tangents, sn_morph_target *target, sn_error *error) {
    *target = (sn_morph_target){0};
    uint32_t count = 0;
    for (uint32_t v = 0; v < vertex_count; v++) count += moves(positions, v) || moves(normals, v) || moves(tangents, v);
    uint32_t *vertices = sn_scene_alloc(scene, count, sizeof *vertices, error);
    if (!vertices) return false;
    for (uint32_t v = 0; target->count < count; v++)
        if (moves(positions, v) || moves(normals, v) || moves(tangents, v)) vertices[target->count++] = v;
    target->vertices = vertices;
    target->positions = pick_offsets(scene, target, positions, error);
    if (normals) target->normals = pick_offsets(scene, target, normals, error);
    if (tangents) target->tangents = pick_offsets(scene, target, tangents, error);
    return target->positions && (!normals || target->normals) && (!tangents || target->tangents);
}
