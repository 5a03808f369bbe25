#include "gl/pass.h"

#include <string.h>

enum { SHADOW_SIZE = 1024, SAMPLES = 4 };
enum { DRAWN, RESOLVED, SHADOW, FRAMEBUFFERS };
enum { DRAWN_COLOR, DRAWN_DEPTH, RESOLVED_COLOR, RENDERBUFFERS };
enum { AMONG_MESHES, OVER_MESHES, LAYERS };

struct sn_gl_renderer {
    GLuint framebuffers[FRAMEBUFFERS], renderbuffers[RENDERBUFFERS], shadow_map, ground_program;
    GLsizei width, height, samples;
    sn_gl_shapes shapes;
    sn_gl_shape_list lists[LAYERS][SN_GL_SHAPE_KINDS];
};

/* The ground is a backdrop that each pixel's ray is cast at. It has no edge, and hides nothing that sinks through it.
 */
static const char ground_vertex_text[] =
    SN_GLSL_HEAD "uniform vec3 u_right, u_up, u_ahead;\n"
                 "out vec3 v_Ray;\n"
                 "void main() {\n"
                 "    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0;\n"
                 "    v_Ray = u_ahead + corner.x * u_right + corner.y * u_up;\n"
                 "    gl_Position = vec4(corner, 0.0, 1.0);\n"
                 "}\n";

static const char ground_fragment_text[] =
    "in vec3 v_Ray;\n"
    "uniform vec3 u_foot, u_grid;\n" /* the ground under the subject; where that is in the grid, and the grid's strength
                                      */
    "uniform float u_cell, u_block, u_extent;\n"
    "out vec4 o_Color;\n"
    "float lines(vec2 at) {\n"
    "    vec2 pixel = max(fwidth(at), 1e-6);\n"
    "    vec2 near = max(1.0 - abs(fract(at + 0.5) - 0.5) / (1.1 * pixel), 0.0) * (1.0 - smoothstep(0.1, 0.4, "
    "pixel));\n"
    "    return max(near.x, near.y);\n"
    "}\n"
    "void main() {\n"
    "    vec3 eye = u_eye - u_foot;\n"
    "    float along = clamp(-eye.y / (v_Ray.y == 0.0 ? 1e-9 : v_Ray.y), -1e3 * u_extent, 1e3 * u_extent);\n"
    "    vec2 at = eye.xz + along * v_Ray.xz;\n"
    "    float grid = max(0.45 * lines((at + u_grid.xz) / u_cell), lines((at + u_grid.xz) / u_block)) * u_grid.y;\n"
    "    float near = along > 0.0 ? 1.0 - smoothstep(0.15, 1.0, length(at) / u_extent) : 0.0;\n"
    "    vec3 ground = mix(vec3(0.765, 0.800, 0.850), vec3(0.60, 0.645, 0.72), grid);\n"
    "    ground *= mix(vec3(0.74, 0.76, 0.81), vec3(1.0), sunlit(u_foot + vec3(at.x, 0.0, at.y)));\n"
    "    o_Color = vec4(mix(vec3(0.870, 0.895, 0.930), ground, near), 1.0);\n"
    "}\n";

static void create_shadow_map(sn_gl_renderer *renderer) {
    renderer->shadow_map = sn_gl_texture_create(GL_LINEAR);
    glTexStorage2D(GL_TEXTURE_2D, 1, GL_DEPTH_COMPONENT16, SHADOW_SIZE, SHADOW_SIZE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
    glBindFramebuffer(GL_FRAMEBUFFER, renderer->framebuffers[SHADOW]);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D, renderer->shadow_map, 0);
}

sn_gl_renderer *sn_gl_renderer_create(sn_error *error) {
    sn_gl_renderer *renderer = sn_alloc(NULL, 1, sizeof *renderer, error);
    if (!renderer) return NULL;
    renderer->ground_program =
        sn_gl_link((const char *[]){ground_vertex_text, NULL},
                   (const char *[]){SN_GLSL_HEAD, sn_glsl_lighting, ground_fragment_text, NULL}, error);
    if (!renderer->ground_program || !sn_gl_shapes_init(&renderer->shapes, error)) {
        sn_gl_renderer_destroy(renderer);
        return NULL;
    }
    glGenFramebuffers(FRAMEBUFFERS, renderer->framebuffers);
    glGenRenderbuffers(RENDERBUFFERS, renderer->renderbuffers);
    create_shadow_map(renderer);
    return renderer;
}

