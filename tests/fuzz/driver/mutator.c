/* Most changes to single bytes only break a text's syntax. These keep it, and so reach what lies behind the parser. */
#include "base/memory.h"

#include <ctype.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t capacity);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed);

typedef struct mutant {
    uint8_t *bytes;
    size_t size, capacity;
    uint64_t seed;
} mutant;

typedef struct range {
    size_t start, end;
} range;

static size_t below(mutant *m, size_t limit) {
    m->seed = m->seed * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(m->seed >> 33) % limit;
}

static void replace(mutant *m, range old, const void *text, size_t length) {
    uint8_t copy[1024];
    if (length > sizeof copy || m->size - (old.end - old.start) + length > m->capacity) return;
    memcpy(copy, text, length);
    memmove(m->bytes + old.start + length, m->bytes + old.end, m->size - old.end);
    memcpy(m->bytes + old.start, copy, length);
    m->size += length - (old.end - old.start);
}

static bool is_in_word(uint8_t c) { return isalnum(c) || c == '_' || c == '.' || c == '-'; }

/* The first number, or else name, after a random place. */
static range find_word(mutant *m, bool number) {
    range word = {0, below(m, m->size)};
    while (word.end > 0 && is_in_word(m->bytes[word.end - 1])) word.end--;
    do {
        for (word.start = word.end; word.start < m->size && !is_in_word(m->bytes[word.start]);) word.start++;
        for (word.end = word.start; word.end < m->size && is_in_word(m->bytes[word.end]);) word.end++;
    } while (word.start < m->size && number == (isalpha(m->bytes[word.start]) != 0));
    return word;
}

/* A comma and the item that follows it, brackets and all. */
static range find_item(mutant *m) {
    range item = {below(m, m->size), 0};
    while (item.start + 1 < m->size && m->bytes[item.start] != ',') item.start++;
    int depth = 0;
    for (item.end = item.start + 1; item.end < m->size; item.end++) {
        uint8_t c = m->bytes[item.end];
        depth += (c == '{' || c == '[') - (c == '}' || c == ']');
        if (depth < 0 || (depth == 0 && c == ',')) break;
    }
    return item;
}

static void change_text(mutant *m) {
    static const char *const numbers[] = {"0",
                                          "1",
                                          "2",
                                          "3",
                                          "4",
                                          "-1",
                                          "0.5",
                                          "255",
                                          "65535",
                                          "65536",
                                          "1e-9",
                                          "1e6",
                                          "2147483647",
                                          "4294967295",
                                          "1e9",
                                          "1e19",
                                          "3e38",
                                          "-3e38",
                                          "1e-44",
                                          "1e300",
                                          "1e-320",
                                          "-1e300",
                                          "9223372036854775807",
                                          "-9223372036854775808"};
    size_t choice = below(m, 8);
    if (choice < 4) {
        const char *number = numbers[below(m, SN_COUNT_OF(numbers))];
        replace(m, find_word(m, true), number, strlen(number));
    } else if (choice < 6) {
        range other = find_word(m, choice == 4);
        replace(m, find_word(m, choice == 4), m->bytes + other.start, other.end - other.start);
    } else {
        range item = find_item(m);
        size_t place = below(m, 2) ? item.start : find_item(m).start;
        if (choice == 6) replace(m, item, "", 0);
        if (choice == 7) replace(m, (range){place, place}, m->bytes + item.start, item.end - item.start);
    }
}

/* Over something that reads as an everyday number, if that can be found. */
static void change_binary(mutant *m) {
    static const double doubles[] = {0, 1e-320, 1e-12, 1e9, 1e18, 1.7e308, -1.7e308};
    static const float floats[] = {0, 1e-44F, 1e-20F, 1e9F, 1e20F, 3.4e38F, -3.4e38F};
    size_t size = below(m, 2) ? sizeof *doubles : sizeof *floats;
    size_t at = below(m, m->size);
    while (at + size < m->size && (m->bytes[at + size - 1] & 127) / 4 != 15 && m->bytes[at + size - 1] != 64) at++;
    size_t which = below(m, SN_COUNT_OF(doubles));
    if (at + size <= m->size)
        memcpy(m->bytes + at, size == sizeof *doubles ? (const void *)&doubles[which] : &floats[which], size);
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed) {
    mutant m = {bytes, size, capacity, seed};
    bool text = !memchr(bytes, 0, size);
    if (size == 0 || below(&m, 4) >= (text ? 3U : 1U)) return LLVMFuzzerMutate(bytes, size, capacity);
    (text ? change_text : change_binary)(&m);
    return m.size;
}
