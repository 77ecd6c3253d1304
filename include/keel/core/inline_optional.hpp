#pragma once

#include <keel/core/config.hpp>

#include <new>

namespace keel::inline KEEL_ABI::detail {

/// The part of std::optional that keel's own code uses for a value that stays in one place, with
/// the same names and meanings. Each std::optional costs a file about 10 ms to compile.
template <class T>
class inline_optional {
public:
    inline_optional() noexcept {} // NOLINT(modernize-use-equals-default): it would be deleted
    inline_optional(const inline_optional&) = delete;
    inline_optional& operator=(const inline_optional&) = delete;
    ~inline_optional() { reset(); }

    template <class... Arguments>
    T& emplace(Arguments&&... arguments) {
        reset();
        ::new (const_cast<void*>(static_cast<const void*>(__builtin_addressof(value_))))
            T(static_cast<Arguments&&>(arguments)...);
        has_value_ = true;
        return value_;
    }

    void reset() noexcept {
        if (has_value_) {
            has_value_ = false;
            value_.~T();
        }
    }

    explicit operator bool() const noexcept { return has_value_; }
    T& operator*() noexcept { return value_; }
    const T& operator*() const noexcept { return value_; }
    T* operator->() noexcept { return __builtin_addressof(value_); }

private:
    union {
        T value_;
    };
    bool has_value_ = false;
};

} // namespace keel::inline KEEL_ABI::detail
