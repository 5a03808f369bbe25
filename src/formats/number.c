#include "formats/number.h"

#include <math.h>

const double sn_powers_of_ten[SN_NUMBER_DIGITS + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,
                                                       1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19};

static uint8_t lower(uint8_t c) { return c >= 'A' && c <= 'Z' ? c | 32 : c; }

bool sn_text_starts_with(const uint8_t *at, const uint8_t *end, const char *word) {
    for (; *word; word++, at++)
        if (at == end || lower(*at) != lower((uint8_t)*word)) return false;
    return true;
}

size_t sn_text_line(const uint8_t *start, const uint8_t *at, const uint8_t *end) {
    size_t line = 1;
    for (const uint8_t *c = start; c < at; c++) line += *c == '\n' || (*c == '\r' && (c + 1 == end || c[1] != '\n'));
    return line;
}

static const uint8_t *parse_sign(const uint8_t *at, const uint8_t *end, int *sign) {
    *sign = at < end && *at == '-' ? -1 : 1;
    return at < end && (*at == '-' || *at == '+') ? at + 1 : at;
}

static const uint8_t *parse_not_finite(const uint8_t *at, const uint8_t *end, double *value) {
    bool from_windows = at < end && text_is_digit(*at) && sn_text_starts_with(at + 1, end, ".#");
    if (sn_text_starts_with(from_windows ? at + 3 : at, end, "inf"))
        *value = INFINITY;
    else if (from_windows || sn_text_starts_with(at < end && (*at == 's' || *at == 'q') ? at + 1 : at, end, "nan"))
        *value = NAN;
    else
        return NULL;
    while (at<end && * at> ' ' && *at != ',' && *at != '}') at++;
    return at;
}

static const uint8_t *parse_exponent(const uint8_t *start, const uint8_t *end, int64_t *exponent) {
    if (start == end || lower(*start) != 'e') return start;
    int sign;
    const uint8_t *at = parse_sign(start + 1, end, &sign);
    if (at == end || !text_is_digit(*at)) return start;
    int64_t size = 0;
    for (; at < end && text_is_digit(*at); at++)
        if (size < INT32_MAX) size = size * 10 + (*at - '0');
    *exponent += sign * size;
    return at;
}

static const uint8_t *parse_finite(const uint8_t *at, const uint8_t *end, uint8_t point, double *value) {
    uint64_t digits = 0;
    int64_t exponent = 0;
    bool any = false;
    bool in_fraction = false;
    for (; at < end; at++) {
        if (!in_fraction && (*at == '.' || *at == point)) {
            in_fraction = true;
            continue;
        }
        if (!text_is_digit(*at)) break;
        any = true;
        if (digits < UINT64_MAX / 10 - 1)
            digits = digits * 10 + (uint64_t)(*at - '0');
        else
            exponent++;
        exponent -= in_fraction;
    }
    if (!any) return NULL;
    at = parse_exponent(at, end, &exponent);
    int64_t size = exponent < 0 ? -exponent : exponent;
    double power = size <= SN_NUMBER_DIGITS ? sn_powers_of_ten[size] : pow(10, (double)size);
    *value = !digits ? 0 : exponent < 0 ? (double)digits / power : (double)digits * power;
    return at;
}

const uint8_t *sn_parse_any_number(const uint8_t *at, const uint8_t *end, uint8_t point, double *value) {
    int sign;
    at = parse_sign(at, end, &sign);
    const uint8_t *after = parse_not_finite(at, end, value);
    if (!after) after = parse_finite(at, end, point, value);
    if (after) *value *= sign;
    return after;
}
