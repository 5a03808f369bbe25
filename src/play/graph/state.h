/* What an animator saves. None of it has padding, so equal states are equal bytes. */
#ifndef SN_PLAY_GRAPH_STATE_H
#define SN_PLAY_GRAPH_STATE_H

#include "play/graph/graph.h"
#include "play/graph/root_motion.h"

enum {
    SN_FRESH = 1,             /* a clock that has not moved yet; a machine, a spring or a seek that has not started */
    SN_SYNCED = 2,            /* a fresh clock that a synced transition has set */
    SN_BACKWARD = 4,          /* a clock */
    SN_LAPPED = 8,            /* a clock that has just reached the end that it was watched for */
    SN_START_UNREPORTED = 16, /* a clip that stopped at the end of a pass, and has not reported the start of the next */
    SN_WHEN_HELD = 32,        /* a one-shot or a seek whose `when` held at the last look */
    SN_PLAYING = 64,          /* a one-shot */
    SN_LEAVING = 128,         /* a one-shot that is fading out */
    SN_WEIGHED = 256          /* a blend space that has a value */
};

typedef struct sn_node_state {
    double position; /* a clock's beats; a seek's seconds, done or to do; the seconds that a spring is behind */
    double from;     /* its weight when the fade of the machine or one-shot above it began */
    uint32_t lead;   /* the input that sets its timing: a machine's state, or a blend's heaviest */
    uint32_t flags;
    float value[2]; /* of a blend space, which keeps it while its state fades out */
} sn_node_state;

typedef struct sn_fade {
    double elapsed, duration;
} sn_fade;

typedef struct sn_fader {
    sn_fade in;       /* its `elapsed` goes on as the age of a machine's state */
    sn_fade out;      /* of a one-shot */
    double wait;      /* the age at which travel goes on */
    double jump;      /* the fade of a jump to `goal`, or -1 for travel */
    int32_t goal;     /* a state, or SN_NONE */
    int32_t follower; /* the state that keeps in phase with the new one during the fade, or SN_NONE */
    uint64_t curve;
} sn_fader;

typedef struct sn_state_header {
    uint64_t fingerprint;
    double time;
    sn_mat4 base;
    sn_ground_move travelled, last_move;
    sn_fade inertia;
    uint64_t raised; /* the bound triggers whose flags were true at the last update */
    uint64_t rewinding;
} sn_state_header;

/* The header, the parameters as last planned with, the nodes' states, the faders and the springs make one block. */
typedef struct sn_state_layout {
    size_t planned_at, nodes_at, faders_at, springs_at, size;
} sn_state_layout;

sn_state_layout sn_graph_state_layout(const sn_graph *graph);

static inline bool sn_fade_runs(sn_fade fade) { return fade.elapsed < fade.duration - SN_INSTANT; }

#endif
