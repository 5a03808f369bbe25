#include "formats/fbx/fbx.h"

#include "formats/fbx/file.h"
#include "formats/number.h"

static const double TICKS_PER_SECOND = 46186158000;
static const double NEWER_TICKS_PER_SECOND = 141120000;

enum { TIME_CODES_SINCE_HEADER = 1004, USUAL_TIME_CODE = 127 };

typedef struct settings {
    double axes[3], signs[3]; /* the file's axes for right, up and front */
    double centimetres;
} settings;

static const fbx_field SETTINGS[] = {
    FBX_FIELD("CoordAxis", settings, axes[0], 1),
    FBX_FIELD("CoordAxisSign", settings, signs[0], 1),
    FBX_FIELD("UpAxis", settings, axes[1], 1),
    FBX_FIELD("UpAxisSign", settings, signs[1], 1),
    FBX_FIELD("FrontAxis", settings, axes[2], 1),
    FBX_FIELD("FrontAxisSign", settings, signs[2], 1),
    FBX_FIELD("UnitScaleFactor", settings, centimetres, 1),
};

static bool read_space(fbx_document *document, fbx_space *space) {
    const fbx_record *record = sn_fbx_child(&document->root, "GlobalSettings");
    if (!record) record = sn_fbx_child(sn_fbx_child(&document->root, "Objects"), "GlobalSettings");
    settings read = {{0, 1, 2}, {1, 1, 1}, 1};
    sn_fbx_properties(document, record, SETTINGS, SN_COUNT_OF(SETTINGS), &read);
    if (!(read.centimetres >= 1e-9 && read.centimetres <= 1e12))
        return FBX_INVALID(document, record, "a UnitScaleFactor of %g is not a unit of length", read.centimetres);

    sn_dmat4 turn = {{0}};
    for (int to = 0; to < 3; to++)
        for (int from = 0; from < 3; from++)
            if (read.axes[to] == from) turn.m[4 * from + to] = read.signs[to] < 0 ? -1 : 1;
    if (dmat4_determinant(&turn) == 0) {
        sn_scene_warn(document->scene, "the up, front and right axes are not three different ones; Y is taken as up");
        turn = dmat4_identity();
    }
    space->unit = read.centimetres / 100;
    space->handedness = dmat4_determinant(&turn);
    turn = fbx_scaled(turn, space->handedness);
    space->rotation = dquat_from_axes(dmat4_column(&turn, 0), dmat4_column(&turn, 1), dmat4_column(&turn, 2));
    return true;
}

static void read_header(fbx_file *file) {
    const fbx_document *document = &file->document;
    const fbx_record *header = sn_fbx_child(&document->root, "FBXHeaderExtension");
    fbx_value time_code = sn_fbx_child_value(document, sn_fbx_child(header, "OtherFlags"), "TCDefinition");
    bool newer = sn_fbx_child_value(document, header, "FBXHeaderVersion").number >= TIME_CODES_SINCE_HEADER &&
                 time_code.kind == FBX_NUMBER && time_code.number != USUAL_TIME_CODE;
    file->ticks_per_second = newer ? NEWER_TICKS_PER_SECOND : TICKS_PER_SECOND;
    fbx_text creator = sn_fbx_child_value(document, header, "Creator").text;
    file->from_blender = creator.size && sn_text_starts_with(creator.at, creator.at + creator.size, "Blender");
    file->material_template = sn_fbx_template(document, "Material");
}

bool sn_read_fbx(const sn_source *source, sn_scene *scene, sn_error *error) {
    fbx_file file = {.source = source};
    bool done = sn_fbx_open(&file.document, source, scene, error);
    if (done) read_header(&file);
    done = done && read_space(&file.document, &file.space) && sn_fbx_read_objects(&file.document, &file.objects) &&
           sn_fbx_read_nodes(&file) && sn_fbx_read_meshes(&file) && sn_fbx_read_takes(&file) &&
           sn_fbx_make_clips(&file);
    sn_free(file.morphs);
    sn_fbx_close(&file.document);
    return done;
}
