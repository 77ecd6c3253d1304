#pragma once

#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>

#include <cstddef>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// A hash table from names to numbers, with open addressing. It has the part of
/// `std::unordered_map<std::string_view, std::size_t>` that keel's own code uses, with the same
/// names and meanings, but adding a name may move the entries. The names' text must outlive it.
class name_table {
public:
    /// A name and its number.
    struct entry {
        std::string_view first;
        std::size_t second = 0;
    };

    /// The entry of a name, and whether it is new.
    struct insertion {
        entry* first;
        bool second;
    };

    [[nodiscard]] bool empty() const noexcept { return used_ == 0; }

    /// The name's entry, or `end()`.
    [[nodiscard]] KEEL_API const entry* find(std::string_view name) const noexcept;
    [[nodiscard]] static const entry* end() noexcept { return nullptr; }
    [[nodiscard]] bool contains(std::string_view name) const noexcept {
        return find(name) != end();
    }

    /// Adds the entry, unless its name has one already.
    KEEL_NOINLINE KEEL_API insertion insert(const entry& added);
    std::size_t& operator[](std::string_view name) { return insert({name, 0}).first->second; }

    /// Makes room for `count` names in all.
    KEEL_NOINLINE KEEL_API void reserve(std::size_t count);

    void clear() noexcept {
        places_.clear();
        used_ = 0;
    }

    KEEL_API void swap(name_table& other) noexcept;

private:
    /// It is free if its hash is zero.
    struct place : entry {
        std::size_t hash = 0;
    };

    /// Never zero.
    inline static std::size_t hash_of(std::string_view name) noexcept;

    /// Where the name is, or would go.
    [[nodiscard]] inline std::size_t index_of(std::string_view name,
                                              std::size_t hash) const noexcept;

    /// How many names fit in a table of `size` places before searches become slow.
    static constexpr std::size_t room_in(std::size_t size) noexcept { return size / 4 * 3; }

    /// Their number is a power of two.
    vector<place> places_;
    std::size_t used_ = 0;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/core/name_table.ipp>
#endif
