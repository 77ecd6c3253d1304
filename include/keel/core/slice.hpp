#pragma once

#include <keel/core/config.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// The part of std::span that keel's own code uses for its own types, with the same names and
/// meanings. Each std::span costs a file about 15 ms to compile. It is never in the public API.
template <class T>
class slice {
public:
    constexpr slice() noexcept = default;
    constexpr slice(T* first, std::size_t count) noexcept : data_(first), size_(count) {}

    [[nodiscard]] constexpr T* data() const noexcept { return data_; }
    [[nodiscard]] constexpr std::size_t size() const noexcept { return size_; }
    [[nodiscard]] constexpr bool empty() const noexcept { return size_ == 0; }
    [[nodiscard]] constexpr T* begin() const noexcept { return data_; }
    [[nodiscard]] constexpr T* end() const noexcept { return data_ + size_; }
    [[nodiscard]] constexpr T& operator[](std::size_t index) const noexcept { return data_[index]; }

private:
    T* data_ = nullptr;
    std::size_t size_ = 0;
};

/// A read-only slice of a `vector`'s elements.
template <class Container>
constexpr slice<const typename Container::value_type> slice_of(const Container& items) noexcept {
    return {items.data(), items.size()};
}

} // namespace keel::inline KEEL_ABI::detail
