/* Steps through the tags of XML text that ends in a zero, without building a tree. */
#ifndef SN_FORMATS_ASSIMP_XML_H
#define SN_FORMATS_ASSIMP_XML_H

#include "bake/scene.h"

typedef struct xml_tag {
    const char *start, *end; /* from its '<' to past its '>' */
    const char *name;
    size_t name_length;
    bool opens, closes; /* both if it is empty, and neither for a comment or the like */
} xml_tag;

/* False if the text ends inside the tag. */
bool sn_xml_scan(const char *start, xml_tag *tag);

/* Moves on to the tag after this one, if there is one. */
bool sn_xml_next(xml_tag *tag);

bool sn_xml_is(const xml_tag *tag, const char *name);

/* Lasts as long as the scene. Empty if the tag has no such attribute. */
const char *sn_xml_attribute(sn_scene *scene, const xml_tag *tag, const char *name);

#endif
