/* Decimal numbers in text formats. strtod is several times slower, needs a final zero and follows the locale. */
#ifndef SN_FORMATS_NUMBER_H
#define SN_FORMATS_NUMBER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

static inline bool text_is_digit(uint8_t c) { return (unsigned)(c - '0') < 10; }

/* Whether the text starts with `word`, in either case. */
bool sn_text_starts_with(const uint8_t *at, const uint8_t *end, const char *word);

/* Counts from 1. A line ends with LF, CR or both. */
size_t sn_text_line(const uint8_t *start, const uint8_t *at, const uint8_t *end);

/* Reads a number with an optional sign, fraction and exponent, to within a few units in the last place. `point` is
 * taken as a decimal point, besides '.'. Knows how C libraries print NaN and infinity ("nan", "-1.#IND").
 * Gives where the number ends, or NULL if there is none. */
const uint8_t *sn_parse_any_number(const uint8_t *at, const uint8_t *end, uint8_t point, double *value);

enum { SN_NUMBER_DIGITS = 19 }; /* that always fit 64 bits */
extern const double sn_powers_of_ten[SN_NUMBER_DIGITS + 1];

static inline const uint8_t *number_take_digits(const uint8_t *at, const uint8_t *end, uint64_t *digits) {
    for (; at < end && text_is_digit(*at); at++) *digits = *digits * 10 + (uint64_t)(*at - '0');
    return at;
}

/* The same, with plain decimals read in line. */
static inline const uint8_t *sn_parse_number(const uint8_t *start, const uint8_t *end, uint8_t point, double *value) {
    if (start == end) return NULL;
    bool negative = *start == '-';
    const uint8_t *whole = start + negative;
    uint64_t digits = 0;
    const uint8_t *at = number_take_digits(whole, end, &digits);
    ptrdiff_t count = at - whole;
    ptrdiff_t decimals = 0;
    if (at < end && (*at == '.' || *at == point)) {
        const uint8_t *fraction = at + 1;
        at = number_take_digits(fraction, end, &digits);
        decimals = at - fraction;
        count += decimals;
    }
    if (count == 0 || count >= SN_NUMBER_DIGITS || (at < end && ((*at | 32) == 'e' || *at == '#')))
        return sn_parse_any_number(start, end, point, value);
    *value = (double)(int64_t)digits / sn_powers_of_ten[decimals] * (1 - 2 * negative);
    return at;
}

#endif
