/* Calls assimp. This runs only in a child process that ends straight afterwards, so little here is freed. The library
 * is loaded on demand, as linking it would slow the start of every program. */
#include "formats/assimp/convert.h"
#include "formats/assimp/graft.h"

#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct library {
    aiBool (*supports)(const char *ending);
    struct aiPropertyStore *(*create_properties)(void);
    void (*set_property)(struct aiPropertyStore *properties, const char *name, int value);
    const struct aiScene *(*import)(const char *path, unsigned steps, struct aiFileIO *files,
                                    const struct aiPropertyStore *properties);
    void (*release)(const struct aiScene *scene);
    const char *(*last_error)(void);
} library;

typedef struct file_system {
    struct aiFileIO callbacks;
    const sn_source *source;
    const char *name; /* of the model, with no folder, so that all paths that assimp makes are relative to it */
    const void *bytes;
    size_t size;
    sn_scene *scene;
    sn_error refusal; /* why the last other file could not be read */
} file_system;

typedef struct memory_file {
    struct aiFile callbacks;
    sn_bytes owned;
    const uint8_t *bytes;
    size_t size, at;
} memory_file;

static bool find_function(void *handle, const char *name, void *function) {
    void *address = dlsym(handle, name);
    memcpy(function, &address, sizeof address);
    return address != NULL;
}

static bool load_library(library *assimp, sn_error *error) {
    void *handle = dlopen(SN_ASSIMP_LIBRARY, RTLD_LAZY);
    if (handle && find_function(handle, "aiIsExtensionSupported", &assimp->supports) &&
        find_function(handle, "aiCreatePropertyStore", &assimp->create_properties) &&
        find_function(handle, "aiSetImportPropertyInteger", &assimp->set_property) &&
        find_function(handle, "aiImportFileExWithProperties", &assimp->import) &&
        find_function(handle, "aiReleaseImport", &assimp->release) &&
        find_function(handle, "aiGetErrorString", &assimp->last_error))
        return true;
    return SN_FAIL(error, SN_ERROR_UNSUPPORTED, "this format needs assimp, which did not load: %s", dlerror());
}

static size_t file_read(struct aiFile *callbacks, char *out, size_t size, size_t count) {
    memory_file *file = (memory_file *)callbacks;
    if (!size) return 0;
    if (count > (file->size - file->at) / size) count = (file->size - file->at) / size;
    memcpy(out, file->bytes + file->at, count * size);
    file->at += count * size;
    return count;
}

static size_t file_tell(struct aiFile *file) { return ((memory_file *)file)->at; }
static size_t file_size(struct aiFile *file) { return ((memory_file *)file)->size; }

static enum aiReturn file_seek(struct aiFile *callbacks, size_t offset, enum aiOrigin origin) {
    memory_file *file = (memory_file *)callbacks;
    size_t at = offset + (origin == aiOrigin_CUR ? file->at : origin == aiOrigin_END ? file->size : 0);
    if (at > file->size) return aiReturn_FAILURE;
    file->at = at;
    return aiReturn_SUCCESS;
}

static struct aiFile *file_open(struct aiFileIO *callbacks, const char *path, const char *mode) {
    file_system *files = (file_system *)callbacks;
    memory_file *file = mode[0] == 'r' ? sn_scene_alloc(files->scene, 1, sizeof *file, NULL) : NULL;
    if (!file) return NULL;
    file->callbacks =
        (struct aiFile){.ReadProc = file_read, .TellProc = file_tell, .FileSizeProc = file_size, .SeekProc = file_seek};
    while (strncmp(path, "./", 2) == 0) path += 2;
    bool is_model = strcmp(path, files->name) == 0;
    sn_error failure;
    if (!is_model && !sn_source_read_beside(files->source, path, files->scene, &file->owned, &failure)) {
        /* assimp guesses at files that may not exist, so only one that is barred is worth a word. */
        if (failure.status != SN_ERROR_UNSUPPORTED) return NULL;
        sn_scene_warn(files->scene, "%s", failure.message);
        files->refusal = failure;
        return NULL;
    }
    file->bytes = is_model ? files->bytes : file->owned.data;
    file->size = is_model ? files->size : file->owned.size;
    return &file->callbacks;
}

static void file_close(struct aiFileIO *files, struct aiFile *file) {
    (void)files;
    sn_bytes_free(&((memory_file *)file)->owned);
}

