/* A renderer draws everything twice: from the light into a shadow map, then from the camera. */
#ifndef SN_GL_PASS_H
#define SN_GL_PASS_H

#include "gl/device.h"

enum { SN_GL_COLOR_UNIT, SN_GL_SHADOW_UNIT };
enum { SN_GL_SHADOW_PASS, SN_GL_COLOR_PASS, SN_GL_PASSES };

typedef struct sn_gl_pass {
    int kind;
    sn_mat4 projection, view;
    sn_vec3 eye, light; /* `light` points toward it */
    sn_mat4 world_to_shadow;
    float shadow_texel; /* its size in the world, or 0 for no shadow */
    GLuint shadow_map;
} sn_gl_pass;

#define SN_GLSL_HEAD "#version 300 es\nprecision highp float;\n"

/* For fragment shaders: float sunlit(position), vec3 shade(colour, position, normal), vec3 encode(colour), and
 * vec3 faceNormal(position), which points to the viewer's side. */
extern const char sn_glsl_lighting[];

/* Makes the program current, with the pass's camera and light. */
void sn_gl_pass_use(const sn_gl_pass *pass, GLuint program);

/* A bone or a capsule, as the shader reads it. */
typedef struct sn_gl_shape {
    sn_gl_capsule capsule;
    sn_vec3 side; /* turns a bone about its length */
} sn_gl_shape;

typedef struct sn_gl_shape_list {
    sn_gl_shape *items;
    uint32_t count;
} sn_gl_shape_list;

typedef enum sn_gl_shape_kind { SN_GL_BONES, SN_GL_CAPSULES, SN_GL_SHAPE_KINDS } sn_gl_shape_kind;

/* What draws lists of shapes. */
typedef struct sn_gl_shapes {
    GLuint programs[SN_GL_PASSES], vertex_array, buffers[2];
    GLint first[SN_GL_SHAPE_KINDS + 1];
} sn_gl_shapes;

bool sn_gl_shapes_init(sn_gl_shapes *shapes, sn_error *error);
void sn_gl_shapes_free(sn_gl_shapes *shapes);
bool sn_gl_shape_add(sn_gl_shape_list *list, sn_gl_shape shape, sn_error *error);

/* Draws one list of each kind. */
void sn_gl_shapes_draw(const sn_gl_shapes *shapes, const sn_gl_shape_list *lists, const sn_gl_pass *pass);

/* Which nodes of a skeleton are drawn, and room to measure them. */
typedef struct sn_gl_bones {
    const sn_skeleton *skeleton;
    struct sn_gl_bone *nodes;
} sn_gl_bones;

bool sn_gl_bones_init(sn_gl_bones *bones, const sn_character *character, sn_error *error);
bool sn_gl_bones_show(const sn_gl_bones *bones, uint32_t node);

/* Adds to one list of each kind. `size` stands for the skeleton's where that has no length. */
bool sn_gl_bones_add(sn_gl_bones *bones, const sn_mat4 *matrices, float size, sn_gl_shape_list *lists, sn_error *error);

/* Takes the group's poses, for the passes that follow. */
bool sn_gl_group_pose(const sn_gl_group *group, sn_error *error);
bool sn_gl_group_draw(const sn_gl_group *group, const sn_gl_pass *pass, bool see_through, sn_error *error);
bool sn_gl_group_has_meshes(const sn_gl_group *group);
sn_gl_bones *sn_gl_model_bones(sn_gl_model *model);

/* Decodes a PNG or JPEG file into an sRGB texture with mipmaps. Gives 0 on failure. */
GLuint sn_gl_image_create(const sn_texture *image, sn_error *error);

#endif
