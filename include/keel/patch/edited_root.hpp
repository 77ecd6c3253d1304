#pragma once

#include <keel/archive/root_source.hpp>
#include <keel/codec/family_of.hpp>
#include <keel/core/config.hpp>
#include <keel/object/cast.hpp>
#include <keel/object/ref.hpp>

#include <type_traits>

namespace keel::inline KEEL_ABI::detail {

/// Gives the root of a graph to the functions that look at it or change it in place. The root may
/// be any saved value. An object stands for a handle to it.
template <class T>
class edited_root {
public:
    /// Whether the root is a handle that cannot be made to lead to another object.
    static constexpr bool is_const = keel_class<std::remove_cv_t<T>> || std::is_const_v<T>;

    explicit edited_root(T& root) noexcept : root_(handle_or_value(root)) {}

    [[nodiscard]] root_source source() const noexcept { return root_source::of(root_); }

    /// True, or the compile error for a root that cannot be changed.
    static constexpr bool require_changeable() noexcept {
        static_assert(keel_class<std::remove_cv_t<T>>
                          ? !std::is_const_v<T>
                          : !std::is_const_v<T> || is_instance_of<std::remove_cv_t<T>, ref>,
                      "keel: this changes its root in place, so that cannot be const, unless it is "
                      "a keel::ref");
        return true;
    }

private:
    static decltype(auto) handle_or_value(T& root) noexcept {
        if constexpr (keel_class<std::remove_cv_t<T>>) {
            return ref<std::remove_cv_t<T>>{const_cast<std::remove_cv_t<T>*>(&root)};
        } else {
            return (root);
        }
    }

    decltype(handle_or_value(*static_cast<T*>(nullptr))) root_;
};

} // namespace keel::inline KEEL_ABI::detail
