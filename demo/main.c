/* Writes the demo's models. */
#include "shapes.h"

#include <stdio.h>

static bool write_model(void (*make)(sn_scene *), const char *path) {
    sn_scene *scene = required(sn_scene_create(NULL, &demo_error));
    make(scene);
    sn_bytes glb = {0};
    bool written = sn_export_glb(scene, &glb, &demo_error) && sn_write_file(path, glb.data, glb.size, &demo_error);
    if (!written) fprintf(stderr, "sinew-demo: %s\n", demo_error.message);
    sn_bytes_free(&glb);
    sn_scene_destroy(scene);
    return written;
}

int main(int argc, char **argv) {
    if (argc == 3) return !(write_model(make_figure, argv[1]) && write_model(make_tram, argv[2]));
    fputs("Usage: sinew-demo FIGURE.glb TRAM.glb\n", stderr);
    return 2;
}
