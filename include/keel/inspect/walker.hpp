#pragma once

#include <keel/catalog/catalog.hpp>
#include <keel/catalog/found_name.hpp>
#include <keel/catalog/lookup.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/result.hpp>
#include <keel/core/vector.hpp>
#include <keel/inspect/place.hpp>
#include <keel/inspect/read_only.hpp>
#include <keel/value/inspector.hpp>
#include <keel/value/value.hpp>

#include <cstddef>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Goes into the program's objects and values one step at a time, and changes the place where it
/// ends. Paths, accessors and cursors all use it. It lasts for one call.
///
/// The value of a property, or of a type with a codec, cannot be changed in place. There the walk
/// continues in a copy, and a change afterwards writes each copy back, the innermost first. A
/// getter that returns a reference needs no copy for reading, so it is only viewed unless
/// `copies_views`.
class walker {
public:
    explicit walker(const catalog& types) : types_(types), names_(names_of(types).fields) {}

    [[nodiscard]] const place& here() const noexcept { return here_; }

    /// Continues in `inside`, which is a part of the present value or the start of the walk.
    void enter(const part& inside) noexcept {
        here_ = {{inside.type, inside.address, inside.is_fixed || here_.item.is_fixed}};
        is_in_members_ = false;
    }

    /// Continues in a field of an object. `type` is its class, or a base that has the field.
    KEEL_API result<void> enter_object(any_object& target, const type_info& type,
                                       std::string_view name, bool is_fixed);

    /// Continues in the value of a property, and in a type's stand-in. The steps below need that
    /// first. With `keeps_bits` it stops at a `std::vector<bool>`, which `enter_element` can take.
    result<void> open(bool keeps_bits) {
        return here_.item.address != nullptr && here_.item.type->actions->stand_in == nullptr
                   ? result<void>{}
                   : open_computed(keeps_bits);
    }

    KEEL_API result<void> enter_struct(std::string_view name);
    KEEL_API result<void> enter_element(std::size_t index);

    /// Converts the key, and finds it in a map or a set.
    KEEL_API result<void> enter_key(const part& key);

    /// Continues in what an optional or a variant holds.
    KEEL_API result<void> enter_content();

    /// The object of the present handle, or null. It stays alive until the next one is entered.
    KEEL_API any_object* target();

    /// Whether the walk has continued in a copy since the last object.
    [[nodiscard]] bool is_in_copy() const noexcept { return !copies_.empty(); }

    /// Whether a change here would go through a setter or a codec.
    [[nodiscard]] bool is_behind_setter() const noexcept {
        return is_in_copy() || needs_copy_ || simple_original_.field != nullptr;
    }

    [[nodiscard]] bool is_writable() const noexcept {
        return read_only_ == nullptr && !here_.item.is_fixed;
    }

    /// Fails if the present place must not be changed.
    result<void> check_writable() const { return is_writable() ? result<void>{} : refusal(); }

    /// Calls `edit` with the present place, writes the copies back, and tells the last object.
    /// `edit` must change nothing if it fails.
    KEEL_NOINLINE KEEL_API result<void> change(function_ref<result<void>(const place&)> edit);

    /// The `change` that assigns a value.
    KEEL_API result<void> assign(const part& given);

    /// Set it for the steps to a place that is to be changed.
    bool copies_views = false;

protected:
    /// Whether a step since the last object has viewed a value that cannot change in place.
    [[nodiscard]] bool needs_copy() const noexcept { return needs_copy_; }

    /// Whether every step since the last object has led to a member of a struct, at a fixed offset.
    [[nodiscard]] bool is_in_members() const noexcept { return is_in_members_; }

    /// Tells the catalog that `path` leads from the last object to the present place.
    KEEL_NOINLINE KEEL_API void remember(std::string_view path) const;

    [[nodiscard]] const catalog& types() const noexcept { return types_; }

private:
    /// A copy that the walk continued in, and the place to write it back to.
    struct copy {
        place original;
        part copied;
    };

    KEEL_NOINLINE KEEL_API result<void> open_computed(bool keeps_bits);
    inline void open_property();
    inline void open_stand_in();

    /// Continues in a value without copying it. `viewed` is fixed if only a copy of it may change.
    inline void continue_in_view(part viewed);

    /// Keeps the copy that has been `taken`, unless `status` says that taking it has failed.
    /// An edit fails too if the copy has `lost` a transient member.
    inline void continue_in_copy(result<void> status, held& taken, const field_shape* lost);

    /// `enter_struct`, for a field that the catalog does not remember.
    KEEL_NOINLINE KEEL_API result<void> search_struct(std::string_view name);
    inline void arrive_in_struct(const found_name& found) noexcept;

    KEEL_NOINLINE KEEL_API result<void> convert_and_enter_key(const part& key, const shape& type);

    [[nodiscard]] KEEL_COLD KEEL_API error refusal() const;
    inline result<void> write_copies_back();

    const catalog& types_;
    name_cache& names_;

    place here_;
    /// The last object that was entered, if any, with its class, the field that was found in it and
    /// that field's `anchor`. Those are copied, because a getter may join a catalog, which frees
    /// each `found_name`.
    any_object* object_ = nullptr;
    const class_info* object_class_ = nullptr;
    const field_shape* top_field_ = nullptr;
    const field_shape* object_anchor_ = nullptr;
    /// The first read-only field since that object, or null.
    const field_shape* read_only_ = nullptr;
    /// Owns the last object that was reached by a weak handle or given by a getter. Handles in the
    /// objects own those after it.
    object_ptr keeper_;
    inspector inspector_;

    /// The copies made since the last object, the outermost first.
    vector<copy> copies_;
    /// A copy of a simple property, which needs no allocation. It is the innermost copy, since a
    /// simple type has no property or codec inside.
    held simple_copy_;
    place simple_original_;

    /// If `here_` is an element of a `std::vector<bool>`, which has no address: the vector, the
    /// index, and a copy of the element.
    part bits_;
    std::size_t bit_index_ = 0;
    bool bit_ = false;

    bool needs_copy_ = false;
    bool is_in_members_ = false;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/inspect/walker.ipp>
#endif
