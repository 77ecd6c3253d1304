#pragma once

#include <keel/codec/binary.hpp>
#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/schema.hpp>
#include <keel/object/ref.hpp>
#include <keel/object/shared_array.hpp>
#include <keel/object/weak.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>

namespace keel::inline KEEL_ABI::detail {

/// The bytes or parts that were erased from a list or a map but still take room in it, like the gap
/// in a text editor's buffer. The next erasure moves only the items between the two places, so a
/// pass that erases many items takes linear time.
struct erased_range {
    std::size_t start = 0;
    std::size_t size = 0;

    /// Where the byte or part with this index is stored.
    [[nodiscard]] std::size_t place_of(std::size_t index) const noexcept {
        return index < start ? index : index + size;
    }
};

/// A value from a file, for which the program has no C++ type. It means nothing without its
/// `saved_type`, which decides what it holds:
///
/// - `bytes` for a string; for a plain value or a list of them, as they are in the file; and for
///   the `number` of a bool or an enum.
/// - `parts` for any other container or struct. A map's keys and values alternate. A variant has
///   its value and then its index.
/// - `target` for a `ref`, and `observed` for a `weak`.
/// - `array` for a shared array: a block with one `kept_array`, or null if it is empty.
///
/// The bytes or parts of a list or a map include its `erased` range. `datum_view` hides that.
class datum {
public:
    datum() noexcept : bytes_() {}
    KEEL_NOINLINE KEEL_API datum(datum&& other) noexcept;
    KEEL_NOINLINE KEEL_API datum& operator=(datum&& other) noexcept;

    /// It does not recurse, however deeply the parts are nested.
    KEEL_NOINLINE KEEL_API ~datum();

    // If the datum holds something else, each of these first replaces it with an empty value.

    std::string& bytes() { return as(kind::bytes).bytes_; }
    vector<datum>& parts() { return as(kind::parts).parts_; }
    object_ptr& target() { return as(kind::target).target_; }
    weak_ptr& observed() { return as(kind::observed).observed_; }
    array_ptr& array() { return as(kind::array).array_; }

    /// The same for reading. The datum must hold a Kind.
    template <class Kind>
    [[nodiscard]] const Kind& get() const noexcept;

    /// The value of a bool or an enum.
    [[nodiscard]] inline std::int64_t number() const noexcept;
    KEEL_API void set_number(std::int64_t number);

    /// Makes it a copy of some bytes, which must not be its own.
    KEEL_NOINLINE KEEL_API void set_bytes(const std::byte* first, std::size_t size);

    /// The index of a variant's alternative.
    [[nodiscard]] inline std::size_t choice() const noexcept;

    [[nodiscard]] inline erased_range erased() const noexcept;

    /// Erases `count` bytes or parts from a list or a map. Items is the type that holds them.
    template <class Items>
    void erase(std::size_t first, std::size_t count);

private:
    enum class kind : std::uint8_t { bytes, parts, target, observed, array, edited };

    struct edited_list;

    datum& as(kind wanted) noexcept { return kind_ == wanted ? *this : become(wanted); }
    KEEL_NOINLINE KEEL_API datum& become(kind wanted) noexcept;

    /// Moves the bytes or parts into an `edited_list`, if they are not in one yet.
    KEEL_API erased_range& start_editing();

    /// These two end and start the life of the union's member.
    inline void destroy() noexcept;
    inline void construct_from(datum& other) noexcept;

    union {
        std::string bytes_;
        vector<datum> parts_;
        object_ptr target_;
        weak_ptr observed_;
        array_ptr array_;
        /// Owned. Few lists are ever edited, so the others do not pay for an erased range.
        edited_list* edited_;
    };
    kind kind_ = kind::bytes;
};

/// The elements of a shared array that was read as a datum.
struct kept_array {
    /// As a list.
    datum elements;
    /// The same array as the program's own fields hold it, if any does. A save writes the two once.
    array_ptr typed_array;
};

inline kept_array& kept_array_in(const array_ptr& block) noexcept {
    return *static_cast<kept_array*>(block.get()->elements);
}

/// A datum together with its type, and the schema that the type refers to.
struct kept_value {
    schema_ptr source;
    saved_type type;
    datum value;
};

/// A list or a map that items have been erased from.
struct datum::edited_list {
    /// Bytes or parts.
    datum items;
    erased_range erased;
};

template <class Kind>
const Kind& datum::get() const noexcept {
    if constexpr (std::is_same_v<Kind, std::string>) {
        return kind_ == kind::edited ? edited_->items.bytes_ : bytes_;
    } else if constexpr (std::is_same_v<Kind, vector<datum>>) {
        return kind_ == kind::edited ? edited_->items.parts_ : parts_;
    } else if constexpr (std::is_same_v<Kind, object_ptr>) {
        return target_;
    } else if constexpr (std::is_same_v<Kind, weak_ptr>) {
        return observed_;
    } else {
        return array_;
    }
}

std::int64_t datum::number() const noexcept {
    return load_number<std::int64_t>(reinterpret_cast<const std::byte*>(bytes_.data()));
}

std::size_t datum::choice() const noexcept {
    return static_cast<std::size_t>(parts_.back().number());
}

erased_range datum::erased() const noexcept {
    return kind_ == kind::edited ? edited_->erased : erased_range{};
}

template <class Items>
void datum::erase(std::size_t first, std::size_t count) {
    const auto items = [this]() -> Items& { return const_cast<Items&>(get<Items>()); };
    const auto at = [&](std::size_t index) {
        return items().begin() + static_cast<std::ptrdiff_t>(index);
    };
    const auto remove = [&](std::size_t from, std::size_t size) {
        std::move(at(from + size), items().end(), at(from));
        items().resize(items().size() - size);
    };
    // Near the end, it costs little to move the rest down at once.
    constexpr std::size_t few = 16;
    const std::size_t place = erased().place_of(first);
    if (first >= erased().start && items().size() - place <= few * count) {
        remove(place, count);
        return;
    }
    // Move the erased range to `first`, and add the `count` items that follow it there.
    erased_range& range = start_editing();
    const std::size_t end = range.start + range.size;
    if (range.size != 0 && first < range.start) {
        std::move_backward(at(first), at(range.start), at(end));
    } else if (range.size != 0) {
        std::move(at(end), at(first + range.size), at(range.start));
    }
    range = {first, range.size + count};
    for (std::size_t index = range.size - count; index != range.size; ++index) {
        items()[first + index] = {};
    }
    if (range.size > items().size() / 2) {
        remove(first, range.size);
        range = {};
    }
}

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/format/datum.ipp>
#endif
