/* Opens a .gltf or .glb, and runs the stages that read it. */
#include "base/bytes.h"
#include "formats/gltf/gltf.h"
#include "formats/json.h"

#include <string.h>

/* Those that are read, and those that change neither shape nor movement. A name that ends in '_' is a prefix. */
static const char *const acceptable_extensions[] = {"KHR_mesh_quantization",
                                                    "EXT_meshopt_compression",
                                                    "KHR_draco_mesh_compression",
                                                    "KHR_animation_pointer",
                                                    "KHR_materials_",
                                                    "KHR_texture_",
                                                    "KHR_lights_",
                                                    "KHR_techniques_",
                                                    "KHR_technique_",
                                                    "KHR_xmp_",
                                                    "EXT_materials_",
                                                    "EXT_texture_",
                                                    "EXT_lights_",
                                                    "MSFT_texture_",
                                                    "MSFT_packing_",
                                                    "ADOBE_materials_",
                                                    "VRM",
                                                    "VRMC_"};

/* Narrows `text` to the JSON chunk, and finds the binary one. */
static bool split_glb(gltf_reader *gltf, sn_source *text) {
    const uint8_t *bytes = text->bytes;
    if (text->size < GLB_HEADER + GLB_CHUNK_HEADER)
        return GLTF_INVALID(gltf, "the file is truncated at byte %zu, inside its header", text->size);
    if (sn_load_u32(bytes + 4) != 2)
        return SN_FAIL(gltf->error, SN_ERROR_UNSUPPORTED, "this is binary glTF %u; only 2 is read",
                       sn_load_u32(bytes + 4));
    size_t size = sn_load_u32(bytes + 8);
    if (size > text->size)
        return GLTF_INVALID(gltf, "the file is truncated at byte %zu; its header promises %zu", text->size, size);
    if (size < GLB_HEADER + GLB_CHUNK_HEADER || sn_load_u32(bytes + GLB_HEADER + 4) != GLB_JSON)
        return GLTF_INVALID(gltf, "byte %d: the first chunk must be JSON", GLB_HEADER);

    for (size_t at = GLB_HEADER; size - at >= GLB_CHUNK_HEADER && !gltf->binary.data;) {
        gltf_bytes chunk = {.data = bytes + at + GLB_CHUNK_HEADER, .size = sn_load_u32(bytes + at)};
        if (chunk.size > size - at - GLB_CHUNK_HEADER)
            return GLTF_INVALID(gltf, "byte %zu: a chunk of %zu bytes runs past the end of the file", at, chunk.size);
        if (at == GLB_HEADER) {
            text->bytes = chunk.data;
            text->size = chunk.size;
        } else if (sn_load_u32(bytes + at + 4) == GLB_BINARY) {
            gltf->binary = chunk;
        }
        at += GLB_CHUNK_HEADER + chunk.size;
    }
    while (text->size && !text->bytes[text->size - 1]) text->size--; /* some writers pad with zeros */
    return true;
}

static bool parse(gltf_reader *gltf, sn_source text) {
    enum { PARSER_BYTES_A_BYTE = 4 }; /* what simdjson touches of its own memory, on usual text */
    if (text.size > text.desc->memory_limit / PARSER_BYTES_A_BYTE) return sn_fail_memory_limit(text.desc, gltf->error);
    size_t mark = sn_json_mark_size(&text);
    bool padded = gltf->binary.size >= GLTF_TREE_PADDING;
    sn_status status = sn_gltf_tree_parse(&gltf->tree, text.bytes + mark, text.size - mark, padded, &gltf->scratch);
    if (status == SN_OK) return true;
    if (status == SN_ERROR_MEMORY) return SN_FAIL(gltf->error, status, "out of memory");
    if (status == SN_ERROR_LIMIT)
        return SN_FAIL(gltf->error, status, "the JSON is nested past the limit of 1024 levels");
    /* simdjson does not say where the fault is. */
    sn_error_set(gltf->error, status, "the JSON holds a whole number past 64 bits");
    json_decref(sn_json_parse(&text, JSON_ALLOW_NUL, gltf->error));
    return false;
}

