#pragma once

#include <keel/codec/input.hpp>
#include <keel/core/config.hpp>
#include <keel/object/ref.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// Holds the objects that a constructor put in a container, while a load fills the container again.
/// Each handle of the file is read over one of them, so that the load can reuse that object.
class spare_children {
public:
    spare_children() = default;
    spare_children(const spare_children&) = delete;
    spare_children& operator=(const spare_children&) = delete;

    ~spare_children() {
        if (!empty()) [[unlikely]] {
            release();
        }
    }

    [[nodiscard]] bool empty() const noexcept { return state_ == nullptr; }

    /// Moves the object out of `handle`.
    KEEL_NOINLINE KEEL_API void add(object_ptr& handle);

    /// Sets `handle` to the spare for the next handle in the input, which is element `index` of
    /// `count`. If the container has kept its size, that is the object that was in the same place.
    /// Otherwise it is the next one of the right class. With no spares, it does nothing.
    void give(object_ptr& handle, const codec_input& in, std::size_t index, std::size_t count) {
        if (!empty()) [[unlikely]] {
            take(handle, in, index, count);
        }
    }

private:
    struct state;

    KEEL_NOINLINE KEEL_API void take(object_ptr& handle, const codec_input& in, std::size_t index,
                                     std::size_t count);
    KEEL_NOINLINE KEEL_API void release() noexcept;

    /// Owned. Most containers have no spares, and leave it null.
    state* state_ = nullptr;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/codec/spare_children.ipp>
#endif
