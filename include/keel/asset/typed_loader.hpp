#pragma once

// Makes an `asset_loader` from a user's functions, and an `asset_type` from a C++ type.

#include <keel/archive/root_target.hpp>
#include <keel/asset/asset.hpp>
#include <keel/asset/job.hpp>
#include <keel/asset/loader.hpp>
#include <keel/asset/memory_gauge.hpp>
#include <keel/codec/all_codecs.hpp>
#include <keel/codec/byte_buffer.hpp>
#include <keel/core/box.hpp>
#include <keel/core/code_module.hpp>
#include <keel/core/config.hpp>
#include <keel/core/error.hpp>
#include <keel/core/identity.hpp>
#include <keel/core/result.hpp>
#include <keel/core/span_of.hpp>
#include <keel/core/temporary.hpp>
#include <keel/core/type_list.hpp>
#include <keel/object/any_object.hpp>
#include <keel/object/ref.hpp>

#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// What a loader of T makes: a `ref` if T is an object class, or else a T.
template <class T>
using asset_data = std::conditional_t<keel_class<T>, ref<T>, T>;

/// Owns what a user's loader returned. That is built in place, because an asset may be too large
/// for the stack.
template <class Value>
struct asset_holder final : asset_holder_base {
    template <class Make>
    asset_holder(byte_buffer bytes, Make make) : source(std::move(bytes)), value(make(source)) {}

    /// The bytes of the file. They are kept only if the value points into them.
    byte_buffer source;
    Value value;
};

/// Fills in the address, the class and the count of a loaded object. It fails if that is null.
KEEL_API result<void> point_at_object(loaded_asset& loaded, any_object* object);

/// Fills in everything but `loaded.data`.
template <class T>
result<void> point_at(loaded_asset& loaded, asset_data<T>& value) {
    loaded.size = sizeof(T);
    if constexpr (keel_class<T>) {
        return point_at_object(loaded, handles::pointer(value).get());
    } else {
        loaded.address = std::addressof(value);
        return {};
    }
}

/// Keeps what `make(bytes)` returns: an `asset_data`, a `result` of one, or something that converts
/// to either.
template <class T, class Make>
result<void> keep_loaded(loaded_asset& into, byte_buffer bytes, Make make) {
    using data = asset_data<T>;
    using given = std::remove_cvref_t<std::invoke_result_t<Make, const byte_buffer&>>;
    if constexpr (is_instance_of<given, result> && !std::is_same_v<given, result<data>>) {
        return keep_loaded<T>(into, std::move(bytes), [&](const byte_buffer& source) {
            given made = make(source);
            return made ? result<data>{std::move(*made)} : made.error();
        });
    } else {
        constexpr bool can_fail = is_instance_of<given, result> || std::is_same_v<given, error>;
        static_assert(can_fail || std::is_same_v<given, data> || std::is_convertible_v<given, data>,
                      "keel: a loader of T returns a T, a keel::ref<T> if T is an object class, "
                      "or a keel::result of either");
        using kept = std::conditional_t<can_fail, result<data>, data>;
        auto holder = make_box<asset_holder<kept>>(std::move(bytes), make);
        data* value = nullptr;
        if constexpr (can_fail) {
            if (!holder->value) {
                return holder->value.error();
            }
            value = std::addressof(*holder->value);
        } else {
            value = std::addressof(holder->value);
        }
        if (result<void> pointed = point_at<T>(into, *value); !pointed) {
            return pointed;
        }
        const memory_gauge memory{*value, span_of(holder->source)};
        into.size = memory.bytes > into.size ? memory.bytes : into.size;
        if (!memory.views_source) {
            holder->source = {};
        }
        into.data = std::move(holder);
        return {};
    }
}

/// Holds the functions that were given to `asset_cache::add_loader`. `Finish` is std::nullptr_t if
/// there is no finish step.
template <class T, class Load, class Finish>
class user_loader final : public asset_loader {
public:
    KEEL_PER_MODULE user_loader(Load&& load_step, Finish&& finish_step)
        : asset_loader(identity_of<T>, !std::is_null_pointer_v<Finish>, this_module),
          load_(std::move(load_step)), finish_(std::move(finish_step)) {}

    result<void> load(asset_job& job, loaded_asset& into) const override {
        if constexpr (std::is_invocable_v<const Load&, asset_job&>) {
            return keep_loaded<T>(into, {}, [&](const byte_buffer&) { return load_(job); });
        } else {
            static_assert(std::is_invocable_v<const Load&, std::span<const std::byte>>,
                          "keel: a loader takes a keel::asset_job& or a std::span<const "
                          "std::byte>, and threads may share it, so it cannot be mutable");
            result<byte_buffer> bytes = job.read();
            if (!bytes) {
                return bytes.error();
            }
            return keep_loaded<T>(into, std::move(*bytes), [&](const byte_buffer& source) {
                return load_(span_of(source));
            });
        }
    }

    result<void> finish([[maybe_unused]] void* address) const override {
        if constexpr (std::is_null_pointer_v<Finish>) {
            return {};
        } else if constexpr (std::is_void_v<std::invoke_result_t<const Finish&, T&>>) {
            finish_(*asset_at<T>(address));
            return {};
        } else {
            return finish_(*asset_at<T>(address));
        }
    }

private:
    Load load_;
    Finish finish_;
};

/// Loads a T that has no loader of its own from a keel file.
template <class T>
result<void> load_keel_file([[maybe_unused]] asset_job& job, [[maybe_unused]] loaded_asset& into) {
    using data = asset_data<T>;
    if constexpr (is_savable<data>() && can_start<data>() && std::is_move_constructible_v<data>) {
        /// Owns the loaded value.
        struct holder final : asset_holder_base {
            temporary<data> value;
        };
        box<holder> made = make_box<holder>();
        result<void> loaded = parse_own_file(job, root_target::of<data>(made->value));
        if (loaded) {
            loaded = point_at<T>(into, *made->value);
        }
        if (loaded) {
            into.file_root = {&shape_of<data>(), std::addressof(*made->value)};
            into.data = std::move(made);
        }
        return loaded;
    } else {
        return make_error(
            errc::cannot_create,
            {"a ", type_name<T>, " cannot be in a keel file; give the cache a loader for it"});
    }
}

template <class T>
const asset_type& asset_type_of() noexcept {
    if constexpr (keel_class<T>) {
        static constexpr asset_type type{&identity_of<T>, nullptr, &this_module};
        return type;
    } else {
        static constexpr asset_type type{&identity_of<T>, &load_keel_file<T>, &this_module};
        return type;
    }
}

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/asset/typed_loader.ipp>
#endif
