/* Reads Models into nodes. */
#include "formats/fbx/file.h"

typedef struct model_values {
    double parts[FBX_PART_COUNT][3];
    double geometric_translation[3], geometric_rotation[3], geometric_scaling[3];
    double order, rotation_active, space_for_limits_only, inheritance, visibility;
} model_values;

/* The parts come first, in their order. */
static const fbx_field FIELDS[] = {
    FBX_FIELD("Lcl Translation", model_values, parts[FBX_TRANSLATION], 3),
    FBX_FIELD("Lcl Rotation", model_values, parts[FBX_ROTATION], 3),
    FBX_FIELD("Lcl Scaling", model_values, parts[FBX_SCALING], 3),
    FBX_FIELD("PreRotation", model_values, parts[FBX_PRE_ROTATION], 3),
    FBX_FIELD("PostRotation", model_values, parts[FBX_POST_ROTATION], 3),
    FBX_FIELD("RotationOffset", model_values, parts[FBX_ROTATION_OFFSET], 3),
    FBX_FIELD("RotationPivot", model_values, parts[FBX_ROTATION_PIVOT], 3),
    FBX_FIELD("ScalingOffset", model_values, parts[FBX_SCALING_OFFSET], 3),
    FBX_FIELD("ScalingPivot", model_values, parts[FBX_SCALING_PIVOT], 3),
    FBX_FIELD("GeometricTranslation", model_values, geometric_translation, 3),
    FBX_FIELD("GeometricRotation", model_values, geometric_rotation, 3),
    FBX_FIELD("GeometricScaling", model_values, geometric_scaling, 3),
    FBX_FIELD("RotationOrder", model_values, order, 1),
    FBX_FIELD("RotationActive", model_values, rotation_active, 1),
    FBX_FIELD("RotationSpaceForLimitOnly", model_values, space_for_limits_only, 1),
    FBX_FIELD("InheritType", model_values, inheritance, 1),
    FBX_FIELD("Visibility", model_values, visibility, 1),
};

fbx_property *sn_fbx_animate_node(fbx_node *node, fbx_text name) {
    for (int part = 0; part < FBX_PART_COUNT; part++) {
        if (!fbx_same(name, FIELDS[part].name)) continue;
        node->has_pivots |= part >= FBX_ROTATION_OFFSET;
        return &node->parts[part];
    }
    return NULL;
}

/* FBX names the axis that acts first, so its XYZ is the product ZYX. */
static sn_euler_order order_of(double number) {
    static const sn_euler_order orders[] = {SN_EULER_ZYX, SN_EULER_YZX, SN_EULER_XZY,
                                            SN_EULER_ZXY, SN_EULER_YXZ, SN_EULER_XYZ};
    return orders[number >= 0 && number < 6 ? (int)number : 0];
}

static void set_inheritance(fbx_node *node, double number) {
    node->inheritance = FBX_INHERIT_MATRIX;
    node->compensator = SN_NONE;
    if (!node->parent || (number != FBX_INHERIT_BY_AXIS && number != FBX_INHERIT_UNSCALED)) return;
    node->inheritance = (fbx_inheritance)number;
    node->scale_source = node->inheritance == FBX_INHERIT_BY_AXIS ? node->parent : node->parent->scale_source;
    node->next_scale_dependent = node->parent->first_scale_dependent;
    node->parent->first_scale_dependent = node;
}

/* Exporters convert units by scaling the top of a hierarchy: Blender's by 100, and files that came through it by 0.01.
 * Such a scale becomes part of the unit of all below it, which leaves the node unscaled and its skeleton in metres. */
static double unit_of(const fbx_node *node, bool has_children) {
    double unit = node->parent ? node->parent->unit : node->space->unit;
    sn_dvec3 scale = dvec3_load(node->parts[FBX_SCALING].rest);
    if (!fbx_is_even(scale) || (node->parent && !has_children)) return unit;
    const double conversions[] = {1, 100, 0.01, 1 / unit};
    for (size_t i = 0; i < SN_COUNT_OF(conversions); i++)
        if (fabs(scale.x / conversions[i] - 1) < 1e-4) return unit * conversions[i];
    return unit;
}

