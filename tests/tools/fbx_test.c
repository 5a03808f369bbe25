/* FBX syntax, meshes, skins, blend shapes and materials. */
#include "fbx_draft.h"

#define SQUARE ARRAY("Vertices", "0,0,0,1,0,0,1,1,0,0,1,0")
#define ONE_QUAD SQUARE ARRAY("PolygonVertexIndex", "0,1,2,-4")
#define MAPPED(by, reference) "MappingInformationType: \"" by "\"\nReferenceInformationType: \"" reference "\"\n"

static int add_mesh(fbx_draft *draft, int model, const char *body) {
    return draft_object(draft, "Geometry", "", "Mesh", model, body);
}

static sn_vec3 corner_of(const sn_geometry *geometry, size_t corner) {
    return vec3_load(geometry->positions + 3 * geometry->indices[corner]);
}

/* Seen from +Z. Both are the same only if every triangle faces that way. */
static void assert_area(const sn_geometry *geometry, double wanted) {
    double area = 0;
    double unsigned_area = 0;
    for (size_t i = 0; i < geometry->index_count; i += 3) {
        sn_vec3 a = corner_of(geometry, i);
        double part =
            vec3_cross(vec3_sub(corner_of(geometry, i + 1), a), vec3_sub(corner_of(geometry, i + 2), a)).z / 2;
        area += part;
        unsigned_area += fabs(part);
    }
    assert_near(area, wanted, 1e-5);
    assert_near(unsigned_area, wanted, 1e-5);
}

static void splits_by_material_and_at_seams(void **state) {
    (void)state;
    fbx_draft draft = {0};
    int model = draft_model(&draft, "set:tile", 0, P("GeometricTranslation", "0,0,5"));
    add_mesh(
        &draft, model,
        SQUARE ARRAY("PolygonVertexIndex", "0,1,-3,0,2,-4,0,-2,3,2,-1") "LayerElementNormal: 0 {\n" MAPPED("ByVertice",
                                                                                                           "Direct")
            ARRAY(
                "Normals",
                "0,0,2,0,0,1,0,0,1,0,0,1") "}\n"
                                           "LayerElementUV: 0 {\n" MAPPED("ByPolygonVertex", "IndexToDirect")
                                               ARRAY("UV", "0,0.25,1,1") ARRAY(
                                                   "UVIndex",
                                                   "0,0,0,0,1,0,0,0,0,0,0") "}\n"
                                                                            "LayerElementUV: 1 {\n" MAPPED("AllSame",
                                                                                                           "Direct")
                                                                                ARRAY(
                                                                                    "UV",
                                                                                    "0.5,0.125") "}\n"
                                                                                                 "LayerElementMaterial:"
                                                                                                 " 0 {\n" MAPPED(
                                                                                                     "ByPolygon",
                                                                                                     "IndexToDirect")
                                                                                                     ARRAY(
                                                                                                         "Materials",
                                                                                                         "1,1,0,0") "}"
                                                                                                                    "\n");
    draft_object(&draft, "Material", "red", "", model,
                 PROPERTIES(P("DiffuseColor", "1,0,0") P("DiffuseFactor", "0.5")));
    draft_object(&draft, "Material", "glass", "", model, PROPERTIES(P("Opacity", "0.25")));
    for (draft_form form = 0; form < DRAFT_FORM_COUNT; form++) {
        sn_scene *scene = draft_import(&draft, form);
        const sn_model *read = &scene->model;
        assert_string_equal(read->nodes[0].name, "set:tile");
        assert_vec3_near(read->nodes[0].rest.position, VEC3(0, 0, 0), 0);
        assert_int_equal(read->mesh_count, 2);
        assert_near(read->materials[read->meshes[0].material].color[0], 0.5, 0);
        assert_near(read->materials[read->meshes[1].material].color[3], 0.25, 0);
        const sn_geometry *glass = &read->geometries[read->meshes[1].geometry];
        assert_area(glass, 1);
        assert_int_equal(glass->vertex_count, 5);
        assert_vec3_near(corner_of(glass, 1), VEC3(1, 0, 5), 0);
        assert_vec3_near(vec3_load(glass->normals), VEC3(0, 0, 1), 1e-6);
        assert_int_equal(glass->uv_set_count, 2);
        assert_near(glass->uvs[1], 0.75, 0);
        assert_near(glass->uvs[2 * 5 + 1], 0.875, 0);
        sn_scene_destroy(scene);
    }
}

