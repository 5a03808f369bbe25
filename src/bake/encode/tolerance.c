/* Turns the settings and the meshes into the points at which each node's error is measured. */
#include "bake/encode/plan.h"

/* With no mesh to measure, a morph's weight may err by this much of precision / shell. */
#define BARE_MORPH_TOLERANCE 0.15F

float sn_largest_scale(const sn_mat4 *matrix) {
    float largest = 0;
    for (size_t axis = 0; axis < 3; axis++) largest = fmaxf(largest, vec3_length(mat4_column(matrix, axis)));
    return largest;
}

static bool is_length(double length) { return length == 0 || (length >= 1e-12 && length <= 1e12); }

static bool apply_settings(const sn_skeleton *skeleton, const sn_compress_desc *desc, sn_node_tolerance *nodes,
                           sn_error *error) {
    bool valid = is_length(desc->precision) && is_length(desc->shell) && is_length(desc->unit);
    double unit = desc->unit ? desc->unit : 1;
    for (uint32_t i = 0; i < desc->node_count && valid; i++) {
        const sn_node_precision *entry = &desc->nodes[i];
        int32_t node = sn_skeleton_find_node(skeleton, entry->node ? entry->node : "", error);
        if (node == SN_NONE) return SN_FAIL_AT(error, "precision");
        valid = is_length(entry->precision) && is_length(entry->shell);
        if (valid && entry->precision) nodes[node].precision = (float)(entry->precision * unit);
        if (valid && entry->shell) nodes[node].shell = (float)(entry->shell * unit);
    }
    if (!valid) return SN_FAIL(error, SN_ERROR_INVALID, "a precision, shell or unit must lie between 1e-12 and 1e12");

    const sn_node_tolerance top = {.precision =
                                       (float)((desc->precision ? desc->precision : SN_DEFAULT_PRECISION) * unit),
                                   .shell = (float)((desc->shell ? desc->shell : SN_DEFAULT_SHELL) * unit)};
    for (uint32_t i = 0; i < skeleton->node_count; i++) {
        int32_t parent = skeleton->nodes[skeleton->order[i]].parent;
        const sn_node_tolerance *above = parent == SN_NONE ? &top : &nodes[parent];
        sn_node_tolerance *node = &nodes[skeleton->order[i]];
        if (!node->precision) node->precision = above->precision;
        if (!node->shell) node->shell = above->shell;
    }
    return true;
}

/* Working memory for the meshes. */
typedef struct survey {
    const sn_skeleton *skeleton;
    const sn_model *model;
    sn_tolerances *tolerances;
    float *weight_reach; /* for each morph, the largest weight that it takes */
    sn_box *boxes;       /* for each node */
    float *per_vertex;
    struct known_box {
        bool known;
        sn_box box;
    } * geometry_boxes;
} survey;

/* The node that a vertex's `slot`-th influence names, and the matrix into that node's space; or SN_NONE. */
static int32_t vertex_node(const sn_model *model, const sn_mesh *mesh, size_t vertex, size_t slot, sn_mat4 *to_node) {
    const sn_geometry *geometry = &model->geometries[mesh->geometry];
    if (mesh->skin == SN_NONE || !geometry->influence_count) {
        *to_node = mat4_identity();
        return slot ? SN_NONE : mesh->node;
    }
    size_t at = vertex * geometry->influence_count + slot;
    if (slot >= geometry->influence_count || !(geometry->weights[at] > 0)) return SN_NONE;
    *to_node = model->skins[mesh->skin].inverse_binds[geometry->joints[at]];
    return model->skins[mesh->skin].joints[geometry->joints[at]];
}

static float longest_offset(const sn_morph_target *target) {
    float longest = 0;
    for (size_t i = 0; i < target->count; i++)
        longest = fmaxf(longest, vec3_length(vec3_load(target->positions + 3 * i)));
    return longest;
}

/* Sets each vertex's number to the sum of its offsets' lengths, each times its morph's factor, or with NULL each as a
 * share of its morph's longest. */
static void sum_offsets(const survey *s, const sn_mesh *mesh, const float *factors) {
    const sn_geometry *geometry = &s->model->geometries[mesh->geometry];
    memset(s->per_vertex, 0, geometry->vertex_count * sizeof(float));
    for (uint32_t m = 0; m < geometry->morph_count && mesh->first_morph != SN_NONE; m++) {
        const sn_morph_target *target = &geometry->morphs[m];
        float factor = factors ? factors[mesh->first_morph + m] : 1 / fmaxf(longest_offset(target), 1e-30F);
        for (size_t i = 0; i < target->count; i++)
            s->per_vertex[target->vertices[i]] += factor * vec3_length(vec3_load(target->positions + 3 * i));
    }
}

