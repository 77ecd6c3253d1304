#pragma once

#include <keel/core/config.hpp>
#include <keel/object/allocator.hpp>
#include <keel/object/ancestry.hpp>
#include <keel/object/ref.hpp>
#include <keel/object/slabs.hpp>

#include <atomic>
#include <cstddef>
#include <new>
#include <utility>

namespace keel::inline KEEL_ABI {
namespace detail {

template <class T>
constexpr bool require_makeable() noexcept {
    static_assert(require_declared<std::remove_cv_t<T>>());
    static_assert(!facet_class<T>, "keel: a facet cannot be made alone; make a class that has it");
    static_assert(
        !requires { T::operator new(sizeof(T)); } &&
            !requires(void* memory) { T::operator delete(memory); },
        "keel: an object class cannot have its own operator new or delete; use "
        "keel::set_object_allocator");
    return true;
}

/// Told of each new object, while a `leak_tracker` lives. Relaxed: it takes a lock of its own.
inline constinit std::atomic<void (*)(any_object&) noexcept> object_observer{nullptr};

/// The memory for one object, which goes back if the constructor throws.
class object_memory {
public:
    /// It comes from `bulk` or from a gap in a slab, if the user has not chosen an allocator.
    object_memory(std::size_t size, std::size_t alignment, slabs* bulk = nullptr)
        : size_(size), alignment_(alignment > default_alignment ? alignment : default_alignment),
          run_(allocate_slab_object(bulk, size, alignment)),
          address_(run_.size != 0 ? run_.begin + run_.size - in_whole_grains(size)
                                  : allocate_object(size, alignment_)) {}

    object_memory(const object_memory&) = delete;
    object_memory& operator=(const object_memory&) = delete;

    ~object_memory() {
        if (address_ == nullptr) {
            return;
        }
        if (run_.size != 0) {
            free_slab_object(run_);
        } else {
            free_object(address_, size_, alignment_);
        }
    }

    [[nodiscard]] void* address() const noexcept { return address_; }

    /// Hands the memory over to the object that now lives in it, and gives its first count.
    object_ptr keep(const any_object* made) noexcept {
        address_ = nullptr;
        if (run_.size != 0) {
            keel_state(*made).in_slab = slab_extent::of(run_, made);
        }
        if (const auto observe = object_observer.load(std::memory_order_relaxed)) [[unlikely]] {
            observe(const_cast<any_object&>(*made));
        }
        return object_ptr::adopt(const_cast<any_object*>(made));
    }

private:
    std::size_t size_;
    std::size_t alignment_;
    /// Empty unless it is in a slab.
    slab_run run_;
    void* address_;
};

} // namespace detail

/// Creates an object and gives its first handle.
template <class T, class... Arguments>
[[nodiscard]] ref<T> make(Arguments&&... arguments) {
    static_assert(detail::require_makeable<T>());
    detail::object_memory memory{sizeof(T), alignof(T)};
    return detail::handles::wrap<ref<T>>(
        memory.keep(::new (memory.address()) T(std::forward<Arguments>(arguments)...)));
}

} // namespace keel::inline KEEL_ABI
