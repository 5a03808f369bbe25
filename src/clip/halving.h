/* Finds times for linear keys that follow a curve, by halving each stretch in which a line strays from it. */
#ifndef SN_CLIP_HALVING_H
#define SN_CLIP_HALVING_H

#include <stdbool.h>

/* Where to compare the line with the curve, as parts of a stretch. They are uneven, so that no whole number of turns
 * looks still at all of them. */
enum { SN_HALVING_PROBES = 3 };
extern const float sn_halving_probes[SN_HALVING_PROBES];

typedef struct sn_halving {
    /* `from` is the time of the last key. */
    bool (*strays)(void *user, double from, double to);
    void (*add_key)(void *user, double time);
    void *user;
    int most_halvings;
    double shortest;     /* seconds: a stretch no longer than this stays whole, */
    int fewest_halvings; /* once it has been halved this often */
} sn_halving;

/* Adds the keys after `from` in order, ending with `to`. Those between fall on distinct floats. */
void sn_halve(const sn_halving *halving, double from, double to);

#endif
