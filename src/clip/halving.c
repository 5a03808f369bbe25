#include "clip/halving.h"

const float sn_halving_probes[SN_HALVING_PROBES] = {0.5F, 0.2113249F, 0.7886751F};

static void halving_descend(const sn_halving *halving, double from, double to, int depth) {
    float middle = (float)((from + to) / 2);
    bool may_halve = depth < halving->most_halvings &&
                     (depth < halving->fewest_halvings || to - from > halving->shortest) && (float)from < middle &&
                     middle < (float)to;
    if (may_halve && halving->strays(halving->user, from, to)) {
        halving_descend(halving, from, middle, depth + 1);
        halving_descend(halving, middle, to, depth + 1);
    } else {
        halving->add_key(halving->user, to);
    }
}

void sn_halve(const sn_halving *halving, double from, double to) { halving_descend(halving, from, to, 0); }
