#pragma once

#include <keel/core/config.hpp>
#include <keel/core/exchange.hpp>
#include <keel/object/any_object.hpp>
#include <keel/object/lifetime.hpp>
#include <keel/object/weak.hpp>

#include <atomic>

namespace keel::inline KEEL_ABI {

/// Holds an object for code that cannot know how it was created, such as a script binding. It owns
/// an object that `make` created, as a `ref` does. Any other object, such as one on the stack, may
/// still be destroyed, and the lease then expires as a `weak` does.
class lease {
public:
    /// It has expired from the start if the object's destruction has begun.
    explicit lease(any_object& target) : target_(&target), block_(detail::observe(&target)) {
        if (!expired()) {
            keel_retain(target);
            block_.get()->leases.fetch_add(1, std::memory_order_relaxed);
        }
    }

    lease(const lease&) = delete;
    lease& operator=(const lease&) = delete;
    ~lease() { reset(); }

    /// Whether the object has been destroyed, or `reset` has been called.
    [[nodiscard]] bool expired() const noexcept {
        return block_.get() == nullptr || block_.get()->expired();
    }

    /// The object's address. Once the lease has expired, it may only be compared.
    [[nodiscard]] any_object* get() const noexcept { return target_; }
    /// The object. The lease must not have expired, and that is not checked.
    any_object& operator*() const noexcept { return *target_; }

    /// How many owners the object has, with this one, or zero once it has expired.
    [[nodiscard]] long use_count() const noexcept {
        return expired() ? 0 : static_cast<long>(keel_state(*target_).count.owners());
    }

    /// Releases the object. The last owner destroys it.
    void reset() noexcept {
        if (!expired()) {
            detail::exchange(block_, {}).get()->leases.fetch_sub(1, std::memory_order_relaxed);
            keel_release(*target_);
        }
    }

private:
    any_object* target_;
    detail::weak_ptr block_;
};

} // namespace keel::inline KEEL_ABI
