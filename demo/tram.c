/* Two cars and the gangway between them, with its @2m_ twin, on an S-shaped track. tram.json bends the gangway. */
#include "shapes.h"

#include "base/algebra.h"

enum { FOLDS = 9, KEYS = 121, RAIL_RINGS = 64, WINDOWS = 4 };

static const float half_gap = 0.6F;
static const float car_length = 6;
static const float half_width = 1.15F;
static const float track_reach = 11;

static sn_vec3 track_at(float z) { return (sn_vec3){2.6F * sinf(z * 0.17F), 0, z}; }

/* A car's origin is the middle of the gangway, and `end` is 1 for the front car and -1 for the rear. */
static ring section(float end, float z, float y, float width, float height) {
    return (ring){.centre = {0, y, end * (half_gap + z)}, .width = width, .depth = height};
}

/* A band of the car's body, from the gangway to the nose. */
static void draw_band(shape *s, float end, float low, float high, float bulge) {
    float y = (low + high) / 2;
    float h = (high - low) / 2;
    float w = half_width + bulge;
    float nose = car_length + bulge - 0.12F * y;
    shape_loft(s, (loft){.along = ALONG_Z,
                         .squareness = 0.85F,
                         .angular = true,
                         RINGS(section(end, 0, y, 0, 0), section(end, 0, y, w - 0.03F, h), section(end, 0.03F, y, w, h),
                               section(end, 0.1F, y, w, h), section(end, nose - 1.3F, y, w, h),
                               section(end, nose - 1.2F, y, w, h), section(end, nose - 0.6F, y, 0.92F * w, h),
                               section(end, nose - 0.2F, y, 0.74F * w, h), section(end, nose, y, 0.45F * w, h),
                               section(end, nose + 0.02F, y, 0, 0))});
}

static void draw_paint(shape *s, float end) { draw_band(s, end, 0.3F, 1.45F, 0); }
static void draw_glass(shape *s, float end) { draw_band(s, end, 1.3F, 2.6F, -0.04F); }

static void draw_trim(shape *s, float end) {
    draw_band(s, end, 2.45F, 2.95F, 0);
    for (int i = 0; i <= WINDOWS; i++)
        shape_ball(s, (sn_vec3){0, 1.95F, end * (half_gap + 0.09F + 1.08F * (float)i)},
                   (sn_vec3){half_width, 0.68F, 0.1F}, 0.92F, 0);
    for (int side = -1; side <= 1; side += 2)
        shape_ball(s, (sn_vec3){0.5F * (float)side, 0.95F, end * (half_gap + car_length - 0.15F)},
                   (sn_vec3){0.12F, 0.12F, 0.1F}, 0, 0);
}

static void draw_gear(shape *s, float end) {
    shape_ball(s, (sn_vec3){0, 3, end * 3}, (sn_vec3){0.65F, 0.18F, 1.2F}, 0.75F, 0);
    for (int i = 0; i < 4; i++)
        shape_ball(s, (sn_vec3){i % 2 ? 0.72F : -0.72F, 0.36F, end * (i / 2 ? 4.9F : 1.7F)},
                   (sn_vec3){0.1F, 0.33F, 0.33F}, 0.1F, 0);
}

static int32_t add_car(sn_scene *scene, const char *name, float end, int32_t first_material) {
    void (*const draws[])(shape *, float) = {draw_paint, draw_glass, draw_trim, draw_gear};
    int32_t node = add_node(scene, name, SN_NONE, (sn_vec3){0, 0, 0});
    for (int32_t i = 0; i < 4; i++) {
        shape *surface = shape_begin(scene, node, first_material + i, false);
        draws[i](surface, end);
        shape_finish(scene, surface);
    }
    return node;
}