static void cuts_concave_polygons_and_shares_instances(void **state) {
    (void)state;
    fbx_draft draft = {0};
    int mesh = add_mesh(&draft, draft_model(&draft, "u", 0, ""),
                        ARRAY("Vertices", "0,0,0,3,0,0,3,3,0,2,3,0,2,1,0,1,1,0,1,3,0,0,3,0")
                            ARRAY("PolygonVertexIndex", "0,1,2,3,4,5,6,-8"));
    draft_connect(&draft, mesh, draft_model(&draft, "copy", 0, P("Lcl Translation", "9,0,0")), NULL);
    draft_connect(&draft, mesh, draft_model(&draft, "mirrored", 0, P("GeometricScaling", "-2,1,1")), NULL);
    sn_scene *scene = draft_import(&draft, DRAFT_ASCII);
    assert_int_equal(scene->model.mesh_count, 3);
    assert_int_equal(scene->model.geometry_count, 2);
    assert_area(&scene->model.geometries[0], 7);
    assert_area(&scene->model.geometries[1], 14);
    sn_scene_destroy(scene);

    fbx_draft dart = {0};
    add_mesh(&dart, draft_model(&dart, "dart", 0, ""),
             ARRAY("Vertices", "0,0,0,1,1,0,2,0,0,1,3,0") ARRAY("PolygonVertexIndex", "0,1,2,-4,1,2,3,-1"));
    scene = draft_import(&dart, DRAFT_ASCII);
    assert_area(scene->model.geometries, 4);
    sn_scene_destroy(scene);
}

static sn_vec3 skinned_vertex(const sn_scene *scene, size_t vertex) {
    const sn_geometry *geometry = scene->model.geometries;
    const sn_skin *skin = scene->model.skins;
    sn_vec3 sum = {0, 0, 0};
    for (size_t i = vertex * geometry->influence_count; i < (vertex + 1) * geometry->influence_count; i++) {
        sn_dmat4 wide = scene_matrix(scene, scene->model.nodes[skin->joints[geometry->joints[i]]].name, 0);
        sn_mat4 joint = dmat4_narrow(&wide);
        sn_vec3 bound =
            mat4_point(&skin->inverse_binds[geometry->joints[i]], vec3_load(geometry->positions + 3 * vertex));
        sum = vec3_add(sum, vec3_scale(mat4_point(&joint, bound), geometry->weights[i]));
    }
    return sum;
}

static void skins_with_many_joints_and_with_none(void **state) {
    (void)state;
    fbx_draft draft = {.settings = P("UnitScaleFactor", "1")};
    int mesh = add_mesh(
        &draft, draft_model(&draft, "cloth", 0, P("Lcl Translation", "0,0,700") P("Lcl Scaling", "100,100,100")),
        ONE_QUAD);
    int skin = draft_object(&draft, "Deformer", "", "Skin", mesh, "SkinningType: \"DualQuaternion\"\n");
    for (int i = 0; i < 10; i++) {
        int cluster = draft_object(&draft, "Deformer", "", "Cluster", skin,
                                   ARRAY("Indexes", "1,99") ARRAY("Weights", "0.5,1")
                                       ARRAY("Transform", "100,0,0,0,0,100,0,0,0,0,100,0,0,0,700,1")
                                           ARRAY("TransformLink", IDENTITY));
        const char name[] = {(char)('a' + i), 0};
        draft_connect(&draft, draft_model(&draft, name, 0, i ? "" : P("Lcl Translation", "0,300,0")), cluster, NULL);
    }
    sn_scene *scene = draft_import(&draft, DRAFT_BINARY_7400);
    assert_int_equal(scene->model.skins[0].skinning, SN_SKINNING_DUAL_QUATERNION);
    assert_int_equal(scene->model.geometries[0].influence_count, 10);
    assert_vec3_near(skinned_vertex(scene, 1), VEC3(1, 0.3F, 7), 1e-5);
    assert_vec3_near(skinned_vertex(scene, 2), VEC3(1, 1, 7), 1e-5);
    sn_scene_destroy(scene);
}

