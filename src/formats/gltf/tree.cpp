#include "formats/gltf/tree.h"

#include <simdjson.h>

namespace {

namespace dom = simdjson::dom;

static_assert(GLTF_TREE_PADDING >= simdjson::SIMDJSON_PADDING);

bool copy_value(dom::element from, gltf_value &to, sn_arena *arena);

bool copy_item(dom::element from, gltf_value &to, sn_arena *arena) { return copy_value(from, to, arena); }

bool copy_item(dom::key_value_pair from, gltf_value &to, sn_arena *arena) {
    to.key = from.key.data();
    return copy_value(from.value, to, arena);
}

template <typename Container> bool copy_items(Container from, gltf_value &to, sn_arena *arena) {
    constexpr size_t saturated = 0xffffff; // where simdjson stops counting
    size_t count = from.size() < saturated ? from.size() : 0;
    if (count == 0)
        for (auto item = from.begin(); item != from.end(); ++item) count++;
    auto *items = static_cast<gltf_value *>(sn_arena_alloc(arena, count, sizeof(gltf_value), nullptr));
    if (!items) return false;
    to.items = items;
    for (auto item : from)
        if (!copy_item(item, items[to.size++], arena)) return false;
    return true;
}

bool copy_value(dom::element from, gltf_value &to, sn_arena *arena) {
    switch (from.type()) {
    case dom::element_type::ARRAY:
        to.type = GLTF_ARRAY;
        return copy_items(from.get_array().value_unsafe(), to, arena);
    case dom::element_type::OBJECT:
        to.type = GLTF_OBJECT;
        return copy_items(from.get_object().value_unsafe(), to, arena);
    case dom::element_type::STRING:
        to.type = GLTF_STRING;
        to.text = from.get_c_str().value_unsafe();
        to.size = static_cast<uint32_t>(from.get_string_length().value_unsafe());
        return true;
    case dom::element_type::BOOL:
        to.type = GLTF_BOOLEAN;
        to.size = from.get_bool().value_unsafe();
        return true;
    case dom::element_type::NULL_VALUE:
        return true;
    default:
        to.type = GLTF_NUMBER;
        to.number = from.get_double().value_unsafe();
        return true;
    }
}

} // namespace

sn_status sn_gltf_tree_parse(gltf_tree *tree, const uint8_t *text, size_t size, bool padded, sn_arena *arena) {
    auto *document = new (std::nothrow) dom::document;
    *tree = gltf_tree{};
    tree->document = document;
    if (!document) return SN_ERROR_MEMORY;
    dom::parser parser;
    dom::element root;
    simdjson::error_code fault = parser.parse_into_document(*document, text, size, !padded).get(root);
    if (fault == simdjson::MEMALLOC) return SN_ERROR_MEMORY;
    if (fault == simdjson::DEPTH_ERROR) return SN_ERROR_LIMIT;
    if (fault || !root.is_object()) return SN_ERROR_INVALID;
    return copy_value(root, tree->root, arena) ? SN_OK : SN_ERROR_MEMORY;
}

void sn_gltf_tree_free(gltf_tree *tree) { delete static_cast<dom::document *>(tree->document); }
