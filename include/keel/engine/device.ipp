#pragma once

#include <keel/engine/device.hpp>

#include <keel/core/assertion.hpp>
#include <keel/core/exchange.hpp>
#include <keel/object/lifetime.hpp>
#include <keel/object/ref.hpp>

#include <string>

namespace keel::inline KEEL_ABI {
namespace detail {

/// Counts a resource's callback while it runs.
struct device_callback {
    explicit device_callback(int& running) noexcept : count(++running) {}
    ~device_callback() { --count; }

    int& count;
};

/// A handle that stops a resource's own callback from destroying it. Empty for a mock.
inline ref<any_object> keep_alive(const device_resource& resource) noexcept {
    return const_cast<any_object*>(resource.keel_owner());
}

KEEL_COLD inline error device_lost_again() {
    return make_error(errc::cannot_create, {"the device was lost again"});
}

} // namespace detail

void device_resource::keel_release_at_end(detail::cleanup& status) noexcept {
    if (const auto& ending = static_cast<keel_status&>(status); ending.is_restored) {
        ending.home->release(*ending.resource);
    }
}

device::~device() {
    detail::expects(callbacks_ == 0, "keel: a resource's own step destroyed its device; destroy "
                                     "it after lose or restore has returned");
    lose();
}

result<void> device::add(device_resource& resource) {
    const ref<any_object> held = detail::keep_alive(resource);
    if (!resources_.contains(resource)) {
        release(resource); // from another device
        resources_.push_back(resource);
        device_resource::keel_status& status = resource.keel_status_;
        status.home = this;
        status.resource = &resource;
        status.was_object = held != nullptr;
        if (detail::side_block* const side = held ? detail::side_block_of(*held) : nullptr) {
            side->before_end = &status;
        }
    }
    return is_lost_ && restoring_ != losses_ ? result<void>{} : restore(resource);
}

void device::remove(device_resource& resource) {
    if (resources_.contains(resource)) {
        resources_.remove(resource);
        release(resource);
    }
}

void device::lose() {
    is_lost_ = true;
    ++losses_;
    const detail::device_callback inside{callbacks_};
    for (device_resource& each : resources_.walk_back()) {
        release(each);
    }
}

result<void> device::restore() {
    if (callbacks_ != 0 || restoring_ != never) {
        return error{errc::cannot_create, "a resource's own step cannot restore the device"};
    }
    struct scope {
        std::uint64_t& restoring;
        ~scope() { restoring = never; }
    } const inside{restoring_};
    restoring_ = losses_;
    for (device_resource& each : resources_.walk()) {
        if (result<void> restored = restore(each); !restored) {
            return restored;
        }
        if (restoring_ != losses_) {
            return detail::device_lost_again(); // by the destructor of the last resource
        }
    }
    is_lost_ = false;
    return {};
}

bool device::is_being_destroyed(const device_resource& resource) noexcept {
    const any_object* const owner = resource.keel_owner();
    return owner != nullptr ? keel_state(*owner).count.is_ending()
                            : resource.keel_status_.was_object;
}

result<void> device::run_restore(device_resource& resource) {
    struct scope {
        bool& is_restoring;
        ~scope() { is_restoring = false; }
    } const marked{resource.keel_status_.is_restoring};
    resource.keel_status_.is_restoring = true;
    const detail::device_callback inside{callbacks_};
    return resource.on_restore();
}

void device::release(device_resource& resource) {
    const ref<any_object> held = detail::keep_alive(resource);
    // An object that has lost its last handle is still whole for as long as it is restored.
    if ((held || !resource.keel_status_.was_object) &&
        detail::exchange(resource.keel_status_.is_restored, false)) {
        const detail::device_callback inside{callbacks_};
        resource.on_release();
    }
}

result<void> device::restore(device_resource& resource) {
    const ref<any_object> held = detail::keep_alive(resource);
    if (is_being_destroyed(resource) || resource.is_restored() ||
        resource.keel_status_.is_restoring) {
        return {};
    }
    const std::uint64_t losses = losses_;
    const result<void> restored = run_restore(resource);
    resource.keel_status_.is_restored = restored.has_value();
    if (losses != losses_ || !resources_.contains(resource)) {
        release(resource);
    }
    if (restored && losses == losses_) {
        return {};
    }
    const error cause = restored ? detail::device_lost_again() : restored.error();
    const std::string name =
        held ? detail::labelled(type_of(*held).name(), get_label(*held)) : "a resource";
    return detail::make_error(cause.code(), {"cannot restore ", name, ": ", cause.message()});
}

} // namespace keel::inline KEEL_ABI
