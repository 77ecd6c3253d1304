#pragma once

#include <keel/core/config.hpp>
#include <keel/core/error.hpp>
#include <keel/core/result.hpp>
#include <keel/fwd.hpp>
#include <keel/object/cast.hpp>
#include <keel/object/ref.hpp>
#include <keel/prefab/link_address.hpp>
#include <keel/reflect/description.hpp>
#include <keel/reflect/entries.hpp>

#include <compare>
#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace keel::inline KEEL_ABI {

/// Refers to an object of another file, by that file's key and the object's persistent id. It keeps
/// nothing alive and loads nothing. It finds its object in the root that is placed under the key,
/// or else in the cached asset, whenever one of those is there. It is one pointer, and T may be
/// incomplete wherever that of a `ref` may.
///
///     assets.place("cellar.keel", cellar);
///     lever->door = keel::link<Door>{assets, "cellar.keel", *door};
///     if (const keel::ref<Door> found = lever->door.lock()) { found->open(); }
template <class T>
class link {
public:
    /// The class or facet through which the object is reached.
    using element_type = T;

    link() = default;
    /// An empty link, which names no object.
    link(std::nullptr_t) noexcept {}

    /// To an object of the file with this key. If the object has no id, it gets one, which the next
    /// save of its file keeps.
    link(const asset_cache& assets, std::string_view key, T& target)
        : address_(assets, key, detail::whole_of(target)) {}

    /// To the object with this id in the file, which need not be loaded.
    link(const asset_cache& assets, std::string_view key, std::string_view id)
        : address_(&assets, key, id) {}

    /// The same with no cache, for a tool that writes levels. It gets one when the root that holds
    /// it is placed.
    link(std::string_view key, std::string_view id) : address_(nullptr, key, id) {}

    /// From a link whose class derives from T. It names the same object.
    template <class From>
        requires std::is_convertible_v<From*, T*>
    link(const link<From>& other) noexcept : address_(keel_address(other)) {}

    /// The object, or an empty handle if its file is not loaded, lacks it, or has no T there. It
    /// searches only after the cache's files have changed, and any thread may call it.
    [[nodiscard]] ref<T> lock() const {
        detail::link_state* const state = address_.state.get();
        detail::object_ptr found = state != nullptr ? state->lock() : detail::object_ptr{};
        return keel::cast<T>(found.get()) != nullptr
                   ? detail::handles::wrap<ref<T>>(std::move(found))
                   : ref<T>{};
    }

    /// Why `lock` gives an empty handle.
    [[nodiscard]] keel::error error() const { return address_.why_empty(type_of<T>()); }

    /// Whether it names no object.
    [[nodiscard]] bool empty() const noexcept { return address_.state.get() == nullptr; }

    /// The key of the file that has the object. It is empty for an empty link.
    [[nodiscard]] std::string_view key() const noexcept {
        return empty() ? std::string_view{} : address_.state.get()->key();
    }

    /// The id that the object has in its file.
    [[nodiscard]] std::string_view id() const noexcept {
        return empty() ? std::string_view{} : address_.state.get()->id();
    }

    /// Makes it empty.
    void reset() noexcept { address_ = {}; }

    /// Links compare by key and id, so they can be the keys of a map.
    bool operator==(const link& other) const noexcept {
        return address_.text() == other.address_.text();
    }
    /// Orders links by key and id.
    std::strong_ordering operator<=>(const link& other) const noexcept {
        return address_.text() <=> other.address_.text();
    }

    friend const detail::link_address& keel_address(const link& whole) noexcept {
        return whole.address_;
    }

    friend constexpr auto describe(tag<link>) {
        return members(member<&link::address_>().named(detail::link_field),
                       conversion(&link::from_text), conversion(&link::to_text),
                       conversion(&link::to_object<any_object>),
                       conversion(&link::to_object<const any_object>));
    }

private:
    static result<link> from_text(const std::string& text) {
        return detail::link_address::parse(text).transform([](detail::link_address address) {
            link made;
            made.address_ = std::move(address);
            return made;
        });
    }

    static std::string to_text(const link& whole) { return std::string{whole.address_.text()}; }

    /// `lock`, for code that does not know T, such as a script.
    template <class Object>
    static result<ref<Object>> to_object(const link& whole) {
        if constexpr (std::is_const_v<T> && !std::is_const_v<Object>) {
            return keel::error{errc::not_writable, "the link leads to a const object"};
        } else if (const ref<T> found = whole.lock()) {
            return ref<Object>{keel::cast<any_object>(found)};
        } else {
            const keel::error cause = whole.error();
            return keel::error{cause.code(), cause.message()};
        }
    }

    detail::link_address address_;
};

template <detail::keel_class T>
link(const asset_cache&, std::string_view, T&) -> link<T>;

} // namespace keel::inline KEEL_ABI

/// Hashes the key and the id, so that links can be the keys of an unordered container.
template <class T>
struct std::hash<keel::link<T>> {
    std::size_t operator()(const keel::link<T>& handle) const noexcept {
        return std::hash<std::string_view>{}(keel_address(handle).text());
    }
};
