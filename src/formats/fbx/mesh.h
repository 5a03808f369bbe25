/* One mesh while it is being read. FBX has points, polygons whose corners refer to them, and attributes that may belong
 * to any of the three. All working memory is scratch. */
#ifndef SN_FORMATS_FBX_MESH_H
#define SN_FORMATS_FBX_MESH_H

#include "formats/fbx/file.h"

/* The polygons of one material. */
typedef struct fbx_piece {
    uint32_t slot; /* among the node's materials */
    uint32_t first_polygon;
    const uint32_t *points; /* of each vertex */
    sn_geometry geometry;
    float *normals; /* the geometry's */
} fbx_piece;

typedef struct fbx_mesh {
    fbx_file *file;
    fbx_document *document;
    fbx_node *node;
    fbx_object *object; /* the Geometry; before version 7, the Model */

    sn_dmat4 to_scene; /* from the file's points to vertices */
    const double *points;
    uint32_t point_count;
    const uint32_t *corner_points;
    uint32_t corner_count;
    const uint32_t *polygon_starts; /* each one's first corner, and then the corner count */
    uint32_t polygon_count;
    fbx_text uv_names[SN_MAX_UV_SETS];

    int32_t skin;
    sn_geometry influences; /* of the points */
    fbx_piece *pieces;
    uint32_t piece_count;
} fbx_mesh;

/* skin.c: adds the mesh's skin, if it has one, and then sets `to_scene` and `influences`. */
bool sn_fbx_read_skin(fbx_mesh *mesh);

/* vertices.c: makes the pieces. */
bool sn_fbx_make_pieces(fbx_mesh *mesh, uint32_t slot_count);

/* The inverse transpose of `to_scene`, at the size that keeps lengths where it scales evenly. */
sn_dmat4 sn_fbx_normal_matrix(const fbx_mesh *mesh);

/* A polygon's corner while it is cut up, seen along its normal. */
typedef struct fbx_corner {
    double x, y;
    uint32_t place;          /* in the polygon */
    uint32_t previous, next; /* a ring of the corners that are left */
    bool is_cut;
} fbx_corner;

/* polygon.c: writes count - 2 triangles, as places in the polygon. `corners` is working memory for 2 * count. */
bool sn_fbx_triangulate(fbx_mesh *mesh, const uint32_t *points, uint32_t count, fbx_corner *corners,
                        uint32_t *triangles);

/* normals.c */
bool sn_fbx_unpose_normals(fbx_mesh *mesh);

/* shapes.c: adds the node's morphs to the scene, and then their targets to the pieces. */
bool sn_fbx_add_morphs(fbx_mesh *mesh);
bool sn_fbx_add_targets(fbx_mesh *mesh, uint32_t first_morph);

/* material.c: adds the material on its first use. `texture` stands in if none is connected to it. */
bool sn_fbx_material(fbx_mesh *mesh, fbx_object *material, fbx_object *texture, int32_t *index);

/* image.c: adds a Texture's image on its first use. One that cannot be found or read gives a warning and SN_NONE. */
bool sn_fbx_image(fbx_file *file, fbx_object *texture, int32_t *index);

#endif
