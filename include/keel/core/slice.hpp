#pragma once

#include <keel/core/config.hpp>

#include <cstddef>
#include <type_traits>

namespace keel::inline KEEL_ABI::detail {

/// Whether the Container's `data()` points to a T, or to one without its `const`.
template <class Container, class T>
concept has_elements = requires(Container& items, void (*take)(T* const*)) {
    take(static_cast<decltype(items.data())*>(nullptr));
};

/// The part of std::span that keel's own code uses for its own types, with the same names and
/// meanings. Each std::span costs a file about 15 ms to compile. It is never in the public API.
template <class T>
class slice {
public:
    constexpr slice() noexcept = default;
    constexpr slice(T* first, std::size_t count) noexcept : data_(first), size_(count) {}

    /// From a vector, an array or a span, which must outlive it.
    template <has_elements<T> Container>
        requires(!std::is_same_v<std::remove_cvref_t<Container>, slice>)
    constexpr slice(Container&& items) noexcept // NOLINT(bugprone-forwarding-reference-overload)
        : data_(items.data()), size_(items.size()) {}

    [[nodiscard]] constexpr T* data() const noexcept { return data_; }
    [[nodiscard]] constexpr std::size_t size() const noexcept { return size_; }
    [[nodiscard]] constexpr bool empty() const noexcept { return size_ == 0; }
    [[nodiscard]] constexpr T* begin() const noexcept { return data_; }
    [[nodiscard]] constexpr T* end() const noexcept { return data_ + size_; }
    [[nodiscard]] constexpr T& operator[](std::size_t index) const noexcept { return data_[index]; }
    [[nodiscard]] constexpr T& front() const noexcept { return *data_; }
    [[nodiscard]] constexpr T& back() const noexcept { return data_[size_ - 1]; }
    [[nodiscard]] constexpr slice first(std::size_t count) const noexcept { return {data_, count}; }

    [[nodiscard]] constexpr slice subspan(std::size_t start) const noexcept {
        return {data_ + start, size_ - start};
    }

private:
    T* data_ = nullptr;
    std::size_t size_ = 0;
};

/// A read-only slice of a container's elements.
template <class Container>
constexpr slice<const typename Container::value_type> slice_of(const Container& items) noexcept {
    return {items.data(), items.size()};
}

} // namespace keel::inline KEEL_ABI::detail
