#include "formats/assimp/xml.h"

#include <string.h>

static bool begins_with(const char *text, const char *start) { return strncmp(text, start, strlen(start)) == 0; }

bool sn_xml_scan(const char *start, xml_tag *tag) {
    *tag = (xml_tag){.start = start};
    if (start[1] == '!' || start[1] == '?') {
        const char *ending = begins_with(start, "<!--") ? "-->" : begins_with(start, "<![CDATA[") ? "]]>" : ">";
        const char *end = strstr(start, ending);
        if (end) tag->end = end + strlen(ending);
        return end != NULL;
    }
    const char *at = start + strcspn(start, "\"'>");
    while (*at && *at != '>') {
        at = strchr(at + 1, *at);
        if (!at) return false;
        at += 1 + strcspn(at + 1, "\"'>");
    }
    tag->opens = start[1] != '/';
    tag->closes = !tag->opens || at[-1] == '/';
    tag->name = start + 1 + !tag->opens;
    tag->name_length = strcspn(tag->name, " \t\r\n/>");
    tag->end = at + 1;
    return *at == '>';
}

bool sn_xml_next(xml_tag *tag) {
    const char *open = strchr(tag->end, '<');
    return open && sn_xml_scan(open, tag);
}

bool sn_xml_is(const xml_tag *tag, const char *name) {
    return tag->name_length == strlen(name) && memcmp(tag->name, name, tag->name_length) == 0;
}

static char *unescape(char *text) {
    static const char *const entities[] = {"&&amp;", "<&lt;", ">&gt;", "\"&quot;",
                                           "'&apos;"}; /* each after its meaning */
    char *out = text;
    for (const char *in = text; *in; out++) {
        size_t i = 0;
        while (i < SN_COUNT_OF(entities) && !begins_with(in, entities[i] + 1)) i++;
        *out = *(i < SN_COUNT_OF(entities) ? entities[i] : in);
        in += i < SN_COUNT_OF(entities) ? strlen(entities[i] + 1) : 1;
    }
    *out = 0;
    return text;
}

const char *sn_xml_attribute(sn_scene *scene, const xml_tag *tag, const char *name) {
    const char *at = tag->name + tag->name_length;
    for (const char *open; (open = at + strcspn(at, "\"'>")) < tag->end - 1;) {
        const char *close = strchr(open + 1, *open);
        at += strspn(at, " \t\r\n");
        if (strcspn(at, " \t\r\n=") == strlen(name) && begins_with(at, name)) {
            char *value = sn_arena_text(sn_scene_arena(scene), open + 1, (size_t)(close - open - 1), NULL);
            return value ? unescape(value) : "";
        }
        at = close + 1;
    }
    return "";
}
