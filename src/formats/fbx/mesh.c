#include "formats/fbx/mesh.h"

/* What a Geometry became for one node, so that other instances of it may share that. */
typedef struct made_mesh {
    fbx_mesh mesh;
    sn_dmat4 geometry_to_node;
    uint32_t slot_count;
    uint32_t first_geometry;
} made_mesh;

/* The last corner of each polygon is stored with its bits inverted. */
static bool read_polygons(fbx_mesh *mesh) {
    fbx_document *document = mesh->document;
    const fbx_record *record = mesh->object->record;
    fbx_reals points;
    fbx_integers corners;
    if (!sn_fbx_reals(document, record, "Vertices", &points) ||
        !sn_fbx_integers(document, record, "PolygonVertexIndex", &corners))
        return false;
    mesh->points = points.items;
    mesh->point_count = points.count / 3;
    uint32_t *starts = sn_fbx_scratch_raw(document, (size_t)corners.count + 1, sizeof *starts);
    if (!starts) return false;
    starts[0] = 0;
    for (uint32_t i = 0; i < corners.count; i++) {
        if (corners.items[i] < 0 || i + 1 == corners.count) starts[++mesh->polygon_count] = i + 1;
        if (corners.items[i] < 0) corners.items[i] = ~corners.items[i];
        if ((uint32_t)corners.items[i] >= mesh->point_count)
            return FBX_INVALID(document, sn_fbx_child(record, "PolygonVertexIndex"),
                               "a polygon of '%.*s' uses vertex %d, but there are %u",
                               FBX_PRINT(mesh->node->object->name), corners.items[i], mesh->point_count);
    }
    mesh->corner_points = (const uint32_t *)corners.items;
    mesh->corner_count = corners.count;
    mesh->polygon_starts = starts;
    return true;
}

typedef struct object_list {
    fbx_object **items;
    uint32_t count;
} object_list;

static bool list_members(const fbx_mesh *mesh, fbx_kind kind, object_list *list) {
    size_t room = 0;
    FBX_EACH_MEMBER (mesh->document, link, mesh->node->object, kind) room++;
    *list = (object_list){.items = sn_fbx_scratch(mesh->document, room, sizeof *list->items)};
    if (!list->items) return false;
    FBX_EACH_MEMBER (mesh->document, link, mesh->node->object, kind) list->items[list->count++] = link->member;
    return true;
}

/* Before version 7 textures belong to the node, and each polygon picks one. */
static fbx_object *texture_of_piece(const fbx_piece *piece, object_list textures, fbx_integers picks) {
    if (!picks.count) return NULL;
    uint32_t pick = (uint32_t)picks.items[piece->first_polygon < picks.count ? piece->first_polygon : 0];
    return pick < textures.count ? textures.items[pick] : NULL;
}

static bool add_meshes(fbx_mesh *mesh, uint32_t first_geometry, uint32_t first_morph, object_list materials) {
    sn_scene *scene = mesh->document->scene;
    object_list textures;
    fbx_integers picks;
    if (!list_members(mesh, FBX_TEXTURE, &textures) ||
        !sn_fbx_spend(mesh->document, mesh->object->record, 16ULL * mesh->piece_count) ||
        !sn_fbx_integers(mesh->document,
                         textures.count ? sn_fbx_child(mesh->object->record, "LayerElementTexture") : NULL, "TextureId",
                         &picks))
        return false;
    for (uint32_t i = 0; i < mesh->piece_count; i++) {
        const fbx_piece *piece = &mesh->pieces[i];
        int32_t material = SN_NONE;
        if (materials.count &&
            !sn_fbx_material(mesh, materials.items[piece->slot], texture_of_piece(piece, textures, picks), &material))
            return false;
        sn_mesh *added = sn_scene_add_mesh(scene, mesh->document->error);
        if (!added) return false;
        *added = (sn_mesh){
            mesh->node->index, i,        (int32_t)(first_geometry + i),
            mesh->skin,        material, scene->model.morph_count > first_morph ? (int32_t)first_morph : SN_NONE};
    }
    return true;
}

