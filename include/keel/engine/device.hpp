#pragma once

// Releases and restores the resources of a graphics or sound device that can be lost.

#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/engine/intrusive_list.hpp>
#include <keel/engine/label.hpp>
#include <keel/object/object.hpp>
#include <keel/reflect/entries.hpp>

#include <cstddef>
#include <cstdint>

namespace keel::inline KEEL_ABI {

class device;

/// A facet for an object that holds a device's resource, such as a texture, and can create it
/// again.
///
/// When its last handle is released, `on_release` runs before the destructors. C++ gives no such
/// moment for a resource on the stack or in a member, so remove that one from its device first.
class device_resource : public facet<device_resource> {
public:
    /// Whether `on_restore` has succeeded, and `on_release` has not run since.
    [[nodiscard]] bool is_restored() const noexcept { return keel_status_.is_restored; }

    friend constexpr auto describe(tag<device_resource>) { return members(); }

protected:
    /// Creates the resource. After a failure the object should hold nothing.
    virtual result<void> on_restore() = 0;

    /// Frees what `on_restore` created.
    virtual void on_release() = 0;

private:
    friend device;

    /// A copy of the object starts with the default status, because it is on no device.
    struct keel_status : detail::cleanup {
        /// The device that it was last added to, which exists while it `is_restored`.
        device* home = nullptr;
        device_resource* resource = nullptr;
        bool is_restored = false;
        bool is_restoring = false;
        /// Tells a mock from an object that is being destroyed. `keel_owner` is null for both.
        bool was_object = false;

        /// It sets `finish`, so that function is in the same module as the object's own.
        keel_status() noexcept : cleanup{&keel_release_at_end} {}
        keel_status(const keel_status&) noexcept : keel_status() {}
        // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it assigns nothing
        keel_status& operator=(const keel_status&) noexcept { return *this; }
    };

    KEEL_API static void keel_release_at_end(detail::cleanup& status) noexcept;

    list_link keel_link_;
    keel_status keel_status_;
};

/// Lists the resources of one device, and calls their `on_release` and `on_restore`. It does not
/// own them, and belongs to one thread. Those callbacks may make, add, remove and destroy
/// resources, and may call `lose`.
class device {
public:
    device() = default;
    device(const device&) = delete;
    device& operator=(const device&) = delete;

    KEEL_API ~device();

    /// True from `lose` until a `restore` succeeds.
    [[nodiscard]] bool is_lost() const noexcept { return is_lost_; }
    /// How many resources it has, restored or not.
    [[nodiscard]] std::size_t size() const noexcept { return resources_.size(); }

    /// Puts a resource last in the order, and restores it unless the device is lost. If that fails
    /// it stays, for the next `restore` or `add`. A constructor may call this if no class derives
    /// from its own.
    KEEL_API result<void> add(device_resource& resource);

    /// Releases a resource, and forgets it. Releasing its last handle does the same.
    KEEL_API void remove(device_resource& resource);

    /// Releases the resources that are restored, in reverse order. It may be called again.
    KEEL_API void lose();

    /// Restores the other resources, in order. It stops at a failure, since later ones may need
    /// that one, and the error names it. Another call goes on from there.
    KEEL_API result<void> restore();

private:
    friend device_resource;

    static constexpr std::uint64_t never = ~std::uint64_t{0};

    KEEL_API static bool is_being_destroyed(const device_resource& resource) noexcept;
    KEEL_API result<void> run_restore(device_resource& resource);
    KEEL_API void release(device_resource& resource);
    KEEL_API result<void> restore(device_resource& resource);

    intrusive_list<device_resource, &device_resource::keel_link_> resources_;
    bool is_lost_ = false;
    std::uint64_t losses_ = 0;
    /// While `restore` runs, how many losses there had been at its start. Otherwise `never`.
    std::uint64_t restoring_ = never;
    /// How many callbacks are running.
    int callbacks_ = 0;
};

} // namespace keel::inline KEEL_ABI

#if KEEL_INCLUDE_BODIES
#include <keel/engine/device.ipp>
#endif