void sn_gl_renderer_destroy(sn_gl_renderer *renderer) {
    if (!renderer) return;
    glDeleteFramebuffers(FRAMEBUFFERS, renderer->framebuffers);
    glDeleteRenderbuffers(RENDERBUFFERS, renderer->renderbuffers);
    glDeleteTextures(1, &renderer->shadow_map);
    glDeleteProgram(renderer->ground_program);
    sn_gl_shapes_free(&renderer->shapes);
    for (int layer = 0; layer < LAYERS; layer++)
        for (int kind = 0; kind < SN_GL_SHAPE_KINDS; kind++) sn_free(renderer->lists[layer][kind].items);
    sn_free(renderer);
}

static bool attach(sn_gl_renderer *renderer, int framebuffer, int renderbuffer, GLenum format) {
    glBindRenderbuffer(GL_RENDERBUFFER, renderer->renderbuffers[renderbuffer]);
    glRenderbufferStorageMultisample(GL_RENDERBUFFER, framebuffer == DRAWN ? renderer->samples : 0, format,
                                     renderer->width, renderer->height);
    glBindFramebuffer(GL_FRAMEBUFFER, renderer->framebuffers[framebuffer]);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, format == GL_RGBA8 ? GL_COLOR_ATTACHMENT0 : GL_DEPTH_ATTACHMENT,
                              GL_RENDERBUFFER, renderer->renderbuffers[renderbuffer]);
    return glCheckFramebufferStatus(GL_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE;
}

static bool resize(sn_gl_renderer *renderer, const sn_gl_frame *frame, sn_error *error) {
    uint32_t most = gl_limit(GL_MAX_RENDERBUFFER_SIZE);
    if (!frame->width || !frame->height || frame->width > most || frame->height > most)
        return SN_FAIL(error, SN_ERROR_LIMIT, "a picture cannot be %u x %u pixels: the driver allows 1 to %u each way",
                       frame->width, frame->height, most);
    GLsizei samples = frame->no_antialiasing ? 0 : SAMPLES;
    if (renderer->width == (GLsizei)frame->width && renderer->height == (GLsizei)frame->height &&
        renderer->samples == samples)
        return true;
    renderer->width = (GLsizei)frame->width;
    renderer->height = (GLsizei)frame->height;
    renderer->samples = samples;
    (void)attach(renderer, DRAWN, DRAWN_COLOR, GL_RGBA8);
    if (attach(renderer, DRAWN, DRAWN_DEPTH, GL_DEPTH_COMPONENT24) &&
        attach(renderer, RESOLVED, RESOLVED_COLOR, GL_RGBA8))
        return true;
    renderer->width = renderer->height = 0;
    return SN_FAIL(error, SN_ERROR_MEMORY, "the graphics driver has no room for %u x %u pixels", frame->width,
                   frame->height);
}

static bool gather(sn_gl_renderer *renderer, const sn_gl_frame *frame, sn_error *error) {
    for (int layer = 0; layer < LAYERS; layer++)
        for (int kind = 0; kind < SN_GL_SHAPE_KINDS; kind++) renderer->lists[layer][kind].count = 0;
    for (uint32_t i = 0; i < frame->capsule_count; i++)
        if (!sn_gl_shape_add(&renderer->lists[AMONG_MESHES][SN_GL_CAPSULES],
                             (sn_gl_shape){.capsule = frame->capsules[i]}, error))
            return false;
    for (uint32_t i = 0; i < frame->group_count; i++) {
        const sn_gl_group *group = &frame->groups[i];
        if (!sn_gl_group_pose(group, error)) return SN_FAIL_AT(error, "group %u", i);
        bool has_meshes = sn_gl_group_has_meshes(group);
        for (uint32_t k = 0; k < group->character_count && (group->skeleton || !has_meshes); k++)
            if (!sn_gl_bones_add(sn_gl_model_bones(group->model), sn_character_matrices(group->characters[k]),
                                 frame->radius, renderer->lists[has_meshes ? OVER_MESHES : AMONG_MESHES], error))
                return false;
    }
    return true;
}

