#pragma once

#include <keel/core/config.hpp>
#include <keel/core/counter.hpp>
#include <keel/object/any_object.hpp>
#include <keel/object/side_block.hpp>
#include <keel/object/teardown.hpp>

#include <atomic>

// An object's count and its side block.

namespace keel::inline KEEL_ABI {
namespace detail {

/// Null if the object has none.
inline side_block* existing_side_block(const any_object& target) noexcept {
    return object_state::side_block_in(keel_state(target).extra.load(std::memory_order_acquire));
}

/// The object's side block, made if need be. Null once its destruction has begun.
inline side_block* side_block_of(any_object& target) {
    object_state& state = keel_state(target);
    if (state.count.is_ending()) {
        return nullptr;
    }
    side_block* const block = existing_side_block(target);
    return block != nullptr ? block : &state.add_side_block(target);
}

/// For code that leaves something of its own with an object, such as a class with a vtable. It
/// keeps that code's module loaded until the object is gone. The module of the object's class needs
/// no pin.
inline void keep_code_for(any_object& target, code_module& code) {
    if (code.may_unload() && &code != &keel_home_of(*keel_state(target).type)) [[unlikely]] {
        if (side_block* const block = side_block_of(target)) {
            block->pins.pin(code);
        }
    }
}

} // namespace detail

// `counted_ptr` finds these two by argument lookup.

inline void keel_retain(any_object& target) noexcept {
    keel_state(target).count.retain();
}

inline void keel_release(any_object& target) noexcept {
    if (keel_state(target).release()) {
        detail::teardown::destroy(target);
    }
}

} // namespace keel::inline KEEL_ABI
