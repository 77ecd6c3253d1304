#pragma once

#include <keel/catalog/catalog.hpp>
#include <keel/catalog/found_name.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/inspect/path_steps.hpp>
#include <keel/inspect/walker.hpp>
#include <keel/value/inspector.hpp>
#include <keel/value/value.hpp>

#include <cstddef>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Follows the text of one path from an object, to get or set the value at its end. The catalog
/// remembers each whole path that only leads through members, such as `position.x`.
///
/// Only the values after the last object need to be copied for a change, and the text does not show
/// where that is. So `set` first walks without copies, and walks again if it turns out to need one.
class path_walker : private walker {
public:
    /// The path's first name is looked up in `start`, which is the class of `root` or a base.
    path_walker(const catalog& types, any_object& root, const type_info& start)
        : walker(types), root_(root), start_(start) {}

    KEEL_API result<value> get(path_steps&& steps);
    KEEL_API result<void> set(path_steps&& steps, const value& given);

private:
    /// Walks to the end of the path. The steps after `last_viewed_step` copy what they view.
    KEEL_NOINLINE KEEL_API result<void> walk(path_steps& steps,
                                             std::size_t last_viewed_step = ~std::size_t{0});
    inline result<void> take_step(const path_step& step);
    inline result<void> take_index(const path_step& step);
    KEEL_NOINLINE KEEL_API result<void> take_key(const path_step& step);

    any_object& root_;
    const type_info& start_;
    std::size_t step_ = 0;
    /// The step that entered the last object.
    std::size_t last_object_step_ = 0;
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