/* Its u runs from the front car to the rear, which is what makes the twin's UVs the weights. */
static void add_gangway(sn_scene *scene, const char *name, int32_t parent, int32_t material) {
    ring rings[2 * FOLDS + 1];
    for (int i = 0; i <= 2 * FOLDS; i++) {
        float fold = i % 2 ? 0.07F : 0;
        rings[i] = (ring){.centre = {0, 1.62F, (half_gap + 0.02F) * (1 - (float)i / FOLDS)},
                          .width = 1.02F + fold,
                          .depth = 1.18F + fold};
    }
    shape *surface = shape_begin(scene, add_node(scene, name, parent, (sn_vec3){0, 0, 0}), material, false);
    shape_loft(surface, (loft){ALONG_Z, rings, 2 * FOLDS + 1, 0.75F, true});
    shape_finish(scene, surface);
    scene->model.geometries[scene->model.geometry_count - 1].normals = NULL; /* flat shading shows the folds */
}

static void add_rails(sn_scene *scene, int32_t material) {
    shape *surface = shape_begin(scene, add_node(scene, "Rails", SN_NONE, (sn_vec3){0, 0, 0}), material, false);
    for (int side = -1; side <= 1; side += 2) {
        ring rings[RAIL_RINGS];
        for (int i = 0; i < RAIL_RINGS; i++) {
            sn_vec3 centre = track_at(track_reach * (2 * (float)i / (RAIL_RINGS - 1) - 1) + track_reach * 0.8F);
            rings[i] =
                (ring){.centre = {centre.x + 0.74F * (float)side, 0.03F, centre.z}, .width = 0.05F, .depth = 0.03F};
        }
        shape_loft(surface, (loft){ALONG_Z, rings, RAIL_RINGS, 0.6F, true});
    }
    shape_finish(scene, surface);
}

/* Both cars hinge at the gangway's place on the track, and point at the track under their far wheels. */
static void add_ride(sn_scene *scene, const int32_t cars[2]) {
    sn_track *tracks = demo_alloc(scene, 4, sizeof *tracks);
    for (size_t car = 0; car < 2; car++) {
        float *positions = demo_alloc(scene, KEYS, 3 * sizeof(float));
        float *rotations = demo_alloc(scene, KEYS, 4 * sizeof(float));
        float end = car ? -1 : 1;
        for (size_t key = 0; key < KEYS; key++) {
            float z = track_reach * 0.8F - 5 * cosf(2 * (float)SN_PI * (float)key / (KEYS - 1));
            sn_vec3 ahead = vec3_scale(vec3_sub(track_at(z + 5 * end), track_at(z)), end);
            vec3_store(track_at(z), positions + 3 * key);
            quat_store(quat_from_axis_angle((sn_vec3){0, 1, 0}, atan2f(ahead.x, ahead.z)), rotations + 4 * key);
        }
        tracks[2 * car] = (sn_track){.target = cars[car], .key_count = KEYS, .rate = 30, .values = positions};
        tracks[2 * car + 1] = (sn_track){
            .target = cars[car], .channel = SN_CHANNEL_ROTATION, .key_count = KEYS, .rate = 30, .values = rotations};
    }
    *(sn_clip_desc *)required(sn_scene_add_clip(scene, &demo_error)) =
        (sn_clip_desc){.name = "curve", .tracks = tracks, .track_count = 4};
}

void make_tram(sn_scene *scene) {
    int32_t paint = add_material(scene, "Paint", 0xd94f3d);
    add_material(scene, "Glass", 0x35506b);
    add_material(scene, "Trim", 0xf2ead8);
    int32_t steel = add_material(scene, "Steel", 0x6b7078);
    int32_t rubber = add_material(scene, "Rubber", 0x8d9096);
    int32_t cars[2];
    cars[0] = add_car(scene, "CarFront", 1, paint);
    cars[1] = add_car(scene, "CarRear", -1, paint);
    add_gangway(scene, "Gangway", cars[0], rubber);
    add_gangway(scene, "@2m_Gangway", cars[0], rubber);
    add_rails(scene, steel);
    add_ride(scene, cars);
}
