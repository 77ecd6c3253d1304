#pragma once

#include <keel/core/code_module.hpp>
#include <keel/core/config.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Like `module_pin`, but it pins nothing while it lies in one of that module's static variables.
class holder_pin {
public:
    holder_pin() = default;
    holder_pin(const holder_pin& other) noexcept { replace(other.home_); }

    holder_pin(holder_pin&& other) noexcept {
        replace(other.home_);
        other.replace(nullptr);
    }

    // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): the new pin is taken first
    holder_pin& operator=(const holder_pin& other) noexcept {
        replace(other.home_);
        return *this;
    }

    ~holder_pin() { replace(nullptr); }

    /// Pins this module in place of any other.
    void pin(code_module& home) noexcept { replace(home.may_unload() ? &home : nullptr); }

    /// Releases the pin, if it is of this module.
    void unpin(const code_module& home) noexcept { replace(home_ == &home ? nullptr : home_); }

private:
    void replace(code_module* home) noexcept {
        code_module* const old = home_;
        home_ = home;
        if (home != nullptr) {
            home->pin(this);
        }
        if (old != nullptr) {
            old->unpin(this);
        }
    }

    code_module* home_ = nullptr;
};

/// A smart pointer to something that needs the code of the module that made it. The pin is released
/// after the pointer. It is for classes that a plugin may hand to its host, such as a `writer`.
template <class Pointer>
struct pinning : holder_pin, Pointer {
    using Pointer::Pointer;

    pinning() = default;
    pinning(const pinning&) = default;
    pinning(pinning&&) noexcept = default;

    pinning& operator=(pinning other) noexcept {
        const pinning old{static_cast<pinning&&>(*this)};
        holder_pin::operator=(other);
        Pointer::operator=(static_cast<Pointer&&>(other));
        return *this;
    }
};

} // namespace keel::inline KEEL_ABI::detail
