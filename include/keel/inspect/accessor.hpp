#pragma once

#include <keel/catalog/catalog.hpp>
#include <keel/catalog/found_name.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/inspect/access_options.hpp>
#include <keel/object/cast.hpp>
#include <keel/object/ref.hpp>
#include <keel/value/value.hpp>

#include <atomic>
#include <cstddef>
#include <string_view>
#include <type_traits>
#include <utility>

namespace keel::inline KEEL_ABI {

namespace detail {

/// The part of an accessor's state that its inline functions read.
struct accessor_base {
    /// The catalog's `known_names::revision`.
    const std::size_t* revision = nullptr;
    /// What that was when the class was last found in the catalog.
    std::atomic<std::size_t> found_at{0};
    /// Where the whole path leads, if the catalog knows. It is valid while those two are equal.
    std::atomic<const found_name*> known{nullptr};
};

} // namespace detail

/// A path that is parsed once, to get or set one value in many objects.
///
///     const keel::accessor x = keel::accessor::find<Door>(types, "position.x").value();
///     x.set(*door, x.get<float>(*door).value() + 1).value();
///
/// It shares the catalog's state, so the catalog may be a temporary. Copies are cheap, and any
/// number of threads may use one at the same time.
class accessor {
public:
    /// An accessor for objects of the class or facet T, and of classes derived from it. The path is
    /// as for `keel::get`. Its spelling, and its fields up to the first handle, container or other
    /// wrapper, are checked here. The rest is checked at each use.
    template <detail::keel_class T>
    static result<accessor> find(const catalog& types, std::string_view path) {
        return find_in(types, type_of<T>(), path, nullptr);
    }

    /// `options` are for each use that is given none. The services must outlive those uses.
    template <detail::keel_class T>
    static result<accessor> find(const catalog& types, std::string_view path,
                                 const access_options& options) {
        return find_in(types, type_of<T>(), path, &options);
    }

    /// The same two for a class that is known only at run time.
    static result<accessor> find(const catalog& types, const type_info& type,
                                 std::string_view path) {
        return find_in(types, type, path, nullptr);
    }

    static result<accessor> find(const catalog& types, const type_info& type, std::string_view path,
                                 const access_options& options) {
        return find_in(types, type, path, &options);
    }

    KEEL_API accessor(const accessor& other) noexcept;
    KEEL_API accessor& operator=(const accessor& other) noexcept;
    KEEL_API ~accessor();

    /// A copy of the value, converted as by `value::as`.
    template <class Value = value, detail::keel_class T>
    [[nodiscard]] result<Value> get(const T& source) const {
        return read<Value>(source, nullptr);
    }

    template <class Value = value, detail::keel_class T>
    [[nodiscard]] result<Value> get(const T& source, const access_options& options) const {
        return read<Value>(source, &options);
    }

    /// Assigns a value, or what a value is made from, as `keel::set` does.
    template <detail::keel_class T, class Given = value>
    result<void> set(T& target, Given&& given) const {
        return write(target, std::forward<Given>(given), nullptr);
    }

    template <detail::keel_class T, class Given = value>
    result<void> set(T& target, Given&& given, const access_options& options) const {
        return write(target, std::forward<Given>(given), &options);
    }

private:
    /// Takes over the first count of the state.
    explicit accessor(detail::accessor_base& made) noexcept : state_(&made) {}

    KEEL_API static result<accessor> find_in(const catalog& types, const type_info& type,
                                             std::string_view path, const access_options* options);

    /// Whether C++ can copy and assign a Value, with the result that its codec would give.
    template <class Value>
    static constexpr bool is_copied =
        detail::is_simple<Value> && std::is_copy_assignable_v<Value> &&
        std::is_copy_constructible_v<Value>;

    /// Where the whole path leads, if the catalog knows that and the object is of the right class.
    /// Otherwise null.
    template <class T>
    [[nodiscard]] KEEL_ALWAYS_INLINE const detail::found_name* known_in(const T& object) const {
        if (state_->found_at.load(std::memory_order_acquire) != *state_->revision) [[unlikely]] {
            return nullptr;
        }
        const detail::found_name* const known = state_->known.load(std::memory_order_acquire);
        return known != nullptr && (&type_of<T>() == &known->info->type() ||
                                    &type_of(object) == &known->info->type() ||
                                    type_of(object).is_a(known->info->type()))
                   ? known
                   : nullptr;
    }

    template <class Value>
    static bool is_member(const detail::found_name* known) noexcept {
        return known != nullptr && known->simple_type != nullptr &&
               *known->simple_type == detail::identity_of<Value>;
    }

    template <class Value, class T>
    result<Value> read(const T& source, const access_options* options) const {
        static_assert(std::is_same_v<Value, detail::owning<Value>>,
                      "keel: this type would point into a copy; ask for a std::string or a ref");
        any_object& whole = detail::whole_of(source);
        const detail::found_name* const known = known_in(source);
        if constexpr (std::is_same_v<Value, value>) {
            return get_value(whole, known, nullptr, options);
        } else {
            if constexpr (is_copied<Value>) {
                if (is_member<Value>(known)) [[likely]] {
                    return *static_cast<const Value*>(known->simple_member_in(&whole));
                }
            }
            return read_other<Value>(whole, known, options);
        }
    }

    /// `read`, for all but a simple member of the type Value.
    template <class Value>
    KEEL_NOINLINE result<Value> read_other(any_object& source, const detail::found_name* known,
                                           const access_options* options) const {
        if constexpr (is_copied<Value> && std::is_trivially_copyable_v<Value>) {
            if (known != nullptr && *known->type->actions->identity == detail::identity_of<Value>) {
                detail::value_storage room; // NOLINT(*-member-init)
                if (const void* const found = known->view_in(&source, room)) {
                    return *static_cast<const Value*>(found);
                }
            }
        }
        const result<value> made = get_value(source, known, &detail::shape_for<Value>()(), options);
        if (!made) {
            return made.error();
        }
        // The value is new, so nothing shares it.
        return std::move(*const_cast<Value*>(made->get_if<Value>()));
    }

    template <class T, class Given>
    result<void> write(T& target, Given&& given, const access_options* options) const {
        static_assert(!std::is_const_v<T>, "keel: set needs an object that is not const");
        using plain = std::remove_cvref_t<Given>;
        any_object& whole = detail::whole_of(target);
        const detail::found_name* const known = known_in(target);
        if constexpr (is_copied<plain>) {
            if (is_member<plain>(known) && known->is_free) [[likely]] {
                *static_cast<plain*>(known->simple_member_in(&whole)) = std::forward<Given>(given);
                whole.on_changed(known->top->notes.name);
                return {};
            }
        }
        return set_value(whole, known, value(std::forward<Given>(given)), options);
    }

    /// `known` is what `known_in` gave. `wanted` is the type to convert to, or null.
    [[nodiscard]] KEEL_NOINLINE KEEL_API result<value>
    get_value(any_object& source, const detail::found_name* known, const detail::shape* wanted,
              const access_options* options) const;

    KEEL_NOINLINE KEEL_API result<void> set_value(any_object& target,
                                                  const detail::found_name* known,
                                                  const value& given,
                                                  const access_options* options) const;

    /// It is an `accessor_state`, which copies share. It is never null.
    detail::accessor_base* state_;
};

} // namespace keel::inline KEEL_ABI

#if KEEL_INCLUDE_BODIES
#include <keel/inspect/accessor.ipp>
#endif
