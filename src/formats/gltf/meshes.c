/* Each primitive becomes one geometry. */
#include "formats/gltf/gltf.h"

#include <stdio.h>
#include <string.h>

typedef struct primitive_reader {
    gltf_reader *gltf;
    const gltf_value *item, *attributes;
    sn_geometry geometry;
} primitive_reader;

bool sn_gltf_vertex_accessor(gltf_reader *gltf, const sn_geometry *geometry, const gltf_value *object, const char *key,
                             uint32_t width, gltf_accessor **accessor) {
    if (!sn_gltf_accessor(gltf, object, key, width, accessor)) return false;
    if (!*accessor || (*accessor)->count == geometry->vertex_count) return true;
    return GLTF_INVALID(gltf, "%s has %u elements for %u vertices", key, (*accessor)->count, geometry->vertex_count);
}

static bool numbered_accessor(primitive_reader *p, const char *kind, uint32_t set, uint32_t width,
                              gltf_accessor **accessor) {
    char key[32];
    snprintf(key, sizeof key, "%s_%u", kind, set);
    return sn_gltf_vertex_accessor(p->gltf, &p->geometry, p->attributes, key, width, accessor);
}

static float *vertex_floats(primitive_reader *p, size_t width) {
    return sn_scene_alloc(p->gltf->scene, p->geometry.vertex_count, width * sizeof(float), p->gltf->error);
}

static bool read_directions(primitive_reader *p, const char *key, uint32_t width, const float **directions) {
    gltf_accessor *accessor;
    if (!sn_gltf_vertex_accessor(p->gltf, &p->geometry, p->attributes, key, width, &accessor)) return false;
    if (!accessor) return true;
    float *values = vertex_floats(p, width);
    if (!values || !sn_gltf_unpack_floats(p->gltf, accessor, values, width)) return false;
    sn_zero_non_finite(values, (size_t)accessor->count * width);
    *directions = values;
    return true;
}

static bool read_colors(primitive_reader *p) {
    gltf_accessor *accessor;
    if (!sn_gltf_vertex_accessor(p->gltf, &p->geometry, p->attributes, "COLOR_0", 0, &accessor)) return false;
    if (!accessor) return true;
    if (accessor->width != 3 && accessor->width != 4) return GLTF_INVALID(p->gltf, "COLOR_0 must be VEC3 or VEC4");
    float *colors = vertex_floats(p, 4);
    if (!colors) return false;
    for (size_t i = 0; i < accessor->count; i++) colors[4 * i + 3] = 1;
    p->geometry.colors = colors;
    return sn_gltf_unpack_floats(p->gltf, accessor, colors, 4);
}

static bool read_uvs(primitive_reader *p, uint32_t material) {
    gltf_accessor *sets[SN_MAX_UV_SETS];
    uint32_t count = 0;
    for (; count < SN_MAX_UV_SETS; count++) {
        if (!numbered_accessor(p, "TEXCOORD", count, 2, &sets[count])) return false;
        if (!sets[count]) break;
    }
    if (!count) return true;
    size_t set_size = 2 * (size_t)p->geometry.vertex_count;
    float *uvs = vertex_floats(p, 2 * count);
    if (!uvs) return false;
    for (uint32_t set = 0; set < count; set++)
        if (!sn_gltf_unpack_floats(p->gltf, sets[set], uvs + set * set_size, 2)) return false;
    sn_zero_non_finite(uvs, count * set_size);
    p->geometry.uv_set_count = count;
    p->geometry.uvs = uvs;

    if (material == GLTF_ABSENT) return true;
    const gltf_uv_transform *by = &p->gltf->uv_transforms[material];
    uint32_t set = p->gltf->scene->model.materials[material].uv_set;
    for (size_t i = 0; by->present && set < count && i < set_size; i += 2) {
        float *uv = uvs + set * set_size + i;
        float u = by->u[0] * uv[0] + by->u[1] * uv[1] + by->u[2];
        uv[1] = by->v[0] * uv[0] + by->v[1] * uv[1] + by->v[2];
        uv[0] = u;
    }
    return true;
}