/* Shares the precision of the vertex that most morphs meet at among those morphs. */
static void limit_morphs(const survey *s, const sn_mesh *mesh) {
    const sn_geometry *geometry = &s->model->geometries[mesh->geometry];
    sum_offsets(s, mesh, NULL);
    float crowding = 0;
    for (size_t vertex = 0; vertex < geometry->vertex_count; vertex++) {
        sn_mat4 to_node;
        int32_t node;
        for (size_t slot = 0; (node = vertex_node(s->model, mesh, vertex, slot, &to_node)) != SN_NONE; slot++) {
            float scale = sn_largest_scale(&to_node) * sn_largest_scale(&s->skeleton->rest_matrices[node]);
            crowding = fmaxf(crowding, s->per_vertex[vertex] * scale / s->tolerances->nodes[node].precision);
        }
    }
    for (uint32_t m = 0; m < geometry->morph_count; m++) {
        float *tolerance = &s->tolerances->morphs[mesh->first_morph + m];
        float reach = crowding * longest_offset(&geometry->morphs[m]);
        if (reach > 0) *tolerance = fminf(*tolerance, SN_MORPH_SHARE / reach);
    }
}

static void add_morph_errors(const survey *s, const sn_mesh *mesh) {
    sum_offsets(s, mesh, s->tolerances->morphs);
    for (size_t vertex = 0; vertex < s->model->geometries[mesh->geometry].vertex_count; vertex++) {
        sn_mat4 to_node;
        int32_t node;
        for (size_t slot = 0; (node = vertex_node(s->model, mesh, vertex, slot, &to_node)) != SN_NONE; slot++) {
            float *error = &s->tolerances->nodes[node].morph_error;
            *error = fmaxf(*error, s->per_vertex[vertex] * sn_largest_scale(&to_node));
        }
    }
}

static void widen_box(sn_box *box, bool *has_points, sn_vec3 low, sn_vec3 high) {
    if (!*has_points) *box = (sn_box){low, high};
    *has_points = true;
    box->min = (sn_vec3){fminf(box->min.x, low.x), fminf(box->min.y, low.y), fminf(box->min.z, low.z)};
    box->max = (sn_vec3){fmaxf(box->max.x, high.x), fmaxf(box->max.y, high.y), fmaxf(box->max.z, high.z)};
}

/* All instances of a geometry that have neither skin nor morphs share one box. */
static void add_rigid_vertices(const survey *s, const sn_mesh *mesh) {
    const sn_geometry *geometry = &s->model->geometries[mesh->geometry];
    struct known_box *own = &s->geometry_boxes[mesh->geometry];
    for (size_t vertex = own->known ? geometry->vertex_count : 0; vertex < geometry->vertex_count; vertex++) {
        sn_vec3 at = vec3_load(geometry->positions + 3 * vertex);
        widen_box(&own->box, &own->known, at, at);
    }
    if (own->known)
        widen_box(&s->boxes[mesh->node], &s->tolerances->nodes[mesh->node].has_vertices, own->box.min, own->box.max);
}

static void add_vertices(const survey *s, const sn_mesh *mesh) {
    const sn_geometry *geometry = &s->model->geometries[mesh->geometry];
    sum_offsets(s, mesh, s->weight_reach);
    for (size_t vertex = 0; vertex < geometry->vertex_count; vertex++) {
        sn_mat4 to_node;
        int32_t node;
        for (size_t slot = 0; (node = vertex_node(s->model, mesh, vertex, slot, &to_node)) != SN_NONE; slot++) {
            sn_vec3 at = mat4_point(&to_node, vec3_load(geometry->positions + 3 * vertex));
            float stray = s->per_vertex[vertex] > 0 ? s->per_vertex[vertex] * sn_largest_scale(&to_node) : 0;
            sn_vec3 around = {stray, stray, stray};
            widen_box(&s->boxes[node], &s->tolerances->nodes[node].has_vertices, vec3_sub(at, around),
                      vec3_add(at, around));
        }
    }
}

static void find_weight_reach(const survey *s, const sn_clip_desc *clips, uint32_t clip_count) {
    for (uint32_t m = 0; m < s->skeleton->morph_count; m++) s->weight_reach[m] = fabsf(s->skeleton->morphs[m].rest);
    for (uint32_t c = 0; c < clip_count; c++) {
        for (uint32_t i = 0; i < clips[c].track_count; i++) {
            const sn_track *track = &clips[c].tracks[i];
            if (track->channel != SN_CHANNEL_MORPH) continue;
            size_t width = sn_track_key_width(track);
            for (size_t key = 0; key < track->key_count; key++)
                s->weight_reach[track->target] =
                    fmaxf(s->weight_reach[track->target], fabsf(track->values[key * width + width / 2]));
        }
    }
}