static bool check_version(gltf_reader *gltf) {
    const gltf_value *asset = sn_gltf_field(&gltf->tree.root, "asset");
    if (!asset) return GLTF_INVALID(gltf, "this JSON is not glTF: 'asset' is missing");
    const char *version = value_text(sn_gltf_field(asset, "version"));
    if (value_is(sn_gltf_field(&gltf->tree.root, "nodes"), GLTF_OBJECT) && !version) version = "1";
    if (!version || version[0] == '2') return true;
    return SN_FAIL(gltf->error, SN_ERROR_UNSUPPORTED, "this is glTF %.20s; only 2 is read", version);
}

static bool is_acceptable(const char *extension) {
    for (size_t i = 0; i < SN_COUNT_OF(acceptable_extensions); i++) {
        const char *known = acceptable_extensions[i];
        size_t length = strlen(known);
        if (strncmp(extension, known, known[length - 1] == '_' ? length : length + 1) == 0) return true;
    }
    return false;
}

static bool check_extensions(gltf_reader *gltf) {
    const gltf_value *required;
    if (!sn_gltf_array(gltf, &gltf->tree.root, "extensionsRequired", &required)) return false;
    for (size_t i = 0; i < value_count(required); i++) {
        const char *name = value_text(value_at(required, i));
        if (name && !is_acceptable(name))
            return SN_FAIL(gltf->error, SN_ERROR_UNSUPPORTED, "it requires the extension %.100s, which is not read",
                           name);
    }
    return true;
}

static bool find_lists(gltf_reader *gltf) {
    for (int list = 0; list < GLTF_LIST_COUNT; list++)
        if (!sn_gltf_array(gltf, &gltf->tree.root, sn_gltf_list_names[list], &gltf->lists[list])) return false;
#define ONE_EACH(field, list)                                                                                          \
    ((gltf->field = sn_arena_alloc(&gltf->scratch, gltf_count(gltf, list), sizeof *gltf->field, gltf->error)) != NULL)
    return ONE_EACH(buffers, GLTF_BUFFERS) && ONE_EACH(views, GLTF_VIEWS) && ONE_EACH(accessors, GLTF_ACCESSORS) &&
           ONE_EACH(meshes, GLTF_MESHES) && ONE_EACH(nodes, GLTF_NODES) && ONE_EACH(uv_transforms, GLTF_MATERIALS) &&
           ONE_EACH(images, GLTF_IMAGES);
#undef ONE_EACH
}

static bool read_document(gltf_reader *gltf) {
    sn_source text = *gltf->source;
    if (text.size >= 4 && sn_load_u32(text.bytes) == GLB_MAGIC && !split_glb(gltf, &text)) return false;
    return parse(gltf, text) && check_version(gltf) && check_extensions(gltf) && find_lists(gltf) &&
           sn_gltf_each(gltf, GLTF_MATERIALS, sn_gltf_read_material) && sn_gltf_read_nodes(gltf) &&
           sn_gltf_read_humanoid(gltf) && sn_gltf_each(gltf, GLTF_SKINS, sn_gltf_read_skin) &&
           sn_gltf_each(gltf, GLTF_ANIMATIONS, sn_gltf_read_animation);
}

bool sn_read_gltf(const sn_source *source, sn_scene *scene, sn_error *error) {
    gltf_reader gltf = {.source = source, .scene = scene, .error = error};
    gltf.scratch.allocator = *sn_scene_allocator(scene);
    bool done = read_document(&gltf);
    for (uint32_t i = 0; gltf.buffers && i < gltf_count(&gltf, GLTF_BUFFERS); i++) sn_free(gltf.buffers[i].owned);
    sn_arena_free(&gltf.scratch);
    sn_gltf_tree_free(&gltf.tree);
    return done;
}
