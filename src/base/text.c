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
