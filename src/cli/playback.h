/* Plays what the options name (a clip, a timeline or a graph) on a character. */
#ifndef SN_CLI_PLAYBACK_H
#define SN_CLI_PLAYBACK_H

#include "cli.h"
#include "script.h"

extern const cli_option cli_playback_options[];

typedef struct cli_playback {
    sn_pack *pack;
    sn_character *character;
    const sn_clip *clip;   /* NULL for the rest pose */
    const sn_graph *graph; /* in place of a clip */
    cli_script *script;    /* which plays the graph */
    double duration;       /* seconds */
} cli_playback;

/* Opens FILE, and gives an exit status. If the options name nothing, `first_clip` chooses between the first clip and
 * the rest pose. Close it whatever the status. */
int cli_playback_open(const cli_args *args, bool first_clip, cli_playback *playback);
void cli_playback_close(cli_playback *playback);

/* Poses and refreshes the character. Gives an exit status. */
int cli_playback_seek(cli_playback *playback, double seconds);

/* The times of --time or --progress, or none. Gives an exit status. The caller frees them. */
int cli_playback_times(const cli_args *args, const cli_playback *playback, double **times, size_t *count);

#endif
