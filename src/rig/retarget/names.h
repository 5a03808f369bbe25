/* What a joint's name says about it. */
#ifndef SN_RIG_RETARGET_NAMES_H
#define SN_RIG_RETARGET_NAMES_H

#include "sinew/base.h"

enum { SN_LEFT, SN_RIGHT, SN_NO_SIDE };

typedef enum sn_body_part {
    SN_PART_NONE,
    SN_PART_HIPS, /* with a side, it may be the thigh */
    SN_PART_THIGH,
    SN_PART_LEG, /* the thigh or the shin */
    SN_PART_SHIN,
    SN_PART_FOOT,
    SN_PART_TOE,
    SN_PART_COLLAR,
    SN_PART_SHOULDER, /* the collar bone or the upper arm */
    SN_PART_UPPER_ARM,
    SN_PART_ARM,
    SN_PART_FOREARM,
    SN_PART_HAND,
    SN_PART_THUMB,
    SN_PART_INDEX,
    SN_PART_MIDDLE,
    SN_PART_RING,
    SN_PART_LITTLE,
    SN_PART_FINGER, /* `digit` says which */
    SN_PART_SPINE,
    SN_PART_NECK,
    SN_PART_HEAD,
    SN_PART_COUNT
} sn_body_part;

typedef struct sn_joint_name {
    sn_body_part part;
    uint8_t side;
    uint8_t digit; /* the first one after the part */
    bool helper;   /* a control, a socket or a twist joint */
    bool end;      /* only marks where a bone ends */
    bool deforms;  /* says that it moves the skin, in a rig that also has joints that do not */
    uint64_t stem; /* a hash of all but the side */
} sn_joint_name;

sn_joint_name sn_joint_name_read(const char *name);

#endif
