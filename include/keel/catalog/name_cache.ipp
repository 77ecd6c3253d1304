#pragma once

#include <keel/catalog/name_cache.hpp>

#include <keel/core/hash.hpp>
#include <keel/core/text_words.hpp>

#include <bit>
#include <cstdint>
#include <new>

namespace keel::inline KEEL_ABI::detail {

/// Hashes a name whose `last_word` is `ending`. It takes a third of the steps of `hash_text`,
/// because only its top bits are used, and no file can choose the names.
inline std::uint64_t hash_member_name(const type_identity* owner, std::string_view name,
                                      text_word ending) noexcept {
    std::uint64_t mixed = (owner != nullptr ? owner->id : 0) + name.size();
    for (std::size_t start = 0; start + word_size < name.size(); start += word_size) {
        mixed = std::rotl((mixed ^ load_word(name.data() + start)) * golden_ratio, 32);
    }
    mixed ^= ending;
    return (mixed ^ (mixed >> 29U)) * golden_ratio;
}

/// One name. Its text follows it in memory.
struct name_cache::entry : block {
    const type_identity* owner;
    std::size_t size;
    text_word ending;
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

const name_cache::entry* name_cache::find_entry(const type_identity* owner,
                                                std::string_view name) const noexcept {
    const table* const current = table_.load(std::memory_order_acquire);
    if (current == nullptr) [[unlikely]] {
        return nullptr;
    }
    const text_word ending = last_word(name);
    auto index = static_cast<std::size_t>(hash_member_name(owner, name, ending) >> current->shift);
    while (const entry* const each = current->places()[index].load(std::memory_order_acquire)) {
        if (each->ending == ending && each->size == name.size() &&
            (each->owner == owner || (each->found.info != nullptr && *each->owner == *owner)) &&
            start_alike(name, {each->text(), name.size()})) [[likely]] {
            return each;
        }
        index = (index + 1) & current->mask;
    }
    return nullptr;
}

const found_name* name_cache::find(const type_identity* owner,
                                   std::string_view name) const noexcept {
    const entry* const known = find_entry(owner, name);
    return known != nullptr ? &known->found : nullptr;
}

std::string_view name_cache::keep(std::string_view text) {
    if (find(nullptr, text) == nullptr) {
        add(nullptr, text, {});
    }
    return {find_entry(nullptr, text)->text(), text.size()};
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
    const text_word ending = last_word(name);
    auto* const added = ::new (memory)
        entry{{newest_}, owner, name.size(), ending, hash_member_name(owner, name, ending), found};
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
    using bucket = table::place;
    const table* const old = table_.load(std::memory_order_relaxed);
    const std::size_t old_count = old != nullptr ? old->mask + 1 : 0;
    if (size_ < old_count / 4) {
        return;
    }
    const unsigned shift = old != nullptr ? old->shift - 1 : 64 - 6;
    const std::size_t count = std::size_t{1} << (64 - shift);
    void* const memory = ::operator new(sizeof(table) + (count * sizeof(bucket)));
    auto* const larger = ::new (memory) table{{newest_}, count - 1, shift};
    newest_ = larger;
    for (std::size_t index = 0; index < count; ++index) {
        ::new (larger->places() + index) bucket{nullptr};
    }
    for (std::size_t index = 0; index < old_count; ++index) {
        if (const entry* const each = old->places()[index].load(std::memory_order_relaxed)) {
            larger->insert(*each);
        }
    }
    table_.store(larger, std::memory_order_release);
}

} // namespace keel::inline KEEL_ABI::detail
