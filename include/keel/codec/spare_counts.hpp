#pragma once

#include <keel/codec/object_entry.hpp>
#include <keel/core/config.hpp>
#include <keel/core/counter.hpp>
#include <keel/core/vector.hpp>
#include <keel/object/ref.hpp>
#include <keel/object/weak.hpp>

#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

/// Makes the handles of a load with few atomic operations. Each of those waits for all earlier
/// writes, and for the object to come into the cache.
///
/// When many handles name one object, such as a material or a parent, this adds a batch of counts
/// at once and gives them out one by one. A count is thus too high for a while, but never too low.
class spare_counts {
public:
    /// Batches are taken only while one of these exists. The entries must stay as they are
    /// meanwhile. Its end gives the unused counts back.
    class scope {
    public:
        explicit scope(spare_counts& counts) noexcept : counts_(counts) { counts.is_on_ = true; }
        scope(const scope&) = delete;
        scope& operator=(const scope&) = delete;
        ~scope() { counts_.give_back(); }

    private:
        spare_counts& counts_;
    };

    /// A handle to the entry's object, which may be null. `is_just_made` says that its constructor
    /// has only now returned. If that kept no handle to it, no other thread can reach it.
    object_ptr share(object_entry& entry, bool is_just_made) {
        any_object* const target = entry.target.get();
        if (entry.spare > 1) {
            --entry.spare;
        } else if (target != nullptr && is_just_made && keel_state(*target).has_one_handle()) {
            keel_state(*target).count.retain_unshared();
        } else if (target != nullptr) {
            retain(entry);
        }
        return object_ptr::adopt(target);
    }

    /// A weak handle to an entry's object.
    weak_ptr observe(any_object& target) {
        if (&target != observed_ || weak_spare_ == 0) {
            return observe_again(target);
        }
        --weak_spare_;
        return weak_ptr::adopt(block_);
    }

private:
    static constexpr std::uint8_t batch = 255;

    /// Adds one count for the caller, and a batch if the object has many owners.
    KEEL_NOINLINE KEEL_API void retain(object_entry& entry);

    /// Takes a batch if the last weak handle was to the same object.
    KEEL_NOINLINE KEEL_API weak_ptr observe_again(any_object& target);

    KEEL_NOINLINE KEEL_API void give_back() noexcept;
    inline void give_back_weak() noexcept;

    /// The entries that have had a batch.
    vector<object_entry*> stocked_;
    /// The object of the last weak handle, its side block, and the counts in store for that.
    const any_object* observed_ = nullptr;
    side_block* block_ = nullptr;
    std::uint32_t weak_spare_ = 0;
    bool is_on_ = false;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/codec/spare_counts.ipp>
#endif
