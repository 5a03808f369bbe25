#include "base/text.h"
#include "formats/bvh.h"
#include "formats/fbx/fbx.h"
#include "formats/reader.h"
#include "sinew/bend.h"

#include <math.h>
#include <string.h>
#include <strings.h>

static const struct {
    const char *ending;
    sn_reader_fn *read;
} readers[] = {
    {".gltf", sn_read_gltf},  {".glb", sn_read_gltf},    {".vrm", sn_read_gltf},        {".vrma", sn_read_gltf},
    {".bvh", sn_read_bvh},    {".fbx", sn_read_fbx},     {".dae", sn_read_with_assimp}, {".x3d", sn_read_with_assimp},
    {".sinew", sn_read_pack}, {".json", sn_read_recipe},
};

/* What failed downloads and slips of the hand leave under a model's name. */
static const struct {
    const char *start;
    const char *cause;
} impostors[] = {
    {"<!doctype html", "this is a web page, not a model; download the file itself"},
    {"<html", "this is a web page, not a model; download the file itself"},
    {"PK\3\4", "this is a ZIP archive; unpack it first"},
    {"\x1f\x8b", "this is compressed with gzip; unpack it first"},
    {"\x89PNG", "this is a PNG image, not a model"},
    {"\xff\xd8\xff", "this is a JPEG image, not a model"},
    {"BLENDER", "this is a Blender file; export it as glTF"},
};

static const struct {
    const char *start;
    const char *ending;
} signatures[] = {{"glTF", ".glb"}, {"Kaydara FBX", ".fbx"}, {"; FBX", ".fbx"}, {"HIERARCHY", ".bvh"}};

static sn_reader_fn *reader_for(const char *path) {
    const char *ending = strrchr(path, '.');
    for (size_t i = 0; ending && i < SN_COUNT_OF(readers); i++)
        if (strcasecmp(ending, readers[i].ending) == 0) return readers[i].read;
    return NULL;
}

bool sn_refuse_ending(const sn_source *source, sn_scene *scene, sn_error *error) {
    (void)source, (void)scene;
    char known[SN_COUNT_OF(readers) * 12];
    size_t length = 0;
    for (size_t i = 0; i < SN_COUNT_OF(readers); i++) sn_append(known, sizeof known, &length, " %s", readers[i].ending);
    return SN_FAIL(error, SN_ERROR_UNSUPPORTED, "the name does not end as a known format's does:%s", known);
}

#ifndef SN_WITH_ASSIMP
bool sn_read_with_assimp(const sn_source *source, sn_scene *scene, sn_error *error) {
    if (!reader_for(source->path)) return sn_refuse_ending(source, scene, error);
    return SN_FAIL(error, SN_ERROR_UNSUPPORTED, "this format needs assimp, which this build leaves out");
}
#endif

static bool starts_with(const sn_source *source, const char *start) {
    size_t at = 0;
    while (at < source->size && (source->bytes[at] == '\n' || source->bytes[at] == '\r')) at++;
    return source->size - at >= strlen(start) &&
           strncasecmp((const char *)source->bytes + at, start, strlen(start)) == 0;
}

/* A reader's complaint about a file of another kind would hide the cause. */
static void explain_wrong_kind(const sn_source *source, sn_reader_fn *tried, sn_error *error) {
    for (size_t i = 0; i < SN_COUNT_OF(impostors); i++)
        if (starts_with(source, impostors[i].start)) sn_error_set(error, SN_ERROR_INVALID, "%s", impostors[i].cause);
    for (size_t i = 0; i < SN_COUNT_OF(signatures); i++)
        if (starts_with(source, signatures[i].start) && reader_for(signatures[i].ending) != tried)
            sn_error_set(error, SN_ERROR_INVALID, "this is a %s file under another ending; rename it",
                         signatures[i].ending);
}

/* Later stages follow the scene's indices without looking. */
static bool check_scene(const sn_scene *scene, sn_error *error) {
    sn_skeleton *skeleton = sn_scene_skeleton(scene, error);
    bool sound = skeleton && sn_model_validate(&scene->model, error);
    sn_skeleton_destroy(skeleton);
    return sound;
}

static bool read_source(const sn_source *source, sn_scene *scene, sn_error *error) {
    double scale = source->desc->scale;
    if (!(scale >= 0) || !isfinite(scale))
        return SN_FAIL(error, SN_ERROR_INVALID, "the scale must be above 0, not %g", scale);
    if (source->size == 0) return SN_FAIL(error, SN_ERROR_INVALID, "the file is empty");
    if (!sn_check_file_size(source->size, error) || !sn_check_not_lfs_pointer(source->bytes, source->size, error))
        return false;

    sn_reader_fn *read = reader_for(source->path);
    if (!read) read = sn_read_with_assimp; /* it knows many more endings */
    if (!read(source, scene, error)) {
        explain_wrong_kind(source, read, error);
        return false;
    }
    if (scale > 0) {
        if (!sn_scene_scale(scene, scale, error)) return false;
        scene->unitless = false;
    }
    return check_scene(scene, error) && sn_scene_merge_twins(scene, error);
}

static bool read_path(sn_source *source, sn_scene *scene, sn_error *error) {
    sn_bytes file = {0};
    if (!sn_read_file(source->path, scene, &file, error)) return false;
    source->bytes = file.data;
    source->size = file.size;
    bool done = sn_scene_add_input(scene, source->path, error) && read_source(source, scene, error);
    sn_bytes_free(&file);
    return done;
}

static sn_scene *import(sn_source source, bool from_disk, sn_error *error) {
    sn_import_desc desc = source.desc ? *source.desc : (sn_import_desc){0};
    if (!desc.memory_limit) desc.memory_limit = (size_t)(sizeof(size_t) > 4 ? UINT64_C(8) << 30 : UINT64_C(2) << 30);
    source.desc = &desc;
    if (!source.path) {
        sn_error_set(error, SN_ERROR_INVALID, "a path is needed, since its ending names the format");
        return NULL;
    }

    /* Readers tell failures apart by status, so they always get somewhere to put one. */
    sn_error failure = {0};
    sn_scene *scene = sn_scene_create(&desc.allocator, &failure);
    if (scene) {
        sn_scene_set_memory_limit(scene, desc.memory_limit);
        if (from_disk ? read_path(&source, scene, &failure) : read_source(&source, scene, &failure)) {
            sn_scene_set_memory_limit(scene, SIZE_MAX);
            return scene;
        }
        if (sn_scene_passed_memory_limit(scene)) sn_fail_memory_limit(&desc, &failure);
    }
    sn_scene_destroy(scene);
    sn_error_prefix(&failure, "%s", source.path);
    if (error) *error = failure;
    return NULL;
}

bool sn_fail_memory_limit(const sn_import_desc *desc, sn_error *error) {
    return SN_FAIL(error, SN_ERROR_LIMIT, "reading it takes more than the memory limit of %.6g MiB",
                   (double)desc->memory_limit / (1 << 20));
}

sn_scene *sn_import_source(const sn_source *source, sn_error *error) { return import(*source, true, error); }

sn_scene *sn_import(const char *path, const sn_import_desc *desc, sn_error *error) {
    return import((sn_source){.path = path, .desc = desc}, true, error);
}

sn_scene *sn_import_bytes(const void *bytes, size_t size, const char *path, const sn_import_desc *desc,
                          sn_error *error) {
    return import((sn_source){.path = path, .bytes = bytes, .size = bytes ? size : 0, .desc = desc}, false, error);
}
