/* Sorts polygons by material, and makes one vertex of all the corners that agree in everything. */
#include "formats/fbx/mesh.h"

enum {
    MAX_ATTRIBUTES = SN_MAX_UV_SETS + 2,
    MAX_WELD_TRIES = 16 /* past this a vertex is repeated, so the tip of a fan does not cost the square of its size */
};

#define NO_VERTEX UINT32_MAX

typedef struct attribute {
    uint32_t width;
    float *values;     /* with one more at the end, for corners that have none */
    uint32_t *indices; /* for each corner; NULL if the values are in the corners' order */
} attribute;

typedef struct welder {
    fbx_mesh *mesh;
    attribute attributes[MAX_ATTRIBUTES];
    uint32_t attribute_count, uv_set_count;
    const attribute *uvs, *normals, *colors;

    /* Vertices are numbered through all the pieces. */
    uint32_t vertex_count, piece_start;
    uint32_t *latest;                       /* each point's last vertex */
    uint32_t *earlier;                      /* each vertex's predecessor at its point */
    uint32_t *corners, *points;             /* each vertex's */
    uint32_t *triangles, *polygon_vertices; /* for one polygon */
    fbx_corner *outline;
} welder;

typedef enum mapping { BY_CORNER, BY_POINT, BY_POLYGON, ALL_SAME } mapping;

static mapping mapping_of(const fbx_mesh *mesh, const fbx_record *layer, uint32_t count) {
    fbx_text name = sn_fbx_child_value(mesh->document, layer, "MappingInformationType").text;
    if (fbx_is(name, "ByPolygonVertex")) return BY_CORNER;
    if (fbx_is(name, "ByVertice") || fbx_is(name, "ByVertex") || fbx_is(name, "ByControlPoint")) return BY_POINT;
    if (fbx_is(name, "AllSame")) return ALL_SAME;
    if (count == mesh->corner_count) return BY_CORNER;
    return fbx_is(name, "ByPolygon") ? BY_POLYGON : count == mesh->point_count ? BY_POINT : ALL_SAME;
}

static bool index_attribute(const fbx_mesh *mesh, const fbx_record *layer, const char *indices_name, uint32_t count,
                            attribute *out) {
    fbx_integers indices = {0};
    bool direct = fbx_is(sn_fbx_child_value(mesh->document, layer, "ReferenceInformationType").text, "Direct");
    if (!direct && !sn_fbx_integers(mesh->document, layer, indices_name, &indices)) return false;
    mapping by = mapping_of(mesh, layer, indices.count ? indices.count : count);
    if (by == BY_CORNER && !indices.count && count >= mesh->corner_count) return true;
    bool in_place = by == BY_CORNER && indices.count >= mesh->corner_count;
    out->indices = in_place ? (uint32_t *)indices.items
                            : sn_fbx_scratch_raw(mesh->document, mesh->corner_count, sizeof *out->indices);
    if (!out->indices) return false;
    for (uint32_t polygon = 0, corner = 0; corner < mesh->corner_count; corner++) {
        polygon += corner == mesh->polygon_starts[polygon + 1];
        uint32_t index = by == BY_CORNER    ? corner
                         : by == BY_POINT   ? mesh->corner_points[corner]
                         : by == BY_POLYGON ? polygon
                                            : 0;
        if (indices.count) index = index < indices.count ? (uint32_t)indices.items[index] : count;
        out->indices[corner] = index < count ? index : count;
    }
    return true;
}

/* Fresh pages are the larger part of what a big mesh costs. */
static float *narrow_in_place(fbx_reals reals) {
    for (size_t i = 0; i < reals.count; i++)
        memcpy((char *)reals.items + i * sizeof(float), &(float){(float)reals.items[i]}, sizeof(float));
    return (float *)(void *)reals.items;
}

