/* Finds things by what users call them. */
#ifndef SN_BASE_LOOKUP_H
#define SN_BASE_LOOKUP_H

#include "sinew/base.h"

/* The first of `count` items of `size` bytes that has `name` at `offset`, where NULL counts as empty. Otherwise
 * SN_NONE, with an error that suggests the nearest name. */
int32_t sn_lookup(const void *items, uint32_t count, size_t size, size_t offset, const char *name, const char *kind,
                  sn_error *error);

/* For an array of a struct with a member `name`. */
#define SN_LOOKUP(type, items, count, wanted, kind, error)                                                             \
    sn_lookup(items, count, sizeof(type), offsetof(type, name), wanted, kind, error)

/* Whether a label is an index, such as "#12". */
bool sn_label_index(const char *label, unsigned long *index);

#endif
