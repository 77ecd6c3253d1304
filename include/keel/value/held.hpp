#pragma once

#include <keel/codec/input.hpp>
#include <keel/codec/operations.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/object/shared_array.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// `memmove`, without a call for the sizes of the commonest numbers.
inline void copy_bytes(void* to, const void* from, std::size_t size) noexcept {
    if (size == 4) {
        std::memmove(to, from, 4);
    } else if (size == 8) {
        std::memmove(to, from, 8);
    } else {
        std::memmove(to, from, size);
    }
}

/// Owns one value of any type that has a shape, or is empty. It is the storage of `keel::value`. A
/// small value lies inside it. A large one lies in a block on the heap, which copies share.
///
/// A value may outlive the plugin whose shape it has. For the commonest types it then keeps only a
/// number, which each module turns into a shape of its own. For any other it pins the plugin.
class held {
public:
    held() noexcept {} // NOLINT(modernize-use-equals-default): `held{}` would zero the storage

    template <class T, class Argument>
    held(tag<T>, const shape& type, Argument&& argument) {
        store<T>(&storage_, std::forward<Argument>(argument));
        set_type(type);
    }

    held(const held& other) {
        if (other.type_ != 0) {
            copy_storage(*other.type(), &other.storage_);
        }
    }

    held(held&& other) noexcept { take(other); }

    held& operator=(held other) noexcept {
        const held old{std::move(*this)};
        take(other);
        return *this;
    }

    ~held() { reset(); }

    [[nodiscard]] const shape* type() const noexcept {
        if (is_from_plugin()) [[unlikely]] {
            return plugin_type();
        }
        return own_shape();
    }

    /// The value and its type. Before changing the value through this, be sure that no copy shares
    /// it.
    [[nodiscard]] part view() const noexcept {
        const shape* const form = type();
        return form == nullptr ? part{} : view_as(*form);
    }

    /// The same, for a caller that knows the type.
    [[nodiscard]] part view_as(const shape& form) const noexcept {
        const void* const stored = &storage_;
        return {&form, form.actions->is_inline
                           ? stored
                           : static_cast<const array_ptr*>(stored)->get()->elements};
    }

    /// The same, for a caller that has no use for a string, a bool or a number. For those it may
    /// give nothing.
    [[nodiscard]] part view_unless_common() const noexcept {
        return type_ == 0 || (type_ & common_bit) != 0 ? part{} : view_as(*own_shape());
    }

    // These fill an empty `held` with a type that is known only by its shape.

    /// Copies what another `held` stores. For a type that lies inline, that is the value itself.
    void copy_storage(const shape& type, const void* stored) {
        if (const storage_operations* const storage = type.actions->storage) {
            storage->copy(&storage_, stored);
        } else {
            copy_bytes(&storage_, stored, type.actions->size);
        }
        set_type(type);
    }

    /// Makes a bool, a number or an enum. False if the number does not fit in the type.
    [[nodiscard]] bool make_number(const shape& type, const any_number& number) noexcept {
        set_type(type);
        return type.actions->from_number(number, &storage_);
    }

    /// Lets `make(storage)` construct a value that lies inline.
    template <class Make>
    void construct(const shape& type, Make make) {
        make(static_cast<void*>(&storage_));
        set_type(type);
    }

    /// Calls `exchange.take`, which must not be null.
    result<void> take_from(const shape& type, const exchange_operations& exchange,
                           const void* source) {
        result<void> taken = exchange.take(source, &storage_);
        if (taken) {
            set_type(type);
        }
        return taken;
    }

    /// Makes a value by reading it. If that fails, the error is in `in`.
    [[nodiscard]] KEEL_NOINLINE KEEL_API bool read(const shape& type, codec_input& in,
                                                   const plan* how);

private:
    // The low bits of `type_`.
    static constexpr std::uintptr_t pinned_bit = 1;
    static constexpr std::uintptr_t common_bit = 2;
    static constexpr unsigned flag_bits = 2;

    [[nodiscard]] bool is_from_plugin() const noexcept {
        return (type_ & (pinned_bit | common_bit)) != 0;
    }

    /// For a value without `common_bit`.
    [[nodiscard]] const shape* own_shape() const noexcept {
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        return reinterpret_cast<const shape*>(type_ & ~pinned_bit);
    }

    void set_type(const shape& type) noexcept {
        type_ = reinterpret_cast<std::uintptr_t>(&type);
        if (!type.home->is_known_to_stay()) [[unlikely]] {
            set_plugin_type(type);
        }
    }

    void destroy_stored(const shape& type) noexcept {
        type_ = 0;
        if (type.actions->storage != nullptr) {
            type.actions->storage->destroy(&storage_);
        }
    }

    void reset() noexcept {
        if (is_from_plugin()) [[unlikely]] {
            reset_plugin_value();
        } else if (type_ != 0) {
            destroy_stored(*own_shape());
        }
    }

    void move_stored(const shape& type, held& other) noexcept {
        if (const storage_operations* const storage = type.actions->storage) {
            storage->move(&storage_, &other.storage_);
        } else {
            copy_bytes(&storage_, &other.storage_, type.actions->size);
        }
    }

    void take(held& other) noexcept {
        type_ = other.type_;
        if (is_from_plugin()) [[unlikely]] {
            take_plugin_value(other);
        } else if (type_ != 0) {
            move_stored(*own_shape(), other);
            other.destroy_stored(*own_shape());
        }
    }

    // Only `plugin_type` needs the shapes of the common types. A save or a load never calls it, so
    // a program that makes no other use of values does not contain them.
    KEEL_NOINLINE KEEL_API void take_plugin_value(held& other) noexcept;
    KEEL_NOINLINE KEEL_API void set_plugin_type(const shape& type) noexcept;
    [[nodiscard]] KEEL_NOINLINE KEEL_API const shape* plugin_type() const noexcept;
    KEEL_NOINLINE KEEL_API void reset_plugin_value() noexcept;

    value_storage storage_;
    /// The address of the shape, or zero. With `pinned_bit`, the value pins the shape's module.
    /// With `common_bit`, the upper bits are an index into `common_types`.
    std::uintptr_t type_ = 0;
};

/// Compares identities, because a plugin has its own copy of each shape.
inline bool is_same_type(const shape& left, const shape& right) noexcept {
    return *left.actions->identity == *right.actions->identity;
}

/// If the item is a `keel::value`, what that holds. Otherwise the item itself.
inline part unwrapped(part item) noexcept {
    return item.type != nullptr && item.type->code == type_code::dynamic
               ? static_cast<const held*>(item.address)->view()
               : item;
}

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/value/held.ipp>
#endif
