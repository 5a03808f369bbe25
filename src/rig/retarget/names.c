#include "rig/retarget/names.h"

#include "base/memory.h"
#include "base/text.h"
#include "rig/names.h"

#include <string.h>

enum { JOINT_NAME_LETTERS = 127 };

/* A name's letters and digits in lower case, with where its words start. */
typedef struct joint_words {
    char text[JOINT_NAME_LETTERS + 1];
    bool starts[JOINT_NAME_LETTERS + 1];
    size_t length;
} joint_words;

/* Earlier rows win, so that "LeftHandThumb1" is a thumb and "UpperArm" no plain arm. */
static const struct {
    sn_body_part part;
    const char *spellings;
} joint_parts[] = {
    {SN_PART_TOE, "toe ball "},
    {SN_PART_THUMB, "thumb "},
    {SN_PART_LITTLE, "pinky pinkie little "},
    {SN_PART_INDEX, "index "},
    {SN_PART_RING, "ring "},
    {SN_PART_FOREARM, "forearm lowerarm lowarm loarm armlower elbow radius "},
    {SN_PART_UPPER_ARM, "upperarm uparm armupper humerus "},
    {SN_PART_THIGH, "thigh upperleg upleg legupper femur "},
    {SN_PART_SHIN, "calf shin knee lowerleg lowleg loleg leglower foreleg tibia "},
    {SN_PART_FOOT, "foot ankle "},
    {SN_PART_COLLAR, "clavicle collar "},
    {SN_PART_SHOULDER, "shoulder shldr "},
    {SN_PART_HEAD, "head skull "},
    {SN_PART_NECK, "neck "},
    {SN_PART_SPINE, "spine chest torso abdomen waist thorax lowerback upperback ribs "},
    {SN_PART_HIPS, "hip pelvis "},
    {SN_PART_MIDDLE, "mid "},
    {SN_PART_FINGER, "finger "},
    {SN_PART_HAND, "hand wrist "},
    {SN_PART_ARM, "arm "},
    {SN_PART_LEG, "leg "},
};

static bool joint_is_upper(char c) { return c >= 'A' && c <= 'Z'; }
static bool joint_is_lower(char c) { return (c >= 'a' && c <= 'z') || (unsigned char)c >= 128; }
static bool joint_is_digit(char c) { return c >= '0' && c <= '9'; }

static void joint_split(const char *name, joint_words *words) {
    char before = ' ';
    for (; *name && words->length < JOINT_NAME_LETTERS; before = *name++) {
        char c = *name;
        bool goes_on;
        if (joint_is_upper(c))
            goes_on = joint_is_upper(before) && !joint_is_lower(name[1]);
        else if (joint_is_lower(c))
            goes_on = joint_is_upper(before) || joint_is_lower(before);
        else if (joint_is_digit(c))
            goes_on = joint_is_digit(before);
        else
            continue;
        words->starts[words->length] = !goes_on;
        words->text[words->length++] = (char)(joint_is_upper(c) ? c - 'A' + 'a' : c);
    }
    words->starts[words->length] = true;
}

/* The length of the first of `spellings` that the text has at `at`, or 0. */
static size_t joint_match(const joint_words *words, size_t at, const char *spellings, bool whole_word) {
    for (size_t length; *spellings; spellings += length + 1) {
        length = strcspn(spellings, " ");
        if (words->text[at] == *spellings && strncmp(words->text + at, spellings, length) == 0 &&
            (!whole_word || words->starts[at + length]))
            return length;
    }
    return 0;
}

/* Where the first match ends, or 0. */
static size_t joint_search(const joint_words *words, const char *spellings, bool whole_word) {
    for (size_t at = 0; at < words->length; at++) {
        size_t length = words->starts[at] ? joint_match(words, at, spellings, whole_word) : 0;
        if (length) return at + length;
    }
    return 0;
}

static bool joint_part_at(const joint_words *words, size_t at) {
    for (size_t i = 0; i < SN_COUNT_OF(joint_parts); i++)
        if (joint_match(words, at, joint_parts[i].spellings, false)) return true;
    return false;
}

/* Finds the side, as in "hand.L", "Lefthand" or "lfemur", and cuts it out. */
static uint8_t joint_take_side(joint_words *words) {
    static const char *const whole[] = {"lft lf l ", "rgt rt r "};
    static const char *const leading[] = {"left \xe5\xb7\xa6 ", "right \xe5\x8f\xb3 "}; /* also in Japanese */
    for (size_t at = 0; at < words->length; at++) {
        for (uint8_t side = SN_LEFT; side <= SN_RIGHT && words->starts[at]; side++) {
            size_t length = joint_match(words, at, leading[side], false);
            if (!length) length = joint_match(words, at, whole[side], true);
            if (!length && words->text[at] == "lr"[side] && !joint_part_at(words, at) && joint_part_at(words, at + 1))
                length = 1;
            if (!length) continue;
            words->length -= length;
            memmove(words->text + at, words->text + at + length, words->length - at + 1);
            memmove(words->starts + at, words->starts + at + length, (words->length - at + 1) * sizeof(bool));
            words->starts[at] = true;
            return side;
        }
    }
    return SN_NO_SIDE;
}

sn_joint_name sn_joint_name_read(const char *name) {
    joint_words words = {0};
    joint_split(sn_name_without_prefix(name), &words);
    sn_joint_name read = {.side = joint_take_side(&words)};
    read.stem = sn_text_hash(words.text, words.length);
    read.helper = joint_search(&words, "ik ctrl ctl control pole target mch vis socket handslot twist roll ", true);
    read.helper |= strncmp(sn_name_without_prefix(name), "__", 2) == 0; /* MakeHuman's links between bones */
    read.end = joint_search(&words, "end nub site tip ", true);
    read.deforms = joint_search(&words, "def ", true);
    for (size_t i = 0; i < SN_COUNT_OF(joint_parts) && !read.part; i++) {
        size_t after = joint_search(&words, joint_parts[i].spellings, false);
        if (!after) continue;
        read.part = joint_parts[i].part;
        read.digit = joint_is_digit(words.text[after]) ? (uint8_t)(words.text[after] - '0') : UINT8_MAX;
    }
    return read;
}
