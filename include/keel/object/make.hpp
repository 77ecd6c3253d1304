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

/// The memory for one object, and where it came from.
struct allocation {
    void* address = nullptr;
    /// Null unless the memory is from the program's allocator.
    const allocator_service* allocator = nullptr;
    std::uint16_t slab_padding = 0;
    bool is_in_slab = false;
    bool needs_finish = false;

    [[nodiscard]] KEEL_API memory_source source() const noexcept;
};

/// What `make` has learnt about one class in one module, so that it need not ask each new object.
struct make_site {
    code_module& maker;
    /// Whether the class's objects are freed by the maker's heap, and pin nothing.
    std::atomic<bool> is_plain{false};
};

template <class T>
KEEL_PER_MODULE inline constinit make_site make_site_of{this_module};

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
        const allocation made = allocate(size, alignment, bulk);
        memory_ = made;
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
    object_ptr keep(const any_object* made, make_site* site = nullptr) noexcept {
        is_kept_ = true;
        auto* const object = const_cast<any_object*>(made);
        if (memory_.needs_finish ||
            !(site != nullptr ? site->is_plain.load(std::memory_order_relaxed) : is_plain(*made)))
            [[unlikely]] {
            finish(memory_, size_, *object, site);
        }
        return object_ptr::adopt(object);
    }

private:
    /// `make_site::is_plain` for one object. It may be false when it need not be.
    static bool is_plain(const any_object& made) noexcept {
        const object_owner owner = keel_owner_of(made);
        return owner.heap == &object_heap::local() && owner.code->is_known_to_stay() &&
               keel_home_of(*keel_state(made).type).is_known_to_stay();
    }

    /// An allocator is asked for at least the alignment of `operator new`.
    static std::size_t asked_alignment(std::size_t alignment) noexcept {
        return alignment > default_alignment ? alignment : default_alignment;
    }

    static allocation allocate_from(const allocator_service& allocator, std::size_t size,
                                    std::size_t alignment) {
        void* const address = allocator.allocate(size, asked_alignment(alignment));
        expects(address != nullptr, "keel: the object allocator returned no memory");
        return {address, &allocator};
    }

    KEEL_NOINLINE KEEL_API static allocation allocate(std::size_t size, std::size_t alignment,
                                                      slabs* bulk);

    /// Notes in the object how it is to be freed, pins its code, and tells the leak trackers.
    KEEL_NOINLINE KEEL_API static void finish(allocation memory, std::size_t size, any_object& made,
                                              make_site* site) noexcept;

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
                                                     &detail::make_site_of<T>));
}

} // namespace keel::inline KEEL_ABI

#if KEEL_INCLUDE_BODIES
#include <keel/object/make.ipp>
#endif