static bool add_geometries(fbx_mesh *mesh, uint32_t slot_count) {
    sn_scene *scene = mesh->document->scene;
    uint32_t first_morph = scene->model.morph_count;
    if (!read_polygons(mesh)) return false;
    if (!mesh->corner_count) return true;
    if (!sn_fbx_read_skin(mesh) || !sn_fbx_make_pieces(mesh, slot_count)) return false;
    if (!mesh->piece_count) return true;
    if (!sn_fbx_unpose_normals(mesh) || !sn_fbx_add_morphs(mesh) || !sn_fbx_add_targets(mesh, first_morph))
        return false;
    for (uint32_t i = 0; i < mesh->piece_count; i++) {
        sn_geometry *geometry = sn_scene_add_geometry(scene, mesh->document->error);
        if (!geometry) return false;
        *geometry = mesh->pieces[i].geometry;
    }
    return true;
}

static bool can_share(const made_mesh *made, const fbx_mesh *mesh, uint32_t slot_count) {
    if (!made || made->slot_count != slot_count) return false;
    for (int i = 0; i < 16; i++)
        if (made->geometry_to_node.m[i] != mesh->to_scene.m[i]) return false;
    return true;
}

static bool read_mesh(fbx_file *file, fbx_node *node, fbx_object *object, void **remembered) {
    fbx_document *document = &file->document;
    fbx_mesh mesh = {file, document, node, object, fbx_scaled(node->geometry_to_node, node->unit), .skin = SN_NONE};
    object_list materials;
    if (!list_members(&mesh, FBX_MATERIAL, &materials)) return false;
    uint32_t slot_count = materials.count ? materials.count : 1;
    uint32_t first_morph = document->scene->model.morph_count;
    made_mesh *made = *remembered;
    if (can_share(made, &mesh, slot_count)) {
        made->mesh.node = node;
        if (made->mesh.piece_count && !sn_fbx_add_morphs(&made->mesh)) return false;
    } else {
        made = *remembered = sn_fbx_alloc(document, 1, sizeof *made);
        if (!made) return false;
        *made = (made_mesh){mesh, mesh.to_scene, slot_count, document->scene->model.geometry_count};
        if (!add_geometries(&made->mesh, slot_count)) return false;
    }
    return add_meshes(&made->mesh, made->first_geometry, first_morph, materials);
}

/* Before version 7 a Model holds its own mesh, and instances name that of an earlier one. */
static fbx_object *model_with_mesh(fbx_file *file, const fbx_node *node) {
    fbx_document *document = &file->document;
    if (sn_fbx_child(node->object->record, "Vertices")) return node->object;
    fbx_text wanted = sn_fbx_child_value(document, node->object->record, "NodeAttributeName").text;
    if (!wanted.size || !fbx_is(node->object->subtype, "Mesh")) return NULL;
    for (uint32_t i = 0; i < file->node_count; i++) {
        fbx_object *other = file->nodes[i].object;
        document->steps_left -= 16;
        if (fbx_same(sn_fbx_child_value(document, other->record, "NodeAttributeName").text, wanted) &&
            sn_fbx_child(other->record, "Vertices"))
            return other;
    }
    return NULL;
}

bool sn_fbx_read_meshes(fbx_file *file) {
    fbx_document *document = &file->document;
    for (uint32_t i = 0; i < file->node_count; i++) {
        fbx_node *node = &file->nodes[i];
        sn_arena_free(&document->scratch);
        if (!sn_fbx_spend(document, node->object->record, 1)) return false;
        fbx_object *geometry = sn_fbx_member(document, node->object, FBX_MESH);
        fbx_object *object = geometry ? geometry : model_with_mesh(file, node);
        void *unshared = NULL;
        if (object && !read_mesh(file, node, object, geometry ? &geometry->made : &unshared)) return false;
        if (object && node->is_hidden)
            sn_scene_warn(document->scene,
                          "'%.*s' is hidden in the file, but is read like any mesh; a recipe can remove it",
                          FBX_PRINT(node->object->name));
        fbx_text type = node->object->subtype;
        if (fbx_is(type, "NurbsSurface") || fbx_is(type, "Nurb") || fbx_is(type, "TrimNurbsSurface") ||
            fbx_is(type, "Patch"))
            sn_scene_warn(document->scene, "'%.*s' is a curved surface, which is not read; export it as polygons",
                          FBX_PRINT(node->object->name));
    }
    return true;
}
