#pragma once

// The hash tables of keel's internal code. Each type of std::unordered_map would cost a header-only
// file about 50 ms to compile, and allocates for each entry. So a table of anything else is a
// `number_table` or a `name_table`, with indices into a `vector` as its values.

#include <keel/core/config.hpp>
#include <keel/core/exchange.hpp>
#include <keel/core/hash.hpp>
#include <keel/core/vector.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// A hash table from keys to numbers, with open addressing. It has the part of std::unordered_map
/// that keel's own code uses, with the same names and meanings, but adding or erasing a key may
/// move the other entries.
template <class Key, class Number>
class hash_table {
public:
    /// A key and its number.
    struct entry {
        Key first = {};
        Number second = 0;
    };

    /// The entry of a key, and whether it is new.
    struct insertion {
        entry* first;
        bool second;
    };

    hash_table() = default;
    hash_table(const hash_table&) = default;
    hash_table(hash_table&& other) noexcept { swap(other); }
    ~hash_table() = default;

    hash_table& operator=(hash_table other) noexcept {
        swap(other);
        return *this;
    }

    [[nodiscard]] bool empty() const noexcept { return used_ == 0; }
    [[nodiscard]] std::size_t size() const noexcept { return used_; }

    /// The key's entry, or `end()`.
    [[nodiscard]] KEEL_NOINLINE const entry* find(Key key) const noexcept {
        if (empty()) {
            return end();
        }
        const place& found = places_[index_of(key, hash_of(key))];
        return found.hash != 0 ? &found : end();
    }

    [[nodiscard]] entry* find(Key key) noexcept {
        return const_cast<entry*>(static_cast<const hash_table&>(*this).find(key));
    }

    [[nodiscard]] static const entry* end() noexcept { return nullptr; }
    [[nodiscard]] bool contains(Key key) const noexcept { return find(key) != end(); }

    /// Adds the entry, unless its key has one already.
    KEEL_NOINLINE insertion insert(entry added) {
        if (used_ >= room_in(places_.size())) {
            reserve(used_ + 1);
        }
        const std::size_t hash = hash_of(added.first);
        place& found = places_[index_of(added.first, hash)];
        const bool is_new = found.hash == 0;
        if (is_new) {
            found = {added, hash};
            ++used_;
        }
        return {&found, is_new};
    }

    Number& operator[](Key key) { return insert({key, 0}).first->second; }

    /// Erases the key if it is there, and returns whether it was.
    KEEL_NOINLINE bool erase(Key key) noexcept {
        std::size_t gap = empty() ? 0 : index_of(key, hash_of(key));
        if (empty() || places_[gap].hash == 0) {
            return false;
        }
        // A search stops at a free place, so each entry whose search passes the gap moves into it.
        const std::size_t mask = places_.size() - 1;
        for (std::size_t next = (gap + 1) & mask; places_[next].hash != 0;
             next = (next + 1) & mask) {
            if (((next - places_[next].hash) & mask) >= ((next - gap) & mask)) {
                places_[gap] = places_[next];
                gap = next;
            }
        }
        places_[gap].hash = 0;
        --used_;
        return true;
    }

    /// Calls `visit` with each entry, in no useful order. It must not add or erase a key.
    template <class Visit>
    void for_each(Visit visit) const {
        for (const place& each : places_) {
            if (each.hash != 0) {
                visit(static_cast<const entry&>(each));
            }
        }
    }

    /// Makes room for `count` keys in all.
    KEEL_NOINLINE void reserve(std::size_t count) {
        if (count <= room_in(places_.size())) {
            return;
        }
        std::size_t size = 8;
        while (room_in(size) < count) {
            size *= 2;
        }
        vector<place> other(size);
        places_.swap(other); // `other` now has the old entries
        for (const place& each : other) {
            if (each.hash != 0) {
                places_[index_of(each.first, each.hash)] = each;
            }
        }
    }

    void clear() noexcept {
        places_.clear();
        used_ = 0;
    }

    void swap(hash_table& other) noexcept {
        places_.swap(other.places_);
        detail::swap_values(used_, other.used_);
    }

private:
    /// It is free if its hash is zero.
    struct place : entry {
        std::size_t hash = 0;
    };

    static constexpr std::size_t top_bit = ~(~std::size_t{0} / 2);

    /// Never zero.
    static std::size_t hash_of(std::string_view name) noexcept {
        return std::hash<std::string_view>{}(name) | top_bit;
    }

    static std::size_t hash_of(std::uint64_t number) noexcept {
        return static_cast<std::size_t>(mix_bits(number)) | top_bit;
    }

    /// Where the key is, or would go.
    [[nodiscard]] std::size_t index_of(Key key, std::size_t hash) const noexcept {
        const std::size_t mask = places_.size() - 1;
        std::size_t index = hash & mask;
        while (places_[index].hash != 0 &&
               (places_[index].hash != hash || places_[index].first != key)) {
            index = (index + 1) & mask;
        }
        return index;
    }

    /// How many keys fit in a table of `size` places before searches become slow.
    static constexpr std::size_t room_in(std::size_t size) noexcept { return size / 4 * 3; }

    /// Their number is a power of two.
    vector<place> places_;
    std::size_t used_ = 0;
};

/// A table of names, whose text must outlive it.
using name_table = hash_table<std::string_view, std::size_t>;

/// A table from numbers to numbers.
using number_table = hash_table<std::uint64_t, std::uint64_t>;

/// An address as a key of a `number_table`.
inline std::uint64_t key_of_address(const void* address) noexcept {
    return reinterpret_cast<std::uintptr_t>(address);
}

} // namespace keel::inline KEEL_ABI::detail
