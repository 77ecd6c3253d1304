#pragma once

#include <keel/catalog/catalog.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/box.hpp>
#include <keel/core/code_module.hpp>
#include <keel/core/config.hpp>
#include <keel/core/counter.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/inline_optional.hpp>
#include <keel/core/result.hpp>
#include <keel/core/slice.hpp>
#include <keel/inspect/access_options.hpp>
#include <keel/object/weak.hpp>
#include <keel/value/value.hpp>

#include <cstddef>
#include <cstdint>
#include <string>

namespace keel::inline KEEL_ABI::detail {

class cursor_view;

/// One step from a value to a part of it.
struct cursor_step {
    enum class to : std::uint8_t {
        field,       ///< The field `name`. In a document, it is found by `index`.
        element,     ///< The element, or the value of the entry, at `index`.
        entry,       ///< The entry that has `key`. In a document, `index` is tried first.
        key,         ///< The key of the entry at `index`.
        content,     ///< The value of an optional.
        alternative, ///< The value of a variant, for as long as it has the alternative `index`.
    };

    to what = to::element;
    std::size_t index = 0;
    std::string name = {};
    value key = {};
    /// In a document: the field is one that a text may leave out, and this leads on to its value.
    bool is_unwrapped = false;
    /// While `for_each_element` visits this step: where it leads. Reads start there, for as long as
    /// the root's `edit_count` is `found_at`.
    mutable part found = {};
    std::uint32_t found_at = 0;
};

using cursor_steps = slice<const cursor_step* const>;
using view_user = function_ref<result<void>(cursor_view&)>;

/// Why a path is followed. A query gives no error, so it need not spell one out.
enum class cursor_use : std::uint8_t { query, read, edit };

struct cursor_root;

/// Follows paths through data that is not of the program's types. A document has the only kind.
class cursor_source {
public:
    cursor_source() = default;
    cursor_source(const cursor_source&) = delete;
    cursor_source& operator=(const cursor_source&) = delete;
    virtual ~cursor_source() = default;

    /// Calls `use` with what the steps lead to.
    virtual result<void> follow(cursor_steps steps, cursor_use purpose, view_user use) const = 0;
};

/// The end of a path. Paths with the same start share their nodes, so a step copies nothing. Only
/// an `element_tracker` changes a node. It has no pointer to a class, whose plugin might be
/// unloaded.
struct cursor_node {
    counter owners;
    /// The number of steps. If it is zero, this is a `cursor_root`, and otherwise a `step_node`.
    std::size_t depth = 0;
};

KEEL_API void keel_retain(cursor_node& node) noexcept;
KEEL_API void keel_release(cursor_node& node) noexcept;

using cursor_path = counted_ptr<cursor_node>;

/// A node after the first.
struct step_node : cursor_node {
    cursor_path parent;
    cursor_step step;
};

/// Where a path starts: in an object, a borrowed value or a `source`. Or it leads nowhere for good.
struct cursor_root : cursor_node {
    /// The error of a step that could not be taken.
    result<void> status;
    access_options options;
    /// Empty if there is a `source`.
    inline_optional<shared_catalog> types;
    weak_ptr object;
    part borrowed;
    bool is_const = false;
    box<cursor_source> source;
    /// Keeps the code of the source loaded.
    module_pin pin;
    /// What `borrowed` refers to, if the path owns its value.
    value owned;
    mutable shared_value<std::uint32_t> edits{0};

    /// It changes with each edit through a path from here.
    [[nodiscard]] std::uint32_t edit_count() const noexcept {
        return edits.load(std::memory_order_relaxed);
    }
};

/// The path to an object, or to a borrowed value if `object` is null.
KEEL_API cursor_path start_path(const catalog& types, any_object* object, part borrowed,
                                bool is_const, const access_options& options);

/// `code` is the module that has the source's functions.
KEEL_API cursor_path start_path(box<cursor_source> source, code_module& code);

/// A path that gives this error at each use.
KEEL_API cursor_path failed_path(const error& failure);

KEEL_API cursor_path extend_path(cursor_path start, cursor_step step);

KEEL_API const cursor_root& root_of_path(const cursor_node& end) noexcept;

/// Calls `use` with the steps from the root to `end`.
KEEL_API result<void> with_steps(const cursor_node& end,
                                 function_ref<result<void>(const cursor_root&, cursor_steps)> use);

/// The steps as `keel::get` takes them: `items["sword"].stats[2]`.
KEEL_API std::string path_text(const cursor_node& end);

/// Whether both take the same steps from the same object or borrowed value.
KEEL_API bool is_same_path(const cursor_node& left, const cursor_node& right);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/inspect/cursor_path.ipp>
#endif
