#pragma once

#include <keel/core/code_module.hpp>

namespace keel::inline KEEL_ABI::detail {

bool code_module::contains(const void* address) noexcept {
    return is_library() && reinterpret_cast<std::uintptr_t>(address) - image_.begin < image_.size;
}

bool code_module::is_library() noexcept {
    if (lifetime_.load(std::memory_order_acquire) == lifetime::unknown) [[unlikely]] {
#if defined(KEEL_SHARED)
        // Every module that could use what points into keel's library keeps that library loaded.
        const library_image image = this == &this_module ? library_image{} : find_library(this);
#else
        const library_image image = find_library(this);
#endif
        const spin_lock::guard held{lock_};
        if (lifetime_.load(std::memory_order_relaxed) == lifetime::unknown) {
            image_ = image;
            lifetime_.store(image.begin != 0 ? lifetime::unloadable : lifetime::permanent,
                            std::memory_order_release);
        }
    }
    return lifetime_.load(std::memory_order_acquire) == lifetime::unloadable;
}

// These two need no lock. Each rise from zero opens the library once and each fall to zero closes
// it once, and the pin that caused a rise cannot be released before the library is open.

void code_module::add_pin(const void* holder) noexcept {
    if (is_library() && !contains(holder) && pins_.fetch_add(1, std::memory_order_acq_rel) == 0) {
        handle_.store(reopen_library(image_), std::memory_order_relaxed);
    }
}

void code_module::remove_pin(const void* holder) noexcept {
    if (!is_library() || contains(holder)) {
        return;
    }
    callback_scope* running = nullptr;
    if (const auto innermost = innermost_scope_.load(std::memory_order_relaxed)) {
        for (callback_scope* each = innermost(); each != nullptr; each = each->outer_) {
            running = &each->home_ == this ? each : running;
        }
    }
    std::size_t pins = pins_.load(std::memory_order_relaxed);
    do {
        if (pins == 1 && running != nullptr) {
            running->has_last_pin_ = true;
            return;
        }
    } while (!pins_.compare_exchange_weak(pins, pins - 1, std::memory_order_acq_rel));
    if (void* const handle = pins == 1 ? handle_.load(std::memory_order_relaxed) : nullptr) {
        close_library(handle);
    }
}

void callback_scope::enter() noexcept {
    if (home_.innermost_scope_.load(std::memory_order_relaxed) == nullptr) {
        home_.innermost_scope_.store(&innermost_on_thread, std::memory_order_relaxed);
    }
    innermost_ = &innermost_on_thread();
    outer_ = *innermost_;
    *innermost_ = this;
}

callback_scope*& callback_scope::innermost_on_thread() noexcept {
    static constinit thread_local callback_scope* innermost = nullptr;
    return innermost;
}

} // namespace keel::inline KEEL_ABI::detail
