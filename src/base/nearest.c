/* Suggests the name that a wrong one was meant to be. */
#include "base/error.h"

enum { NEAREST_COMPARED_LENGTH = 96 };

static size_t compared_length(const char *text) {
    size_t length = 0;
    while (length < NEAREST_COMPARED_LENGTH && text[length]) length++;
    return length;
}

static bool same_letter(char a, char b) {
    return a == b || ((a | 32) == (b | 32) && (a | 32) >= 'a' && (a | 32) <= 'z');
}

static size_t smaller_size(size_t a, size_t b) { return a < b ? a : b; }

/* Edits that turn one into the other, ignoring case. Swapping two neighbours is one edit. */
static size_t edit_distance(const char *a, const char *b) {
    size_t a_length = compared_length(a);
    size_t b_length = compared_length(b);
    size_t rows[3][NEAREST_COMPARED_LENGTH + 1] = {{0}};
    for (size_t j = 0; j <= b_length; j++) rows[0][j] = j;
    for (size_t i = 1; i <= a_length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3];
        const size_t *two_above = rows[(i + 1) % 3];
        row[0] = i;
        for (size_t j = 1; j <= b_length; j++) {
            size_t replace = above[j - 1] + !same_letter(a[i - 1], b[j - 1]);
            row[j] = smaller_size(replace, smaller_size(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1]))
                row[j] = smaller_size(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

static bool nearest_contains(const char *name, const char *part) {
    size_t length = compared_length(part);
    for (size_t at = 0, end = compared_length(name); at + length <= end; at++) {
        size_t same = 0;
        while (same < length && same_letter(name[at + same], part[same])) same++;
        if (same == length) return true;
    }
    return false;
}

/* A name that contains the wrong one, as "Knight_Helmet" does "Helmet", ranks between one edit and two. */
static size_t nearest_rank(const char *wanted, const char *candidate, size_t edits) {
    enum { RANKS_AN_EDIT = NEAREST_COMPARED_LENGTH + 1, SHORTEST_PART = 3 };
    bool holds = edits > 1 && compared_length(wanted) >= SHORTEST_PART && nearest_contains(candidate, wanted);
    return holds ? RANKS_AN_EDIT + edits : edits * RANKS_AN_EDIT;
}

void sn_nearest_offer(sn_nearest *nearest, const char *candidate) {
    if (!candidate || !candidate[0]) return;
    size_t distance = edit_distance(nearest->wanted, candidate);
    if (!nearest->best || nearest_rank(nearest->wanted, candidate, distance) <
                              nearest_rank(nearest->wanted, nearest->best, nearest->distance)) {
        nearest->best = candidate;
        nearest->distance = distance;
    }
}

bool sn_nearest_fail(const sn_nearest *nearest, const char *kind, sn_error *error) {
    if (!nearest->best) return SN_FAIL(error, SN_ERROR_NAME, "no %s named '%.200s'", kind, nearest->wanted);
    return SN_FAIL(error, SN_ERROR_NAME, "no %s named '%.200s'; did you mean '%.200s'?", kind, nearest->wanted,
                   nearest->best);
}

const char *sn_nearest_name(const char *wrong, const char *const *names, size_t count, size_t *edits) {
    sn_nearest nearest = {.wanted = wrong};
    for (size_t i = 0; i < count; i++) sn_nearest_offer(&nearest, names[i]);
    if (edits) *edits = nearest.distance;
    return nearest.best;
}