/* Sets `read` to the attribute, unless the layer is missing or empty. */
static bool read_attribute(welder *w, const fbx_record *layer, const char *name, const char *indices_name,
                           uint32_t width, const attribute **read) {
    fbx_reals reals;
    if (!sn_fbx_reals(w->mesh->document, layer, name, &reals)) return false;
    size_t count = reals.count / width;
    if (!count) return true;
    attribute *out = &w->attributes[w->attribute_count++];
    out->width = width;
    out->values = narrow_in_place(reals);
    for (size_t i = 0; i < width; i++) out->values[count * width + i] = width == 4; /* colours default to white */
    *read = out;
    return index_attribute(w->mesh, layer, indices_name, (uint32_t)count, out);
}

static bool read_attributes(welder *w) {
    fbx_mesh *mesh = w->mesh;
    const fbx_record *record = mesh->object->record;
    w->uvs = w->attributes;
    FBX_EACH_CHILD (layer, record, "LayerElementUV") {
        if (w->uv_set_count == SN_MAX_UV_SETS) {
            sn_scene_warn(mesh->document->scene, "'%.*s' has more than %d UV sets; the rest are left out",
                          FBX_PRINT(mesh->node->object->name), SN_MAX_UV_SETS);
            break;
        }
        const attribute *set = NULL;
        if (!read_attribute(w, layer, "UV", "UVIndex", 2, &set)) return false;
        if (set) mesh->uv_names[w->uv_set_count++] = sn_fbx_child_value(mesh->document, layer, "Name").text;
    }
    return read_attribute(w, sn_fbx_child(record, "LayerElementNormal"), "Normals", "NormalsIndex", 3, &w->normals) &&
           read_attribute(w, sn_fbx_child(record, "LayerElementColor"), "Colors", "ColorIndex", 4, &w->colors);
}

static const float *value_at(const attribute *from, uint32_t corner) {
    return from->values + (size_t)(from->indices ? from->indices[corner] : corner) * from->width;
}

static bool corners_agree(const welder *w, uint32_t a, uint32_t b) {
    for (const attribute *each = w->attributes; each < w->attributes + w->attribute_count; each++) {
        const float *left = value_at(each, a);
        const float *right = value_at(each, b);
        for (uint32_t i = 0; left != right && i < each->width; i++)
            if (left[i] != right[i]) return false;
    }
    return true;
}

static uint32_t weld(welder *w, uint32_t corner) {
    uint32_t point = w->mesh->corner_points[corner];
    uint32_t vertex = w->latest[point];
    for (int tries = 0; vertex != NO_VERTEX && vertex >= w->piece_start && tries < MAX_WELD_TRIES;
         tries++, vertex = w->earlier[vertex])
        if (corners_agree(w, corner, w->corners[vertex])) return vertex - w->piece_start;
    vertex = w->vertex_count++;
    w->earlier[vertex] = w->latest[point];
    w->latest[point] = vertex;
    w->corners[vertex] = corner;
    w->points[vertex] = point;
    return vertex - w->piece_start;
}

/* Not zeroed. */
static void *scene_array(const fbx_mesh *mesh, size_t count, size_t size) {
    return sn_arena_alloc_raw(sn_scene_arena(mesh->document->scene), count, size, mesh->document->error);
}

static uint32_t corners_of(const fbx_mesh *mesh, uint32_t polygon) {
    return mesh->polygon_starts[polygon + 1] - mesh->polygon_starts[polygon];
}

static bool make_triangles(welder *w, const uint32_t *polygons, uint32_t count, sn_geometry *geometry) {
    fbx_mesh *mesh = w->mesh;
    for (uint32_t i = 0; i < count; i++) geometry->index_count += 3 * (corners_of(mesh, polygons[i]) - 2);
    uint32_t *out = scene_array(mesh, geometry->index_count, sizeof *out);
    if (!out) return false;
    geometry->indices = out;
    uint32_t mirrored = dmat4_determinant(&mesh->to_scene) < 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t first = mesh->polygon_starts[polygons[i]];
        uint32_t corners = corners_of(mesh, polygons[i]);
        for (uint32_t k = 0; k < corners; k++) w->polygon_vertices[k] = weld(w, first + k);
        if (!sn_fbx_triangulate(mesh, mesh->corner_points + first, corners, w->outline, w->triangles)) return false;
        for (const uint32_t *triangle = w->triangles; triangle < w->triangles + 3 * (size_t)(corners - 2);
             triangle += 3) {
            *out++ = w->polygon_vertices[triangle[0]];
            *out++ = w->polygon_vertices[triangle[1 + mirrored]];
            *out++ = w->polygon_vertices[triangle[2 - mirrored]];
        }
    }
    return true;
}

