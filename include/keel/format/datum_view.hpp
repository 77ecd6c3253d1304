#pragma once

#include <keel/core/config.hpp>
#include <keel/format/datum.hpp>
#include <keel/format/schema.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// Points to a datum or to a part of one, and knows its type. A plain value inside a struct or a
/// list has no datum of its own: it lies at `offset` in the bytes of `holder`.
struct datum_view {
    const saved_type* type = nullptr;
    datum* holder = nullptr;
    std::size_t offset = 0;

    /// The bytes of a plain value.
    [[nodiscard]] std::byte* bytes() const {
        return reinterpret_cast<std::byte*>(holder->bytes().data()) + offset;
    }

    /// The datum that holds the parts. It is null for an empty shared array.
    [[nodiscard]] datum* contents() const {
        if (type->code != type_code::shared_array) {
            return holder;
        }
        return holder->array().get() == nullptr ? nullptr
                                                : &kept_array_in(holder->array()).elements;
    }

    /// The size of an element if this is a list of plain values, and zero if not.
    [[nodiscard]] std::size_t stride() const noexcept {
        return is_list(type->code) ? type->parts[0].plain_size : 0;
    }

    /// How many parts it has. A map has two for each entry.
    [[nodiscard]] std::size_t size() const {
        const bool is_leaf = type->code < type_code::list || type->code == type_code::enumeration;
        datum* const items = is_leaf ? nullptr : contents();
        if (items == nullptr) {
            return 0;
        }
        if (type->code == type_code::variant) {
            return 1;
        }
        if (type->plain_size != 0) {
            return fixed_count(*type);
        }
        const std::size_t erased = items->erased().size;
        return stride() != 0 ? (items->bytes().size() - erased) / stride()
                             : items->parts().size() - erased;
    }

    /// `index` must be less than `size()`.
    [[nodiscard]] datum_view part(std::size_t index) const {
        const saved_type& inner =
            type_of_part(*type, index, type->code == type_code::variant ? holder->choice() : 0);
        datum* const items = contents();
        if (type->plain_size == 0 && stride() == 0) {
            return {&inner, &items->parts()[items->erased().place_of(index)]};
        }
        if (stride() != 0) {
            return {&inner, items, items->erased().place_of(index * stride())};
        }
        return {&inner, holder,
                offset + (type->code == type_code::array ? index * inner.plain_size
                                                         : inner.plain_offset)};
    }
};

} // namespace keel::inline KEEL_ABI::detail
