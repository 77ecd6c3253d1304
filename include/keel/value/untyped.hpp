#pragma once

#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/counter.hpp>
#include <keel/core/result.hpp>
#include <keel/value/held.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

class file_value;

/// Data that a `value` holds without its C++ type, such as a struct from a file whose type the
/// program did not know. It prints, compares and converts as the C++ value would. The `value` and
/// its copies own it together.
class untyped_value : public counted<untyped_value> {
public:
    untyped_value() = default;
    untyped_value(const untyped_value&) = delete;
    untyped_value& operator=(const untyped_value&) = delete;
    virtual ~untyped_value() = default;

    /// The same data in built-in types. A struct or a container gives a compound, an enum gives its
    /// number, and an optional or a variant gives what it holds.
    [[nodiscard]] virtual result<held> opened() const = 0;

    /// The kind of its type. If that is `dynamic`, it is only a wrapper around what `opened` gives,
    /// and need not override the functions below.
    [[nodiscard]] virtual type_code code() const noexcept { return type_code::dynamic; }

    /// The name that a file gave its type, or empty if that is not known.
    [[nodiscard]] virtual std::string_view label() const noexcept { return {}; }

    /// Reads it as a `to`, by the rules of a load. If the two types do not match, it fails and sets
    /// `is_mismatch`.
    [[nodiscard]] KEEL_API virtual result<held> read_as(const shape& /*to*/,
                                                        bool& /*is_mismatch*/) const;

    /// The name of a struct's field, or the label of a variant's alternative. Empty past the last.
    [[nodiscard]] virtual std::string_view name_at(std::size_t /*index*/) const { return {}; }

    /// For an enum: its value's name, or the names of its flags.
    [[nodiscard]] virtual std::string enum_text() const { return {}; }

    /// For an enum: the number that `name` stands for in its type.
    [[nodiscard]] KEEL_API virtual std::optional<any_number>
        number_of(std::string_view /*name*/) const;

    /// This object as a `file_value`, or null if it is not one.
    [[nodiscard]] virtual const file_value* loaded() const noexcept { return nullptr; }

    /// Whether its type is known by a name, and not only by its structure.
    [[nodiscard]] KEEL_API bool is_named() const noexcept;
};

/// Takes ownership of an untyped value that was made by `new`.
KEEL_API held hold_untyped(untyped_value* made);

/// Another owner of the untyped value that the item is.
KEEL_API held share_untyped(part item);

/// The untyped value that the item is, or null if it is anything else.
KEEL_API const untyped_value* untyped_in(part item) noexcept;

/// Whether the type is known by a name: a struct, an enum, an asset or a type with a codec.
inline bool is_named(const shape& type) noexcept {
    return !type.name.empty() && type.code != type_code::compound;
}

/// Whether `label` is this type's name, or one of its names in `keel::formerly`. Template arguments
/// in the label are ignored, except for an asset.
KEEL_API bool is_label_of(std::string_view label, const shape& type);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/value/untyped.ipp>
#endif