static bool read_influences(primitive_reader *p) {
    enum { MOST_SETS = SN_MAX_INFLUENCES / 4 };
    gltf_reader *gltf = p->gltf;
    gltf_accessor *joint_sets[MOST_SETS + 1];
    gltf_accessor *weight_sets[MOST_SETS + 1];
    uint32_t sets = 0;
    for (;; sets++) {
        if (!numbered_accessor(p, "JOINTS", sets, 4, &joint_sets[sets]) ||
            !numbered_accessor(p, "WEIGHTS", sets, 4, &weight_sets[sets]))
            return false;
        if (!joint_sets[sets] || !weight_sets[sets]) break;
        if (sets == MOST_SETS)
            return SN_FAIL(gltf->error, SN_ERROR_LIMIT, "a vertex may have at most %d influences", SN_MAX_INFLUENCES);
    }
    if (!sets) return true;

    size_t width = 4 * sets;
    size_t total = width * p->geometry.vertex_count;
    float *weights = vertex_floats(p, width);
    uint16_t *joints = weights ? sn_scene_alloc(gltf->scene, total, sizeof *joints, gltf->error) : NULL;
    uint32_t *wide = joints ? sn_alloc_raw(sn_scene_allocator(gltf->scene), total, sizeof *wide, gltf->error) : NULL;
    bool done = wide != NULL;
    for (size_t set = 0; done && set < sets; set++)
        done = sn_gltf_unpack_integers(gltf, joint_sets[set], wide + 4 * set, width) &&
               sn_gltf_unpack_floats(gltf, weight_sets[set], weights + 4 * set, width);
    /* No skin has a joint UINT16_MAX, so one that carries weight is refused with the others that are out of range. */
    for (size_t i = 0; done && i < total; i++) joints[i] = wide[i] < UINT16_MAX ? (uint16_t)wide[i] : UINT16_MAX;
    sn_free(wide);
    if (done) sn_geometry_set_influences(&p->geometry, joints, weights, (uint32_t)width);
    return done;
}

/* Turns strips, loops and fans into lists. */
static bool unroll(primitive_reader *p, gltf_mode mode) {
    const uint32_t *in = p->geometry.indices;
    size_t count = p->geometry.index_count;
    size_t corners = mode >= GLTF_TRIANGLES ? 3 : 2;
    size_t shapes = count < corners ? 0 : mode == GLTF_LINE_LOOP ? count : count + 1 - corners;
    if (shapes > UINT32_MAX / 3) return SN_FAIL(p->gltf->error, SN_ERROR_LIMIT, "it has too many indices");
    uint32_t *out = sn_scene_alloc(p->gltf->scene, shapes, corners * sizeof *out, p->gltf->error);
    if (!out) return false;
    p->geometry.indices = out;
    p->geometry.index_count = (uint32_t)(shapes * corners);
    for (size_t i = 0; i < shapes; i++) {
        size_t swap = mode == GLTF_TRIANGLE_STRIP ? i % 2 : 0;
        *out++ = in[mode == GLTF_TRIANGLE_FAN ? 0 : i];
        *out++ = in[(i + 1 + swap) % count];
        if (corners == 3) *out++ = in[i + 2 - swap];
    }
    return true;
}

static bool read_indices(primitive_reader *p) {
    gltf_reader *gltf = p->gltf;
    sn_geometry *geometry = &p->geometry;
    uint32_t mode = GLTF_TRIANGLES;
    gltf_accessor *accessor;
    if (!sn_gltf_integer(gltf, p->item, "mode", &mode) || !sn_gltf_accessor(gltf, p->item, "indices", 1, &accessor))
        return false;
    if (mode > GLTF_TRIANGLE_FAN) return GLTF_INVALID(gltf, "%u is no 'mode'", mode);
    uint32_t count = accessor ? accessor->count : geometry->vertex_count;
    uint32_t *indices = sn_scene_alloc(gltf->scene, count, sizeof *indices, gltf->error);
    if (!indices || (accessor && !sn_gltf_unpack_integers(gltf, accessor, indices, 1))) return false;
    for (uint32_t i = 0; !accessor && i < count; i++) indices[i] = i;
    uint32_t highest = 0;
    for (uint32_t i = 0; i < count; i++) highest = indices[i] > highest ? indices[i] : highest;
    if (highest >= geometry->vertex_count)
        return GLTF_INVALID(gltf, "its indices use vertex %u of only %u", highest, geometry->vertex_count);

    geometry->topology = mode >= GLTF_TRIANGLES ? SN_TRIANGLES : mode == GLTF_POINTS ? SN_POINTS : SN_LINES;
    geometry->indices = indices;
    geometry->index_count = count - count % (mode == GLTF_TRIANGLES ? 3 : mode == GLTF_LINES ? 2 : 1);
    return mode == GLTF_POINTS || mode == GLTF_LINES || mode == GLTF_TRIANGLES || unroll(p, (gltf_mode)mode);
}

