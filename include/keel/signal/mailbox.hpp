#pragma once

#include <keel/core/code_module.hpp>
#include <keel/core/config.hpp>
#include <keel/core/counter.hpp>
#include <keel/core/spin_lock.hpp>

#include <atomic>
#include <cstddef>
#include <new>

namespace keel::inline KEEL_ABI::detail {

/// The header of one call that waits in a `queue`. The call's own data follows it in memory.
struct posted_call {
    /// Makes the call if `runs`, and then destroys its data. It returns false if it made no call,
    /// as when the receiver is gone.
    using finisher = bool (*)(posted_call& call, bool runs);

    /// In bytes, with this header.
    std::size_t size;
    /// Keeps a plugin that posts to another module's queue loaded until the call is gone.
    module_pin code = {};
    /// Null until the poster has made the data. It is stored with release.
    std::atomic<finisher> finish{nullptr};
};

/// The calls that wait in a `queue`. The queue and the slots that post to it own it together.
///
/// Calls lie one after another in a chain of blocks, so most posts allocate nothing. A poster holds
/// the lock only to take its place there. The queue's thread needs the lock only to give a block
/// back. So no lock is held while a call is made, moved, run or destroyed.
class mailbox : public counted<mailbox> {
public:
    KEEL_API explicit mailbox(const code_module& maker);
    mailbox(const mailbox&) = delete;
    mailbox& operator=(const mailbox&) = delete;
    KEEL_API ~mailbox();

    /// Adds a call of `size` bytes, which is a multiple of the header's alignment. The caller must
    /// set its `finish` at once, because a pump waits for that. Returns null if the mailbox is
    /// closed. Any thread may call it.
    [[nodiscard]] posted_call* add(std::size_t size) {
        const spin_lock::guard held{lock_};
        if (size > room_ && !add_block(size)) [[unlikely]] {
            return nullptr;
        }
        auto* const added = ::new (static_cast<void*>(write_at_)) posted_call{size};
        write_at_ += size;
        room_ -= size;
        posted_.store(posted_.load(std::memory_order_relaxed) + 1, std::memory_order_release);
        return added;
    }

    /// Runs the calls that have been posted so far, and returns how many were not dropped. A call
    /// may throw, run this function again, or close the mailbox and release it.
    KEEL_API std::size_t run_all();

    /// Drops the calls that wait, and all that are posted later.
    KEEL_API void close() noexcept;

    [[nodiscard]] bool is_closed() const noexcept {
        return is_closed_.load(std::memory_order_relaxed);
    }

    [[nodiscard]] bool empty() const noexcept {
        return is_closed() || taken_ == posted_.load(std::memory_order_relaxed);
    }

    /// The module that made the queue. Its own calls pin nothing, since the queue may be static.
    const code_module* const home;

private:
    struct block;

    /// Ends the last block, and starts one with room for `size` bytes. Returns false if the mailbox
    /// is closed. The lock must be held.
    KEEL_API bool add_block(std::size_t size);

    /// Takes the calls that have been posted so far, and passes `runs` to the `finish` of each.
    /// Returns how many ran.
    KEEL_API std::size_t finish_all(bool runs);

    /// Takes the first call, once its poster has made its data. It lies in `reading_`.
    inline posted_call& take() noexcept;

    /// Takes away one of a block's users. After the last, the block is kept as a spare or freed.
    inline void release(block& used) noexcept;

    KEEL_API void free_spares() noexcept;

    // The lock guards every change of these.
    spin_lock lock_;
    std::atomic<bool> is_closed_{false};
    block* writing_;
    std::byte* write_at_;
    /// The bytes left in `writing_`. It is zero in a closed mailbox.
    std::size_t room_;
    /// Counts the calls, and may wrap around.
    std::atomic<std::size_t> posted_{0};
    /// The blocks that the last pump emptied. The next pump frees those that no post has needed.
    block* spares_ = nullptr;

    // Only the queue's thread uses these.
    block* reading_;
    std::byte* read_at_;
    std::size_t taken_ = 0;
    /// How many calls of `run_all` are under way.
    std::size_t pumps_ = 0;
    bool may_have_spares_ = false;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/signal/mailbox.ipp>
#endif
