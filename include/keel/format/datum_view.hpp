#pragma once

#include <keel/core/config.hpp>
#include <keel/format/datum.hpp>
#include <keel/format/schema.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// A datum with its type, or some part of one. A plain value has no datum to itself, and lies in
/// the bytes of whatever holds it.
struct datum_view {
    const saved_type* type = nullptr;
    datum* holder = nullptr;
    std::size_t offset = 0;

    /// Of a plain value.
    [[nodiscard]] std::byte* bytes() const {
        return reinterpret_cast<std::byte*>(holder->bytes().data()) + offset;
    }

    /// What holds the parts. Null for an empty shared array.
    [[nodiscard]] datum* contents() const {
        if (type->code != type_code::shared_array) {
            return holder;
        }
        return holder->array().get() == nullptr ? nullptr
                                                : &kept_array_in(holder->array()).elements;
    }

    /// Of a list of plain values, or else zero.
    [[nodiscard]] std::size_t stride() const noexcept {
        return is_list(type->code) ? type->parts[0].plain_size : 0;
    }

    /// How many parts. A map has two for each entry.
    [[nodiscard]] std::size_t size() const {
        if (type->code < type_code::list || type->code == type_code::enumeration ||
            contents() == nullptr) {
            return 0;
        }
        if (type->code == type_code::variant) {
            return 1;
        }
        if (type->plain_size != 0) {
            return fixed_count(*type);
        }
        const std::size_t erased = contents()->erased().size;
        return stride() != 0 ? (contents()->bytes().size() - erased) / stride()
                             : contents()->parts().size() - erased;
    }

    [[nodiscard]] datum_view part(std::size_t index) const {
        const saved_type& inner =
            type_of_part(*type, index, type->code == type_code::variant ? holder->choice() : 0);
        if (type->plain_size == 0 && stride() == 0) {
            return {&inner, &contents()->parts()[contents()->erased().place_of(index)]};
        }
        if (stride() != 0) {
            return {&inner, contents(), contents()->erased().place_of(index * stride())};
        }
        return {&inner, holder,
                offset + (type->code == type_code::array ? index * inner.plain_size
                                                         : inner.plain_offset)};
    }
};

} // namespace keel::inline KEEL_ABI::detail
