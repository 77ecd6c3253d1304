#pragma once

#include <keel/catalog/name_cache.hpp>

#include <bit>
#include <cstdint>
#include <cstring>
#include <new>

namespace keel::inline KEEL_ABI::detail {

/// Reads a name by words, which is quicker than by letters for both hashing and comparing.
class name_words {
public:
    /// 2^64 divided by the golden ratio.
    static constexpr std::uint64_t spread = 0x9E3779B97F4A7C15U;

    template <class Word = std::uint64_t>
    static std::uint64_t at(const char* place) noexcept {
        Word word = 0;
        std::memcpy(&word, place, sizeof(word));
        return word;
    }

    /// The last eight bytes. For a shorter name, a word that differs for each name of that size.
    static std::uint64_t last(const char* text, std::size_t size) noexcept {
        if (size >= 8) {
            return at(text + size - 8);
        }
        if (size >= 4) {
            return at<std::uint32_t>(text) | (at<std::uint32_t>(text + size - 4) << 32U);
        }
        return size == 0 ? 0
                         : at<std::uint8_t>(text) | (at<std::uint8_t>(text + (size / 2)) << 8U) |
                               (at<std::uint8_t>(text + size - 1) << 16U);
    }

    /// Only the top bits are well mixed.
    static std::uint64_t hash(const type_identity* owner, std::string_view name,
                              std::uint64_t last_word) noexcept {
        std::uint64_t mixed = (owner != nullptr ? owner->id : 0) + name.size();
        for (std::size_t start = 0; start + 8 < name.size(); start += 8) {
            mixed = std::rotl((mixed ^ at(name.data() + start)) * spread, 32);
        }
        mixed ^= last_word;
        return (mixed ^ (mixed >> 29U)) * spread;
    }

    /// Compares all but the last words of two names of one size.
    static bool start_alike(std::string_view name, const char* other) noexcept {
        for (std::size_t start = 0; start + 8 < name.size(); start += 8) {
            if (at(name.data() + start) != at(other + start)) {
                return false;
            }
        }
        return true;
    }
};

/// One name. Its text follows it in memory.
struct name_cache::entry : block {
    const type_identity* owner;
    std::size_t size;
    std::uint64_t last_word;
    std::uint64_t hash;
    found_name found;

    [[nodiscard]] const char* text() const noexcept {
        return reinterpret_cast<const char*>(this + 1);
    }
};

/// Its places follow it in memory. Their number is a power of two, and at most a quarter are in
/// use.
struct name_cache::table : block {
    using place = std::atomic<const entry*>;

    std::size_t mask;
    unsigned shift;

    [[nodiscard]] place* places() const noexcept {
        return reinterpret_cast<place*>(const_cast<table*>(this) + 1);
    }

    void insert(const entry& added) const noexcept {
        auto index = static_cast<std::size_t>(added.hash >> shift);
        while (places()[index].load(std::memory_order_relaxed) != nullptr) {
            index = (index + 1) & mask;
        }
        places()[index].store(&added, std::memory_order_release);
    }
};

const found_name* name_cache::find(const type_identity* owner,
                                   std::string_view name) const noexcept {
    const table* const current = table_.load(std::memory_order_acquire);
    if (current == nullptr) [[unlikely]] {
        return nullptr;
    }
    const std::uint64_t last_word = name_words::last(name.data(), name.size());
    auto index =
        static_cast<std::size_t>(name_words::hash(owner, name, last_word) >> current->shift);
    while (const entry* const each = current->places()[index].load(std::memory_order_acquire)) {
        if (each->last_word == last_word && each->size == name.size() &&
            (each->owner == owner || (each->found.info != nullptr && *each->owner == *owner)) &&
            name_words::start_alike(name, each->text())) [[likely]] {
            return &each->found;
        }
        index = (index + 1) & current->mask;
    }
    return nullptr;
}

const found_name& name_cache::add(const type_identity* owner, std::string_view name,
                                  const found_name& found) {
    const spin_lock::guard locked{adding_};
    if (const found_name* const earlier = find(owner, name)) {
        return *earlier;
    }
    make_room();
    void* const memory = ::operator new(sizeof(entry) + name.size());
    name.copy(static_cast<char*>(memory) + sizeof(entry), name.size());
    const std::uint64_t last_word = name_words::last(name.data(), name.size());
    auto* const added = ::new (memory) entry{
        {newest_}, owner, name.size(), last_word, name_words::hash(owner, name, last_word), found};
    newest_ = added;
    table_.load(std::memory_order_relaxed)->insert(*added);
    ++size_;
    return added->found;
}

void name_cache::clear() noexcept {
    table_.store(nullptr, std::memory_order_relaxed);
    size_ = 0;
    while (block* const first = newest_) {
        newest_ = first->older;
        ::operator delete(first);
    }
}

void name_cache::make_room() {
    using place = table::place;
    const table* const old = table_.load(std::memory_order_relaxed);
    const std::size_t old_count = old != nullptr ? old->mask + 1 : 0;
    if (size_ < old_count / 4) {
        return;
    }
    const unsigned shift = old != nullptr ? old->shift - 1 : 64 - 6;
    const std::size_t count = std::size_t{1} << (64 - shift);
    void* const memory = ::operator new(sizeof(table) + (count * sizeof(place)));
    auto* const larger = ::new (memory) table{{newest_}, count - 1, shift};
    newest_ = larger;
    for (std::size_t index = 0; index < count; ++index) {
        ::new (larger->places() + index) place{nullptr};
    }
    for (std::size_t index = 0; index < old_count; ++index) {
        if (const entry* const each = old->places()[index].load(std::memory_order_relaxed)) {
            larger->insert(*each);
        }
    }
    table_.store(larger, std::memory_order_release);
}

} // namespace keel::inline KEEL_ABI::detail