sn_dmat4 sn_fbx_normal_matrix(const fbx_mesh *mesh) {
    sn_dmat4 inverse = dmat4_inverse(&mesh->to_scene);
    sn_dmat4 transposed = dmat4_identity();
    for (int i = 0; i < 9; i++) transposed.m[4 * (i / 3) + i % 3] = inverse.m[4 * (i % 3) + i / 3];
    return fbx_scaled(transposed, 1 / cbrt(fabs(dmat4_determinant(&transposed))));
}

static bool write_shape(const welder *w, fbx_piece *piece) {
    const fbx_mesh *mesh = w->mesh;
    size_t count = piece->geometry.vertex_count;
    float *positions = scene_array(mesh, count, (w->normals ? 6 : 3) * sizeof(float));
    if (!positions) return false;
    piece->geometry.positions = positions;
    for (size_t i = 0; i < count; i++)
        vec3_store(dvec3_narrow(dmat4_point(&mesh->to_scene, dvec3_load(mesh->points + 3 * (size_t)piece->points[i]))),
                   positions + 3 * i);
    if (!sn_all_finite(positions, 3 * count))
        return FBX_INVALID(mesh->document, mesh->object->record, "the mesh's vertices are too large for a float");
    if (!w->normals) return true;
    float *normals = positions + 3 * count;
    piece->geometry.normals = piece->normals = normals;
    sn_dmat4 wide = sn_fbx_normal_matrix(mesh);
    sn_mat4 matrix = dmat4_narrow(&wide);
    for (size_t i = 0; i < count; i++) {
        sn_vec3 normal = mat4_direction(&matrix, vec3_load(value_at(w->normals, w->corners[w->piece_start + i])));
        vec3_store(vec3_normalize_or(normal, (sn_vec3){0, 1, 0}), normals + 3 * i);
    }
    return true;
}

static bool write_surface(const welder *w, sn_geometry *geometry) {
    size_t count = geometry->vertex_count;
    const uint32_t *corners = w->corners + w->piece_start;
    float *out = scene_array(w->mesh, count, (2 * w->uv_set_count + (w->colors ? 4 : 0)) * sizeof(float));
    if (!out) return false;
    geometry->uv_set_count = w->uv_set_count;
    if (w->uv_set_count) geometry->uvs = out;
    for (uint32_t set = 0; set < w->uv_set_count; set++) {
        for (size_t i = 0; i < count; i++) {
            const float *uv = value_at(&w->uvs[set], corners[i]);
            *out++ = uv[0];
            *out++ = 1 - uv[1];
        }
    }
    if (w->colors) geometry->colors = out;
    for (size_t i = 0; w->colors && i < count; i++)
        memcpy(out + 4 * i, value_at(w->colors, corners[i]), 4 * sizeof(float));
    return true;
}

static bool write_influences(const fbx_mesh *mesh, fbx_piece *piece) {
    sn_geometry *geometry = &piece->geometry;
    size_t width = geometry->influence_count = mesh->influences.influence_count;
    if (!width) return true;
    uint16_t *joints = scene_array(mesh, geometry->vertex_count, width * sizeof *joints);
    float *weights = joints ? scene_array(mesh, geometry->vertex_count, width * sizeof *weights) : NULL;
    if (!weights) return false;
    geometry->joints = joints;
    geometry->weights = weights;
    for (size_t i = 0; i < geometry->vertex_count; i++) {
        for (size_t from = piece->points[i] * width, k = 0; k < width; k++) {
            *joints++ = mesh->influences.joints[from + k];
            *weights++ = mesh->influences.weights[from + k];
        }
    }
    return true;
}

