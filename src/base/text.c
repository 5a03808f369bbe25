#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void sn_append(char *buffer, size_t size, size_t *length, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(buffer + *length, size - *length, format, arguments);
    va_end(arguments);
    *length += strlen(buffer + *length);
}

uint64_t sn_text_hash(const void *text, size_t length) {
    uint64_t hash = 0xcbf29ce484222325U;
    for (size_t i = 0; i < length; i++) hash = (hash ^ ((const uint8_t *)text)[i]) * 0x100000001b3U;
    return hash;
}
