#pragma once

#include <keel/core/config.hpp>

#include <cstddef>
#include <initializer_list>
#include <new>

namespace keel::inline KEEL_ABI::detail {

/// The part of a `vector` that does not depend on the type of its elements.
class vector_storage {
public:
    [[nodiscard]] std::size_t size() const noexcept { return size_; }
    [[nodiscard]] std::size_t capacity() const noexcept { return capacity_; }
    [[nodiscard]] bool empty() const noexcept { return size_ == 0; }

protected:
    /// Moves elements to new memory and destroys the old ones.
    using relocator = void (*)(void* from, void* to, std::size_t count) noexcept;

    vector_storage() = default;
    ~vector_storage() { release(); }

    vector_storage(vector_storage&& other) noexcept
        : data_(other.data_), size_(other.size_), capacity_(other.capacity_) {
        other.data_ = nullptr;
        other.size_ = 0;
        other.capacity_ = 0;
    }

    void swap_storage(vector_storage& other) noexcept {
        void* const data = data_;
        const std::size_t size = size_;
        const std::size_t capacity = capacity_;
        data_ = other.data_;
        size_ = other.size_;
        capacity_ = other.capacity_;
        other.data_ = data;
        other.size_ = size;
        other.capacity_ = capacity;
    }

    /// Makes room for `count` elements, and at least twice as many as there are. Without a
    /// `relocate`, it copies their bytes. If memory runs out, nothing has changed.
    KEEL_NOINLINE KEEL_API void grow(std::size_t count, std::size_t element_size,
                                     relocator relocate);

    /// The same for a vector that is about to be filled. A long one gets whole large pages.
    KEEL_NOINLINE KEEL_API void grow_to_fill(std::size_t count, std::size_t element_size,
                                             relocator relocate);

    void* data_ = nullptr;
    std::size_t size_ = 0;
    std::size_t capacity_ = 0;

private:
    KEEL_NOINLINE inline void move_to(void* data, std::size_t capacity, std::size_t element_size,
                                      relocator relocate) noexcept;

    KEEL_NOINLINE KEEL_API void release() noexcept;
};

template <class T>
class box;
template <class Target>
class counted_ptr;
template <class T>
class vector;

/// Whether copying the bytes of a T, and forgetting the old ones, is the same as moving it.
template <class T>
inline constexpr bool moves_as_bytes = __is_trivially_copyable(T);
template <class T>
inline constexpr bool moves_as_bytes<box<T>> = true;
template <class Target>
inline constexpr bool moves_as_bytes<counted_ptr<Target>> = true;
template <class T>
inline constexpr bool moves_as_bytes<vector<T>> = true;

/// The part of std::vector that keel's own code uses, with the same names and meanings. keel has
/// vectors of about three hundred types. Each std::vector costs a file about 10 ms to compile and
/// brings its own code for growing, where these share one function. It is never in the public API.
///
/// Each member is declared again for each type, so what is seldom used is a free function, below.
/// The commonest members call no others, since each that is used is also compiled for each type.
template <class T>
class vector : public vector_storage {
public:
    using value_type = T;

    vector() = default;
    explicit vector(std::size_t count) : vector() { resize(count); }
    vector(std::size_t count, const T& each) : vector() { pad(*this, count, each); }
    vector(std::initializer_list<T> items) : vector() { append(items.begin(), items.end()); }
    vector(const vector& other) : vector() { append(other.begin(), other.end()); }
    vector(vector&& other) noexcept = default;

    ~vector() {
        if constexpr (!__is_trivially_copyable(T)) {
            if (size_ != 0) {
                destroy_from(0);
            }
        }
    }

    vector& operator=(const vector& other) {
        vector copy{other};
        swap_storage(copy);
        return *this;
    }

    vector& operator=(vector&& other) noexcept {
        vector taken{static_cast<vector&&>(other)};
        swap_storage(taken);
        return *this;
    }

    [[nodiscard]] T* data() noexcept { return static_cast<T*>(data_); }
    [[nodiscard]] const T* data() const noexcept { return static_cast<const T*>(data_); }
    [[nodiscard]] T* begin() noexcept { return static_cast<T*>(data_); }
    [[nodiscard]] const T* begin() const noexcept { return static_cast<const T*>(data_); }
    [[nodiscard]] T* end() noexcept { return static_cast<T*>(data_) + size_; }
    [[nodiscard]] const T* end() const noexcept { return static_cast<const T*>(data_) + size_; }
    [[nodiscard]] T& operator[](std::size_t index) noexcept {
        return static_cast<T*>(data_)[index];
    }
    [[nodiscard]] const T& operator[](std::size_t index) const noexcept {
        return static_cast<T*>(data_)[index];
    }
    [[nodiscard]] T& back() noexcept { return static_cast<T*>(data_)[size_ - 1]; }
    [[nodiscard]] const T& back() const noexcept { return static_cast<T*>(data_)[size_ - 1]; }

    void reserve(std::size_t count) {
        static_assert(alignof(T) <= __STDCPP_DEFAULT_NEW_ALIGNMENT__);
        if (count > capacity_) [[unlikely]] {
            // NOLINTBEGIN(bugprone-sizeof-expression): T may be a pointer
            if constexpr (moves_as_bytes<T>) {
                grow(count, sizeof(T), nullptr);
            } else {
                grow(count, sizeof(T), &relocate);
            }
        }
    }

