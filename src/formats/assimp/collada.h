/* Rewrites Collada text into what assimp reads well. It refuses white space around numbers, ignores <animation_clip>,
 * and makes a clip of each <animation>, where exporters write one for each channel. Nothing here is ever freed. */
#ifndef SN_FORMATS_ASSIMP_COLLADA_H
#define SN_FORMATS_ASSIMP_COLLADA_H

#include "formats/assimp/collada_morphs.h"
#include "formats/reader.h"

#include <jansson.h>
#include <stdio.h>

typedef struct collada_text {
    FILE *stream;
    char *bytes;
    size_t size;
} collada_text;

typedef struct collada_clip {
    const char *name;
    double start, end;  /* seconds on the file's timeline */
    json_t *animations; /* their ids */
} collada_clip;

typedef struct collada_file {
    collada_text frame;    /* all else, without the last closing tag */
    collada_text meshes;   /* geometries and controllers */
    collada_text channels; /* what is in the <animation> elements, without those */
    json_t *ranges;        /* an animation's id gives [from, to] in `channels` */
    collada_clip *clips;
    uint32_t clip_count;
    collada_morphs morphs;
} collada_file;

bool sn_collada_split(const sn_source *source, sn_scene *scene, collada_file *file, sn_error *error);

/* Where one of a clip's animations lies in `channels`, if the file has it. */
bool sn_collada_range(const collada_file *file, const collada_clip *clip, size_t index, json_int_t *from,
                      json_int_t *to);

/* Each gives a document, or no bytes for want of memory. The first has all meshes, and one animation of every channel;
 * the second has no meshes, and only the animation of `clip`, which may be NULL. */
collada_text sn_collada_whole(const collada_file *file);
collada_text sn_collada_part(const collada_file *file, const collada_clip *clip);

#endif
