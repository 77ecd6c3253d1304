#pragma once

#include <keel/catalog/catalog.hpp>
#include <keel/catalog/found_name.hpp>
#include <keel/catalog/lookup.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/core/vector.hpp>
#include <keel/inspect/path_steps.hpp>
#include <keel/inspect/place.hpp>
#include <keel/value/inspector.hpp>
#include <keel/value/value.hpp>

#include <cstddef>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Follows one path from an object, to get or set the value at its end. The catalog remembers each
/// field that it finds, and each whole path that only leads through members, such as `position.x`.
///
/// The value of a property, or of a type with a codec, cannot be changed in place. There the walk
/// continues in a copy, and `set` afterwards writes each copy back, the innermost first. A getter
/// that returns a reference needs no copy for reading. So the first walk only views such values,
/// and `set` walks again with copies if it finds that it passed through one.
class path_walker {
public:
    /// The path's first name is looked up in `start`, which is the class of `root` or a base.
    path_walker(const catalog& types, any_object& root, const type_info& start)
        : types_(types), names_(names_of(types).fields), root_(root), start_(start) {}

    KEEL_API result<value> get(path_steps&& steps);
    KEEL_API result<void> set(path_steps&& steps, const value& given);

private:
    /// A copy that the walk continued in, and the place to write it back to.
    struct copy {
        place original;
        part copied;
    };

    /// Leaves `here_` at the end of the path.
    KEEL_NOINLINE KEEL_API result<void> walk(path_steps& steps);
    inline result<void> take_step(const path_step& step);

    /// Continues in the value of the property at `here_`, which may be a copy.
    KEEL_NOINLINE KEEL_API void open_property();

    /// Continues in what `here_` holds or stands for, for as long as that is a wrapper.
    KEEL_NOINLINE KEEL_API void unwrap(const path_step& step);

    /// Continues in the stand-in of the value at `here_`.
    inline void open_stand_in();

    /// Continues in a value without copying it. `viewed` is fixed if only a copy of it may change.
    inline void continue_in_view(part viewed);
    inline void continue_in_copy(part copied);

    /// The object of a handle, which stays alive until the next one is entered. Null if it is
    /// empty.
    inline any_object* target_of(const part& handle);

    // Each of these takes one kind of step. `whole` is `here_.item`, which they replace last.
    KEEL_API result<void> enter_object(any_object& target, const type_info& type,
                                       std::string_view name, bool is_fixed);
    inline result<void> enter_struct(const part& whole, std::string_view name);
    inline result<void> enter_element(const part& whole, const path_step& step);
    KEEL_NOINLINE KEEL_API result<void> enter_entry(const part& whole, const path_step& step);

    /// `enter_struct`, for a field that the catalog does not remember.
    KEEL_NOINLINE KEEL_API result<void> search_struct(const part& whole, std::string_view name);
    inline void arrive_in_struct(const part& whole, const found_name& found) noexcept;

    /// Looks `key` up in a map.
    inline result<void> enter_key(const part& whole, const part& key);

    /// Tells the catalog where the whole path leads. It went only through members.
    KEEL_NOINLINE KEEL_API void remember(std::string_view path) const;

    /// Assigns to `here_`, and writes the copies back.
    inline result<void> assign(const value& given);
    KEEL_NOINLINE KEEL_API result<void> assign_in_copy(const value& given);

    const catalog& types_;
    name_cache& names_;
    any_object& root_;
    const type_info& start_;

    place here_;
    /// The last object that was entered, with its class and the `anchor` of the field that was
    /// found in it. Those are copied, because a getter may join a catalog, which frees each
    /// `found_name`.
    any_object* object_ = &root_;
    const class_info* object_class_ = nullptr;
    const field_shape* object_anchor_ = nullptr;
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

    /// Whether a step since the last object has viewed a value that cannot change in place.
    bool needs_copy_ = false;
    std::size_t step_ = 0;
    /// The step that entered the last object.
    std::size_t last_object_step_ = 0;
    /// Steps after this one copy what they pass through, so that it can be changed and written
    /// back.
    std::size_t last_viewed_step_ = ~std::size_t{0};
    /// The length that the path has if it is no more than the members found so far, joined by dots.
    std::size_t members_length_ = 0;
};

/// Gives an error the class of the path's root, and the path, as its place.
KEEL_COLD KEEL_API error at_path(error failure, const catalog& types, const type_info& root,
                                 std::string_view path);

/// Gets the value at a path that the catalog knows whole, so that it needs no walk.
KEEL_API result<value> get_known(const catalog& types, any_object& root, std::string_view path,
                                 const found_name& known);

/// Sets it.
KEEL_API result<void> set_known(const catalog& types, any_object& root, std::string_view path,
                                const found_name& known, const part& given);

/// Whether a path goes on in what the type holds or stands for.
inline bool is_wrapper(const shape& type) noexcept {
    return type.actions->stand_in != nullptr || inspector::is_holder(type.code);
}

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/inspect/path_walker.ipp>
#endif