    /// `reserve`, with the hints of `expect_to_fill`.
    void reserve_to_fill(std::size_t count) {
        if (count > capacity_) [[unlikely]] {
            if constexpr (moves_as_bytes<T>) {
                grow_to_fill(count, sizeof(T), nullptr);
            } else {
                grow_to_fill(count, sizeof(T), &relocate);
            }
            // NOLINTEND(bugprone-sizeof-expression)
        }
    }

    /// Takes `item` by value, so it may be a copy of an element.
    T& push_back(T item) {
        reserve(size_ + 1);
        T* const added =
            ::new (static_cast<void*>(static_cast<T*>(data_) + size_)) T(static_cast<T&&>(item));
        ++size_;
        return *added;
    }

    /// Unlike std::vector's, the arguments must not refer to elements.
    template <class... Arguments>
    T& emplace_back(Arguments&&... arguments) {
        reserve(size_ + 1);
        T* const added = ::new (static_cast<void*>(static_cast<T*>(data_) + size_))
            T(static_cast<Arguments&&>(arguments)...);
        ++size_;
        return *added;
    }

    /// Adds copies at the end. They must not be elements of this vector.
    template <class Iterator>
    void append(Iterator first, Iterator last) {
        reserve(size_ + static_cast<std::size_t>(last - first));
        for (; first != last; ++first, ++size_) {
            ::new (static_cast<void*>(static_cast<T*>(data_) + size_)) T(*first);
        }
    }

    void pop_back() noexcept { static_cast<T*>(data_)[--size_].~T(); }
    void clear() noexcept { shorten(0); }
    void swap(vector& other) noexcept { swap_storage(other); }

    void resize(std::size_t count) {
        reserve(count);
        for (; size_ < count; ++size_) {
            ::new (static_cast<void*>(static_cast<T*>(data_) + size_)) T();
        }
        shorten(count);
    }

    /// Destroys the elements from `count` on, the first of them first.
    void shorten(std::size_t count) noexcept {
        if constexpr (__is_trivially_copyable(T)) { // far quicker to ask than the library's traits
            size_ = count;
        } else if (count != size_) {
            destroy_from(count);
        }
    }

    [[nodiscard]] bool operator==(const vector& other) const {
        std::size_t same = 0;
        while (same < size_ && same < other.size_ && data()[same] == other[same]) {
            ++same;
        }
        return same == size_ && same == other.size_;
    }

private:
    /// Not inlined, because many functions destroy a vector, some of them on several paths.
    KEEL_NOINLINE void destroy_from(std::size_t count) noexcept {
        T* const last = static_cast<T*>(data_) + size_;
        size_ = count;
        for (T* each = static_cast<T*>(data_) + count; each != last; ++each) {
            each->~T();
        }
    }

    /// With `__restrict`, the compiler sees that a moved handle is empty and needs no release.
    KEEL_COLD static void relocate(void* __restrict from, void* __restrict to,
                                   std::size_t count) noexcept {
        for (std::size_t index = 0; index < count; ++index) {
            T* const old = static_cast<T*>(from) + index;
            ::new (static_cast<void*>(static_cast<T*>(to) + index)) T(static_cast<T&&>(*old));
            old->~T();
        }
    }
};

/// A vector of copies of a container's elements.
template <class T, class Container>
vector<T> vector_from(const Container& items) {
    vector<T> made;
    made.append(items.begin(), items.end());
    return made;
}

/// Adds copies of `each` until there are `count` elements. `each` must not be one of them.
template <class T>
void pad(vector<T>& items, std::size_t count, const typename vector<T>::value_type& each) {
    items.reserve(count);
    while (items.size() < count) {
        items.push_back(each);
    }
}

/// Puts `item` at `index`, and moves the later elements up.
template <class T>
void insert_at(vector<T>& items, std::size_t index, typename vector<T>::value_type item) {
    T last = static_cast<T&&>(items.push_back(static_cast<T&&>(item)));
    for (std::size_t each = items.size() - 1; each != index; --each) {
        items[each] = static_cast<T&&>(items[each - 1]);
    }
    items[index] = static_cast<T&&>(last);
}

/// Removes `count` elements from `index` on, and moves the later ones down.
template <class T>
void erase_at(vector<T>& items, std::size_t index, std::size_t count = 1) noexcept {
    if (count != 0) {
        for (; index + count != items.size(); ++index) {
            items[index] = static_cast<T&&>(items[index + count]);
        }
        items.shorten(index);
    }
}

/// Removes `element`, which must be one of the vector's own.
template <class T>
void erase_element(vector<T>& items, const T& element) noexcept {
    detail::erase_at(items, static_cast<std::size_t>(&element - items.data()));
}

template <class T, class Predicate>
void erase_if(vector<T>& items, Predicate is_unwanted) {
    std::size_t kept = 0;
    for (T& item : items) {
        if (!is_unwanted(item)) {
            if (&item != &items[kept]) {
                items[kept] = static_cast<T&&>(item);
            }
            ++kept;
        }
    }
    items.shorten(kept);
}

template <class T>
void erase(vector<T>& items, const typename vector<T>::value_type& unwanted) {
    detail::erase_if(items, [&](const T& item) { return item == unwanted; });
}

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/core/vector.ipp>
#endif
