#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void sn_error_set(sn_error *error, sn_status status, const char *format, ...) {
    if (!error) return;
    va_list arguments;
    va_start(arguments, format);
    error->status = status;
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

void sn_error_prefix(sn_error *error, const char *format, ...) {
    if (!error) return;
    char place[sizeof error->message / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(place, sizeof place, format, arguments);
    va_end(arguments);

    /* When both do not fit, the start of the message gives way: its end is the cause. */
    size_t place_length = strlen(place);
    size_t length = strlen(error->message);
    size_t room = sizeof error->message - place_length - 3;
    size_t dropped = length > room ? length - room : 0;
    memmove(error->message + place_length + 2, error->message + dropped, length - dropped + 1);
    memcpy(error->message, place, place_length);
    error->message[place_length] = ':';
    error->message[place_length + 1] = ' ';
}