static bool draw_subjects(const sn_gl_renderer *renderer, const sn_gl_frame *frame, const sn_gl_pass *pass,
                          sn_error *error) {
    glEnable(GL_DEPTH_TEST);
    sn_gl_shapes_draw(&renderer->shapes, renderer->lists[AMONG_MESHES], pass);
    for (int see_through = 0; see_through < 2; see_through++) {
        if (see_through) glEnable(GL_BLEND);
        for (uint32_t i = 0; i < frame->group_count; i++)
            if (!sn_gl_group_draw(&frame->groups[i], pass, see_through, error)) return false;
    }
    glDisable(GL_BLEND);
    return true;
}

/* Fills in the light of the pass that follows. */
static bool draw_shadow(const sn_gl_renderer *renderer, const sn_gl_frame *frame, sn_gl_pass *color, sn_error *error) {
    float reach = 1.05F * frame->radius;
    sn_mat4 lamp = sn_gl_camera_matrix(&(sn_gl_camera){.target = frame->centre, .yaw = -0.35F, .pitch = 0.92F});
    sn_gl_pass pass = {.kind = SN_GL_SHADOW_PASS,
                       .projection = {{[0] = 1 / reach, [5] = 1 / reach, [10] = -0.5F / reach, [15] = 1}},
                       .view = mat4_inverse(&lamp)};
    color->light = mat4_column(&lamp, 2);
    color->world_to_shadow = mat4_mul(&pass.projection, &pass.view);
    color->shadow_map = renderer->shadow_map;
    if (frame->no_shadow) return true;
    color->shadow_texel = 2 * reach / SHADOW_SIZE;
    glBindFramebuffer(GL_FRAMEBUFFER, renderer->framebuffers[SHADOW]);
    glViewport(0, 0, SHADOW_SIZE, SHADOW_SIZE);
    glClear(GL_DEPTH_BUFFER_BIT);
    return draw_subjects(renderer, frame, &pass, error);
}

/* Heavy lines are a power of ten apart, with 2, 5 or 10 cells between them. */
static void draw_ground(const sn_gl_renderer *renderer, const sn_gl_frame *frame, const sn_gl_pass *pass,
                        const sn_mat4 *camera) {
    float block = powf(10, ceilf(log10f(0.45F * frame->radius)));
    float cells = block > 2.2F * frame->radius ? 10.0F : block > 0.7F * frame->radius ? 5.0F : 2.0F;
    sn_vec3 foot = {frame->centre.x, frame->ground, frame->centre.z};
    GLuint program = renderer->ground_program;
    sn_gl_pass_use(pass, program);
    gl_set_vec3(program, "u_right", vec3_scale(mat4_column(camera, 0), 1 / pass->projection.m[0]));
    gl_set_vec3(program, "u_up", vec3_scale(mat4_column(camera, 1), 1 / pass->projection.m[5]));
    gl_set_vec3(program, "u_ahead", vec3_scale(mat4_column(camera, 2), -1));
    gl_set_vec3(program, "u_foot", foot);
    gl_set_vec3(program, "u_grid", (sn_vec3){fmodf(foot.x, block), !frame->no_grid, fmodf(foot.z, block)});
    gl_set_float(program, "u_cell", block / cells);
    gl_set_float(program, "u_block", block);
    gl_set_float(program, "u_extent", fmaxf(5 * frame->radius, 4 * frame->camera.distance / pass->projection.m[5]));
    glDisable(GL_DEPTH_TEST);
    glDisable(GL_CULL_FACE);
    glDrawArrays(GL_TRIANGLES, 0, 3);
}

