#include "formats/base64.h"

#include <ctype.h>
#include <string.h>

enum { NOT_BASE64 = 0xff };

size_t sn_decode_base64(const uint8_t *text, size_t length, sn_bytes *bytes) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    uint8_t values[256];
    memset(values, NOT_BASE64, sizeof values);
    for (uint8_t i = 0; i < 64; i++) values[(uint8_t)digits[i]] = i;

    uint8_t *out = bytes->data;
    size_t at = 0;
    for (; at + 4 <= length; at += 4) {
        unsigned a = values[text[at]], b = values[text[at + 1]], c = values[text[at + 2]], d = values[text[at + 3]];
        if ((a | b | c | d) == NOT_BASE64) break;
        *out++ = (uint8_t)(a << 2 | b >> 4);
        *out++ = (uint8_t)(b << 4 | c >> 2);
        *out++ = (uint8_t)(c << 6 | d);
    }
    /* The last group, and text that was wrapped into lines. */
    for (unsigned bits = 0, held = 0; at < length; at++) {
        if (text[at] == '=' || isspace(text[at])) continue;
        if (values[text[at]] == NOT_BASE64) break;
        bits = (bits << 6 | values[text[at]]) & 0xffff;
        held += 6;
        if (held >= 8) *out++ = (uint8_t)(bits >> (held -= 8));
    }
    bytes->size = (size_t)(out - bytes->data);
    return at;
}
