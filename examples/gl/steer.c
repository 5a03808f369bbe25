/* A character steered from the keyboard, through a graph built in C.
 *
 *     steer MODEL [IDLE WALK RUN]
 *
 * Up or W walks, with Shift it runs, and Left and Right or A and D turn. Without names, the clips are those with the
 * shortest names that contain "idle", "walk" and "run". The model faces +Z. */
#include "window.h"

#include <sinew/animator.h>

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { IDLE, WALK, RUN, GAITS };

typedef struct gaits {
    const sn_clip *clips[GAITS];
    float stride[GAITS];   /* metres a cycle, for clips that tread on the spot */
    const char *traveller; /* the node that carries clips that travel, or NULL */
    float height;
} gaits;

static const sn_clip *find_gait(const sn_pack *pack, const char *word) {
    const sn_clip *best = NULL;
    for (uint32_t i = 0; i < sn_pack_clip_count(pack); i++) {
        const sn_clip *clip = sn_pack_clips(pack)[i];
        char name[256] = "";
        (void)snprintf(name, sizeof name, "%s", sn_clip_name(clip));
        for (char *letter = name; *letter; letter++) *letter = (char)tolower((unsigned char)*letter);
        if (strstr(name, word) && (!best || strlen(name) < strlen(sn_clip_name(best)))) best = clip;
    }
    return best;
}

static sn_vec3 place_of(sn_pose *pose, const sn_clip *clip, double progress, int32_t node) {
    sn_pose_reset(pose);
    sn_clip_sample(clip, progress * sn_clip_duration(clip), pose);
    sn_mat4 matrix = sn_pose_node_matrix(pose, node);
    return (sn_vec3){matrix.m[12], matrix.m[13], matrix.m[14]};
}

/* How far the ground must pass in a cycle to keep up with a foot: the lowest node that swings, while it is down. */
static float measure_stride(sn_pose *pose, const sn_clip *clip, float height) {
    enum { STEPS = 48 };
    float lowest = INFINITY;
    float stride = height;
    for (int32_t node = 0; node < (int32_t)sn_skeleton_node_count(sn_clip_skeleton(clip)); node++) {
        sn_vec3 path[STEPS + 1];
        float low = INFINITY;
        for (int i = 0; i <= STEPS; i++) {
            path[i] = place_of(pose, clip, (double)i / STEPS, node);
            low = fminf(low, path[i].y);
        }
        float pushed = 0;
        float steps = 0;
        for (int i = 0; i < STEPS; i++) {
            if (path[i].y > low + 0.02F * height || path[i + 1].z >= path[i].z) continue;
            pushed += path[i].z - path[i + 1].z;
            steps++;
        }
        if (low >= lowest || pushed < 0.05F * height) continue;
        lowest = low;
        stride = pushed / steps * STEPS;
    }
    return stride;
}

static gaits study(const sn_pack *pack, sn_pose *pose, char **names) {
    static const char *const words[GAITS] = {"idle", "walk", "run"};
    const sn_skeleton *skeleton = sn_pack_skeleton(pack);
    gaits found = {0};
    for (int gait = 0; gait < GAITS; gait++) {
        sn_error error;
        (void)snprintf(error.message, sizeof error.message, "no clip has '%s' in its name; name the three",
                       words[gait]);
        found.clips[gait] = names ? sn_pack_find_clip(pack, names[gait], &error) : find_gait(pack, words[gait]);
        require(found.clips[gait], &error);
    }
    for (int32_t node = 0; node < (int32_t)sn_skeleton_node_count(skeleton); node++)
        found.height = fmaxf(found.height, place_of(pose, found.clips[IDLE], 0, node).y);
    for (uint32_t i = 0; i < sn_skeleton_node_count(skeleton) && !found.traveller; i++) {
        int32_t node = sn_skeleton_order(skeleton)[i];
        sn_vec3 from = place_of(pose, found.clips[RUN], 0, node);
        sn_vec3 to = place_of(pose, found.clips[RUN], 1, node);
        if (hypotf(to.x - from.x, to.z - from.z) > 0.5F * found.height)
            found.traveller = sn_skeleton_nodes(skeleton)[node].name;
    }
    for (int gait = WALK; gait < GAITS; gait++)
        found.stride[gait] = measure_stride(pose, found.clips[gait], found.height);
    return found;
}

