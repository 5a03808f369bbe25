/* The file as a whole: nodes, skins, materials and the container. */
#include "sinew/export.h"

#include "base/algebra.h"
#include "formats/export/writer.h"
#include "sinew/build.h"
#include "sinew/humanoid.h"

#include <string.h>

static void set_unless(glb_writer *writer, json_t *item, const char *key, const float *values, const float *usual,
                       size_t count) {
    bool differs = false;
    for (size_t i = 0; i < count; i++) differs |= values[i] != usual[i];
    if (differs) sn_glb_set(writer, item, key, sn_glb_numbers(writer, values, count));
}

static void write_nodes(glb_writer *writer) {
    const sn_model *model = writer->model;
    for (uint32_t i = 0; i < model->node_count; i++) {
        json_t *item = sn_glb_add_named(writer, "nodes", model->nodes[i].name);
        float values[4];
        vec3_store(model->nodes[i].rest.position, values);
        set_unless(writer, item, "translation", values, (float[]){0, 0, 0}, 3);
        quat_store(quat_normalize(model->nodes[i].rest.rotation), values);
        set_unless(writer, item, "rotation", values, (float[]){0, 0, 0, 1}, 4);
        vec3_store(model->nodes[i].rest.scale, values);
        set_unless(writer, item, "scale", values, (float[]){1, 1, 1}, 3);
    }
    for (uint32_t i = 0; i < model->node_count; i++)
        if (model->nodes[i].parent != SN_NONE)
            sn_glb_append(writer, sn_glb_item(writer, "nodes", model->nodes[i].parent), "children", json_integer(i));
}

static void write_roles(glb_writer *writer) {
    const int32_t *roles = writer->model->roles;
    if (!roles) return;
    json_t *table = json_object();
    for (int role = 0; role < SN_ROLE_COUNT; role++)
        if (roles[role] != SN_NONE) sn_glb_set(writer, table, sn_role_name(role), json_integer(roles[role]));
    sn_glb_set(writer, sn_glb_extras(writer, writer->root), "humanoid", table);
}

static bool some_skin_spans_roots(glb_writer *writer, const sn_skeleton *skeleton) {
    const sn_model *model = writer->model;
    uint16_t *roots = sn_glb_alloc(writer, model->node_count, sizeof *roots);
    if (!roots) return false;
    for (uint32_t i = 0; i < model->node_count; i++) {
        uint16_t node = sn_skeleton_order(skeleton)[i];
        roots[node] = model->nodes[node].parent == SN_NONE ? node : roots[model->nodes[node].parent];
    }
    for (const sn_skin *skin = model->skins; skin && skin < model->skins + model->skin_count; skin++)
        for (uint32_t i = 1; i < skin->joint_count; i++)
            if (roots[skin->joints[i]] != roots[skin->joints[0]]) return true;
    return false;
}

/* glTF wants a skin's joints under one root, so there may be one more node above all others. */
static void write_scene(glb_writer *writer, const sn_skeleton *skeleton) {
    if (!writer->model->node_count) return;
    json_t *roots = json_array();
    for (uint32_t i = 0; i < writer->model->node_count; i++)
        if (writer->model->nodes[i].parent == SN_NONE) sn_glb_push(writer, roots, json_integer(i));
    if (some_skin_spans_roots(writer, skeleton))
        roots = json_pack("[i]", sn_glb_append(writer, writer->root, "nodes", json_pack("{so}", "children", roots)));
    sn_glb_append(writer, writer->root, "scenes", json_pack("{so}", "nodes", roots));
    sn_glb_set(writer, writer->root, "scene", json_integer(0));
}

static void write_skins(glb_writer *writer) {
    const sn_model *model = writer->model;
    uint32_t *last_user = sn_glb_alloc(writer, model->node_count, sizeof *last_user);
    for (uint32_t s = 0; last_user && s < model->skin_count; s++) {
        const sn_skin *skin = &model->skins[s];
        json_t *item = sn_glb_add_named(writer, "skins", skin->name);
        for (uint32_t i = 0; i < skin->joint_count; i++) {
            /* A skin may name a node only once. */
            int32_t node = skin->joints[i];
            bool repeated = last_user[node] == s + 1;
            last_user[node] = s + 1;
            sn_glb_append(writer, item, "joints", json_integer(repeated ? sn_glb_add_child(writer, node) : node));
        }
        glb_array binds = {skin->inverse_binds, skin->joint_count, 16, GLTF_FLOAT, GLB_NO_TARGET};
        sn_glb_set(writer, item, "inverseBindMatrices", json_integer(sn_glb_add_accessor(writer, binds)));
        if (skin->skinning == SN_SKINNING_DUAL_QUATERNION)
            sn_glb_set(writer, sn_glb_extras(writer, item), "dualQuaternion", json_true());
    }
}

