#pragma once

#include <keel/catalog/found_name.hpp>
#include <keel/core/config.hpp>
#include <keel/core/identity.hpp>
#include <keel/core/spin_lock.hpp>

#include <atomic>
#include <cstddef>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// A hash table of what look-ups by name have found. Any number of threads may search it and add
/// to it, and a search takes no lock. That works because an entry never changes or moves, and
/// because a table that has been outgrown is not freed before `clear`.
///
/// Only names that exist are added, so its size is bounded by the program's descriptions. It holds
/// no pointer to code of the module that added an entry.
class name_cache {
public:
    name_cache() = default;
    name_cache(const name_cache&) = delete;
    name_cache& operator=(const name_cache&) = delete;
    ~name_cache() { clear(); }

    /// What was added for a name within the class or struct `owner`, or null. It is valid until
    /// `clear`. The owner is null for the name of a class, and then in all of this cache's names.
    ///
    /// Any module's identity of a class finds its names. Each module's struct has entries of its
    /// own, because two plugins may have different structs of one name.
    [[nodiscard]] KEEL_NOINLINE KEEL_API const found_name*
    find(const type_identity* owner, std::string_view name) const noexcept;

    /// Adds a name unless it is there already, and gives its entry. `owner` must stay in memory
    /// until `clear`.
    KEEL_NOINLINE KEEL_API const found_name& add(const type_identity* owner, std::string_view name,
                                                 const found_name& found);

    /// The cache's one copy of these bytes. It is aligned for a pointer, and valid until `clear`.
    KEEL_API std::string_view keep(std::string_view text);

    /// Forgets every name. No other thread may use the cache meanwhile.
    KEEL_NOINLINE KEEL_API void clear() noexcept;

private:
    /// The start of each allocation. They form a list.
    struct block {
        block* older = nullptr;
    };

    struct entry;
    struct table;

    /// The entry of a name, or null.
    [[nodiscard]] KEEL_ALWAYS_INLINE const entry* find_entry(const type_identity* owner,
                                                             std::string_view name) const noexcept;

    /// Makes room for one more entry.
    inline void make_room();

    std::atomic<const table*> table_{nullptr};
    /// It guards the members below.
    spin_lock adding_;
    std::size_t size_ = 0;
    block* newest_ = nullptr;
};

/// What a catalog remembers of its look-ups by name.
struct known_names {
    name_cache fields;
    name_cache ports;
    name_cache classes;
    /// The fields of each class, under an empty name.
    name_cache layouts;
    /// The labels of alternatives, and the lists in `layouts`. It is never cleared, because a
    /// cursor may be using them when the catalog changes. The same bytes are kept only once.
    name_cache constants;
    /// How often they have been cleared. An `accessor` keeps an entry for as long as this stays.
    std::size_t revision = 0;

    /// Call it whenever the catalog loses classes.
    void clear() noexcept {
        fields.clear();
        ports.clear();
        classes.clear();
        layouts.clear();
        ++revision;
    }
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/catalog/name_cache.ipp>
#endif