/* The parameter `pace` is 0 to stand, 1 to walk and 2 to run. */
static sn_graph *build_graph(const sn_pack *pack, const gaits *gait) {
    sn_error error;
    sn_graph_builder *builder = sn_graph_builder_create("steer", NULL, &error);
    require(builder, &error);
    sn_graph_add_parameter(builder, &(sn_parameter){.name = "pace"});
    if (gait->traveller) sn_graph_set_root_motion(builder, gait->traveller);
    int32_t clips[GAITS];
    for (int i = 0; i < GAITS; i++) clips[i] = sn_graph_add_node(builder, &(sn_graph_node){.source = gait->clips[i]});

    int32_t move = sn_graph_add_node(builder, &(sn_graph_node){.type = SN_NODE_BLEND_1D});
    sn_graph_add_setting(builder, move, "value", "pace");
    sn_graph_add_point(builder, move, "1", clips[WALK]);
    sn_graph_add_point(builder, move, "2", clips[RUN]);

    int32_t machine = sn_graph_add_node(builder, &(sn_graph_node){.type = SN_NODE_MACHINE});
    sn_graph_add_state(builder, machine, "idle", clips[IDLE]);
    sn_graph_add_state(builder, machine, "move", move);
    sn_graph_add_transition(builder, machine,
                            &(sn_transition){.from = "idle", .to = "move", .when = "pace > 0.1", .fade = "0.25"});
    sn_graph_add_transition(builder, machine,
                            &(sn_transition){.from = "move", .to = "idle", .when = "pace <= 0.1", .fade = "0.25"});

    sn_graph *graph = sn_pack_create_graph(pack, sn_graph_builder_finish(builder, machine, &error), &error);
    require(graph, &error);
    sn_graph_builder_destroy(builder);
    return graph;
}

/* Turns the character, and carries it forward unless root motion does. */
static void steer(sn_character *character, sn_animator *animator, const gaits *gait, double seconds) {
    const Uint8 *keys = SDL_GetKeyboardState(NULL);
    bool forward = keys[SDL_SCANCODE_UP] || keys[SDL_SCANCODE_W];
    int turn = (keys[SDL_SCANCODE_LEFT] || keys[SDL_SCANCODE_A]) - (keys[SDL_SCANCODE_RIGHT] || keys[SDL_SCANCODE_D]);
    double wanted = !forward ? 0 : SDL_GetModState() & KMOD_SHIFT ? 2 : 1;
    double pace = sn_animator_get_at(animator, 0);
    pace += fmax(-4 * seconds, fmin(wanted - pace, 4 * seconds));
    sn_animator_set(animator, "pace", pace);

    double run = fmax(pace - 1, 0);
    double stride = (1 - run) * gait->stride[WALK] + run * gait->stride[RUN];
    double cycle = (1 - run) * sn_clip_duration(gait->clips[WALK]) + run * sn_clip_duration(gait->clips[RUN]);
    sn_motion step = {.heading = (float)(2.5 * turn * seconds)};
    if (!gait->traveller && cycle > 0) step.position.z = (float)(fmin(pace, 1) * stride / cycle * seconds);
    sn_character_move(character, step);
}

static void show(SDL_Window *window, sn_gl_renderer *renderer, const sn_gl_group *group, const sn_animator *animator,
                 float height) {
    int size[2];
    SDL_GL_GetDrawableSize(window, &size[0], &size[1]);
    sn_mat4 place = sn_animator_transform(animator);
    sn_gl_frame frame = {.width = size[0], .height = size[1], .groups = group, .group_count = 1};
    frame.camera = (sn_gl_camera){{place.m[12], 0.6F * height, place.m[14]}, 9 * height, .yaw = 0.6F, .pitch = 0.35F};
    sn_error error;
    require(sn_gl_renderer_draw(renderer, &frame, &error), &error);
    sn_gl_renderer_present(renderer, 0, 0, 0);

    char title[200];
    (void)snprintf(title, sizeof title, "steer: %s, pace %.1f, at %.1f %.1f (arrows and Shift)",
                   sn_animator_state(animator), sn_animator_get_at(animator, 0), (double)place.m[12],
                   (double)place.m[14]);
    SDL_SetWindowTitle(window, title);
}

int main(int argc, char **argv) {
    if (argc != 2 && argc != 2 + GAITS) {
        (void)fputs("usage: steer MODEL [IDLE WALK RUN]\n", stderr);
        return 2;
    }
    sn_error error;
    sn_pack *pack = open_model(argv[1]);
    sn_character *character = sn_character_create(pack, &error);
    require(character, &error);
    gaits gait = study(pack, sn_character_pose(character), argc > 2 ? argv + 2 : NULL);
    sn_graph *graph = build_graph(pack, &gait);
    sn_animator *animator = sn_animator_create(graph, &error);
    require(animator, &error);

    SDL_Window *window = open_window("steer");
    sn_gl_renderer *renderer = sn_gl_renderer_create(&error);
    sn_gl_model *model = sn_gl_model_create(character, 1, &error);
    require(renderer && model, &error);
    sn_gl_group group = {.model = model, .characters = &character, .character_count = 1};
    for (double seconds = 0; next_frame(window, &seconds);) {
        steer(character, animator, &gait, seconds);
        sn_character_animate(character, animator, seconds);
        show(window, renderer, &group, animator, gait.height);
    }
    sn_gl_model_destroy(model);
    sn_gl_renderer_destroy(renderer);
    close_window(window);
    sn_animator_destroy(animator);
    sn_graph_destroy(graph);
    sn_character_destroy(character);
    sn_pack_close(pack);
    return 0;
}