static bool survey_meshes(survey *s, const sn_clip_desc *clips, uint32_t clip_count, sn_arena *arena, sn_error *error) {
    const sn_model *model = s->model;
    uint32_t most_vertices = 0;
    for (uint32_t i = 0; i < model->geometry_count; i++)
        if (model->geometries[i].vertex_count > most_vertices) most_vertices = model->geometries[i].vertex_count;
    if (!(s->weight_reach = sn_arena_alloc(arena, model->morph_count, sizeof(float), error)) ||
        !(s->boxes = sn_arena_alloc(arena, model->node_count, sizeof(sn_box), error)) ||
        !(s->geometry_boxes = sn_arena_alloc(arena, model->geometry_count, sizeof *s->geometry_boxes, error)) ||
        !(s->per_vertex = sn_arena_alloc(arena, most_vertices, sizeof(float), error)))
        return false;
    find_weight_reach(s, clips, clip_count);
    for (uint32_t i = 0; i < model->mesh_count; i++)
        if (model->meshes[i].first_morph != SN_NONE) limit_morphs(s, &model->meshes[i]);
    for (uint32_t i = 0; i < model->mesh_count; i++) {
        const sn_mesh *mesh = &model->meshes[i];
        if (mesh->first_morph != SN_NONE) add_morph_errors(s, mesh);
        (mesh->first_morph == SN_NONE && mesh->skin == SN_NONE ? add_rigid_vertices : add_vertices)(s, mesh);
    }
    for (uint32_t i = 0; i < model->node_count; i++) {
        s->tolerances->nodes[i].centre = vec3_lerp(s->boxes[i].min, s->boxes[i].max, 0.5F);
        s->tolerances->nodes[i].half = vec3_scale(vec3_sub(s->boxes[i].max, s->boxes[i].min), 0.5F);
    }
    return true;
}

static void find_rest_levers(const sn_skeleton *skeleton, sn_node_tolerance *nodes) {
    for (uint32_t i = 0; i < skeleton->node_count; i++) {
        float radius =
            (vec3_length(nodes[i].centre) + vec3_length(nodes[i].half)) * sn_largest_scale(&skeleton->rest_matrices[i]);
        nodes[i].rest_lever = fmaxf(nodes[i].shell, radius);
        nodes[i].finest = nodes[i].precision;
    }
    for (uint32_t i = skeleton->node_count; i-- > 0;) {
        uint32_t node = skeleton->order[i];
        int32_t parent = skeleton->nodes[node].parent;
        if (parent == SN_NONE) continue;
        float bone = vec3_distance(mat4_column(&skeleton->rest_matrices[node], 3),
                                   mat4_column(&skeleton->rest_matrices[parent], 3));
        nodes[parent].rest_lever = fmaxf(nodes[parent].rest_lever, bone + nodes[node].rest_lever);
        nodes[parent].finest = fminf(nodes[parent].finest, nodes[node].finest);
    }
}

bool sn_tolerances_create(const sn_skeleton *skeleton, const sn_clip_desc *clips, uint32_t clip_count,
                          const sn_compress_desc *desc, sn_arena *arena, sn_tolerances *tolerances, sn_error *error) {
    if (!(tolerances->nodes = sn_arena_alloc(arena, skeleton->node_count, sizeof *tolerances->nodes, error)) ||
        !(tolerances->morphs = sn_arena_alloc(arena, skeleton->morph_count, sizeof(float), error)) ||
        !apply_settings(skeleton, desc, tolerances->nodes, error))
        return false;
    for (uint32_t i = 0; i < skeleton->morph_count; i++) {
        int32_t node = skeleton->morphs[i].node;
        float ratio = node == SN_NONE ? (float)(SN_DEFAULT_PRECISION / SN_DEFAULT_SHELL)
                                      : tolerances->nodes[node].precision / tolerances->nodes[node].shell;
        tolerances->morphs[i] = BARE_MORPH_TOLERANCE * ratio;
    }
    survey s = {.skeleton = skeleton, .model = desc->model, .tolerances = tolerances};
    if (desc->model && !survey_meshes(&s, clips, clip_count, arena, error)) return false;
    find_rest_levers(skeleton, tolerances->nodes);
    return true;
}
