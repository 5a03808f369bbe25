#ifndef SN_FORMATS_JSON_H
#define SN_FORMATS_JSON_H

#include "formats/reader.h"

#include <jansson.h>

/* Parses the source's bytes as a JSON object, with Jansson's `flags`. A byte-order mark is skipped, and an error gives
 * the line and column. Free the result with json_decref. */
json_t *sn_json_parse(const sn_source *source, size_t flags, sn_error *error);

/* The same for what people write: comments and trailing commas are allowed, and a key that repeats is not. */
json_t *sn_json_parse_relaxed(const sn_source *source, const sn_allocator *allocator, sn_error *error);

/* The bytes of the UTF-8 byte-order mark that the source starts with, or 0. */
size_t sn_json_mark_size(const sn_source *source);

#endif
