/* A reader fills an empty scene from one file. Its errors give the place and the cause; the caller adds the path. */
#ifndef SN_FORMATS_READER_H
#define SN_FORMATS_READER_H

#include "bake/scene.h"
#include "sinew/import.h"

#include <float.h>
#include <math.h>

typedef struct sn_source {
    const char *path;
    const uint8_t *bytes; /* not ended by a zero, and valid only during the call */
    size_t size;
    const sn_import_desc *desc;           /* never NULL, and its memory limit is never 0 */
    struct sn_recipe_files *recipe_files; /* set if a recipe names this file */
} sn_source;

typedef bool sn_reader_fn(const sn_source *source, sn_scene *scene, sn_error *error);

sn_reader_fn sn_read_gltf, sn_read_pack, sn_read_recipe, sn_read_with_assimp;

/* Fails, listing the endings that are known. */
sn_reader_fn sn_refuse_ending;

/* Runs `reader` in a child process, under limits on time and memory. `name` is what messages call it. */
bool sn_read_isolated(const char *name, sn_reader_fn *reader, const sn_source *source, sn_scene *scene,
                      sn_error *error);

/* Exporters leave NaN in the normals and tangents of flat triangles, and in unused UVs. */
static inline void sn_zero_non_finite(float *values, size_t count) {
    for (size_t i = 0; i < count; i++) values[i] = fabsf(values[i]) <= FLT_MAX ? values[i] : 0;
}

/* Reads until `size` bytes or the end. Gives how many, or -1 with errno set. */
ptrdiff_t sn_read_fully(int file, void *bytes, size_t size);

/* sn_import of source->path. */
sn_scene *sn_import_source(const sn_source *source, sn_error *error);

bool sn_check_not_utf16(const sn_source *source, sn_error *error);
bool sn_check_file_size(uint64_t size, sn_error *error);
bool sn_check_not_lfs_pointer(const uint8_t *bytes, size_t size, sn_error *error);

/* For memory that a library would take, which the scene cannot count. Gives false. */
bool sn_fail_memory_limit(const sn_import_desc *desc, sn_error *error);

/* What follows the last separator of either kind. */
const char *sn_path_name(const char *path);

/* Reads a whole plain file with the scene's allocator. The error does not name it. Free it with sn_bytes_free. */
bool sn_read_file(const char *path, sn_scene *scene, sn_bytes *bytes, sn_error *error);

/* Reads a file that a model names, and records it as an input. `relative` starts at the model's folder. Refuses what,
 * with links followed, is not a plain file in or below that folder or desc->allow_path. Free it with sn_bytes_free. */
bool sn_source_read_beside(const sn_source *source, const char *relative, sn_scene *scene, sn_bytes *bytes,
                           sn_error *error);

/* Adds an image file's bytes as a texture, and sets `index`. What is neither PNG nor JPEG is converted to PNG; what
 * cannot be decoded costs a warning, and gives SN_NONE. Fails only for want of memory. */
bool sn_scene_add_image(sn_scene *scene, const char *name, const uint8_t *bytes, size_t size, int32_t *index,
                        sn_error *error);

/* The same for an image file that a model names. One that cannot be read costs a warning too. */
bool sn_source_add_image(const sn_source *source, const char *relative, sn_scene *scene, int32_t *index,
                         sn_error *error);

#endif
