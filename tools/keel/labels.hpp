#pragma once

#include "escaping.hpp"

#include <keel/codec/enum_text.hpp>
#include <keel/core/text.hpp>
#include <keel/document/graph.hpp>
#include <keel/format/attachments.hpp>
#include <keel/format/instances.hpp>
#include <keel/format/kept.hpp>
#include <keel/json/number_printing.hpp>
#include <keel/wire/far_slot.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

// Short descriptions of a document's objects, values and wires. They are not yet escaped.

namespace tool {

/// The most characters that a label shows of a name. It keeps the picture readable, and stops one
/// long name that is repeated on many links from making the output huge.
inline constexpr std::size_t longest_name = 40;

inline std::string short_name(std::string_view name) {
    return shortened(name, longest_name);
}

using keel::detail::field_of;

/// Null if the handle is empty.
inline const keel::any_object* target_of(const keel::detail::weak_ptr& handle) noexcept {
    return handle.get() == nullptr || handle.get()->expired() ? nullptr : handle.get()->target();
}

inline bool is_instance(const keel::any_object& object) {
    return keel::kept_class_name(object) == keel::detail::instance_class;
}

/// The key of an instance's prefab. It is empty for any other object.
inline std::string_view prefab_of(const keel::any_object& object) {
    const std::size_t count =
        is_instance(object) ? keel::detail::kept_of(object)->values.size() : 0;
    for (std::size_t index = 0; index < count; ++index) {
        if (const keel::detail::datum_view field = field_of(object, index);
            field.type->name == keel::detail::prefab_field &&
            field.type->code == keel::detail::type_code::asset) {
            return field.holder->bytes();
        }
    }
    return {};
}

/// The object's class. For a stub it is what that stands for: `instance of crate.keel`, or the
/// class of an object inside an instance.
inline std::string kind_of(const keel::any_object& object) {
    const auto& levels = keel::detail::kept_of(object)->layout.get()->levels;
    if (is_instance(object)) {
        return keel::detail::concatenate({"instance of ", prefab_of(object)});
    }
    if (levels.back().name == keel::detail::member_class) {
        return keel::detail::concatenate(
            {levels.size() > 1 ? levels[levels.size() - 2].name : "object", " in an instance"});
    }
    return std::string{levels.back().name};
}

/// The object's `name` field in quotes, or else its persistent id. It is empty if it has neither.
inline std::string name_of(const keel::any_object& object) {
    using keel::detail::type_code;
    for (std::size_t index = 0; index < keel::detail::kept_of(object)->values.size(); ++index) {
        keel::detail::datum_view field = field_of(object, index);
        if (field.type->name != "name" && field.type->name != "Name") {
            continue;
        }
        while (
            (field.type->code == type_code::omissible || field.type->code == type_code::optional) &&
            field.size() != 0) {
            field = field.part(0);
        }
        if (field.type->code == type_code::string && !field.holder->bytes().empty()) {
            return keel::detail::concatenate({"\"", short_name(field.holder->bytes()), "\""});
        }
    }
    return short_name(keel::persistent_id(object));
}

/// The text of a bool, a number, a string or an enum. Gives nothing for any other value.
inline std::optional<std::string> scalar_text(keel::detail::datum_view value) {
    namespace detail = keel::detail;
    if (detail::is_number(value.type->code)) {
        return detail::number_text(value.type->code, value.bytes());
    }
    switch (value.type->code) {
    case detail::type_code::boolean:
        return value.holder->number() != 0 ? "true" : "false";
    case detail::type_code::string:
        return detail::concatenate({"\"", short_name(value.holder->bytes()), "\""});
    case detail::type_code::enumeration: {
        const auto& all = value.type->definition->enumerators;
        return short_name(
            detail::enum_names{all.data(), all.size()}.text_of(value.holder->number()));
    }
    default:
        return std::nullopt;
    }
}

/// The call that a wire makes, as in `open(_, "slowly")`. The signal gives each `_`.
inline std::string call_of(keel::detail::kept_wire& wire) {
    std::string arguments;
    for (std::optional<keel::detail::kept_value>& each : wire.constants) {
        arguments += arguments.empty() ? "" : ", ";
        arguments += each ? scalar_text({&each->type, &each->value}).value_or("...") : "_";
    }
    const keel::detail::far_name name = keel::detail::far_name::of(wire.slot_name);
    return keel::detail::concatenate({short_name(name.is_far() ? name.slot_name : wire.slot_name),
                                      "(", short_name(arguments), ")"});
}

} // namespace tool
