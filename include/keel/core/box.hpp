#pragma once

#include <keel/core/config.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// Owns one object made by `new`: the part of std::unique_ptr that keel's own code uses, with the
/// same names and meanings. Each std::unique_ptr costs a file about 7 ms to compile.
///
/// A public class keeps its internal state in a `box<state>`. It defines `state`, and its own
/// destructor and moves, in its .ipp file.
template <class T>
class box {
public:
    box() = default;
    box(std::nullptr_t) noexcept {}
    explicit box(T* made) noexcept : object_(made) {}
    box(box&& other) noexcept : object_(other.object_) { other.object_ = nullptr; }

    template <class Derived>
    box(box<Derived>&& other) noexcept : object_(other.release()) {}

    box& operator=(box&& other) noexcept {
        reset(other.release());
        return *this;
    }

    ~box() { reset(); }

    [[nodiscard]] T* get() const noexcept { return object_; }
    T& operator*() const noexcept { return *object_; }
    T* operator->() const noexcept { return object_; }
    explicit operator bool() const noexcept { return object_ != nullptr; }
    [[nodiscard]] bool operator==(std::nullptr_t) const noexcept { return object_ == nullptr; }

    [[nodiscard]] T* release() noexcept {
        T* const object = object_;
        object_ = nullptr;
        return object;
    }

    void reset(T* made = nullptr) noexcept {
        static_assert(sizeof(T) != 0, "deleting an incomplete type would skip its destructor");
        T* const old = object_;
        object_ = made;
        delete old;
    }

private:
    T* object_ = nullptr;
};

template <class T, class... Arguments>
box<T> make_box(Arguments&&... arguments) {
    return box<T>{new T(static_cast<Arguments&&>(arguments)...)};
}

} // namespace keel::inline KEEL_ABI::detail
