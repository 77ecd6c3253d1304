#pragma once

#include <keel/core/config.hpp>
#include <keel/object/allocator.hpp>
#include <keel/object/ancestry.hpp>
#include <keel/object/ref.hpp>

#include <cstddef>
#include <new>
#include <utility>

namespace keel::inline KEEL_ABI {
namespace detail {

/// The memory for one T, which goes back to the allocator if the constructor throws.
template <class T>
class object_memory {
public:
    object_memory() = default;
    object_memory(const object_memory&) = delete;
    object_memory& operator=(const object_memory&) = delete;

    ~object_memory() {
        if (address_ != nullptr) {
            free_object(address_, sizeof(T), alignment);
        }
    }

    [[nodiscard]] void* address() const noexcept { return address_; }

    /// Hands the memory over to the object that now lives in it.
    T* keep(T* made) noexcept {
        address_ = nullptr;
        return made;
    }

private:
    static_assert(require_declared<std::remove_cv_t<T>>());
    static_assert(!facet_class<T>, "keel: a facet cannot be made alone; make a class that has it");
    static_assert(
        !requires { T::operator new(sizeof(T)); } &&
            !requires(void* memory) { T::operator delete(memory); },
        "keel: an object class cannot have its own operator new or delete; use "
        "keel::set_object_allocator");

    static constexpr std::size_t alignment = alignof(T) > default_alignment ? alignof(T)
                                                                            : default_alignment;

    void* address_ = allocate_object(sizeof(T), alignment);
};

} // namespace detail

/// Creates an object and gives its first handle.
template <class T, class... Arguments>
[[nodiscard]] ref<T> make(Arguments&&... arguments) {
    detail::object_memory<T> memory;
    return keel::adopt(
        memory.keep(::new (memory.address()) T(std::forward<Arguments>(arguments)...)));
}

} // namespace keel::inline KEEL_ABI
