/* Drawing with OpenGL ES 3.0 (libsinew-gl). A renderer draws whole characters, lit and on a ground. Under it, meshes
 * and palettes draw with the host's own programs. All but the camera functions need a current context, the same one
 * from an object's creation to its destruction. They change GL's bindings and switches, and do not restore them. */
#ifndef SINEW_GL_H
#define SINEW_GL_H

#include "character.h"
#include "shader.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A context that needs no display, made current on this thread. A host with a window uses its own instead. */
typedef struct sn_gl_context sn_gl_context;

sn_gl_context *sn_gl_context_create(sn_error *error);
void sn_gl_context_destroy(sn_gl_context *context);

/* The driver's name for the device that draws. */
const char *sn_gl_device(void);

/* Compiles and links. Gives 0 on failure, with the driver's log in `error`. */
uint32_t sn_gl_program_create(const char *vertex_text, const char *fragment_text, sn_error *error);

/* Whether a linked program can deform this geometry with this skin, which is NULL for a rigid mesh. If not, `error`
 * lists each uniform and attribute that is missing, or of the wrong type or length. */
bool sn_gl_check_program(uint32_t program, const sn_geometry *geometry, const sn_skin *skin, sn_error *error);

/* sn_shader_plan, within what this driver allows wherever `desc` sets no limit. */
bool sn_gl_shader_plan(const sn_shader_desc *desc, sn_shader *shader, sn_error *error);

/* A skin's palette for each of `capacity` instances. Meshes whose shaders have the same `palette` may share it.
 * The skin, which a rigid mesh does not need, must outlive it. */
typedef struct sn_gl_palette sn_gl_palette;

sn_gl_palette *sn_gl_palette_create(const sn_shader *shader, const sn_skin *skin, uint32_t capacity, sn_error *error);
void sn_gl_palette_destroy(sn_gl_palette *palette);

/* `matrices` come from sn_skin_palette or a part. They reach the GPU with the next draw. */
void sn_gl_palette_set(sn_gl_palette *palette, uint32_t instance, const sn_mat4 *matrices);

/* A geometry's buffers and textures, as `shader` reads them. It needs neither argument afterwards. */
typedef struct sn_gl_mesh sn_gl_mesh;

sn_gl_mesh *sn_gl_mesh_create(const sn_shader *shader, const sn_geometry *geometry, sn_error *error);
void sn_gl_mesh_destroy(sn_gl_mesh *mesh);

/* Data textures take this unit and the three after it. */
#define SN_GL_FIRST_DATA_UNIT 12

typedef struct sn_gl_draw {
    uint32_t program; /* of the shader's text and any fragment shader; the host sets u_PMatrix and u_VMatrix */
    sn_gl_palette *palette;
    const float *const *morph_weights; /* one array for each instance, or NULL */
    uint32_t instance_count;           /* 0 is 1 */
    bool points;                       /* each vertex once and in order, as transform feedback wants */
} sn_gl_draw;

/* One draw call, however many instances. */
bool sn_gl_mesh_draw(sn_gl_mesh *mesh, const sn_gl_draw *draw, sn_error *error);

/* Looks at `target` from `distance`. With both angles 0 it stands on +Z; yaw takes it toward +X, and pitch upward. */
typedef struct sn_gl_camera {
    sn_vec3 target;
    float distance;
    float yaw, pitch;    /* radians */
    float field_of_view; /* radians from bottom to top; 0 is 30 degrees */
} sn_gl_camera;

/* Camera to world: its columns are right, up, backward and the eye. */
sn_mat4 sn_gl_camera_matrix(const sn_gl_camera *camera);

/* Finds the nearest camera that sees all of any number of points: begin, add them, then take the camera. */
typedef struct sn_gl_framing {
    sn_gl_camera camera;
    sn_vec3 planes[4]; /* outward normals of the picture's left, right, bottom and top */
    float reach[4];    /* of the points along each */
    sn_box box;        /* around the points */
} sn_gl_framing;

/* Keeps the camera's angles. The points will span `fill` of a picture whose width is `aspect` times its height. */
sn_gl_framing sn_gl_framing_begin(const sn_gl_camera *camera, float aspect, float fill);

/* Skips a point that is not finite. */
void sn_gl_framing_add(sn_gl_framing *framing, sn_vec3 point);
sn_gl_camera sn_gl_framing_camera(const sn_gl_framing *framing);

/* What draws characters that wear the same meshes as `character`: buffers, textures and programs. With a capacity
 * above 1 it draws up to that many of them in one call for each mesh. Their packs must outlive it. */
typedef struct sn_gl_model sn_gl_model;

sn_gl_model *sn_gl_model_create(const sn_character *character, uint32_t capacity, sn_error *error);
void sn_gl_model_destroy(sn_gl_model *model);

/* Why a texture is left out of the picture, or NULL if none is. */
const char *sn_gl_model_warning(const sn_gl_model *model);

/* Whether the skeleton shows this node: the joints that move a mesh, or without skins the main hierarchies. */
bool sn_gl_model_shows_node(const sn_gl_model *model, uint32_t node);

typedef struct sn_gl_group {
    sn_gl_model *model;
    sn_character *const *characters;
    uint32_t character_count;
    const bool *hidden; /* one for each part, or NULL */
    bool skeleton;      /* over the meshes; it is drawn anyway where there are none */
} sn_gl_group;

/* A rod with round ends, or with from == to a ball. */
typedef struct sn_gl_capsule {
    sn_vec3 from, to;
    float radius;
    sn_vec3 color; /* linear RGB */
} sn_gl_capsule;

typedef struct sn_gl_frame {
    uint32_t width, height; /* pixels */
    sn_gl_camera camera;
    sn_vec3 centre; /* with `radius`, a sphere around the subject, which sizes the shadow and the grid */
    float radius;   /* 0 takes the sphere from the camera */
    float ground;   /* its height */
    bool no_grid, no_shadow, no_antialiasing;
    const sn_gl_group *groups;
    uint32_t group_count;
    const sn_gl_capsule *capsules;
    uint32_t capsule_count;
} sn_gl_frame;

/* Draws into a picture of its own. It allocates only when a frame is larger than any before, or of another size. */
typedef struct sn_gl_renderer sn_gl_renderer;

sn_gl_renderer *sn_gl_renderer_create(sn_error *error);
void sn_gl_renderer_destroy(sn_gl_renderer *renderer);
bool sn_gl_renderer_draw(sn_gl_renderer *renderer, const sn_gl_frame *frame, sn_error *error);

/* The last frame as width * height * 4 bytes of sRGB and alpha, top row first. */
void sn_gl_renderer_read(sn_gl_renderer *renderer, uint8_t *pixels);

/* Copies the last frame into a framebuffer that is not multisampled (0 is the window's), with its bottom left corner
 * at x, y, and leaves that framebuffer bound. */
void sn_gl_renderer_present(sn_gl_renderer *renderer, uint32_t framebuffer, int32_t x, int32_t y);

#ifdef __cplusplus
}
#endif
#endif