static bool make_piece(welder *w, uint32_t slot, const uint32_t *polygons, uint32_t count) {
    fbx_mesh *mesh = w->mesh;
    fbx_piece *piece = &mesh->pieces[mesh->piece_count++];
    w->piece_start = w->vertex_count;
    *piece = (fbx_piece){slot, polygons[0], w->points + w->piece_start, .geometry.topology = SN_TRIANGLES};
    if (!make_triangles(w, polygons, count, &piece->geometry)) return false;
    piece->geometry.vertex_count = w->vertex_count - w->piece_start;
    if (piece->geometry.vertex_count > SN_MAX_VERTICES)
        return FBX_FAIL_AT(mesh->document, mesh->object->record->name.at, SN_ERROR_LIMIT,
                           "the mesh has more than the limit of %u vertices", SN_MAX_VERTICES);
    return write_shape(w, piece) && write_surface(w, &piece->geometry) && write_influences(mesh, piece);
}

static bool start_welder(welder *w) {
    const fbx_mesh *mesh = w->mesh;
    size_t largest = 0;
    for (uint32_t i = 0; i < mesh->polygon_count; i++)
        if (corners_of(mesh, i) > largest) largest = corners_of(mesh, i);
    w->latest = sn_fbx_scratch_raw(mesh->document, mesh->point_count + 3 * (size_t)mesh->corner_count + 4 * largest,
                                   sizeof(uint32_t));
    if (!w->latest) return false;
    memset(w->latest, 0xFF, mesh->point_count * sizeof *w->latest);
    w->earlier = w->latest + mesh->point_count;
    w->corners = w->earlier + mesh->corner_count;
    w->points = w->corners + mesh->corner_count;
    w->polygon_vertices = w->points + mesh->corner_count;
    w->triangles = w->polygon_vertices + largest;
    w->outline = sn_fbx_scratch(mesh->document, 2 * largest, sizeof *w->outline);
    return w->outline && read_attributes(w);
}

static uint32_t slot_of(fbx_integers slots, uint32_t slot_count, uint32_t polygon) {
    if (!slots.count) return 0;
    uint32_t slot = (uint32_t)slots.items[polygon < slots.count ? polygon : slots.count - 1];
    return slot < slot_count ? slot : 0;
}

bool sn_fbx_make_pieces(fbx_mesh *mesh, uint32_t slot_count) {
    fbx_document *document = mesh->document;
    welder w = {.mesh = mesh};
    fbx_integers slots;
    const fbx_record *layer = sn_fbx_child(mesh->object->record, "LayerElementMaterial");
    if (!start_welder(&w) || !sn_fbx_integers(document, slot_count > 1 ? layer : NULL, "Materials", &slots))
        return false;
    if (slots.count && fbx_is(sn_fbx_child_value(document, layer, "MappingInformationType").text, "AllSame"))
        slots.count = 1;
    uint32_t *starts = sn_fbx_scratch(document, (size_t)slot_count + 2 + mesh->polygon_count, sizeof *starts);
    mesh->pieces = starts ? sn_fbx_alloc(document, slot_count, sizeof *mesh->pieces) : NULL;
    if (!mesh->pieces) return false;

    /* A counting sort, which drops points and lines. Filling a slot moves its start to where the next one's is. */
    uint32_t *sorted = starts + slot_count + 2;
    for (uint32_t i = 0; i < mesh->polygon_count; i++)
        starts[slot_of(slots, slot_count, i) + 2] += corners_of(mesh, i) >= 3;
    for (uint32_t slot = 0; slot < slot_count; slot++) starts[slot + 2] += starts[slot + 1];
    for (uint32_t i = 0; i < mesh->polygon_count; i++)
        if (corners_of(mesh, i) >= 3) sorted[starts[slot_of(slots, slot_count, i) + 1]++] = i;
    for (uint32_t slot = 0; slot < slot_count; slot++)
        if (starts[slot + 1] > starts[slot] &&
            !make_piece(&w, slot, sorted + starts[slot], starts[slot + 1] - starts[slot]))
            return false;
    return true;
}
