/* Calls assimp. This runs only in a child process that ends straight afterwards, so nothing here is freed. The library
 * is loaded on demand, as linking it would slow the start of every program. */
#include "formats/assimp/convert.h"

#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <ctype.h>
#include <dlfcn.h>
#include <string.h>
#include <strings.h>

typedef struct library {
    aiBool (*supports)(const char *ending);
    struct aiPropertyStore *(*create_properties)(void);
    void (*set_property)(struct aiPropertyStore *properties, const char *name, int value);
    const struct aiScene *(*import)(const char *path, unsigned steps, struct aiFileIO *files,
                                    const struct aiPropertyStore *properties);
    const char *(*last_error)(void);
} library;

typedef struct file_system {
    struct aiFileIO callbacks;
    const sn_source *source;
    const char *name; /* of the model, with no folder, so that all paths that assimp makes are relative to it */
    const uint8_t *bytes;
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
        if (failure.status == SN_ERROR_UNSUPPORTED) sn_scene_warn(files->scene, "%s", failure.message);
        if (failure.status == SN_ERROR_UNSUPPORTED) files->refusal = failure;
        return NULL;
    }
    file->bytes = is_model ? files->bytes : file->owned.data;
    file->size = is_model ? files->source->size : file->owned.size;
    return &file->callbacks;
}

static void file_close(struct aiFileIO *files, struct aiFile *file) {
    (void)files;
    sn_bytes_free(&((memory_file *)file)->owned);
}

/* assimp refuses white space around an element's text. Moving it inside the tags keeps every other byte in place:
 * "<a> 1 </a>" becomes "<a >1</a >". */
static void tighten_xml(uint8_t *text, size_t size) {
    uint8_t *end = text + size;
    for (uint8_t *next = text, *open; (open = memchr(next, '<', (size_t)(end - next))) && end - open > 1;
         next = open + 1) {
        uint8_t *close = open[1] == '/' ? memchr(open, '>', (size_t)(end - open)) : NULL;
        uint8_t *start = open;
        while (close && start > next && start[-1] != '>') start--;
        if (!close || start - next < 2 || !(isalnum(start[-2]) || strchr("\"'_ ", start[-2]))) continue;
        size_t before = 0;
        size_t after = 0;
        while (isspace(start[before])) before++;
        while (start + before < open - after && isspace(*(open - after - 1))) after++;
        memmove(start - 1, start, before);
        start[before - 1] = '>';
        memmove(open - after, open, (size_t)(close - open));
        memset(close - after, ' ', after);
        open = close;
    }
}

static const struct aiScene *import(const library *assimp, file_system *files, bool collada_names, sn_error *error) {
    struct aiPropertyStore *properties = assimp->create_properties();
    assimp->set_property(properties, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
    assimp->set_property(properties, AI_CONFIG_IMPORT_COLLADA_USE_COLLADA_NAMES, collada_names);
    const struct aiScene *read =
        assimp->import(files->name, aiProcess_Triangulate | aiProcess_SortByPType, &files->callbacks, properties);
    if (read && read->mRootNode) return read;
    const char *cause = files->refusal.status ? files->refusal.message : assimp->last_error();
    if (strstr(cause, "bad_alloc"))
        sn_fail_memory_limit(files->source->desc, error);
    else
        sn_error_set(error, SN_ERROR_INVALID, "assimp cannot read it: %.*s", (int)strcspn(cause, "\r\n"), cause);
    return NULL;
}

static bool read_in_child(const sn_source *source, sn_scene *scene, sn_error *error) {
    const char *slash = strrchr(source->path, '/');
    file_system files = {
        {file_open, file_close, NULL}, source, slash ? slash + 1 : source->path, source->bytes, scene, {0}};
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
    if (strcasecmp(ending, ".zae") == 0) converter.format = ASSIMP_COLLADA;
    if (strcasecmp(ending, ".dae") == 0) {
        converter.format = ASSIMP_COLLADA;
        uint8_t *text = sn_arena_copy(sn_scene_arena(scene), source->bytes, source->size, 1, error);
        if (!text) return false;
        if (!memchr(text, 0, source->size)) tighten_xml(text, source->size); /* not UTF-16 */
        files.bytes = text;
    }
    /* Collada's ids are unique and its names are the artist's, but assimp gives only one or the other. */
    converter.labelled = converter.from = import(&assimp, &files, false, error);
    if (converter.from && converter.format == ASSIMP_COLLADA) converter.labelled = import(&assimp, &files, true, error);
    return converter.labelled && sn_assimp_convert(&converter);
}

bool sn_read_with_assimp(const sn_source *source, sn_scene *scene, sn_error *error) {
    return sn_read_isolated("assimp", read_in_child, source, scene, error);
}