static void takes_the_exported_pose_out_of_normals(void **state) {
    (void)state;
    static const char *const normals[] = {"0,0,1", "1,0,0"}; /* as bound, and as posed */
    for (int i = 0; i < 2; i++) {
        fbx_draft draft = {0};
        draft_text body = {.size = 0};
        draft_print(&body,
                    ONE_QUAD "LayerElementNormal: 0 {\n" MAPPED("AllSame", "Direct") ARRAY("Normals", "%s") "}\n",
                    normals[i]);
        int skin = draft_object(&draft, "Deformer", "", "Skin",
                                add_mesh(&draft, draft_model(&draft, "flag", 0, ""), body.bytes), "");
        int cluster = draft_object(&draft, "Deformer", "", "Cluster", skin,
                                   ARRAY("Indexes", "0,1,2,3") ARRAY("Weights", "1,1,1,1") ARRAY("Transform", IDENTITY)
                                       ARRAY("TransformLink", IDENTITY));
        draft_connect(&draft, draft_model(&draft, "pole", 0, P("Lcl Rotation", "0,90,0")), cluster, NULL);
        sn_scene *scene = draft_import(&draft, DRAFT_ASCII);
        assert_vec3_near(vec3_load(scene->model.geometries[0].normals), VEC3(0, 0, 1), 1e-6);
        sn_scene_destroy(scene);
    }
}

static void reads_shapes_that_are_properties_of_the_mesh(void **state) {
    (void)state;
    fbx_draft draft = {0};
    int mesh = add_mesh(&draft, draft_model(&draft, "lid", 0, P("Visibility", "0")),
                        PROPERTIES(P("Dent", "25")) ONE_QUAD "Shape: \"Dent\" {\n" ARRAY("Indexes", "1")
                            ARRAY("Vertices", "0,0,1") "}\n");
    draft_curve(&draft, draft_animate(&draft, draft_take(&draft, "dent", 0, 1), mesh, "Dent"), "d|Dent",
                KEYS(KEY(0, 75)), "");
    sn_scene *scene = draft_import(&draft, DRAFT_ASCII);
    assert_near(scene->model.morphs[0].rest, 0.25, 0);
    assert_near(scene->clips[0].tracks[0].values[0], 0.75, 0);
    assert_contains(scene->warnings[0], "'lid' is hidden");
    sn_scene_destroy(scene);
}

static void draft_face(fbx_draft *draft) {
    int model = draft_model(draft, "face", 0, P("RotationPivot", "1,0,0"));
    int mesh = add_mesh(draft, model, ONE_QUAD);
    int shapes = draft_object(draft, "Deformer", "shapes", "BlendShape", mesh, "");
    int channel = draft_object(draft, "Deformer", "shapes.Smile", "BlendShapeChannel", shapes,
                               "DeformPercent: 20\n" ARRAY("FullWeights", "40,100"));
    draft_object(draft, "Geometry", "", "Shape", channel, ARRAY("Indexes", "3,1") ARRAY("Vertices", "0,0,3,0,0,1"));
    draft_object(draft, "Geometry", "", "Shape", channel, ARRAY("Indexes", "2") ARRAY("Vertices", "0,0,2"));
    int layer = draft_take(draft, "smile", 0, 1);
    draft_curve(draft, draft_animate(draft, layer, channel, "DeformPercent"), "d|DeformPercent",
                KEYS(KEY(0, 0), KEY(1, 100)), "");
    draft_curve(draft, draft_animate(draft, layer, model, "Lcl Rotation"), "d|X",
                KEYS({0, 0, .flags = KEY_AUTO}, KEY(1, 9)), "");
    int cluster = draft_object(draft, "Deformer", "", "Cluster", draft_object(draft, "Deformer", "", "Skin", mesh, ""),
                               ARRAY("Indexes", "1") ARRAY("Weights", "1"));
    draft_connect(draft, draft_model(draft, "jaw", model, P("InheritType", "2")), cluster, NULL);
    draft_object(draft, "Material", "skin", "", model, "");
}

