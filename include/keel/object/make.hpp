#pragma once

#include <keel/core/assertion.hpp>
#include <keel/core/config.hpp>
#include <keel/core/memory.hpp>
#include <keel/core/runtime.hpp>
#include <keel/object/ancestry.hpp>
#include <keel/object/heap.hpp>
#include <keel/object/ref.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <new>
#include <utility>

namespace keel::inline KEEL_ABI {
namespace detail {

class slabs;

/// True, or the compile error for a class that `make` cannot create.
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

/// A `leak_tracker`, as the runtime lists it.
struct tracker_service : service {
    /// It is called for each new object, under the runtime's lock.
    void (*observe)(tracker_service& self, any_object& made) noexcept = nullptr;
};

/// The memory for one object, and where it came from. It is two words, so that calls pass it in
/// registers: copying smaller fields through the stack stalls the processor.
struct allocation {
    static constexpr std::uintptr_t needs_finish = 1;
    static constexpr std::uintptr_t is_in_slab = 2;
    static constexpr unsigned flag_bits = 2;

    void* address = nullptr;
    /// Its low bits are those two flags. In a slab, the rest is the number of bytes of padding
    /// before the object. Otherwise it is the address of the program's allocator, or null.
    std::uintptr_t origin = 0;

    [[nodiscard]] bool has(std::uintptr_t flag) const noexcept { return (origin & flag) != 0; }
    [[nodiscard]] std::size_t slab_padding() const noexcept { return origin >> flag_bits; }
    [[nodiscard]] KEEL_API memory_source source() const noexcept;
};

/// Set once `make` has seen that this module's own heap frees a T. It then need not ask each new T.
template <class T>
KEEL_PER_MODULE inline constinit std::atomic<bool> is_freed_here{false};

/// Owns the memory for one object until its constructor has returned. Its slow paths are given
/// copies of its fields, so that the compiler can keep those in registers.
class object_memory {
public:
    /// Unless the program has set an allocator, the memory may come from `bulk` or from free space
    /// in a slab.
    object_memory(std::size_t size, std::size_t alignment, slabs* bulk = nullptr)
        : size_(size), alignment_(alignment) {
#if !defined(KEEL_SHARED)
        if (bulk == nullptr && runtime::local().makes_plainly()) [[likely]] {
            object_heap& heap = object_heap::local();
            if (heap.allocator().allocate == nullptr) [[likely]] {
                memory_.address = allocate_memory(size, alignment);
            } else {
                memory_ = allocate_from(heap.allocator(), size, alignment);
            }
            heap.count(1);
            return;
        }
#endif
        memory_ = allocate(size, alignment, bulk);
    }

    object_memory(const object_memory&) = delete;
    object_memory& operator=(const object_memory&) = delete;

    ~object_memory() {
        if (!is_kept_) {
            abandon(memory_, size_, alignment_);
        }
    }

    [[nodiscard]] void* address() const noexcept { return memory_.address; }

    /// Hands the memory over to the object that now lives in it, and returns its first handle.
    /// `is_known` is the `is_freed_here` of its class, or null.
    object_ptr keep(const any_object* made, std::atomic<bool>* is_known = nullptr) noexcept {
        is_kept_ = true;
        auto* const object = const_cast<any_object*>(made);
        if (memory_.has(allocation::needs_finish) ||
            !(is_known != nullptr ? is_known->load(std::memory_order_relaxed)
                                  : &keel_heap_of(*made) == &object_heap::local())) [[unlikely]] {
            finish(memory_, size_, *object, is_known);
        }
        return object_ptr::adopt(object);
    }

private:
    /// An allocator is asked for at least the alignment of `operator new`.
    static std::size_t asked_alignment(std::size_t alignment) noexcept {
        return alignment > default_alignment ? alignment : default_alignment;
    }

    static allocation allocate_from(const allocator_service& allocator, std::size_t size,
                                    std::size_t alignment) {
        void* const address = allocator.allocate(size, asked_alignment(alignment));
        expects(address != nullptr, "keel: the object allocator returned no memory");
        return {address, reinterpret_cast<std::uintptr_t>(&allocator)};
    }

    KEEL_NOINLINE KEEL_API static allocation allocate(std::size_t size, std::size_t alignment,
                                                      slabs* bulk);

    /// Notes in the object how it is to be freed, and tells the leak trackers.
    KEEL_NOINLINE KEEL_API static void finish(allocation memory, std::size_t size, any_object& made,
                                              std::atomic<bool>* is_known) noexcept;

    KEEL_COLD KEEL_API static void abandon(allocation memory, std::size_t size,
                                           std::size_t alignment) noexcept;

    allocation memory_;
    std::size_t size_;
    std::size_t alignment_;
    bool is_kept_ = false;
};

} // namespace detail

/// Creates an object and returns its first handle.
template <class T, class... Arguments>
[[nodiscard]] ref<T> make(Arguments&&... arguments) {
    static_assert(detail::require_makeable<T>());
    detail::object_memory memory{sizeof(T), alignof(T)};
    return detail::handles::wrap<ref<T>>(memory.keep(::new (memory.address())
                                                         T(std::forward<Arguments>(arguments)...),
                                                     &detail::is_freed_here<T>));
}

} // namespace keel::inline KEEL_ABI

#if KEEL_INCLUDE_BODIES
#include <keel/object/make.ipp>
#endif
