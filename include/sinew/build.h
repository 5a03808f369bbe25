/* Turns a scene into a pack (libsinew-tools). */
#ifndef SINEW_BUILD_H
#define SINEW_BUILD_H

#include "scene.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sn_build_desc {
    bool exact;       /* keeps every clip's keys instead of compressing them */
    double precision; /* metres of error allowed; 0 is the scene's, or else 0.1 mm */
    double shell;     /* metres from each node at which error is measured; 0 is the scene's, or else 3 cm */
    uint32_t threads; /* 0 uses all cores; the bytes do not depend on it */
    sn_progress_fn *progress;
    void *user;
} sn_build_desc;

/* The scene's units in a metre: 1, unless it is unitless, when its skeleton at rest is taken to be 1.8 m across. */
double sn_scene_unit(const sn_scene *scene, const sn_skeleton *skeleton);

/* Fills `pack` with a pack file's bytes, for sn_pack_open or sn_write_file. Free them with sn_bytes_free. */
bool sn_build(const sn_scene *scene, const sn_build_desc *desc, sn_bytes *pack, sn_error *error);

/* Builds and opens in one step. The pack does not need the scene afterwards. */
sn_pack *sn_build_and_open(const sn_scene *scene, const sn_build_desc *desc, const sn_pack_desc *pack_desc,
                           sn_error *error);

/* Replaces the file whole, or on any failure leaves it as it was. */
bool sn_write_file(const char *path, const void *bytes, size_t size, sn_error *error);

#ifdef __cplusplus
}
#endif
#endif
