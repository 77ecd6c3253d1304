#pragma once

#include <keel/codec.hpp>
#include <keel/core/config.hpp>
#include <keel/core/identity.hpp>
#include <keel/core/result.hpp>
#include <keel/value/held.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

class file_value;

/// What a `value` holds in place of a C++ object, such as a struct from a file whose C++ type was
/// not known. It is printed, compared and converted as that object would be.
class untyped_value {
public:
    untyped_value() = default;
    untyped_value(const untyped_value&) = delete;
    untyped_value& operator=(const untyped_value&) = delete;
    virtual ~untyped_value() = default;

    /// The same data in types that the program has. A struct or a container gives a compound, an
    /// enum its number, and an optional or a variant what it holds.
    [[nodiscard]] virtual result<held> opened() const = 0;

    /// Its type's code. If that is `dynamic`, it is just what `opened` gives, and the functions
    /// below have nothing to add.
    [[nodiscard]] virtual type_code code() const noexcept { return type_code::dynamic; }

    /// Its type's label, or empty if that is not known.
    [[nodiscard]] virtual std::string_view label() const noexcept { return {}; }

    /// Reads it by the rules of a load. If the types rule that out, `is_mismatch` is set.
    [[nodiscard]] virtual result<held> read_as(const shape& /*to*/, bool& /*is_mismatch*/) const {
        return opened();
    }

    /// The name of a struct's field, or the label of a variant's alternative. Empty past the last.
    [[nodiscard]] virtual std::string_view name_at(std::size_t /*index*/) const { return {}; }

    /// Of an enum: its name, or those of its flags.
    [[nodiscard]] virtual std::string enum_text() const { return {}; }

    /// Of an enum: the number that this name has in its type.
    [[nodiscard]] virtual std::optional<std::int64_t> number_of(std::string_view /*name*/) const {
        return std::nullopt;
    }

    /// Itself, if it came from a file.
    [[nodiscard]] virtual const file_value* loaded() const noexcept { return nullptr; }

    /// Whether its type is known by a name, and not only by its structure.
    [[nodiscard]] bool is_named() const noexcept {
        return code() >= type_code::record || code() == type_code::asset ||
               (!label().empty() && label().substr(0, label().find('<')) != name_of(code()));
    }
};

using untyped_ptr = std::shared_ptr<const untyped_value>;

inline held hold_untyped(untyped_ptr made) {
    static constexpr operations actions = basic_operations<untyped_ptr>();
    static constexpr shape whole{
        .code = type_code::opaque, .name = "untyped value", .actions = &actions};
    return {tag<untyped_ptr>{}, whole, std::move(made)};
}

/// Null if the item is anything else.
inline const untyped_value* untyped_in(part item) noexcept {
    return item.type != nullptr && item.type->code == type_code::opaque &&
                   *item.type->actions->identity == identity_of<untyped_ptr>
               ? static_cast<const untyped_ptr*>(item.address)->get()
               : nullptr;
}

/// Whether the type is known by a name: a struct, an enum, an asset or a type with a codec.
inline bool is_named(const shape& type) noexcept {
    return !type.name.empty() && type.code != type_code::compound;
}

/// Whether a label or a name is that of this named type, now or `formerly`.
inline bool is_label_of(std::string_view label, const shape& type) {
    if (type.code == type_code::asset && label.starts_with("asset<")) {
        return label == type_text(type);
    }
    const std::string_view name = label.substr(0, label.find('<'));
    for (const former_name& each : type.former_names) {
        if (each.name == label || each.name == name) {
            return true;
        }
    }
    return type.name == label || type.name == name;
}

} // namespace keel::inline KEEL_ABI::detail
