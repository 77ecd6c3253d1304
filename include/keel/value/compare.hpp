#pragma once

#include <keel/codec/address_map.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>
#include <keel/value/inspector.hpp>
#include <keel/value/untyped.hpp>

#include <compare>
#include <cstddef>
#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

/// Compares values by their shapes, so it needs no `operator==` of any type.
class comparer {
public:
    /// Whether one side may be a constant that a person typed in a file. If so, a string may stand
    /// for an enumerator, and a compound for a struct or a map. Two enums of different types then
    /// compare by name.
    bool reads_constants = false;

    /// It keeps its own stack, so values may nest to any depth.
    KEEL_API std::partial_ordering compare(part left, part right);

    /// Whether both have simple types, which `compare_simple` takes.
    static bool are_simple(part left, part right) noexcept {
        return left.type != nullptr && right.type != nullptr && left.type->actions->is_simple &&
               right.type->actions->is_simple;
    }

    /// Compares with no stack of its own. A simple type cannot contain itself, so this may recurse.
    KEEL_API static std::partial_ordering compare_simple(part left, part right);

private:
    using order = std::partial_ordering;

    /// Two structs or containers whose parts are being compared.
    struct level {
        vector<part> left;
        vector<part> right;
        /// If either lies behind a `std::shared_ptr`, their index in `pairs_` plus one.
        std::uint32_t pair = 0;
        std::size_t next = 0;
    };

    /// Two such values. They are compared only once, however many ways lead to them.
    struct shared_pair {
        part left;
        part right;
        /// It is unordered while they are being compared, which is the answer for a ring.
        order found = order::unordered;
    };

    /// One side of a comparison, without its wrappers. `named` is the outermost named type around
    /// it.
    struct side {
        const shape* named = nullptr;
        part item;
        const untyped_value* untyped;

        side(inspector& look, part given)
            : item(look.outline(given, &named)), untyped(untyped_in(item)) {}

        [[nodiscard]] type_code code() const noexcept {
            return untyped != nullptr ? untyped->code() : item.type->code;
        }
    };

    /// One code for all the types that can be compared with one another.
    static constexpr type_code kind_of(type_code code) noexcept {
        if (is_number(code)) {
            return type_code::f64;
        }
        if (is_handle(code)) {
            return type_code::ref;
        }
        return is_series(code) ? type_code::list : code;
    }

    /// Whether values of the two types can be compared at all.
    KEEL_API static bool are_comparable(const shape& left, const shape& right) noexcept;

    /// Compares two scalars or two handles, whose types are comparable.
    KEEL_API static order compare_leaves(part left, part right);

    /// Compares two scalars or handles. For two structs or containers, it adds a level and returns
    /// `equivalent`.
    KEEL_API order begin(part first, part second, vector<level>& levels);

    /// `begin`, for two structs or containers of which one lies behind a `std::shared_ptr`.
    KEEL_API order begin_shared(part left, part right, vector<level>& levels);

    /// Converts `loose` to the type of `model`, if it is an untyped value or a constant that stands
    /// for a value of that type. False if it was not converted.
    KEEL_API bool take_type(side& loose, const side& model);

    /// `begin`, where at least one side is an untyped value.
    KEEL_API order begin_untyped(const side& left, const side& right, vector<level>& levels);

    /// Compares an untyped enum with another or with a string, by the numbers that the first gives
    /// to the names.
    KEEL_API order compare_enum(const side& saved, const side& other);

    /// Whether the two have the same label and the same field names.
    KEEL_API static bool is_same_struct(const untyped_value& left, const untyped_value& right);

    /// For a type that keel cannot look into: whether it is one object, or trivially copyable and
    /// equal byte for byte.
    KEEL_API static bool is_same_opaque(part left, part right) noexcept;

    /// The children of `whole`. Those of an unordered container are sorted, so that equal
    /// containers list them alike.
    KEEL_API vector<part> ordered_children(part whole);

    inspector inspector_;
    vector<shared_pair> pairs_;
    /// By a hash of a pair's two addresses, its index in `pairs_` plus one.
    address_map pair_numbers_;
    /// How many sorts are under way, one inside another.
    int sorts_ = 0;
};

/// Whether two values are equal, where a NaN counts as equal to a NaN.
KEEL_API bool are_alike(part left, part right);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/value/compare.ipp>
#endif
