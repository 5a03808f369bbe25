#ifndef SN_BASE_TEXT_H
#define SN_BASE_TEXT_H

#include "base/error.h"

/* Adds what fits to the `length` bytes of text in a buffer. */
void sn_append(char *buffer, size_t size, size_t *length, const char *format, ...) SN_PRINTF(4, 5);

/* For a struct with an array `text` and a `length`. */
#define SN_APPEND(to, ...) sn_append((to)->text, sizeof(to)->text, &(to)->length, __VA_ARGS__)

/* FNV-1a, which is quick on names. */
uint64_t sn_text_hash(const void *text, size_t length);

#endif
