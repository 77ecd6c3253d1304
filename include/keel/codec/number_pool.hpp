#pragma once

#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// Hands out the numbers of a stream's objects or arrays, from zero, and reuses released ones. The
/// writer and the reader each have one. They make the same calls, and so agree on every number.
class number_pool {
public:
    /// What `take` would return: the last number to be released, or else a new one.
    [[nodiscard]] std::size_t next() const noexcept { return free_.empty() ? size_ : free_.back(); }

    std::size_t take() {
        if (free_.empty()) {
            return size_++;
        }
        reused_.push_back(free_.back());
        free_.pop_back();
        return reused_.back();
    }

    /// Takes the first `count` numbers of a pool that has given none.
    void take_first(std::size_t count) noexcept { size_ = count; }

    void release(std::size_t number) { free_.push_back(number); }

    /// How many numbers this message has taken.
    [[nodiscard]] std::size_t taken() const noexcept { return reused_.size() + size_ - settled_; }

    /// The number that this message took in the place `index`.
    [[nodiscard]] std::size_t taken_at(std::size_t index) const noexcept {
        return index < reused_.size() ? reused_[index] : settled_ + index - reused_.size();
    }

    /// Ends a message.
    void commit() noexcept {
        reused_.clear();
        settled_ = size_;
    }

    /// Ends a message as if it had taken nothing. It allocates nothing.
    void roll_back() noexcept {
        for (; !reused_.empty(); reused_.pop_back()) {
            free_.push_back(reused_.back());
        }
        size_ = settled_;
    }

    /// Starts again from zero.
    void clear() noexcept {
        free_.clear();
        reused_.clear();
        size_ = settled_ = 0;
    }

private:
    vector<std::size_t> free_;
    vector<std::size_t> reused_;
    std::size_t size_ = 0;
    /// What `size_` was before this message.
    std::size_t settled_ = 0;
};

} // namespace keel::inline KEEL_ABI::detail
