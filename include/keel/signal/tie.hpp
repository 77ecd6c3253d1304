#pragma once

#include <keel/core/config.hpp>

namespace keel::inline KEEL_ABI::detail {

/// A link in a list that an object or a receiver keeps of its connections, the newest first.
class tie {
public:
    tie() = default;
    tie(const tie&) = delete;
    tie& operator=(const tie&) = delete;

    void fasten(tie*& head) noexcept {
        next_ = head;
        holder_ = &head;
        if (next_ != nullptr) {
            next_->holder_ = &next_;
        }
        head = this;
    }

    void loosen() noexcept {
        if (holder_ != nullptr) {
            *holder_ = next_;
            if (next_ != nullptr) {
                next_->holder_ = holder_;
            }
            holder_ = nullptr;
        }
    }

    [[nodiscard]] bool is_fastened() const noexcept { return holder_ != nullptr; }
    [[nodiscard]] tie* next_tie() const noexcept { return next_; }

private:
    tie* next_ = nullptr;
    tie** holder_ = nullptr; // whichever pointer leads here
};

} // namespace keel::inline KEEL_ABI::detail
