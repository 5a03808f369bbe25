/* Usage: pack SOURCE PACK */
#include <sinew/tools.h>
#include <stdio.h>

int main(int argc, char **argv) {
    sn_error error = {.message = "usage: pack SOURCE PACK"};
    sn_scene *scene = argc == 3 ? sn_import(argv[1], NULL, &error) : NULL;
    sn_bytes pack = {0};
    bool done = scene && sn_build(scene, NULL, &pack, &error) && sn_write_file(argv[2], pack.data, pack.size, &error);
    if (!done) fprintf(stderr, "%s\n", error.message);
    sn_bytes_free(&pack);
    sn_scene_destroy(scene);
    return !done;
}
