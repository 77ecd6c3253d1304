#pragma once

#include <keel/signal/mailbox.hpp>

#include <keel/core/exchange.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// The header of some memory for calls, which follows it.
struct mailbox::block {
    /// Capacities double from the first to the usual one, so that a quiet queue stays small. Only a
    /// call that needs more gets a larger block.
    static constexpr std::size_t first_capacity = 256;
    static constexpr std::size_t usual_capacity = 8192;

    static block* make(std::size_t capacity) {
        return ::new (::operator new(sizeof(block) + capacity)) block{capacity};
    }

    static void free_chain(block* first) noexcept {
        while (first != nullptr) {
            ::operator delete(detail::exchange(first, first->next));
        }
    }

    std::byte* start() noexcept { return reinterpret_cast<std::byte*>(this + 1); }

    std::size_t capacity;
    block* next = nullptr;
    /// Where its calls end. It is null until there is a next block.
    std::atomic<std::byte*> end{nullptr};
    /// One until the pump has moved to the next block, and one for each of its calls that is
    /// running. A call may pump, and so outlast the calls after it.
    std::size_t users = 1;
};

mailbox::mailbox(const code_module& maker)
    : home(&maker), writing_(block::make(block::first_capacity)), write_at_(writing_->start()),
      room_(writing_->capacity), reading_(writing_), read_at_(write_at_) {}

mailbox::~mailbox() {
    block::free_chain(reading_);
    block::free_chain(spares_);
}

std::size_t mailbox::run_all() {
    if (is_closed()) {
        return 0;
    }
    if (may_have_spares_) {
        free_spares();
    }
    ++pumps_;
    const struct scope {
        mailbox& box;
        ~scope() {
            if (--box.pumps_ == 0 && box.is_closed()) {
                keel_release(box); // the count that `close` added
            }
        }
    } pumping{*this};
    return finish_all(true);
}

void mailbox::close() noexcept {
    spin_lock::guard held{lock_};
    is_closed_.store(true, std::memory_order_relaxed);
    room_ = 0;
    held.unlock();
    finish_all(false);
    free_spares();
    if (pumps_ != 0) {
        keel_retain(*this); // a call is destroying the queue, and the pump still needs this
    }
}

bool mailbox::add_block(std::size_t size) {
    if (is_closed()) {
        return false;
    }
    block* added = spares_;
    if (added != nullptr && size <= added->capacity) {
        spares_ = added->next;
        added = ::new (static_cast<void*>(added)) block{block::usual_capacity};
    } else {
        const std::size_t grown = writing_->capacity < block::usual_capacity / 2
                                      ? 2 * writing_->capacity
                                      : block::usual_capacity;
        added = block::make(size > grown ? size : grown);
    }
    // The pump sees these two once it has seen `posted_` count a call in the new block.
    writing_->next = added;
    writing_->end.store(write_at_, std::memory_order_relaxed);
    writing_ = added;
    write_at_ = added->start();
    room_ = added->capacity;
    return true;
}

std::size_t mailbox::finish_all(bool runs) {
    std::size_t count = 0;
    // An inner pump may take `taken_` past `end`.
    for (const std::size_t end = posted_.load(std::memory_order_acquire);
         static_cast<std::ptrdiff_t>(end - taken_) > 0;) {
        posted_call& call = take();
        ++reading_->users;
        const struct scope {
            mailbox& box;
            block& used;
            module_pin code;
            ~scope() { box.release(used); }
        } running{*this, *reading_, std::move(call.code)};
        count += call.finish.load(std::memory_order_relaxed)(call, runs) ? 1U : 0U;
    }
    return count;
}

posted_call& mailbox::take() noexcept {
    if (read_at_ == reading_->end.load(std::memory_order_relaxed)) [[unlikely]] {
        release(*detail::exchange(reading_, reading_->next));
        read_at_ = reading_->start();
    }
    posted_call& call = *std::launder(reinterpret_cast<posted_call*>(read_at_));
    read_at_ += call.size;
    ++taken_;
    for (unsigned tries = 0; call.finish.load(std::memory_order_acquire) == nullptr; ++tries) {
        back_off(tries); // another thread is still moving the data in
    }
    return call;
}

void mailbox::release(block& used) noexcept {
    if (--used.users != 0) [[likely]] {
        return;
    }
    if (used.capacity == block::usual_capacity) {
        const spin_lock::guard held{lock_};
        used.next = detail::exchange(spares_, &used);
        may_have_spares_ = true;
    } else {
        ::operator delete(&used);
    }
}

void mailbox::free_spares() noexcept {
    spin_lock::guard held{lock_};
    block* const unused = detail::exchange(spares_, nullptr);
    held.unlock();
    block::free_chain(unused);
    may_have_spares_ = false;
}

} // namespace keel::inline KEEL_ABI::detail