static bool read_node(fbx_file *file, fbx_object *object, fbx_node *parent, model_values values) {
    fbx_document *document = &file->document;
    sn_fbx_properties(document, object->record, FIELDS, SN_COUNT_OF(FIELDS), &values);
    fbx_node *node = object->made = &file->nodes[file->node_count];
    *node = (fbx_node){object, parent, (int32_t)file->node_count++, .space = &file->space};
    node->has_rotation_space = values.rotation_active != 0 && values.space_for_limits_only == 0;
    for (int part = 0; part < FBX_PART_COUNT; part++)
        if (node->has_rotation_space || (part != FBX_PRE_ROTATION && part != FBX_POST_ROTATION))
            memcpy(node->parts[part].rest, values.parts[part], sizeof values.parts[part]);
    for (int part = FBX_ROTATION_OFFSET; part < FBX_PART_COUNT; part++)
        node->has_pivots |= dvec3_length(dvec3_load(values.parts[part])) > 0;
    node->order = order_of(node->has_rotation_space ? values.order : 0);
    node->before = sn_fbx_rotation_at(&node->parts[FBX_PRE_ROTATION], SN_EULER_ZYX, 0);
    node->after = dquat_conjugate(sn_fbx_rotation_at(&node->parts[FBX_POST_ROTATION], SN_EULER_ZYX, 0));
    node->geometry_to_node = dmat4_from_transform((sn_dtransform){
        dvec3_load(values.geometric_translation), sn_fbx_euler(dvec3_load(values.geometric_rotation), SN_EULER_ZYX),
        dvec3_load(values.geometric_scaling)});
    node->unit = unit_of(node, sn_fbx_member(document, object, FBX_MODEL));
    node->is_hidden = values.visibility == 0 || (parent && parent->is_hidden);
    set_inheritance(node, values.inheritance);
    node->rest_matrix = dmat4_from_transform(sn_fbx_node_rest(node));
    if (parent) node->rest_matrix = dmat4_mul(&parent->rest_matrix, &node->rest_matrix);

    sn_node *added = sn_scene_add_node(document->scene, document->error);
    if (!added) return false;
    added->parent = parent ? parent->index : SN_NONE;
    added->name = sn_fbx_name(document, object->name);
    return added->name;
}

/* A Model may be connected under several. The first counts. */
static fbx_object *parent_of(fbx_document *document, const fbx_object *object) {
    for (const fbx_link *link = object->owners; link; link = link->next_owner) {
        document->steps_left--;
        if (link->owner->kind == FBX_MODEL && !link->property.size) return link->owner;
    }
    return NULL;
}

/* Old files list the cameras of the editor's own views. */
static bool is_editor_camera(const fbx_object *object) {
    static const char prefix[] = "Producer ";
    if (object->owners || object->members) return false;
    return fbx_is(object->subtype, "CameraSwitcher") ||
           (fbx_is(object->subtype, "Camera") && object->name.size > strlen(prefix) &&
            !memcmp(object->name.at, prefix, strlen(prefix)));
}

/* Nodes keep the file's order, except that a parent is brought before its children. */
static bool read_with_ancestors(fbx_file *file, fbx_object *object, const model_values *defaults, fbx_object **chain,
                                uint32_t room) {
    uint32_t length = 0;
    fbx_object *ancestor = object;
    for (; ancestor && !ancestor->made; ancestor = parent_of(&file->document, ancestor)) {
        if (length == room)
            return FBX_INVALID(&file->document, ancestor->record, "'%.*s' is its own ancestor",
                               FBX_PRINT(ancestor->name));
        if (!sn_fbx_spend(&file->document, ancestor->record, 1)) return false;
        chain[length++] = ancestor;
    }
    for (fbx_node *parent = ancestor ? ancestor->made : NULL; length--; parent = chain[length]->made)
        if (!read_node(file, chain[length], parent, *defaults)) return false;
    return true;
}

bool sn_fbx_read_nodes(fbx_file *file) {
    fbx_document *document = &file->document;
    fbx_object *objects = file->objects.items;
    uint32_t count = 0;
    for (uint32_t i = 0; i < file->objects.count; i++)
        if (objects[i].kind == FBX_MODEL && ++count > SN_MAX_NODES)
            return FBX_FAIL_AT(document, objects[i].record->name.at, SN_ERROR_LIMIT, "more than the limit of %d nodes",
                               SN_MAX_NODES);
    file->nodes = sn_fbx_alloc(document, count, sizeof *file->nodes);
    fbx_object **chain = file->nodes ? sn_fbx_scratch(document, count, sizeof *chain) : NULL;
    if (!chain) return false;

    model_values defaults = {.parts[FBX_SCALING] = {1, 1, 1},
                             .geometric_scaling = {1, 1, 1},
                             .rotation_active = 1,
                             .visibility = 1,
                             .inheritance = FBX_INHERIT_MATRIX};
    sn_fbx_properties(document, sn_fbx_template(document, "Model"), FIELDS, SN_COUNT_OF(FIELDS), &defaults);
    for (uint32_t i = 0; i < file->objects.count; i++)
        if (objects[i].kind == FBX_MODEL && !is_editor_camera(&objects[i]) &&
            !read_with_ancestors(file, &objects[i], &defaults, chain, count))
            return false;
    return true;
}
