#pragma once

#include <keel/core/address.hpp>
#include <keel/core/config.hpp>
#include <keel/object/heap.hpp>

#include <cstddef>
#include <cstring>
#include <new>

namespace keel::inline KEEL_ABI::detail {

/// Keeps the memory of destroyed objects whose children still wait in a `teardown_queue`, since a
/// child's destructor may use a plain pointer to its parent. Its own destructor frees them all.
class held_memory {
public:
    /// Enough for an `any_object`: its vtable pointer and its state.
    static constexpr std::size_t largest_header = 32;

    held_memory() = default;
    held_memory(const held_memory&) = delete;
    held_memory& operator=(const held_memory&) = delete;

    ~held_memory() {
        while (const entry* const each = first_) {
            first_ = each->next;
            object_heap::local().free(each->block);
            delete each;
        }
    }

    /// Asks for the memory of an object whose destructors are running. Its header will be put back
    /// as it is now, so that casts and virtual calls find the class that a child would have seen.
    void ask_for(void* header, std::size_t size) noexcept {
        header_ = header;
        header_size_ = size;
        std::memcpy(header_bytes_, header, size);
        requests_on_thread.holder = this;
    }

    /// Call this when the object has been deleted. If its class is from another copy of keel, its
    /// memory has not come here.
    static void stop_asking() noexcept { requests_on_thread.holder = nullptr; }

    /// Frees a destroyed object, unless it is the one that was asked for.
    static void free(const object_block& block) noexcept {
        held_memory* const asking = requests_on_thread.holder;
        if (asking != nullptr && bytes_between(block.address, asking->header_) < block.size)
            [[unlikely]] {
            asking->hold(block);
        } else {
            object_heap::local().free(block);
        }
    }

private:
    struct entry {
        entry* next;
        object_block block;
    };

    /// If there is no memory for the entry, the object is never freed. That is the safer failure.
    KEEL_COLD void hold(const object_block& block) noexcept {
        std::memcpy(header_, header_bytes_, header_size_);
        if (auto* const held = new (std::nothrow) entry{first_, block}) {
            first_ = held;
        }
    }

    entry* first_ = nullptr;
    void* header_ = nullptr;
    std::size_t header_size_ = 0;
    std::byte header_bytes_[largest_header]{};
};

} // namespace keel::inline KEEL_ABI::detail