static const struct aiScene *import(const library *assimp, file_system *files, bool collada_names, sn_error *error) {
    struct aiPropertyStore *properties = assimp->create_properties();
    assimp->set_property(properties, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
    assimp->set_property(properties, AI_CONFIG_IMPORT_COLLADA_USE_COLLADA_NAMES, collada_names);
    char path[PATH_MAX];
    snprintf(path, sizeof path, "./%s", files->name);
    const struct aiScene *read =
        assimp->import(path, aiProcess_Triangulate | aiProcess_SortByPType, &files->callbacks, properties);
    if (read && read->mRootNode) return read;
    const char *cause = files->refusal.status ? files->refusal.message : assimp->last_error();
    if (strstr(cause, "bad_alloc"))
        sn_fail_memory_limit(files->source->desc, error);
    else
        sn_error_set(error, SN_ERROR_INVALID, "assimp cannot read it: %.*s", (int)strcspn(cause, "\r\n"), cause);
    return NULL;
}

static const struct aiScene *import_text(const library *assimp, file_system *files, collada_text text, bool names,
                                         sn_error *error) {
    files->bytes = text.bytes;
    files->size = text.size;
    const struct aiScene *read = text.bytes ? import(assimp, files, names, error) : NULL;
    if (!text.bytes) sn_fail_memory_limit(files->source->desc, error);
    free(text.bytes);
    return read;
}

/* The first clip is the file's whole timeline, and those that the file names follow. */
static bool read_collada(const library *assimp, file_system *files, assimp_converter *c) {
    collada_file file;
    if (!sn_collada_split(c->source, c->scene, &file, c->error)) return false;
    /* Collada's ids are unique and its names are the artist's, but assimp gives only one or the other. */
    c->from = import_text(assimp, files, sn_collada_whole(&file), false, c->error);
    c->labelled = c->from ? import_text(assimp, files, sn_collada_part(&file, NULL), true, c->error) : NULL;
    collada_graft graft;
    if (!c->labelled || !sn_collada_graft(&file, c->from, &graft) || !sn_assimp_convert(c)) return false;
    if (c->scene->clip_count) c->scene->clips[0].name = "default";
    for (uint32_t i = 0; i < file.clip_count; i++) {
        const collada_clip *clip = &file.clips[i];
        const struct aiScene *part = import_text(assimp, files, sn_collada_part(&file, clip), false, c->error);
        struct aiAnimation animation;
        if (!part || !sn_collada_animation(&graft, part, clip, &animation))
            return SN_FAIL_AT(c->error, "clip '%.100s'", clip->name);
        if (part->mNumAnimations || animation.mNumMorphMeshChannels) {
            if (!sn_assimp_add_clip(c, &animation, clip->start, clip->end)) return false;
            c->scene->clips[c->scene->clip_count - 1].name = clip->name;
        }
        assimp->release(part);
    }
    return true;
}

static bool read_in_child(const sn_source *source, sn_scene *scene, sn_error *error) {
    const char *slash = strrchr(source->path, '/');
    file_system files = {{file_open, file_close, NULL},
                         source,
                         slash ? slash + 1 : source->path,
                         source->bytes,
                         source->size,
                         scene,
                         {0}};
    const char *ending = strrchr(files.name, '.');
    library assimp;
    if (!load_library(&assimp, error)) return false;
    if (!ending || !assimp.supports(ending)) return sn_refuse_ending(source, scene, error);

    assimp_converter converter = {.source = source,
                                  .scene = scene,
                                  .error = error,
                                  .nodes_by_name = json_object(),
                                  .textures_by_path = json_object()};
    if (strncasecmp(ending, ".x3d", 4) == 0) converter.format = ASSIMP_X3D;
    if (strcasecmp(ending, ".smd") == 0) converter.format = ASSIMP_SMD;
    if (strcasecmp(ending, ".dae") == 0 || strcasecmp(ending, ".zae") == 0) converter.format = ASSIMP_COLLADA;
    if (strcasecmp(ending, ".dae") == 0)
        return read_collada(&assimp, &files, &converter) && sn_assimp_convert_space(&converter);
    converter.labelled = converter.from = import(&assimp, &files, true, error);
    return converter.from && sn_assimp_convert(&converter) && sn_assimp_convert_space(&converter);
}

bool sn_read_with_assimp(const sn_source *source, sn_scene *scene, sn_error *error) {
    return sn_read_isolated("assimp", read_in_child, source, scene, error);
}