static void write_material(glb_writer *writer, const sn_material *material) {
    json_t *item = sn_glb_add_named(writer, "materials", material->name);
    float color[4];
    for (int i = 0; i < 4; i++) color[i] = clamp(material->color[i], 0, 1);
    json_t *surface = json_pack("{si}", "metallicFactor", 0);
    set_unless(writer, surface, "baseColorFactor", color, (float[]){1, 1, 1, 1}, 4);
    if (material->texture != SN_NONE) {
        json_t *sampler =
            json_pack("{si si}", "wrapS", gltf_wraps[material->wrap[0]], "wrapT", gltf_wraps[material->wrap[1]]);
        json_t *texture = json_pack("{si si}", "source", material->texture, "sampler",
                                    sn_glb_append(writer, writer->root, "samplers", sampler));
        int32_t index = sn_glb_append(writer, writer->root, "textures", texture);
        sn_glb_set(writer, surface, "baseColorTexture",
                   json_pack("{si si}", "index", index, "texCoord", material->uv_set));
    }
    sn_glb_set(writer, item, "pbrMetallicRoughness", surface);
    if (material->alpha != SN_ALPHA_OPAQUE)
        sn_glb_set(writer, item, "alphaMode", json_string(gltf_alpha_modes[material->alpha]));
    if (material->alpha == SN_ALPHA_MASK)
        sn_glb_set(writer, item, "alphaCutoff", json_real(fmaxf(material->alpha_cutoff, 0)));
    if (material->double_sided) sn_glb_set(writer, item, "doubleSided", json_true());
}

static void write_image(glb_writer *writer, const sn_texture *texture) {
    json_t *item = sn_glb_add_named(writer, "images", texture->name);
    bool jpeg = texture->size && texture->data[0] == 0xff;
    sn_glb_set(writer, item, "mimeType", json_string(jpeg ? "image/jpeg" : "image/png"));
    sn_glb_set(writer, item, "bufferView",
               json_integer(sn_glb_add_view(writer, texture->data, texture->size, GLB_NO_TARGET)));
}

typedef struct glb_output {
    glb_writer *writer;
    sn_bytes bytes;
} glb_output;

static int put_bytes(const char *bytes, size_t size, void *user) {
    glb_output *output = user;
    if (!sn_glb_reserve(output->writer, &output->bytes.data, output->bytes.size + size, 1)) return -1;
    memcpy(output->bytes.data + output->bytes.size, bytes, size);
    output->bytes.size += size;
    return 0;
}

static sn_bytes write_container(glb_writer *writer) {
    if (writer->size)
        sn_glb_append(writer, writer->root, "buffers", json_pack("{si}", "byteLength", (int)writer->size));
    glb_output output = {writer, {0}};
    uint32_t header[] = {GLB_MAGIC, 2, 0, 0, GLB_JSON};
    put_bytes((const char *)header, sizeof header, &output);
    if (json_dump_callback(writer->root, put_bytes, &output, JSON_COMPACT | JSON_REAL_PRECISION(9)) != 0)
        sn_glb_fail_for_memory(writer);
    put_bytes("   ", (0 - output.bytes.size) % 4, &output);
    header[3] = (uint32_t)(output.bytes.size - sizeof header);
    if (writer->size) {
        const uint32_t chunk[] = {(uint32_t)writer->size, GLB_BINARY};
        put_bytes((const char *)chunk, sizeof chunk, &output);
        put_bytes((const char *)writer->buffer, writer->size, &output);
    }
    header[2] = (uint32_t)output.bytes.size;
    if (writer->failed)
        sn_bytes_free(&output.bytes);
    else
        memcpy(output.bytes.data, header, sizeof header);
    return output.bytes;
}

static void write_timeline(glb_writer *writer, const sn_timeline *timeline) {
    sn_scene *keys = sn_scene_create(NULL, writer->error);
    const sn_clip_desc *baked = keys ? sn_scene_bake_timeline(keys, timeline, writer->error) : NULL;
    if (baked) sn_glb_write_clip(writer, baked);
    writer->failed |= !baked;
    sn_scene_destroy(keys);
}

static void write_document(glb_writer *writer, const sn_scene *scene, const sn_pack *pack) {
    const sn_model *model = writer->model;
    write_nodes(writer);
    write_roles(writer);
    write_skins(writer);
    for (uint32_t i = 0; i < model->material_count; i++) write_material(writer, &model->materials[i]);
    for (uint32_t i = 0; i < model->texture_count; i++) write_image(writer, &model->textures[i]);
    sn_glb_write_meshes(writer);
    write_scene(writer, sn_pack_skeleton(pack));
    for (uint32_t i = 0; i < scene->clip_count; i++) sn_glb_write_clip(writer, &scene->clips[i]);
    for (uint32_t i = 0; i < scene->timeline_count && !writer->failed; i++)
        write_timeline(writer, sn_pack_timeline(pack, i));
}

bool sn_export_glb(const sn_scene *scene, sn_bytes *glb, sn_error *error) {
    *glb = (sn_bytes){0};
    /* Building checks everything in the scene, which the caller may have edited. */
    sn_pack *pack = sn_build_and_open(scene, &(sn_build_desc){.exact = true}, NULL, error);
    if (!pack) return false;
    glb_writer writer = {.model = &scene->model, .error = error, .root = json_object(), .key_view = SN_NONE};
    sn_glb_set(&writer, writer.root, "asset", json_pack("{ss ss}", "version", "2.0", "generator", "Sinew " SN_VERSION));
    write_document(&writer, scene, pack);
    *glb = write_container(&writer);

    sn_free(writer.buffer);
    sn_arena_free(&writer.arena);
    json_decref(writer.root);
    sn_pack_close(pack);
    return !writer.failed;
}
