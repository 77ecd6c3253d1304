#pragma once

// The rules for strings, keys and type names that printing and reading share. See docs/text.md.

#include <keel/codec/type_code.hpp>
#include <keel/core/config.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/schema.hpp>

#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_map>

namespace keel::inline KEEL_ABI::detail {

/// The values of the key `"keel"`. A text has the lowest version that can hold it, so that an older
/// keel reads all that it can, and refuses the rest.
inline constexpr int first_text_version = 1;
inline constexpr int text_version_with_instances = 2;
inline constexpr int newest_text_version = text_version_with_instances;

/// How deeply arrays and objects may nest, for a `limits::nesting`. One level of that may take four
/// in JSON, and the schema needs levels of its own.
constexpr std::size_t json_depth_limit(std::size_t nesting) noexcept {
    constexpr std::size_t factor = 4;
    constexpr std::size_t most = ~std::size_t{0} / (2 * factor);
    return (factor * (nesting < most ? nesting : most)) + (2 * schema_depth_limit);
}

/// A field's key in the text. A name that begins with `$` gets a second one, so that it differs
/// from keel's own keys, such as `$id`.
KEEL_API std::string key_of_field(std::string_view name);

/// The reverse of `key_of_field`.
inline std::string_view field_of_key(std::string_view key) noexcept {
    return key.substr(key.starts_with("$$") ? 1 : 0);
}

/// Whether a key of an instance is an override. The others begin with `$`, as `$prefab` does.
inline bool is_override_name(std::string_view key) noexcept {
    return !key.starts_with('$') || key.starts_with("$unwire(") || key == "$removed" ||
           key == "$moved";
}

/// Whether an override inserts into a list, as `children[end]` does.
KEEL_API bool is_insertion(std::string_view name) noexcept;

/// The characters that begin a later step of an override's place: a field, an element or an
/// alternative.
inline constexpr std::string_view place_separators = ".[<";

/// Whether a place is `outer` or a part of it, as `position.x` is of `position`.
inline bool is_within(std::string_view place, std::string_view outer) noexcept {
    return place.starts_with(outer) &&
           (place.size() == outer.size() ||
            place_separators.find(place[outer.size()]) != std::string_view::npos);
}

/// The key that gives an override's type in short, as in `{"$weak": "gate"}`. The code is that of a
/// handle or an asset.
constexpr std::string_view short_form_key(type_code code) noexcept {
    if (code == type_code::asset) {
        return "$asset";
    }
    return code == type_code::ref ? "$ref" : "$weak";
}

/// How often each name has been used.
using name_counts = std::unordered_map<std::string, std::size_t>;

/// Makes a name unique: the first use gives `name`, the second `name#2`, and so on.
KEEL_API std::string numbered_key(std::string name, name_counts& uses);

/// The key of each of a variant's alternatives. Type is `saved_type` or `draft_type`.
template <class Type>
vector<std::string> alternative_keys(const Type& variant) {
    name_counts uses;
    vector<std::string> keys;
    keys.reserve(variant.parts.size());
    for (const auto& part : variant.parts) {
        keys.push_back(numbered_key(part.name, uses));
    }
    return keys;
}

/// Joins the first `most` of `count` names, as in `x, y, z, ...`.
KEEL_API std::string join_first_names(std::size_t count, std::size_t most,
                                      function_ref<std::string_view(std::size_t index)> name_at);

/// The type code from `first` to `last` that has this name, or else `type_code{}`.
KEEL_API type_code code_named(std::string_view name, type_code first, type_code last) noexcept;

/// Whether a schema gives the parts of such a type as an array, as in `{"map": [key, value]}`.
constexpr bool has_listed_parts(type_code code) noexcept {
    return code == type_code::map || code == type_code::tuple || code == type_code::variant;
}

/// Whether a value of such a type may be written as `null`.
constexpr bool may_be_null(type_code code) noexcept {
    return is_handle(code) || code == type_code::optional;
}

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/json/spelling.ipp>
#endif