static void passes_through_in_between_shapes(void **state) {
    (void)state;
    fbx_draft draft = {0};
    draft_face(&draft);
    sn_scene *scene = draft_import(&draft, DRAFT_BINARY_7700);
    assert_string_equal(scene->model.morphs[0].name, "Smile@40");
    assert_string_equal(scene->model.morphs[1].name, "Smile");
    assert_near(scene->model.morphs[0].rest, 0.5, 1e-6);
    const sn_morph_target *half = scene->model.geometries[0].morphs;
    assert_int_equal(half->count, 2);
    assert_int_equal(half->vertices[1], 3);
    assert_vec3_near(vec3_load(half->positions + 3), VEC3(0, 0, 3), 1e-6);

    static const double wanted[][3] = {{0.2, 0.5, 0}, {0.4, 1, 0}, {0.7, 0.5, 0.5}, {1, 0, 1}};
    const sn_track *tracks = scene->clips[0].tracks + scene->clips[0].track_count - 2;
    for (size_t i = 0; i < 2 * SN_COUNT_OF(wanted); i++) {
        float weight;
        sn_track_sample(&tracks[i % 2], wanted[i / 2][0], &weight);
        assert_near(weight, wanted[i / 2][1 + i % 2], 1e-5);
    }
    sn_scene_destroy(scene);
}

static void finds_embedded_images_and_warns_of_missing_ones(void **state) {
    (void)state;
    fbx_draft draft = {0};
    static const char *const bodies[] = {"RelativeFilename: \"art\\dot.png\"\n" PROPERTIES(P("WrapModeV", "1")),
                                         "RelativeFilename: \"lost.png\"\n"};
    for (int i = 0; i < 2; i++) {
        int model = draft_model(&draft, "tile", 0, "");
        add_mesh(&draft, model, ONE_QUAD);
        int material = draft_object(&draft, "Material", "", "", model, "");
        draft_connect(&draft, draft_object(&draft, "Texture", "", "", 0, bodies[i]), material, "DiffuseColor");
    }
    draft_object(&draft, "Video", "", "Clip", 0,
                 "RelativeFilename: \"art\\dot.png\"\nContent: ,\n"
                 "\"iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAA==\",\n"
                 "\"AAAMSURBVHicY/jfwAAABAEBgMUqGF0AAAAASUVORK5CYII=\"\n");
    sn_scene *scene = draft_import(&draft, DRAFT_ASCII);
    assert_int_equal(scene->model.texture_count, 1);
    assert_string_equal(scene->model.textures[0].name, "dot.png");
    assert_int_equal(scene->model.textures[0].size, 69);
    assert_int_equal(scene->model.materials[0].texture, 0);
    assert_int_equal(scene->model.materials[0].wrap[1], SN_WRAP_CLAMP);
    assert_int_equal(scene->model.materials[1].texture, SN_NONE);
    assert_int_equal(scene->warning_count, 1);
    assert_contains(scene->warnings[0], "lost.png");
    sn_scene_destroy(scene);
}

static const char VERSION_6[] =
    "\xEF\xBB\xBF; FBX 6.1.0 project file\rFBXHeaderExtension: { FBXVersion: 6100 }\n"
    "Objects: {\n"
    " Model: \"Model::lid\", \"Mesh\" {\n"
    "  Properties60: { Property: \"Dent\", \"Number\", \"A+\",25 }\n"
    "  Vertices: 0,0,0,100,0,0 ; a comment: {\n,0,100,0\n  PolygonVertexIndex: 0,1,-3\n"
    "  Shape: \"Dent\" { Indexes: 1 Vertices: 0,0,50 }\n"
    " }\n"
    " Model: \"Model::Producer Top\", \"Camera\" { }\n"
    "}\n"
    "Takes: { Take: \"lift\" {\n"
    " LocalTime: 0,138558474000\n"
    " Model: \"Model::lid\" {\n"
    "  Channel: \"Transform\" { Channel: \"T\" { Channel: \"X\" { Default: 700 }\n"
    "   Channel: \"Y\" { KeyCount: 4\n"
    "    Key: 0,0,U,s,800,0,n,46186158000,100,C,s,92372316000,300,L,138558474000,500,U,a,n,n }\n"
    "  } }\n"
    "  Channel: \"Dent\" { KeyCount: 1 Key: 0,75,L }\n"
    " }\n"
    "} }\n"
    "Connections: { Connect: \"OO\", \"Model::lid\", \"Model::Scene\" }";

