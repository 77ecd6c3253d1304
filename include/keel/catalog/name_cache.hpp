#pragma once

#include <keel/catalog/found_name.hpp>
#include <keel/core/config.hpp>
#include <keel/core/identity.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// A name within one class or struct, in a form that is quick to hash and to compare.
class name_key {
public:
    name_key(const type_identity& owner, std::string_view name) noexcept
        : owner_(&owner), name_(name) {
        const char* const first = name.data();
        const std::size_t size = name.size();
        std::uint64_t mixed = owner.id + size;
        if (size >= 8) {
            head_ = word_at<std::uint64_t>(first);
            tail_ = word_at<std::uint64_t>(first + size - 8);
            for (std::size_t at = 8; at + 8 < size; at += 8) {
                mixed = (mixed ^ (mixed >> 32U) ^ word_at<std::uint64_t>(first + at)) * spread;
            }
        } else if (size >= 4) {
            head_ = word_at<std::uint32_t>(first);
            tail_ = word_at<std::uint32_t>(first + size - 4);
        } else if (size != 0) {
            head_ = word_at<std::uint8_t>(first) | (word_at<std::uint8_t>(first + size - 1) << 8U);
            tail_ = word_at<std::uint8_t>(first + (size / 2));
        }
        hash_ = (((mixed ^ head_) * spread) ^ tail_) * spread;
    }

    /// Only its top bits are well mixed.
    [[nodiscard]] std::uint64_t hash() const noexcept { return hash_; }

    [[nodiscard]] bool operator==(const name_key& other) const noexcept {
        return head_ == other.head_ && tail_ == other.tail_ && name_.size() == other.name_.size() &&
               *owner_ == *other.owner_ && (name_.size() <= 16 || name_ == other.name_);
    }

private:
    friend class name_cache;

    /// 2^64 divided by the golden ratio.
    static constexpr std::uint64_t spread = 0x9E3779B97F4A7C15U;

    template <class Word>
    static std::uint64_t word_at(const char* place) noexcept {
        Word word = 0;
        std::memcpy(&word, place, sizeof(word));
        return word;
    }

    const type_identity* owner_;
    std::string_view name_;
    /// The first and the last bytes. Together they hold all of a name of up to 16 bytes.
    std::uint64_t head_ = 0;
    std::uint64_t tail_ = 0;
    std::uint64_t hash_;
};

/// A hash table of what look-ups by name have found. Any number of threads may search it and add
/// to it, and none of them waits. That works because an entry never changes or moves, and because a
/// table that has been outgrown is not freed before `clear`.
///
/// Only names that exist are added, so its size is bounded by the program's descriptions. It holds
/// no pointer to code of the module that added an entry.
class name_cache {
public:
    name_cache() = default;
    name_cache(const name_cache&) = delete;
    name_cache& operator=(const name_cache&) = delete;
    ~name_cache() { clear(); }

    /// What was added for this name, or null. It is valid until `clear`.
    [[nodiscard]] const found_name* find(const name_key& key) const noexcept {
        const table* const current = table_.load(std::memory_order_acquire);
        if (current == nullptr) [[unlikely]] {
            return nullptr;
        }
        for (std::size_t index = current->start_of(key);; index = (index + 1) & current->mask) {
            const entry* const each = current->places()[index].load(std::memory_order_acquire);
            if (each == nullptr) {
                return nullptr;
            }
            if (key == each->key) [[likely]] {
                return &each->found;
            }
        }
    }

    /// Adds a name. It does nothing if another thread is adding one, or if there is no memory.
    /// `owner` must stay in memory until `clear`.
    KEEL_NOINLINE KEEL_API void add(const type_identity& owner, std::string_view name,
                                    const found_name& found) noexcept;

    /// Forgets every name. No other thread may use the cache meanwhile.
    KEEL_NOINLINE KEEL_API void clear() noexcept;

private:
    /// The start of each allocation. They form a list.
    struct block {
        block* older = nullptr;
    };

    /// The name's text follows it.
    struct entry : block {
        name_key key;
        found_name found;
    };

    using place = std::atomic<const entry*>;

    /// Its places follow it. Their number is a power of two, and at most a quarter are in use.
    struct table : block {
        std::size_t mask;
        unsigned shift;

        [[nodiscard]] place* places() const noexcept {
            return reinterpret_cast<place*>(const_cast<table*>(this) + 1);
        }

        [[nodiscard]] std::size_t start_of(const name_key& key) const noexcept {
            return static_cast<std::size_t>(key.hash() >> shift);
        }
    };

    inline static void insert(const table& into, const entry& added) noexcept;

    /// Makes room for one more entry. False if there is no memory.
    inline bool make_room() noexcept;

    std::atomic<const table*> table_{nullptr};
    /// It guards the members below.
    std::atomic<bool> is_adding_{false};
    std::size_t size_ = 0;
    block* newest_ = nullptr;
};

/// What a catalog remembers of its look-ups by name.
struct known_names {
    name_cache fields;
    name_cache ports;
    name_cache classes;
    /// How often they have been cleared. An `accessor` keeps an entry for as long as this stays.
    std::size_t revision = 0;

    /// Call it whenever the catalog loses classes.
    void clear() noexcept {
        fields.clear();
        ports.clear();
        classes.clear();
        ++revision;
    }
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/catalog/name_cache.ipp>
#endif
