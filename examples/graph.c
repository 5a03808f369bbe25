/* Builds a graph over two of a pack's clips, lets it read the game's own state, and prints what it does.
 * Usage: graph PACK IDLE WALK ROOT_NODE */
#include <sinew/sinew.h>
#include <stdio.h>

static sn_graph *build_graph(const sn_pack *pack, const char *idle, const char *walk, const char *root,
                             sn_error *error) {
    sn_graph_builder *b = sn_graph_builder_create("hero", NULL, error);
    sn_graph_add_parameter(b, &(sn_parameter){.name = "body.speed"});
    sn_graph_set_root_motion(b, root);
    int32_t walking = sn_graph_add_clip(b, walk, SN_LOOP_REPEAT);
    sn_graph_add_setting(b, walking, "speed", "max(body.speed, 1)");
    int32_t machine = sn_graph_add_node(b, &(sn_graph_node){.type = SN_NODE_MACHINE});
    sn_graph_add_state(b, machine, "idle", sn_graph_add_clip(b, idle, SN_LOOP_REPEAT));
    sn_graph_add_state(b, machine, "walk", walking);
    sn_graph_add_transition(b, machine, &(sn_transition){"idle", "walk", .when = "body.speed > 0", .fade = "0.2"});
    sn_graph_add_transition(b, machine, &(sn_transition){"walk", "idle", .when = "body.speed <= 0", .fade = "0.4"});
    sn_graph *graph = sn_pack_create_graph(pack, sn_graph_builder_finish(b, machine, error), error);
    sn_graph_builder_destroy(b);
    return graph;
}

static void print_trace(void *out, const sn_trace *trace) { fprintf(out, "%.2f s: %s\n", trace->time, trace->text); }

static bool play(sn_character *hero, const sn_graph *graph, sn_error *error) {
    float speed = 0;
    sn_animator *animator = sn_animator_create(graph, error);
    bool ready = animator && sn_animator_bind(animator, "body.speed", (sn_host_value){.f32 = &speed}, error);
    if (ready) sn_animator_on_trace(animator, print_trace, stdout);
    for (int frame = 0; ready && frame < 180; frame++) {
        speed = frame >= 60 && frame < 120 ? 1 : 0;
        sn_character_animate(hero, animator, 1.0 / 60); /* root motion moves the hero */
    }
    if (ready) {
        sn_mat4 place = sn_animator_transform(animator);
        printf("%s at %.3f %.3f\n", sn_animator_state(animator), place.m[12], place.m[14]);
    }
    sn_animator_destroy(animator);
    return ready;
}

int main(int argc, char **argv) {
    sn_error error = {.message = "usage: graph PACK IDLE WALK ROOT_NODE"};
    sn_pack *pack = argc == 5 ? sn_pack_load(argv[1], NULL, &error) : NULL;
    sn_character *hero = pack ? sn_character_create(pack, &error) : NULL;
    sn_graph *graph = hero ? build_graph(pack, argv[2], argv[3], argv[4], &error) : NULL;
    bool played = graph && play(hero, graph, &error);
    if (!played) fprintf(stderr, "%s\n", error.message);
    sn_graph_destroy(graph);
    sn_character_destroy(hero);
    sn_pack_close(pack);
    return !played;
}
