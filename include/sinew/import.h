/* Reads sources, recipes and packs into scenes (libsinew-tools). */
#ifndef SINEW_IMPORT_H
#define SINEW_IMPORT_H

#include "scene.h"

#ifdef __cplusplus
extern "C" {
#endif

#define SN_MAX_SOURCE_BYTES ((size_t)1 << 31) /* of one file */

typedef struct sn_import_desc {
    double scale;           /* multiplies all lengths; 0 leaves them alone */
    const char *allow_path; /* a further folder that a model's buffers and textures may come from */
    size_t memory_limit;    /* bytes that reading may hold at once; 0 is 8 GiB, or 2 GiB in a 32-bit program */
    sn_allocator allocator;
} sn_import_desc;

/* The path's ending picks the reader. Safe on untrusted files of the formats that Sinew reads itself. */
sn_scene *sn_import(const char *path, const sn_import_desc *desc, sn_error *error);

/* The same from memory. `path` names the source in messages, and says where the files that it refers to are. */
sn_scene *sn_import_bytes(const void *bytes, size_t size, const char *path, const sn_import_desc *desc,
                          sn_error *error);

#ifdef __cplusplus
}
#endif
#endif