static void reads_version_6(void **state) {
    (void)state;
    draft_text binary;
    draft_to_binary(VERSION_6, 6100, false, &binary);
    for (int i = 0; i < 2; i++) {
        sn_scene *scene = import_or_fail(i ? binary.bytes : VERSION_6, i ? binary.size : strlen(VERSION_6), "old.fbx");
        assert_int_equal(scene->model.node_count, 1);
        assert_area(scene->model.geometries, 0.5);
        assert_near(scene->model.morphs[0].rest, 0.25, 0);
        assert_near(scene->clips[0].tracks[1].values[0], 0.75, 0);
        assert_vec3_near(scene_position(scene, "lid", 0.5), VEC3(7, 1.5F, 0), 1e-5);
        assert_vec3_near(scene_position(scene, "lid", 1.9), VEC3(7, 1, 0), 1e-5);
        assert_vec3_near(scene_position(scene, "lid", 2.5), VEC3(7, 4, 0), 1e-5);
        sn_scene_destroy(scene);
    }
}

static void assert_refused(const char *text, const char *place, const char *cause) {
    assert_import_refused(text, strlen(text), "bad.fbx", place, cause);
}

#define WITH_MESH(body) "Objects: {\nModel: \"Model::a\", \"Mesh\" {\n" body "}\n}\nConnections: {}"

static void names_the_place_and_the_cause(void **state) {
    (void)state;
    assert_refused(WITH_MESH("Vertices: 0,0,0\n,1,x1\n"), "line 4", "expected a number, not 'x1'");
    assert_refused(WITH_MESH("Vertices: 0 0 0\n"), "line 3", "comma");
    assert_refused(WITH_MESH("Vertices: 0,0,0\nPolygonVertexIndex: 0,0,-8\n"), "line 4",
                   "uses vertex 7, but there are 1");
    assert_refused("FBXHeaderExtension: {\nFBXVersion: 5800\n}", "line 1", "FBX 5.8");
    assert_refused("Objects: {\nModel: 1, \"Model::&quot;a\" {}\n}\nConnections: { C: \"OO\",1,1 }", "line 2",
                   "its own ancestor");

    draft_text file = {.size = 0};
    for (int i = 0; i < 100; i++) draft_print(&file, "a: {\n");
    assert_refused(file.bytes, "line 65", "limit of 64");

    fbx_draft draft = {0};
    draft_face(&draft);
    draft_write(&draft, DRAFT_BINARY_7400, &file);
    assert_import_refused(file.bytes, 60, "bad.fbx", "byte 27", "cut short");
}

static void survives_damage(void **state) {
    (void)state;
    fbx_draft draft = {0};
    draft_face(&draft);
    draft_text file;
    for (draft_form form = 0; form < DRAFT_BIG_ENDIAN; form++) {
        draft_write(&draft, form, &file);
        assert_int_equal(import_damaged(file.bytes, file.size, "face.fbx"), 0);
    }
    assert_int_equal(import_damaged(VERSION_6, strlen(VERSION_6), "old.fbx"), 0);
    draft_to_binary(VERSION_6, 6100, false, &file);
    assert_int_equal(import_damaged(file.bytes, file.size, "old.fbx"), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(splits_by_material_and_at_seams),
        cmocka_unit_test(cuts_concave_polygons_and_shares_instances),
        cmocka_unit_test(skins_with_many_joints_and_with_none),
        cmocka_unit_test(takes_the_exported_pose_out_of_normals),
        cmocka_unit_test(reads_shapes_that_are_properties_of_the_mesh),
        cmocka_unit_test(passes_through_in_between_shapes),
        cmocka_unit_test(finds_embedded_images_and_warns_of_missing_ones),
        cmocka_unit_test(reads_version_6),
        cmocka_unit_test(names_the_place_and_the_cause),
        cmocka_unit_test(survives_damage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
