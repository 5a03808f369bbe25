/* An index of a list of clips, for those who look up many. */
#ifndef SN_CLIP_CLIP_NAMES_H
#define SN_CLIP_CLIP_NAMES_H

#include "base/table.h"

/* Zeroed, it is empty. It points to the names. */
typedef struct sn_clip_names {
    sn_table whole;
    sn_table takes; /* by what follows the last '|' */
    uint32_t count;
} sn_clip_names;

/* Takes in the list's next clip. */
bool sn_clip_names_add(sn_clip_names *names, sn_arena *arena, const char *name, sn_error *error);

/* The index of the clip that sn_clips_find gives, or SN_NONE. Ask that function for the reason. */
int32_t sn_clip_names_find(const sn_clip_names *names, const char *name);

#endif
