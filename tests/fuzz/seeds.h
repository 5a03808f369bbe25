#ifndef TEST_FUZZ_SEEDS_H
#define TEST_FUZZ_SEEDS_H

#include "fuzz.h"

/* A recipe with every kind of record. */
#define EVERYTHING TEST_DATA "/version1/recipe.json"

/* A pack's bytes. */
sn_bytes build_data(const char *path, bool exact);

/* An input for the page target. */
sn_bytes make_page(uint64_t seed);

#endif
