#pragma once

#include <keel/catalog/name_cache.hpp>

#include <new>

namespace keel::inline KEEL_ABI::detail {

void name_cache::add(const type_identity& owner, std::string_view name,
                     const found_name& found) noexcept {
    if (is_adding_.exchange(true, std::memory_order_acquire)) {
        return;
    }
    void* const memory = find({owner, name}) == nullptr && make_room()
                             ? ::operator new(sizeof(entry) + name.size(), std::nothrow)
                             : nullptr;
    if (memory != nullptr) {
        char* const text = static_cast<char*>(memory) + sizeof(entry);
        name.copy(text, name.size());
        auto* const added = ::new (memory) entry{{newest_}, {owner, {text, name.size()}}, found};
        newest_ = added;
        insert(*table_.load(std::memory_order_relaxed), *added);
        ++size_;
    }
    is_adding_.store(false, std::memory_order_release);
}

void name_cache::clear() noexcept {
    table_.store(nullptr, std::memory_order_relaxed);
    size_ = 0;
    while (block* const first = newest_) {
        newest_ = first->older;
        ::operator delete(first);
    }
}

void name_cache::insert(const table& into, const entry& added) noexcept {
    std::size_t index = into.start_of(added.key);
    while (into.places()[index].load(std::memory_order_relaxed) != nullptr) {
        index = (index + 1) & into.mask;
    }
    into.places()[index].store(&added, std::memory_order_release);
}

bool name_cache::make_room() noexcept {
    const table* const old = table_.load(std::memory_order_relaxed);
    const std::size_t old_count = old != nullptr ? old->mask + 1 : 0;
    if (size_ < old_count / 4) {
        return true;
    }
    const unsigned shift = old != nullptr ? old->shift - 1 : 64 - 6;
    const std::size_t count = std::size_t{1} << (64 - shift);
    void* const memory = ::operator new(sizeof(table) + (count * sizeof(place)), std::nothrow);
    if (memory == nullptr) {
        return false;
    }
    auto* const larger = ::new (memory) table{{newest_}, count - 1, shift};
    newest_ = larger;
    for (std::size_t index = 0; index < count; ++index) {
        ::new (larger->places() + index) place{nullptr};
    }
    for (std::size_t index = 0; index < old_count; ++index) {
        if (const entry* const each = old->places()[index].load(std::memory_order_relaxed)) {
            insert(*larger, *each);
        }
    }
    table_.store(larger, std::memory_order_release);
    return true;
}

} // namespace keel::inline KEEL_ABI::detail
