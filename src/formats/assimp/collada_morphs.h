/* Collada's morphs and their animation, which assimp 5.2 cannot read. They are read here and added to what it gives.
 * To tell which of the file's positions each of its vertices came from, a morphed mesh is given one more set of vertex
 * colours that holds those numbers. */
#ifndef SN_FORMATS_ASSIMP_COLLADA_MORPHS_H
#define SN_FORMATS_ASSIMP_COLLADA_MORPHS_H

#include "formats/assimp/xml.h"

#include <jansson.h>
#include <stdio.h>

typedef struct collada_numbers {
    float *values;
    uint32_t count;
} collada_numbers;

typedef struct collada_target {
    const char *name;
    float weight;
    float *offsets; /* 3 for each position */
} collada_target;

typedef struct collada_morph {
    uint32_t position_count, target_count;
    collada_target *targets;
} collada_morph;

typedef struct collada_curve {
    uint32_t morph, target;
    collada_numbers times;
    const float *weights;
    size_t stride;
    bool steps;
    long place; /* in the text of the channels, which tells the clips that it belongs to */
} collada_curve;

typedef struct collada_morphs {
    sn_scene *scene;
    sn_error *error;
    bool failed;
    const char *text;
    json_t *elements;   /* an id gives where its tag starts */
    json_t *bases;      /* a controller's id gives its base mesh's URL */
    json_t *by_base;    /* a geometry's id gives its morph */
    json_t *by_weights; /* the id of a list of weights gives [morph], and that of a target [morph, target] */
    collada_morph *items;
    collada_curve *curves;
    uint32_t count, curve_count;
} collada_morphs;

/* The blue of the colours that number positions. Red is the position, and green the morph. */
enum { COLLADA_POSITION_MARK = -7777 };

bool sn_collada_read_morphs(const char *text, sn_scene *scene, collada_morphs *morphs, sn_error *error);

/* Writes a <vertices> or </vertices> tag, with the colours that number the positions if its geometry has a morph. */
void sn_collada_write_vertices(const collada_morphs *morphs, const char *geometry, const xml_tag *tag, FILE *out);

/* Keeps the curves of a <channel>, if it drives weights. */
bool sn_collada_take_channel(collada_morphs *morphs, const xml_tag *channel, long place);

#endif
