#pragma once

#include <keel/core/config.hpp>
#include <keel/core/exchange.hpp>
#include <keel/core/pages.hpp>
#include <keel/object/slab.hpp>
#include <keel/object/slab_pool.hpp>

#include <cstddef>
#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

/// Memory for the objects of one large load. Taken from the heap one by one, they cost a page fault
/// for every few, and those faults are half of the load; a slab is one large page. The gaps that
/// dead objects have left in earlier slabs are filled first.
class slabs {
public:
    slabs() = default;
    slabs(const slabs&) = delete;
    slabs& operator=(const slabs&) = delete;
    ~slabs() { leave(slab_pool::cause::load_ended); }

    /// Whether slabs are the better way to allocate this many bytes of objects.
    static bool suit(std::uint64_t total_size) noexcept {
        return can_discard_pages && total_size >= 2 * large_page_size;
    }

    /// Empty if the object should come from the heap.
    slab_run allocate(std::size_t size, std::size_t alignment) {
        constexpr std::size_t ahead = 1024;
        prefetch_line(rest_.begin, ahead);
        prefetch_line(rest_.begin, ahead + 64);
        const slab_run front = rest_.cut(size, alignment);
        return front.size != 0 ? front : move_on(size, alignment);
    }

private:
    /// Gives the unused rest back to the pool.
    void leave(slab_pool::cause why) noexcept {
        if (const slab_run unused = detail::exchange(rest_, {}); unused.size != 0) {
            slab_pool::give_back(unused, why);
        }
    }

    /// Goes on to another gap or a new slab, and allocates there.
    KEEL_NOINLINE KEEL_API slab_run move_on(std::size_t size, std::size_t alignment);

    /// The pool of the module that loads, even when a plugin's code allocates.
    slab_pool& (*pool_)() = &slab_pool::shared;
    /// What is left of the present gap or slab.
    slab_run rest_;
    int misses_ = 0;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/object/slabs.ipp>
#endif