/* For trees of numbers, as attributes and targets are. */
static bool same_tree(const gltf_value *a, const gltf_value *b) {
    if (!a || !b) return a == b;
    if (a->type != b->type || a->size != b->size) return false;
    if (a->type != GLTF_ARRAY && a->type != GLTF_OBJECT) return value_number(a) == value_number(b);
    for (uint32_t i = 0; i < a->size; i++)
        if ((a->type == GLTF_OBJECT && strcmp(a->items[i].key, b->items[i].key) != 0) ||
            !same_tree(a->items + i, b->items + i))
            return false;
    return true;
}

static bool read_vertices(primitive_reader *p, gltf_accessor *positions, uint32_t material) {
    gltf_reader *gltf = p->gltf;
    /* Some exporters give all of a mesh's primitives the same vertices, and only other indices. */
    const sn_model *model = &gltf->scene->model;
    bool shareable =
        !sn_gltf_field(p->item, "extensions") && (material == GLTF_ABSENT || !gltf->uv_transforms[material].present);
    const gltf_value *previous = gltf->shareable_primitive;
    gltf->shareable_primitive = shareable ? p->item : NULL;
    if (shareable && previous && same_tree(p->attributes, sn_gltf_field(previous, "attributes")) &&
        same_tree(sn_gltf_field(p->item, "targets"), sn_gltf_field(previous, "targets"))) {
        p->geometry = model->geometries[model->geometry_count - 1];
        return true;
    }
    p->geometry.vertex_count = positions->count;
    p->geometry.positions = sn_gltf_floats(gltf, positions);
    return p->geometry.positions && read_directions(p, "NORMAL", 3, &p->geometry.normals) &&
           read_directions(p, "TANGENT", 4, &p->geometry.tangents) && read_colors(p) && read_uvs(p, material) &&
           read_influences(p) && sn_gltf_read_targets(gltf, p->item, &p->geometry);
}

static bool read_primitive(gltf_reader *gltf, const gltf_value *item, uint32_t number, gltf_mesh *mesh) {
    primitive_reader p = {gltf, item, sn_gltf_field(item, "attributes"), {0}};
    gltf_accessor *positions;
    uint32_t material;
    if (!sn_gltf_require(gltf, item, "attributes") ||
        !sn_gltf_accessor(gltf, p.attributes, "POSITION", 3, &positions) ||
        !sn_gltf_index(gltf, item, "material", GLTF_MATERIALS, &material))
        return false;

    const gltf_value *draco = sn_gltf_extension(item, "KHR_draco_mesh_compression");
    if (draco && !sn_gltf_decode_draco(gltf, item, draco)) return false;
    if (!positions || !positions->count) return true;
    if (positions->count > SN_MAX_VERTICES)
        return SN_FAIL(gltf->error, SN_ERROR_LIMIT, "%u vertices are past the limit of %u", positions->count,
                       SN_MAX_VERTICES);
    if (!read_vertices(&p, positions, material) || !read_indices(&p)) return false;

    sn_geometry *geometry = sn_scene_add_geometry(gltf->scene, gltf->error);
    if (!geometry) return false;
    *geometry = p.geometry;
    if (geometry->morph_count > mesh->target_count) mesh->target_count = geometry->morph_count;
    mesh->materials[mesh->geometry_count] = material == GLTF_ABSENT ? SN_NONE : (int32_t)material;
    mesh->primitives[mesh->geometry_count++] = number;
    return true;
}

static bool read_mesh(gltf_reader *gltf, const gltf_value *item, gltf_mesh *mesh) {
    const gltf_value *primitives;
    if (!sn_gltf_array(gltf, item, "primitives", &primitives)) return false;
    uint32_t count = value_count(primitives);
    mesh->first_geometry = gltf->scene->model.geometry_count;
    mesh->materials = sn_arena_alloc(&gltf->scratch, count, sizeof *mesh->materials, gltf->error);
    mesh->primitives = sn_arena_alloc(&gltf->scratch, count, sizeof *mesh->primitives, gltf->error);
    if (!mesh->materials || !mesh->primitives) return false;
    for (uint32_t i = 0; i < count; i++)
        if (!read_primitive(gltf, value_at(primitives, i), i, mesh))
            return SN_FAIL_AT(gltf->error, "primitives[%u]", i);
    return true;
}

const gltf_mesh *sn_gltf_mesh(gltf_reader *gltf, uint32_t index) {
    gltf_mesh *mesh = &gltf->meshes[index];
    if (!mesh->read && !read_mesh(gltf, gltf_item(gltf, GLTF_MESHES, index), mesh)) {
        sn_gltf_fail_in(gltf, GLTF_MESHES, index);
        return NULL;
    }
    mesh->read = true;
    return mesh;
}