static sn_mat4 perspective(const sn_gl_frame *frame) {
    float scale = 1 / sn_gl_camera_tangent(&frame->camera);
    float near = 0.03F * frame->camera.distance;
    float far = 100 * (frame->camera.distance + frame->radius);
    return (sn_mat4){{[0] = scale * (float)frame->height / (float)frame->width,
                      [5] = scale,
                      [10] = (far + near) / (near - far),
                      [11] = -1,
                      [14] = 2 * near * (far / (near - far))}};
}

static bool draw_picture(const sn_gl_renderer *renderer, const sn_gl_frame *frame, sn_error *error) {
    sn_mat4 camera = sn_gl_camera_matrix(&frame->camera);
    sn_gl_pass pass = {.kind = SN_GL_COLOR_PASS,
                       .projection = perspective(frame),
                       .view = mat4_inverse(&camera),
                       .eye = mat4_column(&camera, 3)};
    if (!draw_shadow(renderer, frame, &pass, error)) return false;

    glBindFramebuffer(GL_FRAMEBUFFER, renderer->framebuffers[DRAWN]);
    glViewport(0, 0, renderer->width, renderer->height);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    draw_ground(renderer, frame, &pass, &camera);
    glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_FALSE); /* the picture stays opaque */
    bool drawn = draw_subjects(renderer, frame, &pass, error);
    glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
    if (renderer->lists[OVER_MESHES][SN_GL_CAPSULES].count) {
        glClear(GL_DEPTH_BUFFER_BIT);
        pass.shadow_texel = 0;
        sn_gl_shapes_draw(&renderer->shapes, renderer->lists[OVER_MESHES], &pass);
    }
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, renderer->framebuffers[RESOLVED]);
    glBlitFramebuffer(0, 0, renderer->width, renderer->height, 0, 0, renderer->width, renderer->height,
                      GL_COLOR_BUFFER_BIT, GL_NEAREST);
    return drawn;
}

bool sn_gl_renderer_draw(sn_gl_renderer *renderer, const sn_gl_frame *frame, sn_error *error) {
    sn_gl_frame whole = *frame;
    if (!(whole.camera.distance > 0)) whole.camera.distance = 4;
    if (!(whole.radius > 0)) {
        whole.centre = whole.camera.target;
        whole.radius = whole.camera.distance * sn_gl_camera_tangent(&whole.camera);
    }
    glDisable(GL_SCISSOR_TEST);
    glDisable(GL_BLEND);
    glDepthMask(GL_TRUE);
    glDepthFunc(GL_LEQUAL);
    glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    glBindVertexArray(0);
    return resize(renderer, &whole, error) && gather(renderer, &whole, error) &&
           draw_picture(renderer, &whole, error) && sn_gl_check_memory(error);
}

void sn_gl_renderer_read(sn_gl_renderer *renderer, uint8_t *pixels) {
    glBindFramebuffer(GL_READ_FRAMEBUFFER, renderer->framebuffers[RESOLVED]);
    glReadPixels(0, 0, renderer->width, renderer->height, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    size_t row = 4 * (size_t)renderer->width;
    for (size_t y = 0; y < (size_t)renderer->height / 2; y++) {
        uint8_t *upper = pixels + y * row;
        uint8_t *lower = pixels + (renderer->height - 1 - y) * row;
        for (size_t done = 0; done < row; done += 1024) {
            uint8_t held[1024];
            size_t size = row - done < sizeof held ? row - done : sizeof held;
            memcpy(held, upper + done, size);
            memcpy(upper + done, lower + done, size);
            memcpy(lower + done, held, size);
        }
    }
}

void sn_gl_renderer_present(sn_gl_renderer *renderer, uint32_t framebuffer, int32_t x, int32_t y) {
    glBindFramebuffer(GL_READ_FRAMEBUFFER, renderer->framebuffers[RESOLVED]);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, framebuffer);
    glBlitFramebuffer(0, 0, renderer->width, renderer->height, x, y, x + renderer->width, y + renderer->height,
                      GL_COLOR_BUFFER_BIT, GL_NEAREST);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
}
