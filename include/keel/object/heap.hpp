#pragma once

// Where objects' memory comes from, how it finds its way back, and how many objects there are.
//
// Each copy of keel has one `object_heap`. An object is freed by the code that its vtable leads to,
// so the heap of that code is its owner. Usually that heap allocated it too, with its present
// allocator, and the object needs to remember nothing. Otherwise `make` notes a `memory_source` in
// the owner, and the object keeps its number. That happens if the class is exported from another
// library, or if a plugin uses its host's allocator.

#include <keel/core/code_module.hpp>
#include <keel/core/config.hpp>
#include <keel/core/memory.hpp>
#include <keel/core/runtime.hpp>
#include <keel/core/spin_lock.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

class held_memory;
struct exported_count;
struct unusual_deletion;

using allocate_function = void* (*)(std::size_t size, std::size_t alignment);
using deallocate_function = void (*)(void* memory, std::size_t size, std::size_t alignment);

/// The allocator that one copy of keel has set. Null functions stand for `operator new`.
struct allocator_service : service {
    allocate_function allocate = nullptr;
    deallocate_function deallocate = nullptr;
};

/// One part of `live_objects`.
struct count_service : service {
    /// Gives the part. Null in an `exported_count`, which must point at no module.
    std::ptrdiff_t (*read)(const count_service& self) noexcept = nullptr;
};

/// How an object's memory is to be freed.
struct memory_source {
    /// Null for `operator delete`, and for a slab.
    deallocate_function deallocate = nullptr;
    /// The module of `deallocate`, which each object pins. Null if that is not needed.
    code_module* pinned = nullptr;
    /// Where the object is counted, if not in its owner.
    exported_count* count = nullptr;
    bool is_in_slab = false;
    /// The bytes before the object that belong to its part of the slab.
    std::uint16_t slab_padding = 0;

    bool operator==(const memory_source&) const = default;
};

/// The memory of one object.
struct object_block {
    void* address = nullptr;
    std::size_t size = 0;
    std::size_t alignment = 0;
    memory_source source = {};
};

/// What is asked of `operator delete` on one thread. Usually both are null.
struct deletion_requests {
    /// Wants to keep the memory of one object.
    held_memory* holder = nullptr;
    const unusual_deletion* innermost = nullptr;
};

inline constinit thread_local deletion_requests requests_on_thread;

/// Frees and counts objects, and holds the allocator. Any thread may call any function but
/// `set_allocator`.
class object_heap : private count_service {
public:
    /// The heap of the calling code.
#if defined(KEEL_SHARED)
    KEEL_API static object_heap& local() noexcept;
#else
    static inline object_heap& local() noexcept;
#endif

    /// Changes the number of live objects. It is relaxed throughout: whoever needs an exact total
    /// has joined the other threads first.
    void count(std::ptrdiff_t change) noexcept {
        if (tally* const own = own_tally) [[likely]] {
            own->count.store(own->count.load(std::memory_order_relaxed) + change,
                             std::memory_order_relaxed);
        } else {
            count_without_tally(change);
        }
    }

    /// Whether `count` is quick on this thread.
    [[nodiscard]] static bool has_tally() noexcept { return own_tally != nullptr; }

    /// The live objects of every heap in the runtime's group.
    KEEL_API static std::size_t count_all() noexcept;

    /// No object may be alive. `setter` stays loaded for as long as the heap uses its allocator.
    KEEL_NOINLINE KEEL_API void set_allocator(allocate_function take, deallocate_function give_back,
                                              code_module& setter) noexcept;

    [[nodiscard]] const allocator_service& allocator() const noexcept { return allocator_; }

    /// Frees and uncounts an object that needed no `memory_source`.
    void free_usual(void* memory, std::size_t size, std::size_t alignment) noexcept {
        count(-1);
        if (allocator_.deallocate == nullptr) [[likely]] {
            free_memory(memory, alignment);
        } else {
            deallocate(memory, size, alignment, allocator_);
        }
    }

    /// Frees and uncounts any other.
    KEEL_API void free(const object_block& block) noexcept;

    /// Whether `free_usual` is right for memory from this source, which is not a slab.
    [[nodiscard]] bool is_usual(const memory_source& source) const noexcept {
        return source.deallocate == allocator_.deallocate;
    }

    [[nodiscard]] memory_source usual_source() const noexcept { return {allocator_.deallocate}; }

    /// Passes a new object from this heap to `owner`, which may be this heap too. It returns the
    /// number that the owner's `take_source` needs, which is never zero.
    KEEL_NOINLINE KEEL_API std::uint8_t hand_over(object_heap& owner,
                                                  memory_source source) noexcept;

    /// The source of an object that is about to be freed.
    KEEL_API memory_source take_source(std::uint8_t number) noexcept;

private:
    /// A count that one thread alone writes, so that threads do not compete. The first threads get
    /// one each, and later ones share the last. A tally is never given back, because a destructor
    /// at the end of a thread would stop a plugin from being unloaded.
    struct alignas(64) tally {
        std::atomic<std::ptrdiff_t> count{0};
    };

    /// An entry is vacant when it has no objects.
    struct source_entry {
        memory_source source;
        std::size_t objects = 0;
    };

    static constexpr std::size_t tally_count = 64;
    static constexpr std::size_t source_count = 127;

    /// It is `noexcept`, so that `free_usual` can jump to it and needs no stack frame.
    KEEL_NOINLINE static void deallocate(void* memory, std::size_t size, std::size_t alignment,
                                         const allocator_service& allocator) noexcept {
        allocator.deallocate(memory, size, alignment);
    }

    KEEL_COLD KEEL_API void count_without_tally(std::ptrdiff_t change) noexcept;
    KEEL_COLD KEEL_API static std::ptrdiff_t sum_tallies(const count_service& self) noexcept;
    KEEL_COLD KEEL_API exported_count& exported() noexcept;

    static inline constinit thread_local tally* own_tally = nullptr;

    allocator_service allocator_;
    /// The module that set the allocator, if the heap pins it.
    code_module* allocator_pin_ = nullptr;
    std::atomic<std::size_t> threads_{0};
    std::atomic<exported_count*> exported_{nullptr};
    tally tallies_[tally_count]{};

    /// Guards the sources.
    spin_lock lock_;
    std::size_t sources_used_ = 0;
    source_entry sources_[source_count]{};
};

#if !defined(KEEL_SHARED)
inline constinit object_heap own_heap;

inline object_heap& object_heap::local() noexcept {
    return own_heap;
}
#endif

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/object/heap.ipp>
#endif
