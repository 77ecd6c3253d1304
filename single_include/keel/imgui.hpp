// keel's inspector for Dear ImGui. Version 0.3.0.
// tools/single_header.cmake generates it from include/keel.

/*
MIT License

Copyright (c) 2026 The keel authors

Permission is hereby granted, free of charge, to any person obtaining a copy
of this software and associated documentation files (the "Software"), to deal
in the Software without restriction, including without limitation the rights
to use, copy, modify, merge, publish, distribute, sublicense, and/or sell
copies of the Software, and to permit persons to whom the Software is
furnished to do so, subject to the following conditions:

The above copyright notice and this permission notice shall be included in all
copies or substantial portions of the Software.

THE SOFTWARE IS PROVIDED "AS IS", WITHOUT WARRANTY OF ANY KIND, EXPRESS OR
IMPLIED, INCLUDING BUT NOT LIMITED TO THE WARRANTIES OF MERCHANTABILITY,
FITNESS FOR A PARTICULAR PURPOSE AND NONINFRINGEMENT. IN NO EVENT SHALL THE
AUTHORS OR COPYRIGHT HOLDERS BE LIABLE FOR ANY CLAIM, DAMAGES OR OTHER
LIABILITY, WHETHER IN AN ACTION OF CONTRACT, TORT OR OTHERWISE, ARISING FROM,
OUT OF OR IN CONNECTION WITH THE SOFTWARE OR THE USE OR OTHER DEALINGS IN THE
SOFTWARE.
*/

#include <keel/keel.hpp>

#if !defined(KEEL_IMGUI_SINGLE_HEADER)
#define KEEL_IMGUI_SINGLE_HEADER

// ---- keel/imgui/dragged_objects.hpp

#include <span>
#include <vector>

namespace keel::inline KEEL_ABI::imgui {

/// Makes objects the payload of a drag, as an outliner does. Call it between
/// `ImGui::BeginDragDropSource` and `EndDragDropSource`. It keeps no object alive.
KEEL_API void set_dragged_objects(std::span<const cursor> objects);

/// The dragged objects that are still alive, in the frame when they are dropped on this target.
/// Call it between `ImGui::BeginDragDropTarget` and `EndDragDropTarget`. `flags` are
/// `ImGuiDragDropFlags`.
[[nodiscard]] KEEL_API std::vector<cursor> accept_dragged_objects(int flags = 0);

namespace detail {

/// Whether objects are being dragged. If not, it releases the cursors of the last drag.
KEEL_API bool are_objects_dragged();

/// The objects that are dropped on the last item in this frame.
KEEL_API std::vector<cursor> objects_dropped_on_item();

} // namespace detail

} // namespace keel::inline KEEL_ABI::imgui

// ---- keel/imgui/widgets.hpp

#include <type_traits>
#include <utility>
#include <vector>

namespace keel::inline KEEL_ABI::imgui {

/// Your own widgets, which a panel draws in place of its own. Each gets a copy of the value, and
/// returns true if it has changed that. The panel writes it back, so ranges, undo, Escape and
/// editing several objects all work.
///
///     keel::imgui::widgets custom;
///     custom.for_type<Colour>([](Colour& colour) { return ImGui::ColorEdit3("", &colour.r); });
///
/// A widget for an attribute comes before one for a type, and a later one before an earlier one.
class widgets {
public:
    /// Draws `shown`, which is the value at `place`. `field` is the nearest field around that.
    using draw_function =
        std::function<bool(value& shown, const cursor& place, const cursor& field)>;

    /// `draw(T&)` or `draw(T&, const cursor& place)` is the widget for every T.
    template <class T, class Draw>
    widgets& for_type(Draw draw) {
        const auto applies = [](const cursor& place, const cursor&) { return place.is<T>(); };
        return add(
            false, applies,
            [draw = std::move(draw)](value& shown, const cursor& place, const cursor&) mutable {
                return edit_as<T>(shown, [&](T& copy) {
                    if constexpr (std::is_invocable_v<Draw&, T&, const cursor&>) {
                        return draw(copy, place);
                    } else {
                        return draw(copy);
                    }
                });
            });
    }

    /// `draw(T&, const Attribute&)` is the widget for a field that has the attribute and is a T,
    /// and for each T in such a field's container or optional. Without a T, it gets any field that
    /// has the attribute as a `keel::value`.
    template <class Attribute, class T = value, class Draw>
    widgets& for_attribute(Draw draw) {
        const auto applies = [](const cursor& place, const cursor& field) {
            return field.attribute<Attribute>() != nullptr &&
                   (std::is_same_v<T, value> || place.is<T>());
        };
        return add(
            true, applies,
            [draw = std::move(draw)](value& shown, const cursor&, const cursor& field) mutable {
                return edit_as<T>(
                    shown, [&](T& copy) { return draw(copy, *field.attribute<Attribute>()); });
            });
    }

    /// The widget for a place, or null.
    [[nodiscard]] KEEL_API const draw_function* find(const cursor& place,
                                                     const cursor& field) const;

private:
    using test = bool (*)(const cursor& place, const cursor& field);

    struct entry {
        bool is_for_attribute;
        test applies;
        draw_function draw;
    };

    KEEL_API widgets& add(bool is_for_attribute, test applies, draw_function draw);

    template <class T, class Edit>
    static bool edit_as(value& shown, const Edit& edit) {
        result<T> copy = [&]() -> result<T> {
            if constexpr (std::is_copy_constructible_v<T>) {
                if (const T* const same = shown.get_if<T>()) {
                    return *same;
                }
            }
            return shown.as<T>();
        }();
        if (!copy || !edit(*copy)) {
            return false;
        }
        shown = std::move(*copy);
        return true;
    }

    std::vector<entry> entries_;
};

} // namespace keel::inline KEEL_ABI::imgui

// ---- keel/imgui/options.hpp

#include <string>
#include <vector>

namespace keel::inline KEEL_ABI::imgui {

/// The last argument of `inspect`, and of a panel's or an outliner's `draw`. Nothing here is kept
/// after the call.
struct options {
    /// Records each edit as one undo step.
    keel::history* history = nullptr;
    /// Your own widgets for some types and attributes.
    const keel::imgui::widgets* widgets = nullptr;
    /// A handle's picker lists this object, and all that it owns.
    cursor root = {};
    /// What to call an object. The default is its string field `name`. An empty name stands for
    /// the key or the field that holds the object, or for its class.
    std::function<std::string(const cursor& object)> name_of = {};
    /// The keys to offer for an asset. It is called when that list opens.
    std::function<std::vector<std::string>(const cursor& asset)> asset_keys = {};
};

} // namespace keel::inline KEEL_ABI::imgui

// ---- keel/imgui/outliner.hpp

#include <span>

namespace keel::inline KEEL_ABI::imgui {

namespace detail {
class outline;
}

/// Shows what a root owns as a tree, with a search and a selection. Dragging a row moves its object
/// to another owner. It keeps no object alive. See docs/imgui.md.
///
///     tree.draw(keel::inspect(types, *level), {.history = &edits});
///     keel::imgui::inspect(tree.selection(), {.history = &edits});
class outliner {
public:
    /// An outliner with nothing selected.
    KEEL_API outliner();
    outliner(const outliner&) = delete;
    outliner& operator=(const outliner&) = delete;
    KEEL_API ~outliner();

    /// Draws it in ImGui's present window, and returns true if it has changed the graph. The root
    /// is an object, or any value that holds some. Without a height, it fills the rest of the
    /// window.
    KEEL_API bool draw(const cursor& root, const options& given = {}, float height = 0);

    /// The selected objects, until the next call that is not const. One that has died since `draw`
    /// is an empty cursor.
    [[nodiscard]] KEEL_API std::span<const cursor> selection() const noexcept;

    // These take an object, or a handle to one.

    /// Whether the object is among those that are selected.
    [[nodiscard]] KEEL_API bool is_selected(const cursor& object) const;

    /// Selects only this object, and opens the tree to show it.
    KEEL_API void select(const cursor& object);

    /// Adds the object to the selection or removes it, as a click with Ctrl does.
    KEEL_API void toggle(const cursor& object);

    /// Leaves no object selected.
    KEEL_API void clear_selection() noexcept;

private:
    detail::outline* state_;
};

} // namespace keel::inline KEEL_ABI::imgui

// ---- keel/imgui/panel.hpp

#include <initializer_list>
#include <span>

namespace keel::inline KEEL_ABI::imgui {

namespace detail {
struct panel_state;
class panel_store;
} // namespace detail

/// Draws a property panel in ImGui's present window, and returns true if it has changed something
/// in this frame. See docs/imgui.md.
///
///     keel::imgui::inspect(keel::inspect(types, *door), {.history = &edits});
///
/// The target may be an object, a plain value, or a part of either or of a document.
KEEL_API bool inspect(const cursor& target, const options& given = {});

/// The same for several targets, which are edited together. Empty cursors are left out. Call it
/// also when there is none, so that a number which was being typed reaches its objects.
KEEL_API bool inspect(std::span<const cursor> targets, const options& given = {});

inline bool inspect(std::initializer_list<cursor> targets, const options& given = {}) {
    return imgui::inspect(std::span{targets.begin(), targets.size()}, given);
}

/// What `inspect` keeps for each place where it is called: the open rows, the refusals and the edit
/// under way. Own one to decide how long that lasts, as a plugin must.
class panel {
public:
    /// A panel that has drawn nothing yet.
    KEEL_API panel();
    panel(const panel&) = delete;
    panel& operator=(const panel&) = delete;
    KEEL_API ~panel();

    /// These do what `inspect` does.
    KEEL_API bool draw(std::span<const cursor> targets, const options& given = {});
    bool draw(const cursor& target, const options& given = {}) { return draw({&target, 1}, given); }

private:
    friend detail::panel_store;

    detail::panel_state* state_;
};

} // namespace keel::inline KEEL_ABI::imgui

// ---- keel/imgui.hpp

// A property panel and an outliner for Dear ImGui. See docs/imgui.md.

#endif // KEEL_IMGUI_SINGLE_HEADER

#if !defined(KEEL_IMGUI_SINGLE_HEADER_INTERNALS) && \
    (!defined(KEEL_COMPILED) || defined(KEEL_IMPLEMENTATION) || defined(KEEL_IMGUI_IMPLEMENTATION))
#define KEEL_IMGUI_SINGLE_HEADER_INTERNALS

// ---- keel/imgui/element_window.hpp

#include <cstddef>

namespace keel::inline KEEL_ABI::imgui::detail {

/// Visits the visible elements of a container. Reaching an index of a map or a set takes a walk, so
/// deep in a large one it remembers the keys nearby, and looks those up instead.
class element_window {
public:
    using visitor = std::function<void(std::size_t index, const cursor& element, const value& key)>;

    /// Visits the elements from `first` on, and at most `count`. `size` is the container's.
    KEEL_API void visit(const cursor& container, std::size_t size, std::size_t first,
                        std::size_t count, const visitor& use);

private:
    /// Whether `keys_` has the wanted ones, after fetching them if need be.
    KEEL_API bool find_keys(const cursor& container, std::size_t size, std::size_t first,
                            std::size_t count);

    compound keys_;
    std::size_t first_ = 0;
    /// The container's size, and ImGui's time, when the keys were fetched.
    std::size_t size_ = 0;
    double time_ = 0;
    /// Keys that can own objects are not kept.
    bool can_own_ = false;
};

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/child_list.hpp

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace keel::inline KEEL_ABI::imgui::detail {

/// One entry of a `child_list`.
struct child {
    /// The object. It is empty for a null handle in a container. For a group, it is the group.
    cursor node;
    /// The `ref`. It is empty for a group, and for the root of a tree.
    cursor handle;
    /// The container that has it, or empty, and its place there.
    cursor container;
    std::size_t index = 0;
    value key;

    /// Its key in a map, or the field that is its handle. It is empty in a list.
    [[nodiscard]] KEEL_API std::string role() const;
};

/// The objects that one object or value owns directly, by index. Making it costs the number of
/// fields, and not the number of children.
///
/// The refs in a few structs are listed as if they were the owner's. In a long list of structs,
/// finding the nth ref would take a search, so each struct is a child of its own: a *group*.
class child_list {
public:
    /// One handle or group, or a container of them.
    struct run {
        cursor place;
        std::size_t size = 0;
        bool is_container = false;
        element_window window = {};
    };

    child_list() = default;
    explicit child_list(const cursor& node) { refresh(node); }

    /// The first rows of a tree: the root if that is an object, or else what it owns.
    KEEL_API void refresh_as_top(const cursor& root);
    KEEL_API void refresh(const cursor& node);

    [[nodiscard]] std::size_t size() const noexcept { return size_; }

    /// They include empty handles and containers.
    [[nodiscard]] std::span<const run> runs() const noexcept { return runs_; }

    /// The children from `first` on, and at most `count`. Pass `is_shown` for the rows of a frame,
    /// which the next frame will want again.
    KEEL_API std::vector<child> read(std::size_t first, std::size_t count, bool is_shown = false);

private:
    KEEL_API void collect(const cursor& place, int depth);
    KEEL_API void add(const cursor& place, std::size_t size, bool is_container);

    std::vector<run> runs_;
    std::size_t size_ = 0;
};

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/object_walk.hpp

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

namespace keel::inline KEEL_ABI::imgui::detail {

/// An object, and the object or group that lists it as a child. That may be empty or out of date.
struct held_object {
    cursor object;
    cursor holder;
    /// See `child::role`.
    std::string role = {};
};

/// Goes through all that a root owns, depth first and without recursion. It meets each object once,
/// and can be continued in a later frame.
class object_walk {
public:
    object_walk() = default;
    KEEL_API explicit object_walk(const cursor& root);

    /// The next object or group, or nothing at the end.
    KEEL_API std::optional<held_object> next();

    /// Calls `visit` with what comes next, until that gives false or a part of a frame has passed.
    /// True if there is no more to do.
    KEEL_API bool run_briefly(const std::function<bool(const held_object&)>& visit);

    /// The indices in each `child_list` from the top to what `next` has last given.
    [[nodiscard]] const std::vector<std::size_t>& path() const noexcept { return path_; }

private:
    /// A node whose children are being visited, a batch at a time.
    struct level {
        cursor node;
        child_list children;
        std::size_t next = 0;
        /// In reverse order.
        std::vector<child> batch = {};
    };

    std::vector<level> levels_;
    std::vector<std::size_t> path_;
    std::unordered_set<std::uint64_t> seen_;
};

/// The identities of an object and of all that it owns.
KEEL_API std::unordered_set<std::uint64_t> identities_under(const cursor& object);

/// The objects under a root that pass a test. It searches for a part of each frame, and again after
/// a while, so that the results follow the graph.
class object_search {
public:
    /// Call it in each frame. It starts afresh when the root or the filter changes.
    KEEL_API void update(const cursor& root, std::string_view filter,
                         const std::function<bool(const held_object&)>& is_wanted);

    /// Searches again at once, and shows the old results meanwhile.
    void renew() noexcept { next_start_ = 0; }

    /// Some may have died.
    [[nodiscard]] std::span<const held_object> found() const noexcept {
        return is_complete_ ? complete_ : partial_;
    }

    [[nodiscard]] bool is_complete() const noexcept { return is_complete_; }

private:
    std::uint64_t root_ = 0;
    std::string filter_;
    std::optional<object_walk> walk_;
    /// ImGui's time at which to search again.
    double next_start_ = 0;
    std::vector<held_object> partial_;
    std::vector<held_object> complete_;
    bool is_complete_ = false;
};

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/transaction.hpp

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

namespace keel::inline KEEL_ABI::imgui::detail {

/// A value that was read from a place, so that it can be put back there or somewhere else.
class saved_value {
public:
    /// Also takes an object, which is saved as a handle to it.
    KEEL_API explicit saved_value(const cursor& place);

    /// These take a number that is outside its range, since the place had it before.
    KEEL_API result<void> write_to(const cursor& place) const;
    KEEL_API result<void> insert_in(const cursor& container, std::size_t index,
                                    const value& key) const;

    /// Whether it could be read, and the place now has another value.
    [[nodiscard]] KEEL_API bool differs_from(const cursor& place) const;

    [[nodiscard]] value get() const { return copy_.value_or(value{}); }

private:
    /// A document's handle has no value, and is saved as its object.
    bool is_document_handle_;
    cursor object_;
    result<value> copy_;
};

/// Makes several edits that succeed or fail together, and records them as one undo step.
class transaction {
public:
    /// One edit that fails changes nothing, so a transaction of one edit need not keep old values.
    explicit transaction(bool has_several_edits) : keeps_old_values_(has_several_edits) {}

    void expect_several_edits() noexcept { keeps_old_values_ = true; }

    /// Runs an edit that changes only this place.
    KEEL_API result<void> change(const cursor& place, const std::function<result<void>()>& edit);

    KEEL_API result<void> set(const cursor& place, const value& given);

    /// Adds a default element, or gives an optional its value.
    KEEL_API result<void> insert(const cursor& container, std::size_t index);

    /// Adds a key with a default value. It fails if the key is there and cannot come twice.
    KEEL_API result<void> insert_key(const cursor& container, const value& key);

    /// Adds a handle to an object. Only a map uses the key.
    KEEL_API result<void> insert_object(const cursor& container, std::size_t index,
                                        const value& key, const cursor& object);

    /// Goes by the key if the container has unique ones, and otherwise by the index.
    KEEL_API result<void> erase(const cursor& container, std::size_t index, const value& key);

    KEEL_API result<void> move(const cursor& list, std::size_t from, std::size_t to);

    /// Notes a change to this place's object that the caller has made. `undo` takes it back.
    KEEL_API void add(const cursor& place, std::function<result<void>()> undo);

    /// Keeps the state of an object and of all that it owns, for `roll_back` to restore.
    KEEL_API void keep_state_of(const catalog& types, const ref<any_object>& root);

    /// Notes a change that may have reached any object, and that cannot be taken back.
    void add_unknown_change() { has_changed_ = has_unknown_change_ = is_everywhere_ = true; }

    /// Takes every edit back. It returns `cause`, which it adds to if that is refused too.
    KEEL_API error roll_back(const error& cause);

    [[nodiscard]] bool has_changed() const noexcept { return has_changed_; }

    /// Commits or merges the changed objects. `edits` may be null.
    KEEL_API result<void> record(history* edits, std::string_view label, bool merges) const;

    /// Something to tell the user if all goes well, such as what a slot has returned.
    std::string note;

private:
    /// Runs an edit, and keeps the one that takes it back.
    KEEL_API result<void> run(const cursor& place, const std::function<result<void>()>& edit,
                              std::function<result<void>()> undo);

    bool keeps_old_values_;
    bool has_changed_ = false;
    bool has_unknown_change_ = false;
    /// Whether the history must look at the whole graph.
    bool is_everywhere_ = false;
    std::vector<ref<any_object>> owners_;
    std::vector<std::function<result<void>()>> undo_steps_;
    /// The identities of the places whose whole values have been saved.
    std::unordered_set<std::uint64_t> saved_;
};

inline result<void> status_of(const result<cursor>& made) {
    return made ? result<void>{} : made.error();
}

inline bool is_handle(cursor::kind what) noexcept {
    return what == cursor::kind::ref || what == cursor::kind::weak;
}

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/reparent.hpp

// Moves objects from one owner to another.

#include <optional>
#include <span>

namespace keel::inline KEEL_ABI::imgui::detail {

/// Where objects are dropped.
struct drop_place {
    /// The object or group that is to own them.
    cursor owner;
    /// One of its lists and an index in that, or else empty for the first place that fits.
    cursor list = {};
    std::size_t index = 0;
};

/// Moves objects within the tree under `root`. One that lies under another of them goes with that.
/// After an error, the caller must roll the transaction back.
KEEL_API result<void> reparent(transaction& changes, const cursor& root,
                               std::span<const held_object> objects, const drop_place& to,
                               const options& given);

/// Takes objects out of the tree, by the same rules.
KEEL_API result<void> remove_objects(transaction& changes, const cursor& root,
                                     std::span<const held_object> objects, const options& given);

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/selection.hpp

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

namespace keel::inline KEEL_ABI::imgui::detail {

/// The selected objects, in the order of their selection. It keeps none alive.
class selected_objects {
public:
    [[nodiscard]] std::span<const cursor> objects() const noexcept { return objects_; }

    [[nodiscard]] KEEL_API bool contains(const cursor& object) const;

    /// The object with its holder, if it is selected and that is known.
    [[nodiscard]] KEEL_API held_object with_holder(const cursor& object) const;

    /// Does nothing unless it is an object.
    KEEL_API void add(const held_object& found);
    KEEL_API void toggle(const held_object& found);
    KEEL_API void clear() noexcept;

    KEEL_API void drop_dead();

    /// Call it when the tree gets another root, since holders may lie in the old one.
    KEEL_API void forget_holders();

private:
    std::vector<cursor> objects_;
    std::unordered_map<std::uint64_t, held_object> by_identity_;
};

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/tree.hpp

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <vector>

namespace keel::inline KEEL_ABI::imgui::detail {

/// The rows of an outliner. It stores only the branches that have been opened, with the number of
/// rows under each, so any row can be found without a walk through the objects. Nothing recurses.
class tree {
public:
    /// An object or a group that is open, or that has an open one under it.
    struct branch {
        cursor node;
        branch* parent = nullptr;
        /// Its index among its parent's children.
        std::size_t index = 0;
        std::size_t depth = 0;
        bool is_open = true;
        child_list children;
        /// Its children that are branches, by index.
        std::map<std::size_t, branch*> inner;
        /// The rows that it shows below its own.
        std::size_t rows = 0;
        /// Its index in the list of all branches.
        std::size_t place = 0;
    };

    /// One row. It is valid until the tree changes.
    struct entry {
        child item;
        branch* parent;
        std::size_t index;
        bool is_open;
    };

    /// Follows changes to the graph. Call it once in each frame, before the rest.
    KEEL_API void refresh(const cursor& root);

    [[nodiscard]] std::size_t size() const noexcept { return branches_[0]->rows; }

    /// The rows from `first` on, and at most `count`.
    KEEL_API std::vector<entry> rows(std::size_t first, std::size_t count);

    KEEL_API void set_open(const entry& row, bool is_open);

    /// Opens the branches along a path that an `object_walk` gave, and returns the row at its end.
    KEEL_API std::size_t reveal(std::span<const std::size_t> path);

private:
    KEEL_API void refresh(branch& open);
    KEEL_API branch& add(branch& parent, std::size_t index, const cursor& node);
    KEEL_API void remove(branch& first);

    /// Gives the branches inside a new index if their objects have moved, and removes those that
    /// have left.
    KEEL_API void find_moved(branch& open);

    /// Counts the branch's rows again, and corrects those of the branches above.
    KEEL_API void recount(branch& changed);

    std::uint64_t root_ = 0;
    /// The first is the top, which has no row of its own.
    std::vector<std::unique_ptr<branch>> branches_;
    /// The places of the branches that were on the screen, and of the next other one to refresh.
    std::vector<std::size_t> shown_;
    std::size_t next_ = 0;
    /// Where `rows` last started, with the number of that branch's first row. It saves going down a
    /// deep tree in each frame. Null after any change.
    branch* anchor_ = nullptr;
    std::size_t anchor_row_ = 0;
};

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/outline.hpp

#include <imgui.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

namespace keel::inline KEEL_ABI::imgui::detail {

/// The state of a `keel::imgui::outliner`, and the code that draws it.
class outline {
public:
    KEEL_API bool draw(const cursor& root, const options& given, float height);

    /// Opens the branches above the object in the next frames, and scrolls to it.
    KEEL_API void reveal(const cursor& object);

    selected_objects selection;

private:
    /// One row on the screen, of the tree or of the search's results.
    struct line {
        held_object found;
        std::size_t number = 0;
        /// Null for a result of the search.
        const tree::entry* place = nullptr;
        float indent = 0;
    };

    /// A move, or without a destination a removal. It is made once the rows are drawn.
    struct pending_move {
        std::vector<held_object> objects;
        std::optional<drop_place> to;
    };

    KEEL_API void draw_rows(const options& given);
    KEEL_API void draw_tree_rows(std::size_t first, std::size_t count, const options& given);
    KEEL_API void draw_line(const line& shown, const options& given);
    KEEL_API void click(const line& shown);
    KEEL_API void drag(const line& shown, const options& given);
    KEEL_API void accept_drop(const line& shown);
    KEEL_API void continue_reveal(const cursor& root);
    KEEL_API bool make_move(const pending_move& wanted, const cursor& root, const options& given);

    /// The selection if the row is part of it, and otherwise that row's object.
    [[nodiscard]] KEEL_API std::vector<held_object> objects_for(const line& shown) const;

    std::uint64_t root_ = 0;
    tree tree_;
    std::string filter_;
    object_search search_;
    std::string refusal_;

    /// The row that a click with Shift selects from.
    std::size_t first_clicked_ = 0;
    /// The row that a drag began on, whose holder the payload does not carry.
    held_object dragged_;
    /// The closed row that objects were last dragged over, in which frame, and from what time on.
    std::size_t held_over_ = 0;
    int held_frame_ = 0;
    double held_since_ = 0;

    cursor to_reveal_;
    std::optional<object_walk> reveal_walk_;
    std::optional<std::size_t> scroll_to_;

    /// How many of this frame's rows show each identity, since an object may have several owners.
    std::unordered_map<std::uint64_t, std::size_t> times_shown_;

    // What a frame's rows have asked for.
    std::optional<tree::entry> toggled_;
    std::optional<std::size_t> range_end_;
    std::optional<pending_move> move_;
};

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/controls.hpp

// Small widgets that take any text. ImGui reads `##` in a label as the start of an id, and `%` in
// a format as a place for an argument, so no text of a user's is ever passed as either.

#include <imgui.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::imgui::detail {

/// Makes a `Selectable` leave its popup open.
#if IMGUI_VERSION_NUM >= 19100
inline constexpr ImGuiSelectableFlags keeps_popup = ImGuiSelectableFlags_NoAutoClosePopups;
#else
inline constexpr ImGuiSelectableFlags keeps_popup = ImGuiSelectableFlags_DontClosePopups;
#endif

/// Pushes a 64-bit number on ImGui's stack of ids, for a scope.
class id_scope {
public:
    KEEL_API explicit id_scope(std::uint64_t id);
    id_scope(const id_scope&) = delete;
    id_scope& operator=(const id_scope&) = delete;
    KEEL_API ~id_scope();
};

/// False in a window that is collapsed or hidden. ImGui adds no items there, so its questions about
/// the last item would be answered for the title bar.
KEEL_API bool takes_items();

/// The room that is left in the window. A new window that fits itself to its contents has none, and
/// gets a usual size.
KEEL_API ImVec2 available_size();

/// Draws one line, which ends in "..." if it would pass `right`. It returns where the whole would
/// end, and adds no item.
KEEL_API float paint_text(ImVec2 start, float right, std::string_view text,
                          ImGuiCol colour = ImGuiCol_Text);

/// Draws a tree's triangle in the square of one character. It adds no item.
KEEL_API void paint_arrow(ImVec2 start, bool is_open);

/// Dim text, as high as a widget.
KEEL_API void dim_text(std::string_view text, float width);

/// Text that wraps at `right`, and is red if it is an error. True if it is clicked.
KEEL_API bool message_text(std::string_view text, bool is_error, float right);

/// Whether the last item should show its tooltip, even if it is disabled.
KEEL_API bool wants_tooltip();

/// Shows a tooltip now, unless the text is empty.
KEEL_API void show_tooltip(std::string_view text);

KEEL_API bool text_button(const char* id, std::string_view text, float width);

/// A square button with a sign such as "+".
KEEL_API bool sign_button(const char* sign, std::string_view tooltip);

/// The new state, if it is clicked. No state stands for a mixed one.
KEEL_API std::optional<bool> check_box(const char* id, std::optional<bool> state);

/// Edits a string of any length. True if it has changed.
KEEL_API bool text_box(const char* id, std::string& text, const char* hint, float width,
                       ImGuiInputTextFlags flags = 0, int lines = 1);

/// `ImGui::BeginCombo`. A dim preview stands for no value, or a mixed one.
KEEL_API bool begin_combo(const char* id, std::string_view preview, bool is_dim, float width);

/// The text box at the top of a list, which has the focus when that opens. True on Enter.
KEEL_API bool filter_box(std::string& filter, const char* hint);

/// One line of an open list. True if it is clicked.
KEEL_API bool choice(std::size_t id, std::string_view text, bool is_current);

/// The lines of an open list that match the filter, and the index of one that is clicked.
/// `comments` is empty, or has a tooltip for each.
KEEL_API std::optional<std::size_t> choose_from(std::span<const std::string> names,
                                                std::string_view current, std::string_view filter,
                                                std::span<const std::string_view> comments = {});

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/row.hpp

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace keel::inline KEEL_ABI::imgui::detail {

/// Tells a panel's rows and widgets apart. It follows from the names on the way to a row, so it is
/// the same for another object of the class.
using row_key = std::uint64_t;

KEEL_API row_key key_inside(row_key outer, std::uint64_t part);
KEEL_API row_key key_inside(row_key outer, std::string_view part);

/// One line of a panel, for one frame: the same place in each of the selected objects.
struct row {
    /// Where a row lies in the container that its parent shows.
    struct position {
        std::size_t index = 0;
        /// Empty unless the container has keys.
        value key;
        /// The size of the shortest of the containers.
        std::size_t count = 0;
        bool can_remove = false;
        bool can_move = false;
    };

    row_key key = 0;
    const row* parent = nullptr;
    /// The fields of the selected objects have zero.
    int depth = -1;
    std::string label;
    /// Its tooltip, if it is no field.
    std::string_view comment;

    /// A heading may have none.
    std::vector<cursor> targets;
    /// The optionals that hold the targets, the outermost first. Each has a check box on this row.
    std::vector<std::vector<cursor>> optionals;
    /// The nearest field around the first target, which has the attributes.
    cursor field;
    bool is_field = false;
    std::optional<position> element;
    /// Of a signal's row, whose targets are the objects.
    std::string_view signal_name;

    bool is_read_only = false;
    /// It shows a value of the panel's own, such as a slot's argument. Editing that is no change.
    bool is_draft = false;

    /// A row one level further in, with no targets yet.
    [[nodiscard]] KEEL_API row child(row_key child_key, std::string child_label) const;

    /// A row in the place of this one, which shows other targets.
    [[nodiscard]] KEEL_API row showing(std::vector<cursor> others) const;

    /// Whether `ask(target)` gives the same for every target.
    template <class Ask>
    [[nodiscard]] bool agrees_on(const Ask& ask) const {
        if (targets.size() > 1) {
            const auto first = ask(targets[0]);
            for (std::size_t index = 1; index < targets.size(); ++index) {
                if (ask(targets[index]) != first) {
                    return false;
                }
            }
        }
        return true;
    }
};

/// The part at `index` of each cursor.
KEEL_API std::vector<cursor> parts_at(const std::vector<cursor>& wholes, std::size_t index);

KEEL_API bool is_any_read_only(const std::vector<cursor>& places);

/// Drops the cursors that are empty, or equal to an earlier one.
KEEL_API std::vector<cursor> distinct(std::vector<cursor> places);

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/editor.hpp

#include <imgui.h>

#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace keel::inline KEEL_ABI::imgui::detail {

/// An edit of one of a row's targets.
using edit_function = std::function<result<void>(transaction&, const cursor& target)>;

/// What an edit applies to. Unlike a row, it may outlast the frame.
struct subject {
    /// The row that shows any refusal.
    row_key shown_at = 0;
    std::string undo_label;
    std::vector<cursor> targets;
    bool is_draft = false;
};

/// One use of a widget that lasts for several frames: a drag, or the typing of one text. It makes
/// one undo step.
struct gesture {
    /// Gives a target's new value, from the one that it had when the gesture began.
    using change_function = std::function<result<value>(const value& original, const cursor&)>;

    ImGuiID widget = 0;
    subject edited;
    /// The widget sets this, and the editor then applies and clears it.
    change_function change;
    /// Whether `change` waits until the gesture ends, as for a typed number.
    bool waits_for_end = false;
    /// While it waits: the targets' values when the panel was last drawn.
    std::vector<saved_value> last_seen;
    bool is_typing = false;
    /// Whether the widget has been active in this frame.
    bool is_held = false;
    /// After Escape or an undo, the rest of a drag does nothing.
    bool is_stopped = false;

    /// Of a text box: its text, and whether that has escapes.
    std::string text;
    bool has_escapes = false;
    /// Of a drag: how far the mouse has moved, and the same with Shift and Alt counted.
    float distance = 0;
    double offset = 0;
    bool has_moved = false;

    /// Empty until the first change.
    std::vector<saved_value> originals;
    /// Whether the history has a step for it, which later changes join.
    bool is_recorded = false;
    bool must_restore = false;
    /// Whether the targets lie in a borrowed value, which may be gone once it is not selected.
    bool is_borrowed = false;
    scoped_connection undo_watch;
};

/// A refusal, or what a slot has returned.
struct message {
    std::string text;
    bool is_error = true;
};

/// Collects the edits that a panel's widgets ask for, and makes them once the panel is drawn. So no
/// value changes while rows are being read.
class editor {
public:
    /// Call it before drawing. `is_new` says that other targets are shown than in the last frame,
    /// and `was_hidden` that the panel was not drawn in that frame.
    KEEL_API void begin_frame(bool is_new, bool was_hidden);

    /// Makes the edits. True if it has changed anything but drafts.
    KEEL_API bool end_frame(const options& given);

    /// Asks for one edit of all the row's targets. `verb` starts the undo label.
    KEEL_API void request(const row& shown, std::string_view verb, edit_function edit);

    /// The gesture of the widget that has this id in ImGui's present scope, or null.
    [[nodiscard]] KEEL_API gesture* find(const char* widget) const;

    /// Call it in each frame in which the widget is active. It starts a gesture if there is none.
    KEEL_API gesture& hold(const char* widget, const row& shown);

    /// Whether a typed value has not reached its targets yet.
    [[nodiscard]] KEEL_API bool has_unwritten_text() const noexcept;

    /// The message under each row that has one. A gesture whose row is gone uses the key zero.
    std::unordered_map<row_key, message> messages;

private:
    struct pending_edit {
        subject edited;
        edit_function edit;
    };

    /// Edits every target or none, and leaves the message. It does not record the edit.
    KEEL_API bool apply(const subject& edited, const edit_function& edit, transaction& changes,
                        const options& given);

    /// Records the changes. True if there are any outside drafts.
    KEEL_API bool record(const subject& edited, const transaction& changes, const options& given,
                         bool merges);

    /// Applies what the gesture has asked for. True if that has changed anything.
    KEEL_API bool advance(gesture& current, const options& given);

    std::vector<pending_edit> pending_;
    /// With Tab, one gesture starts in the frame when another ends.
    std::vector<std::unique_ptr<gesture>> gestures_;
};

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/override_cache.hpp

#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

namespace keel::inline KEEL_ABI::imgui::detail {

/// Whether a place has an override somewhere inside it, or is one itself.
enum class override_mark { none, inside, own };

/// What one object has to do with a prefab.
struct instance_facts {
    /// Finds them out. For an object of an instance, that takes as long as a save of the instance.
    KEEL_API void read(const catalog& types, any_object& object);

    /// The mark of a path from the object, or of a signal's name.
    [[nodiscard]] KEEL_API override_mark mark_of(std::string_view path) const;

    /// The root of its instance, and the key of that one's prefab. Both are empty if it has none.
    weak<any_object> root;
    std::string key;
    bool is_root = false;
    /// Its own overrides, as cursors spell them, in sorted order.
    std::vector<std::string> paths;
    /// Why those are not known, if they are not.
    std::string problem;
};

/// Keeps the `instance_facts` of the objects that a panel shows, and reads them again in rounds. A
/// round starts after a change that the panel knows of, and now and then for those that it does
/// not. One that takes long is spread over several frames.
class override_cache {
public:
    /// Call it before drawing. `is_new` says that other objects are shown than in the last frame,
    /// or that the panel was hidden. `edits` may be null.
    KEEL_API void begin_frame(bool is_new, const history* edits);

    /// Tells it that the panel has edited something.
    void note_change() noexcept { has_new_change_ = true; }

    /// Call it in each frame for the objects that are shown, or for places in them.
    KEEL_API void update(const std::vector<cursor>& places);

    /// False if no object that `update` has had in this frame is known to be in an instance.
    [[nodiscard]] bool has_instances() const noexcept { return has_instances_; }

    /// The facts of the place's object. Null unless that is known to be in an instance.
    [[nodiscard]] KEEL_API const instance_facts* find(const cursor& place) const;

private:
    struct entry {
        /// A new object may have the address of a dead one.
        weak<any_object> object;
        instance_facts facts;
        /// The round in which they were read.
        std::size_t round = 0;
    };

    inline void start_round();

    std::unordered_map<const any_object*, entry> entries_;
    bool has_instances_ = false;

    std::size_t round_ = 1;
    /// Whether the last frame has left some objects unread.
    bool is_unfinished_ = false;
    /// The seconds that reading has taken, in this round and in this frame.
    double round_cost_ = 0;
    double frame_cost_ = 0;
    /// In ImGui's time: when it last read anything, and when an unfinished round may go on.
    double read_at_ = 0;
    double paused_until_ = 0;

    /// Whether something has changed since the last frame, and since the round began.
    bool has_new_change_ = false;
    bool is_stale_ = false;
    /// The history's position and size in the last frame.
    std::pair<std::size_t, std::size_t> steps_;
};

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/row_clipper.hpp

#include <cstddef>
#include <map>

namespace keel::inline KEEL_ABI::imgui::detail {

/// Finds the visible elements of a list whose elements differ in height, and leaves room for the
/// rest. It remembers the heights that it has seen, and takes any other element to be closed.
class row_clipper {
public:
    /// The elements from `first` up to `last`.
    struct window {
        std::size_t first = 0;
        std::size_t last = 0;
    };

    /// Moves ImGui's cursor to the first element to draw.
    KEEL_API window begin(std::size_t count);

    /// Call it after drawing each element of the window.
    KEEL_API void end_element(std::size_t index, bool is_open);

    /// Moves ImGui's cursor past the last element.
    KEEL_API void end();

private:
    /// The distance from the top of the list to an element, and the element at a distance.
    [[nodiscard]] KEEL_API double offset_of(std::size_t index) const;
    [[nodiscard]] KEEL_API std::size_t index_at(double offset) const;

    /// The height of one widget, which all others were measured with.
    float line_ = 0;
    /// That of a closed element, and those that differ from it.
    float usual_ = 0;
    bool is_measured_ = false;
    std::map<std::size_t, float> heights_;

    std::size_t count_ = 0;
    std::size_t next_ = 0;
    float next_top_ = 0;
};

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/sheet.hpp

#include <string>
#include <unordered_map>
#include <vector>

namespace keel::inline KEEL_ABI::imgui::detail {

/// What a panel remembers of one row while the same objects are selected.
struct row_memory {
    row_clipper clipper;
    element_window window;
    /// Values that a person is filling in: a new key, a slot's arguments or a wire's constants.
    std::vector<cursor> drafts;
    /// Of a new wire: its target, the slot, and which of that slot's arguments are constants.
    cursor wire_target;
    std::string wire_slot;
    std::vector<bool> is_constant;
};

/// All that a panel keeps from frame to frame. It keeps no object alive.
struct panel_state {
    editor edits;
    override_cache overrides;
    /// The rows that have been opened or closed. This outlasts the selection.
    std::unordered_map<row_key, bool> is_open;
    std::unordered_map<row_key, row_memory> rows;
    /// The share of the width that the labels have.
    float label_share = 0.38F;

    /// Of the one list that is open: its filter, and the asset keys or the objects that it offers.
    std::string filter;
    std::vector<std::string> asset_keys;
    object_search search;

    /// A hash of the targets in the last frame, and that frame's number.
    row_key selection = 0;
    int frame = 0;
};

/// A panel while it is being drawn.
struct sheet {
    panel_state& state;
    const options& given;
    /// Draws a row of any kind. Through this, each kind of row can have the others inside it.
    void (*draw_row)(sheet&, row);

    /// Screen positions: the panel's edges, and where the values start.
    float left = 0;
    float right = 0;
    float values = 0;
};

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/label.hpp

namespace keel::inline KEEL_ABI::imgui::detail {

/// Whether a row has others inside it, and whether those show at first.
enum class arrow { none, closed, open };

/// Whether the row is open.
KEEL_API bool is_open(const sheet& page, const row& shown, arrow at_first = arrow::closed);

/// Where a row's label starts on the screen.
KEEL_API float indent_of(const sheet& page, const row& shown);

/// Draws the label of any row, with its arrow, its tooltip and its menu. True if the row is open.
KEEL_API bool draw_label(sheet& page, const row& shown, arrow at_first);

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/line.hpp

#include <string_view>

namespace keel::inline KEEL_ABI::imgui::detail {

/// Draws a row's line: the label, a check box for each optional, the value, any button that removes
/// it, and any message below. `draw_value` gets the width that is left. True if the row is open.
KEEL_API bool draw_line(sheet& page, const row& shown, arrow at_first,
                        const std::function<void(float width)>& draw_value);

/// A line whose value is only some dim text.
KEEL_API bool draw_text_line(sheet& page, const row& shown, arrow at_first, std::string_view text);

/// A line on a band, which the rows of one kind follow. True if it is open.
KEEL_API bool draw_heading(sheet& page, const row& shown, arrow at_first,
                           std::string_view text = {});

/// Draws the message that has this key, if there is one. A click dismisses it.
KEEL_API void draw_message(sheet& page, row_key key, float left);

/// Continues the line after a small gap.
KEEL_API void same_line();

/// A width, less the room for a square button after it.
KEEL_API float less_button(float width);

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/rows.hpp

namespace keel::inline KEEL_ABI::imgui::detail {

/// Draws a row of any kind, and the rows inside it if it is open.
KEEL_API void draw_row(sheet& page, row shown);

/// Draws the selected targets: the fields of objects and structs, or else one row.
KEEL_API void draw_selection(sheet& page, const row& top);

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/text.hpp

// Turns names, values and errors into text that is safe to draw and to edit.

#include <cstddef>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::imgui::detail {

/// Stands in a widget whose objects have different values.
inline constexpr const char* mixed_text = "mixed";

/// Text that ImGui can draw on one line: control characters and invalid UTF-8 are written as `\n`
/// or
/// `\x00`. What follows the first `most` bytes becomes "...".
KEEL_API std::string one_line(std::string_view text, std::size_t most = 200);

/// The same, but it keeps line breaks.
KEEL_API std::string paragraph(std::string_view text);

/// Whether ImGui's text box would lose some of it.
KEEL_API bool needs_escapes(std::string_view text);

/// Writes what a text box would lose as `\x00`, and doubles each backslash.
KEEL_API std::string escaped(std::string_view text);

/// Undoes `escaped`. Any other backslash stands for itself.
KEEL_API std::string unescaped(std::string_view text);

/// Whether `text` has `part`, taking ASCII letters of either case as equal.
KEEL_API bool matches(std::string_view text, std::string_view part);

/// A number, a string or an enum as plain text, and anything else as `value::text` prints it.
KEEL_API std::string plain_text(const value& given);

/// "1 item", "2 items".
KEEL_API std::string count_of(std::size_t count, std::string_view noun);

/// The string field `name` of an object or a struct. It is empty if there is none.
KEEL_API std::string name_field_of(const cursor& whole);

/// What to call an object. One without a name is called by its `role`, or else by its class.
KEEL_API std::string name_of(const cursor& object, const options& given,
                             std::string_view role = {});

/// Its name and its class: `front door (Door)`.
KEEL_API std::string title_of(const cursor& object, const options& given,
                              std::string_view role = {});

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/tree_rows.hpp

// What one row of an outliner shows.

#include <imgui.h>

namespace keel::inline KEEL_ABI::imgui::detail {

/// Whether the row can be opened. One that closes a short ring cannot.
KEEL_API bool has_children(const tree::entry& row);

/// The row's object, with the one whose branch it is in.
KEEL_API held_object held_object_of(const tree::entry& row);

/// If the last item's object is the root of an instance, this tags the end of its row and gives it
/// a tooltip with the prefab's key. It returns how far the row's names may reach.
KEEL_API float draw_prefab_tag(ImVec2 start, float right, const cursor& node);

/// Draws an object's name and class, or a group's path. It adds no item.
KEEL_API void paint_names(ImVec2 start, float right, const held_object& found,
                          const options& given);

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/element_controls.hpp

// Removes and reorders the element that a row shows.

namespace keel::inline KEEL_ABI::imgui::detail {

/// Lets the last item, which is the element's label, be dragged onto another of its list.
KEEL_API void drag_element(sheet& page, const row& shown);

/// Adds the items of the label's menu.
KEEL_API void element_menu(sheet& page, const row& shown);

/// The button at the end of the row.
KEEL_API void remove_button(sheet& page, const row& shown);

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/override_controls.hpp

// The marks on the labels of overridden rows, and the menu items that act on overrides.

#include <imgui.h>

namespace keel::inline KEEL_ABI::imgui::detail {

/// Whether the row shows a saved value or a signal, and some object of it is in an instance.
KEEL_API bool can_override(const sheet& page, const row& shown);

/// The strongest mark that any of the row's targets has.
KEEL_API override_mark mark_of(const sheet& page, const row& shown);

/// Draws a mark on the last item, whose text starts at the height `top` and may reach `right`. It
/// returns how far that text may now reach.
KEEL_API float paint_mark(override_mark mark, float top, float right);

/// Revert, Apply to prefab and Pin, for a row that `can_override`.
KEEL_API void override_menu(sheet& page, const row& shown, override_mark mark);

/// Revert all, Apply all and Unpack, for a row of objects.
KEEL_API void instance_menu(sheet& page, const row& objects, bool has_root);

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/choice_rows.hpp

// The rows of bools, enums and flags.

namespace keel::inline KEEL_ABI::imgui::detail {

KEEL_API void draw_bool(sheet& page, const row& shown);

/// A list of names, or of check boxes if the enum has flags.
KEEL_API void draw_enum(sheet& page, const row& shown);

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/container_rows.hpp

namespace keel::inline KEEL_ABI::imgui::detail {

/// The row of a list, an array, a tuple, a set or a map. Only its visible elements are read.
KEEL_API void draw_container(sheet& page, const row& shown);

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/custom_rows.hpp

// The rows that have one of the user's widgets.

namespace keel::inline KEEL_ABI::imgui::detail {

/// The user's widget for the row, or null.
KEEL_API const widgets::draw_function* find_widget(const sheet& page, const row& shown);

KEEL_API void draw_custom(sheet& page, const row& shown, const widgets::draw_function& draw);

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/handle_rows.hpp

namespace keel::inline KEEL_ABI::imgui::detail {

/// The fields, slots and wires of the row's objects.
KEEL_API void draw_object(sheet& page, const row& objects);

/// A picker of classes and objects, with the object's own rows below. It takes a dropped object.
KEEL_API void draw_handle(sheet& page, const row& shown);

/// Gives a test that fails if a `ref` in the row's targets would come to own its own object. Such a
/// ring would never be freed.
KEEL_API std::function<result<void>(const cursor& object)> ring_test(const row& shown);

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/number_rows.hpp

namespace keel::inline KEEL_ABI::imgui::detail {

/// A box that is dragged to change a number, and clicked to type one. With a range, it is a slider.
KEEL_API void draw_number_box(sheet& page, const row& shown, float width);

KEEL_API void draw_number(sheet& page, const row& shown);

/// Whether it is a few numbers that need no names to be understood, such as a `Vec3`.
KEEL_API bool fits_one_line(const cursor& whole);

/// Those numbers, side by side.
KEEL_API void draw_numbers_in_line(sheet& page, const row& shown, float width);

inline bool is_number(cursor::kind what) noexcept {
    return what == cursor::kind::integer || what == cursor::kind::real;
}

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/record_rows.hpp

// The rows of structs and variants.

namespace keel::inline KEEL_ABI::imgui::detail {

/// The fields that all the row's structs or objects have, with one name and one type.
KEEL_API void draw_fields(sheet& page, const row& whole);

KEEL_API void draw_record(sheet& page, const row& shown);

/// A list of the alternatives, with the present one's fields below.
KEEL_API void draw_variant(sheet& page, const row& shown);

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/text_rows.hpp

// The rows of strings, asset keys and links, and the text box that numbers use too.

#include <optional>
#include <string>

namespace keel::inline KEEL_ABI::imgui::detail {

/// The text of a number, a string or an enum, or nothing if the targets differ.
KEEL_API std::optional<std::string> common_text(const row& shown);

/// How a text box writes to its targets.
enum class text_use {
    /// With each key that is typed.
    each_key,
    /// When it is left, because the start of a number, a key or an address is another value.
    when_left,
};

/// A text box for all the row's targets. `text` is what `common_text` gave.
KEEL_API void draw_text_box(sheet& page, const row& shown, const std::optional<std::string>& text,
                            text_use use, float width, int lines = 1);

/// Whether the text box in ImGui's present scope is being typed in.
KEEL_API bool is_typing(const sheet& page);

KEEL_API void draw_string(sheet& page, const row& shown);
KEEL_API void draw_asset(sheet& page, const row& shown);
KEEL_API void draw_link(sheet& page, const row& shown);

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/drafts.hpp

// Values that a person fills in before they are used: a slot's arguments, a wire's constants and a
// map's new key.

#include <string>

namespace keel::inline KEEL_ABI::imgui::detail {

/// A cursor to a new value that can be given where this type is wanted. A `ref` gets a `weak`, so
/// that it keeps no object alive. It is empty if such a value cannot be made.
KEEL_API cursor make_draft(const catalog& types, const data_type& type);

/// The value to pass on.
KEEL_API result<value> value_of_draft(const cursor& draft);

/// A row inside `parent` that edits the draft.
KEEL_API row draft_row(const row& parent, row_key key, std::string label, const cursor& draft);

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/port_rows.hpp

namespace keel::inline KEEL_ABI::imgui::detail {

/// The slots and the wires of the row's objects. A document's objects have none to show.
KEEL_API void draw_ports(sheet& page, const row& objects);

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/prefab_row.hpp

namespace keel::inline KEEL_ABI::imgui::detail {

/// Draws the line that names the prefab of the row's objects, if they have one. An object that is
/// shown inside another has this line only if it is the root of an instance.
KEEL_API void draw_prefab_row(sheet& page, const row& objects);

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/numbers.hpp

#include <optional>
#include <span>

namespace keel::inline KEEL_ABI::imgui::detail {

/// How a number moves with the mouse. It stays within its type and its range, and whole numbers
/// stay exact.
class number_scale {
public:
    /// For places of one type. The range is the part that all their ranges share.
    KEEL_API explicit number_scale(std::span<const cursor> places);

    /// Whether the range is narrow enough for a slider.
    [[nodiscard]] KEEL_API bool is_slider() const noexcept;

    /// How far along the slider a number lies, from 0 to 1.
    [[nodiscard]] KEEL_API float fraction_of(const value& number) const;

    /// The number at that point of the slider.
    [[nodiscard]] KEEL_API value at_fraction(double fraction) const;

    /// What a drag over so many pixels makes of a number.
    [[nodiscard]] KEEL_API value dragged(const value& start, double pixels) const;

private:
    [[nodiscard]] KEEL_API value dragged_whole(const value& start, double pixels) const;

    bool is_real_;
    bool is_unsigned_ = false;
    bool has_range_ = false;
    /// These are finite. Those of a 64-bit integer are rounded outwards.
    double lowest_;
    double highest_;
};

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/wire_rows.hpp

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace keel::inline KEEL_ABI::imgui::detail {

/// The signals and slots of an object's class.
KEEL_API std::vector<member_info> ports_of(const cursor& object);

/// "1: f32". C++ does not give the names of parameters.
KEEL_API std::string parameter_label(const member_info& port, std::size_t index);

/// A row for each signal among the ports, with its wires and a form for a new one. Then the wires
/// that lead to the object.
KEEL_API void draw_wires(sheet& page, const row& objects, std::span<const member_info> ports);

} // namespace keel::inline KEEL_ABI::imgui::detail

#endif // KEEL_IMGUI_SINGLE_HEADER_INTERNALS

#if !defined(KEEL_IMGUI_SINGLE_HEADER_BODIES) && \
    (!defined(KEEL_COMPILED) || defined(KEEL_IMPLEMENTATION) || defined(KEEL_IMGUI_IMPLEMENTATION))
#define KEEL_IMGUI_SINGLE_HEADER_BODIES

// ---- keel/imgui/dragged_objects.ipp

#include <imgui.h>

#include <mutex>

namespace keel::inline KEEL_ABI::imgui {

namespace detail {

inline constexpr const char* objects_payload = "keel objects";

/// ImGui copies a payload's bytes, which a cursor does not allow. So the cursors wait here.
struct drag_store {
    std::mutex lock;
    const ImGuiContext* context = nullptr;
    std::vector<cursor> objects;

    static drag_store& shared() {
        static drag_store store;
        return store;
    }
};

bool are_objects_dragged() {
    if (const ImGuiPayload* const payload = ImGui::GetDragDropPayload();
        payload != nullptr && payload->IsDataType(objects_payload)) {
        return true;
    }
    drag_store& store = drag_store::shared();
    const std::lock_guard locked{store.lock};
    if (store.context == ImGui::GetCurrentContext()) {
        store.objects.clear();
    }
    return false;
}

std::vector<cursor> objects_dropped_on_item() {
    std::vector<cursor> objects;
    if (ImGui::BeginDragDropTarget()) {
        objects = accept_dragged_objects();
        ImGui::EndDragDropTarget();
    }
    return objects;
}

} // namespace detail

void set_dragged_objects(std::span<const cursor> objects) {
    ImGui::SetDragDropPayload(detail::objects_payload, nullptr, 0);
    detail::drag_store& store = detail::drag_store::shared();
    const std::lock_guard locked{store.lock};
    store.context = ImGui::GetCurrentContext();
    store.objects.clear();
    for (const cursor& each : objects) {
        store.objects.push_back(each.target());
    }
}

std::vector<cursor> accept_dragged_objects(int flags) {
    if (ImGui::AcceptDragDropPayload(detail::objects_payload, flags) == nullptr) {
        return {};
    }
    detail::drag_store& store = detail::drag_store::shared();
    const std::lock_guard locked{store.lock};
    std::vector<cursor> alive = store.objects;
    std::erase_if(alive, [](const cursor& each) { return !each; });
    return alive;
}

} // namespace keel::inline KEEL_ABI::imgui

// ---- keel/imgui/widgets.ipp

#include <utility>

namespace keel::inline KEEL_ABI::imgui {

widgets& widgets::add(bool is_for_attribute, test applies, draw_function draw) {
    entries_.push_back({is_for_attribute, applies, std::move(draw)});
    return *this;
}

const widgets::draw_function* widgets::find(const cursor& place, const cursor& field) const {
    const entry* best = nullptr;
    for (const entry& each : entries_) {
        if ((best == nullptr || each.is_for_attribute || !best->is_for_attribute) &&
            each.applies(place, field)) {
            best = &each;
        }
    }
    return best != nullptr ? &best->draw : nullptr;
}

} // namespace keel::inline KEEL_ABI::imgui

// ---- keel/imgui/outliner.ipp

namespace keel::inline KEEL_ABI::imgui {

outliner::outliner() : state_(new detail::outline) {}

outliner::~outliner() {
    delete state_;
}

bool outliner::draw(const cursor& root, const options& given, float height) {
    return state_->draw(root, given, height);
}

std::span<const cursor> outliner::selection() const noexcept {
    return state_->selection.objects();
}

bool outliner::is_selected(const cursor& object) const {
    return state_->selection.contains(object.target());
}

void outliner::select(const cursor& object) {
    // `object` may be one of the selection's own cursors.
    const cursor kept = object.target();
    clear_selection();
    toggle(kept);
}

void outliner::toggle(const cursor& object) {
    const cursor kept = object.target();
    state_->selection.toggle({kept, {}});
    state_->reveal(is_selected(kept) ? kept : cursor{});
}

void outliner::clear_selection() noexcept {
    state_->selection.clear();
}

} // namespace keel::inline KEEL_ABI::imgui

// ---- keel/imgui/panel.ipp

#include <imgui.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

namespace keel::inline KEEL_ABI::imgui {

namespace detail {

/// Lets the border between labels and values be dragged. `top` is where the panel starts.
inline void draw_splitter(sheet& page, ImVec2 top) {
    const ImVec2 spacing = ImGui::GetStyle().ItemSpacing;
    const float bottom = ImGui::GetCursorScreenPos().y - spacing.y;
    if (bottom <= top.y || spacing.x < 1) {
        return;
    }
    ImGui::SetCursorScreenPos({page.values - spacing.x, top.y});
    ImGui::InvisibleButton("##splitter", {spacing.x, bottom - top.y});
    const float middle = page.values - (spacing.x / 2);
    if (ImGui::IsItemHovered() || ImGui::IsItemActive()) {
        ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
        ImGui::GetWindowDrawList()->AddLine({middle, top.y}, {middle, bottom},
                                            ImGui::GetColorU32(ImGuiCol_SeparatorHovered));
    }
    if (ImGui::IsItemActive() && ImGui::IsMouseDragging(ImGuiMouseButton_Left)) {
        const float wanted = ImGui::GetMousePos().x + (spacing.x / 2) - page.left;
        page.state.label_share = std::clamp(wanted / (page.right - page.left), 0.1F, 0.8F);
    }
}

/// The panels of `inspect`. ImGui cannot own anything that has a destructor, so a window stores
/// only a panel's number. A new ImGui context therefore starts with new panels.
class panel_store {
public:
    static panel_store& shared() {
        static panel_store store;
        return store;
    }

    /// The panel for this call. Several calls in one scope of ImGui's ids each have their own.
    panel& next() {
        const std::lock_guard locked{lock_};
        drop_unused();
        for (int call = 0;; ++call) {
            ImGui::PushID(call);
            const ImGuiID id = ImGui::GetID("keel panel");
            ImGui::PopID();
            int& number = *ImGui::GetStateStorage()->GetIntRef(id);
            number = number != 0 ? number : ++last_number_;
            entry& found = entries_[number];
            if (found.context == nullptr || found.frame != ImGui::GetFrameCount()) {
                found.context = ImGui::GetCurrentContext();
                found.frame = ImGui::GetFrameCount();
                return found.shown;
            }
        }
    }

private:
    struct entry {
        panel shown;
        const ImGuiContext* context = nullptr;
        int frame = 0;
    };

    void drop_unused() {
        constexpr int frames_kept = 36000;
        const int now = ImGui::GetFrameCount();
        if (std::exchange(swept_, now) != now) {
            // A frame in the future was that of an earlier context at the same address.
            std::erase_if(entries_, [&](const auto& each) {
                return each.second.context == ImGui::GetCurrentContext() &&
                       (each.second.frame > now ||
                        (now - each.second.frame > frames_kept &&
                         !each.second.shown.state_->edits.has_unwritten_text()));
            });
        }
    }

    std::mutex lock_;
    std::map<int, entry> entries_;
    int last_number_ = 0;
    int swept_ = 0;
};

} // namespace detail

panel::panel() : state_(new detail::panel_state) {}

panel::~panel() {
    delete state_;
}

bool panel::draw(std::span<const cursor> targets, const options& given) {
    detail::panel_state& state = *state_;
    detail::row top;
    top.targets = detail::distinct({targets.begin(), targets.end()});

    // The selection is part of each widget's id, so no drag or text passes on to another object.
    auto selection = static_cast<detail::row_key>(reinterpret_cast<std::uintptr_t>(this));
    for (const cursor& each : top.targets) {
        selection =
            detail::key_inside(detail::key_inside(selection, each.identity()), each.type_name());
    }
    const bool is_new = std::exchange(state.selection, selection) != selection;
    const int last_frame = std::exchange(state.frame, ImGui::GetFrameCount());
    state.edits.begin_frame(is_new, state.frame != last_frame + 1);
    state.overrides.begin_frame(is_new || state.frame != last_frame + 1, given.history);
    if (is_new) {
        state.rows.clear();
    }
    if (!ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup)) {
        state.search = {};
    }
    detail::are_objects_dragged();
    if (detail::takes_items()) {
        const detail::id_scope scope{selection};
        const ImVec2 start = ImGui::GetCursorScreenPos();
        const float width = detail::available_size().x;
        detail::sheet page{state,
                           given,
                           &detail::draw_row,
                           start.x,
                           start.x + width,
                           start.x +
                               static_cast<float>(static_cast<int>(width * state.label_share))};
        ImGui::BeginGroup();
        detail::draw_message(page, 0, start.x);
        if (!top.targets.empty()) {
            top.key = 1;
            state.overrides.update(top.targets);
            detail::draw_selection(page, top);
            detail::draw_splitter(page, start);
        } else if (targets.size() == 1) {
            detail::dim_text(targets[0].status().error().reason(), width);
        }
        ImGui::EndGroup();
    }
    const bool has_changed = state.edits.end_frame(given);
    if (has_changed) {
        state.overrides.note_change();
    }
    return has_changed;
}

bool inspect(const cursor& target, const options& given) {
    return imgui::inspect(std::span{&target, 1}, given);
}

bool inspect(std::span<const cursor> targets, const options& given) {
    return detail::panel_store::shared().next().draw(targets, given);
}

} // namespace keel::inline KEEL_ABI::imgui

// ---- keel/imgui/element_window.ipp

#include <imgui.h>

#include <algorithm>

namespace keel::inline KEEL_ABI::imgui::detail {

bool element_window::find_keys(const cursor& container, std::size_t size, std::size_t first,
                               std::size_t count) {
    constexpr std::size_t margin = 256;
    // A key may have come and another gone, which leaves the size as it was.
    constexpr double seconds_kept = 1;
    if (first < 2 * margin || count > margin || can_own_ || !container.has_unique_keys()) {
        return false;
    }
    const auto has_all = [&] { return first >= first_ && first + count <= first_ + keys_.size(); };
    if (!has_all() || size != size_ || ImGui::GetTime() > time_ + seconds_kept) {
        first_ = first - margin;
        size_ = size;
        time_ = ImGui::GetTime();
        keys_ = container.keys(first_, count + (2 * margin)).value_or(compound{});
        can_own_ = !keys_.empty() && keel::inspect({}, keys_[0]).can_own();
        if (can_own_) {
            keys_.clear();
        }
    }
    return has_all();
}

void element_window::visit(const cursor& container, std::size_t size, std::size_t first,
                           std::size_t count, const visitor& use) {
    std::size_t next = first;
    if (count != 0 && find_keys(container, size, first, count)) {
        const auto start = keys_.begin() + static_cast<std::ptrdiff_t>(first - first_);
        const compound wanted(start, start + static_cast<std::ptrdiff_t>(count));
        static_cast<void>(
            container.for_each_element(wanted, [&](const cursor& element, const value& key) {
                if (!element) {
                    keys_.clear();
                } else if (!keys_.empty()) {
                    use(next++, element, key);
                }
            }));
    }
    // This does it all, or goes on from a key that has gone.
    if (next != first + count) {
        static_cast<void>(container.for_each_element(
            next, first + count - next,
            [&](const cursor& element, const value& key) { use(next++, element, key); }));
    }
}

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/child_list.ipp

#include <algorithm>
#include <utility>

namespace keel::inline KEEL_ABI::imgui::detail {

std::string child::role() const {
    if (!container) {
        return std::string{handle.name()};
    }
    return key.has_value() && container.what() == cursor::kind::map
               ? key.as<std::string>().value_or("")
               : "";
}

void child_list::refresh_as_top(const cursor& root) {
    if (const cursor object = root.target()) {
        *this = {};
        add(object, 1, false);
    } else {
        refresh(root);
    }
}

void child_list::refresh(const cursor& node) {
    std::vector<run> old = std::exchange(runs_, {});
    size_ = 0;
    collect(node, 0);
    for (std::size_t index = 0; index < (std::min)(old.size(), runs_.size()); ++index) {
        if (old[index].is_container && old[index].size == runs_[index].size) {
            runs_[index].window = std::move(old[index].window);
        }
    }
}

void child_list::add(const cursor& place, std::size_t size, bool is_container) {
    runs_.push_back({place, size, is_container});
    size_ += size;
}

void child_list::collect(const cursor& place, int depth) {
    using kind = cursor::kind;
    constexpr int deepest = 6;
    constexpr std::size_t few = 8;
    const kind what = place.what();
    if (what == kind::ref) {
        return add(place, place.target() ? 1 : 0, false);
    }
    // The kinds before `list` have nothing inside, and that is the quicker test.
    if (what < kind::list || !place.can_own()) {
        return;
    }
    if (depth == deepest) {
        return add(place, 1, false);
    }
    if (what == kind::object || what == kind::record) {
        static_cast<void>(
            place.for_each_field([&](const cursor& field) { collect(field, depth + 1); }));
        return;
    }
    const std::size_t size = place.size();
    if (what == kind::list || what == kind::map) {
        if (size == 0 || place[0].what() == kind::ref) {
            return add(place, size, true);
        }
        if (size > few) {
            // Only the keys of a map may be able to own.
            return place[0].can_own() ? add(place, size, true) : void();
        }
    }
    for (std::size_t index = 0; index < size; ++index) {
        collect(place[index], depth + 1);
    }
}

inline child child_at(const cursor& place) {
    const bool is_ref = place.what() == cursor::kind::ref;
    return {is_ref ? place.target() : place, is_ref ? place : cursor{}, {}, 0, {}};
}

std::vector<child> child_list::read(std::size_t first, std::size_t count, bool is_shown) {
    std::vector<child> found;
    for (run& each : runs_) {
        if (first >= each.size) {
            first -= each.size;
            continue;
        }
        const std::size_t taken = (std::min)(count - found.size(), each.size - first);
        const std::size_t end = found.size() + taken;
        if (taken != 0 && !each.is_container) {
            found.push_back(child_at(each.place));
        } else if (taken != 0) {
            const auto keep = [&](std::size_t index, const cursor& element, const value& key) {
                child& made = found.emplace_back(child_at(element));
                made.container = each.place;
                made.index = index;
                made.key = key;
            };
            std::size_t next = first;
            if (is_shown) {
                each.window.visit(each.place, each.size, first, taken, keep);
            } else {
                static_cast<void>(each.place.for_each_element(
                    first, taken,
                    [&](const cursor& element, const value& key) { keep(next++, element, key); }));
            }
        }
        // The container may have shrunk since it was counted.
        found.resize(end);
        first = 0;
    }
    return found;
}

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/object_walk.ipp

#include <imgui.h>

#include <algorithm>
#include <chrono>
#include <utility>

namespace keel::inline KEEL_ABI::imgui::detail {

object_walk::object_walk(const cursor& root) {
    levels_.push_back({root.target() ? cursor{} : root, {}});
    levels_.back().children.refresh_as_top(root);
}

std::optional<held_object> object_walk::next() {
    constexpr std::size_t batch_size = 512;
    while (!levels_.empty()) {
        level& top = levels_.back();
        if (top.batch.empty()) {
            top.batch = top.children.read(top.next, batch_size);
            std::ranges::reverse(top.batch);
        }
        if (top.batch.empty()) {
            levels_.pop_back();
            continue;
        }
        held_object found{top.batch.back().node, top.node, top.batch.back().role()};
        top.batch.pop_back();
        path_.resize(levels_.size());
        path_.back() = top.next++;
        if (const std::uint64_t identity = found.object.identity();
            identity != 0 && seen_.insert(identity).second) {
            levels_.push_back({found.object, child_list{found.object}});
            return found;
        }
    }
    return std::nullopt;
}

bool object_walk::run_briefly(const std::function<bool(const held_object&)>& visit) {
    // A small graph is always done in one frame, however slow the build.
    constexpr int least_steps = 200;
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds{3};
    for (int steps = 0; steps < least_steps || std::chrono::steady_clock::now() < deadline;
         ++steps) {
        if (const std::optional<held_object> found = next(); !found || !visit(*found)) {
            return true;
        }
    }
    return false;
}

std::unordered_set<std::uint64_t> identities_under(const cursor& object) {
    std::unordered_set<std::uint64_t> identities;
    object_walk walk{object};
    while (const std::optional<held_object> found = walk.next()) {
        identities.insert(found->object.identity());
    }
    return identities;
}

void object_search::update(const cursor& root, std::string_view filter,
                           const std::function<bool(const held_object&)>& is_wanted) {
    constexpr double seconds_between = 1;
    if (root.identity() != root_ || filter != filter_) {
        *this = {};
        root_ = root.identity();
        filter_ = filter;
    }
    if (!walk_ && ImGui::GetTime() >= next_start_) {
        walk_.emplace(root);
    }
    const auto keep_if_wanted = [&](const held_object& each) {
        if (each.object.what() == cursor::kind::object && is_wanted(each)) {
            partial_.push_back(each);
        }
        return true;
    };
    if (walk_ && walk_->run_briefly(keep_if_wanted)) {
        walk_.reset();
        complete_ = std::exchange(partial_, {});
        is_complete_ = true;
        next_start_ = ImGui::GetTime() + seconds_between;
    }
}

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/transaction.ipp

#include <compare>
#include <utility>

namespace keel::inline KEEL_ABI::imgui::detail {

saved_value::saved_value(const cursor& place)
    : is_document_handle_(place.types() == nullptr &&
                          (is_handle(place.what()) || place.what() == cursor::kind::object)),
      object_(is_document_handle_ && place.target() ? place.target() : cursor{}),
      copy_(is_document_handle_ ? result<value>{value{}} : place.get()) {}

result<void> saved_value::write_to(const cursor& place) const {
    if (is_document_handle_) {
        return place.point_at(object_);
    }
    if (!copy_) {
        return copy_.error();
    }
    // A setter may have changed a read-only field inside the value since it was saved.
    const result<void> status = place.set(*copy_, {.checks_ranges = false});
    return status || status.error().code() != errc::not_writable
               ? status
               : place.set(*copy_, {.checks_ranges = false, .replaces_whole = true});
}

result<void> saved_value::insert_in(const cursor& container, std::size_t index,
                                    const value& key) const {
    if (!copy_) {
        return copy_.error();
    }
    const bool is_map = container.what() == cursor::kind::map;
    if (!is_document_handle_) {
        const access_options any_number{.checks_ranges = false};
        return status_of(is_map ? container.insert_key(key, *copy_, any_number)
                                : container.insert(index, *copy_, any_number));
    }
    const result<cursor> added = is_map ? container.insert_key(key) : container.insert(index);
    result<void> status = added ? added->point_at(object_) : added.error();
    if (added && !status) {
        static_cast<void>(is_map ? container.erase_key(key) : container.erase(index));
    }
    return status;
}

bool saved_value::differs_from(const cursor& place) const {
    if (is_document_handle_) {
        return place.target() != object_;
    }
    const result<value> now = copy_ ? place.get() : copy_;
    if (!now) {
        return false;
    }
    // A NaN is not equal to itself, but its text is.
    const std::partial_ordering order = *now <=> *copy_;
    return order == std::partial_ordering::unordered ? now->text() != copy_->text()
                                                     : std::is_neq(order);
}

void transaction::add(const cursor& place, std::function<result<void>()> undo) {
    has_changed_ = true;
    if (ref<any_object> owner = place.owner()) {
        owners_.push_back(std::move(owner));
    } else {
        // A plain value can only be part of a history's root. No history has a document.
        is_everywhere_ = is_everywhere_ || place.types() != nullptr;
    }
    if (undo) {
        undo_steps_.push_back(std::move(undo));
    }
}

void transaction::keep_state_of(const catalog& types, const ref<any_object>& root) {
    if (root && saved_.insert(keel::inspect(types, *root).identity()).second) {
        undo_steps_.emplace_back([root, old = take_snapshot(types, *root)] {
            return old ? restore(*old, *root) : old.error();
        });
    }
}

result<void> transaction::run(const cursor& place, const std::function<result<void>()>& edit,
                              std::function<result<void>()> undo) {
    // A container's setter may sort or cut what it is given, so `undo` alone may not be enough.
    if (keeps_old_values_ && place.can_resize() && saved_.insert(place.identity()).second) {
        undo_steps_.emplace_back([place, old = saved_value{place}] {
            return old.differs_from(place) ? old.write_to(place) : result<void>{};
        });
    }
    const ref<any_object> alive = place.owner();
    result<void> status = edit();
    if (status) {
        add(place, std::move(undo));
    }
    return status;
}

result<void> transaction::change(const cursor& place, const std::function<result<void>()>& edit) {
    // Comparing would not do here: two alternatives of a variant may have equal values.
    std::function<result<void>()> undo;
    if (keeps_old_values_) {
        undo = [place, old = saved_value{place}] { return old.write_to(place); };
    }
    return run(place, edit, std::move(undo));
}

result<void> transaction::set(const cursor& place, const value& given) {
    return change(place, [&] { return place.set(given); });
}

result<void> transaction::insert(const cursor& container, std::size_t index) {
    return run(
        container, [&] { return status_of(container.insert(index)); },
        [container, index] { return container.erase(index); });
}

inline result<void> require_new_key(const cursor& container, const value& key) {
    if (container.has_unique_keys() && container.at_key(key)) {
        return error{errc::bad_value, "the key " + key.text() + " is there already"};
    }
    return {};
}

result<void> transaction::insert_key(const cursor& container, const value& key) {
    return require_new_key(container, key).and_then([&] {
        return run(
            container, [&] { return status_of(container.insert_key(key)); },
            [container, key] { return container.erase_key(key); });
    });
}

result<void> transaction::insert_object(const cursor& container, std::size_t index,
                                        const value& key, const cursor& object) {
    const saved_value handle{object};
    const bool has_keys = container.has_keys();
    const value known_by = container.what() == cursor::kind::map ? key : handle.get();
    return require_new_key(container, known_by).and_then([&] {
        return run(
            container, [&] { return handle.insert_in(container, index, key); },
            [=] { return has_keys ? container.erase_key(known_by) : container.erase(index); });
    });
}

result<void> transaction::erase(const cursor& container, std::size_t index, const value& key) {
    const bool goes_by_key = container.has_unique_keys();
    std::function<result<void>()> undo;
    if (keeps_old_values_) {
        const saved_value old{goes_by_key ? container.at_key(key) : container[index]};
        undo = [=] { return old.insert_in(container, container.has_keys() ? 0 : index, key); };
    }
    return run(
        container, [&] { return goes_by_key ? container.erase_key(key) : container.erase(index); },
        std::move(undo));
}

result<void> transaction::move(const cursor& list, std::size_t from, std::size_t to) {
    return run(
        list, [&] { return list.move(from, to); },
        [list, from, to] { return list.move(to, from); });
}

error transaction::roll_back(const error& cause) {
    result<void> status;
    for (; !undo_steps_.empty(); undo_steps_.pop_back()) {
        if (const result<void> undone = undo_steps_.back()(); !undone) {
            status = undone;
        }
    }
    if (status) {
        has_changed_ = has_unknown_change_;
        return cause;
    }
    return {cause.code(), cause.reason() + ". An earlier change could not be taken back: " +
                              status.error().message()};
}

result<void> transaction::record(history* edits, std::string_view label, bool merges) const {
    if (edits == nullptr || !has_changed_ || (owners_.empty() && !is_everywhere_)) {
        return {};
    }
    const result<void> status =
        is_everywhere_ ? (merges ? edits->merge(label) : edits->commit(label))
                       : (merges ? edits->merge(label, owners_) : edits->commit(label, owners_));
    return status ? status
                  : error{status.error().code(),
                          "the change was made, but cannot be undone: " + status.error().message()};
}

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/reparent.ipp

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

namespace keel::inline KEEL_ABI::imgui::detail {

/// Leaves out the objects that another of them owns. `under` gets all that they own.
inline std::vector<held_object> topmost(std::span<const held_object> objects,
                                        std::unordered_set<std::uint64_t>& under) {
    std::unordered_set<std::uint64_t> covered;
    for (const held_object& each : objects) {
        // In a ring each object is under every other, and the first one stays.
        if (const std::uint64_t own = each.object.identity(); !covered.contains(own)) {
            std::unordered_set<std::uint64_t> theirs = identities_under(each.object);
            under.insert(own);
            theirs.erase(own);
            covered.merge(theirs);
        }
    }
    std::vector<held_object> kept(objects.begin(), objects.end());
    std::erase_if(kept, [&](const held_object& each) {
        return !each.object || covered.contains(each.object.identity());
    });
    under.merge(covered);
    return kept;
}

/// Finds the handle that owns each object. It searches the tree only if a holder is out of date.
inline result<std::vector<child>>
find_handles(const cursor& root, std::span<const held_object> objects, const options& given) {
    std::vector<child> handles(objects.size());
    std::unordered_map<std::uint64_t, std::size_t> missing;
    for (std::size_t index = 0; index < objects.size(); ++index) {
        missing[objects[index].object.identity()] = index;
    }
    std::unordered_set<std::uint64_t> searched{0};
    const auto search = [&](const cursor& holder) {
        if (searched.insert(holder.identity()).second) {
            child_list children{holder};
            for (const child& each : children.read(0, children.size())) {
                if (const auto found = missing.find(each.node.identity()); found != missing.end()) {
                    handles[found->second] = each;
                    missing.erase(found);
                }
            }
        }
    };
    for (const held_object& each : objects) {
        search(each.holder);
    }
    for (object_walk walk{root}; !missing.empty();) {
        const std::optional<held_object> next = walk.next();
        if (!next) {
            return error{errc::bad_path, name_of(objects[missing.begin()->second].object, given) +
                                             " has no owner in this tree"};
        }
        if (missing.contains(next->object.identity())) {
            search(next->holder);
        }
    }
    return handles;
}

inline result<void> let_go(transaction& changes, std::vector<child> handles) {
    // Erasing the last first keeps the other indices right.
    std::ranges::sort(handles, std::ranges::greater{}, &child::index);
    for (const child& each : handles) {
        result<void> status =
            each.container.can_resize()
                ? changes.erase(each.container, each.index, each.key)
                : changes.change(each.handle, [&] { return each.handle.point_at({}); });
        if (!status) {
            return status;
        }
    }
    return {};
}

/// Whether a handle, or a container's elements, can hold the object.
inline bool can_hold(const child_list::run& place, const cursor& object) {
    if (place.is_container ? !place.place.can_resize()
                           : place.size != 0 || place.place.is_read_only()) {
        return false;
    }
    const data_type type = place.place.type();
    if (!type) {
        // A document does not know the class of a handle.
        return place.size == 0 || place.place[0].what() == cursor::kind::ref;
    }
    const data_type held = place.is_container ? details_of(type).saved_as.parts().back() : type;
    const result<value> handle = object.get();
    return details_of(held).what == cursor::kind::ref && handle && convert_to(*handle, held);
}

/// Puts the object in the field that has the name of its old one, or else in the first container
/// that fits, or else in the first empty handle.
inline result<void> give_to(transaction& changes, const cursor& owner, const child& old,
                            const options& given) {
    const child_list children{owner};
    const std::string old_path = (old.container ? old.container : old.handle).path();
    const child_list::run* best = nullptr;
    const auto rank = [&](const child_list::run& each) {
        return each.place.path() == old_path ? 3
               : !each.is_container          ? 0
               : each.place.has_keys()       ? 1
                                             : 2;
    };
    for (const child_list::run& each : children.runs()) {
        if (can_hold(each, old.node) && (best == nullptr || rank(each) > rank(*best))) {
            best = &each;
        }
    }
    if (best == nullptr) {
        return error{errc::wrong_type,
                     name_of(owner, given) + " has no place for " + title_of(old.node, given)};
    }
    if (!best->is_container) {
        return changes.change(best->place, [&] { return best->place.point_at(old.node); });
    }
    const bool has_key = old.container.what() == cursor::kind::map;
    return changes.insert_object(best->place, best->size,
                                 has_key ? old.key : value{name_of(old.node, given)}, old.node);
}

result<void> reparent(transaction& changes, const cursor& root,
                      std::span<const held_object> objects, const drop_place& to,
                      const options& given) {
    std::unordered_set<std::uint64_t> under;
    const std::vector<held_object> moved = topmost(objects, under);
    if (under.contains(to.owner.identity())) {
        return error{errc::bad_value,
                     "an object cannot be moved into itself, or into what it owns"};
    }
    const result<std::vector<child>> handles = find_handles(root, moved, given);
    if (!handles) {
        return handles.error();
    }
    std::size_t index = to.index;
    std::vector<ref<any_object>> alive;
    for (const child& each : *handles) {
        alive.push_back(each.node.owner());
        index -= to.list && each.container == to.list && each.index < to.index ? 1U : 0U;
    }
    result<void> status = let_go(changes, *handles);
    for (const child& each : *handles) {
        if (status) {
            status = to.list ? changes.insert_object(to.list, index++, {}, each.node)
                             : give_to(changes, to.owner, each, given);
        }
    }
    return status;
}

result<void> remove_objects(transaction& changes, const cursor& root,
                            std::span<const held_object> objects, const options& given) {
    std::unordered_set<std::uint64_t> under;
    const result<std::vector<child>> handles = find_handles(root, topmost(objects, under), given);
    return handles ? let_go(changes, *handles) : handles.error();
}

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/selection.ipp

namespace keel::inline KEEL_ABI::imgui::detail {

bool selected_objects::contains(const cursor& object) const {
    // A new object may have the identity of a dead one.
    const auto found = by_identity_.find(object.identity());
    return found != by_identity_.end() && found->second.object;
}

held_object selected_objects::with_holder(const cursor& object) const {
    return contains(object) ? by_identity_.find(object.identity())->second
                            : held_object{object, {}};
}

void selected_objects::add(const held_object& found) {
    if (found.object.what() == cursor::kind::object) {
        if (!contains(found.object)) {
            objects_.push_back(found.object);
        }
        by_identity_[found.object.identity()] = found;
    }
}

void selected_objects::toggle(const held_object& found) {
    if (contains(found.object)) {
        by_identity_.erase(found.object.identity());
        std::erase(objects_, found.object);
    } else {
        add(found);
    }
}

void selected_objects::clear() noexcept {
    objects_.clear();
    by_identity_.clear();
}

void selected_objects::drop_dead() {
    if (std::erase_if(objects_, [](const cursor& each) { return !each; }) != 0) {
        std::erase_if(by_identity_, [](const auto& each) { return !each.second.object; });
    }
}

void selected_objects::forget_holders() {
    for (auto& [identity, each] : by_identity_) {
        each.holder = {};
    }
}

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/tree.ipp

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace keel::inline KEEL_ABI::imgui::detail {

/// How many rows of the branch come before that of its child at `index`.
inline std::size_t rows_before(const tree::branch& open, std::size_t index) {
    std::size_t rows = index;
    for (auto each = open.inner.begin(); each != open.inner.end() && each->first < index; ++each) {
        rows += each->second->rows;
    }
    return rows;
}

inline std::size_t count_rows(const tree::branch& open) {
    return open.is_open ? rows_before(open, open.children.size()) : 0;
}

void tree::recount(branch& changed) {
    // The difference wraps round if rows have gone, and adding it wraps back.
    const std::size_t difference = count_rows(changed) - changed.rows;
    for (branch* each = &changed; difference != 0 && each != nullptr; each = each->parent) {
        if (each != &changed && !each->is_open) {
            break;
        }
        each->rows += difference;
        anchor_ = nullptr;
    }
}

tree::branch& tree::add(branch& parent, std::size_t index, const cursor& node) {
    branch& made = *branches_.emplace_back(std::make_unique<branch>());
    made.node = node;
    made.parent = &parent;
    made.index = index;
    made.depth = parent.depth + 1;
    made.place = branches_.size() - 1;
    parent.inner[index] = &made;
    return made;
}

void tree::remove(branch& first) {
    anchor_ = nullptr;
    for (std::vector<branch*> waiting{&first}; !waiting.empty();) {
        const branch* const gone = waiting.back();
        waiting.pop_back();
        for (const auto& [index, inside] : gone->inner) {
            waiting.push_back(inside);
        }
        const std::size_t place = gone->place;
        std::swap(branches_[place], branches_.back());
        branches_[place]->place = place;
        branches_.pop_back();
    }
}

void tree::find_moved(branch& open) {
    std::unordered_multimap<std::uint64_t, branch*> lost;
    std::erase_if(open.inner, [&](const auto& each) {
        const std::vector<child> there = open.children.read(each.first, 1);
        const std::uint64_t identity = each.second->node.identity();
        if (identity == 0) {
            remove(*each.second);
        } else if (there.empty() || there[0].node.identity() != identity) {
            lost.emplace(identity, each.second);
        } else {
            return false;
        }
        return true;
    });
    const auto search = [&](std::size_t first, std::size_t count) {
        for (const child& each : open.children.read(first, count)) {
            if (const auto found = lost.find(each.node.identity());
                found != lost.end() && open.inner.try_emplace(first, found->second).second) {
                found->second->index = first;
                lost.erase(found);
                anchor_ = nullptr;
            }
            ++first;
        }
    };
    // Most have only been shifted a little, by children that came or went before them.
    constexpr std::size_t reach = 32;
    std::vector<std::size_t> old_indices;
    for (const auto& [identity, each] : lost) {
        old_indices.push_back(each->index);
    }
    for (const std::size_t index : old_indices) {
        search(index - (std::min)(index, reach), lost.empty() ? 0 : 2 * reach);
    }
    search(0, lost.empty() ? 0 : open.children.size());
    for (const auto& [identity, each] : lost) {
        remove(*each);
    }
}

void tree::refresh(branch& open) {
    if (open.is_open) {
        if (open.parent != nullptr) {
            open.children.refresh(open.node);
        } else {
            open.children.refresh_as_top(open.node);
        }
        find_moved(open);
    }
    recount(open);
}

void tree::refresh(const cursor& root) {
    const cursor start = root.target() ? root.target() : root;
    const bool is_new = branches_.empty() || start.identity() != root_;
    if (is_new) {
        *this = {};
        root_ = start.identity();
        branches_.push_back(std::make_unique<branch>());
    }
    branches_[0]->node = start;
    refresh(*branches_[0]);
    if (is_new && start.what() == cursor::kind::object) {
        set_open(rows(0, 1)[0], true);
    }
    // Branches that are off the screen only affect the scroll bar, so a few of them take turns.
    constexpr std::size_t turns = 16;
    std::vector<std::size_t> places = std::exchange(shown_, {});
    for (std::size_t turn = 0; turn < (std::min)(turns, branches_.size()); ++turn) {
        places.push_back(next_++ % branches_.size());
    }
    std::ranges::sort(places);
    places.erase(std::unique(places.begin(), places.end()), places.end());
    for (const std::size_t place : places) {
        if (place != 0 && place < branches_.size()) {
            refresh(*branches_[place]);
        }
    }
}

std::vector<tree::entry> tree::rows(std::size_t first, std::size_t count) {
    std::vector<entry> found;
    count = (std::min)(count, size() - (std::min)(first, size()));
    if (count == 0) {
        return found;
    }
    // Go up from the anchor to a branch that has the row, and then down to the innermost one.
    branch* open = anchor_ != nullptr ? anchor_ : branches_[0].get();
    std::size_t start = anchor_ != nullptr ? anchor_row_ : 0;
    while (first < start || first >= start + open->rows) {
        start -= 1 + rows_before(*open->parent, open->index);
        open = open->parent;
    }
    std::size_t index = first - start;
    for (auto each = open->inner.begin(); each != open->inner.end() && each->first < index;) {
        if (index > each->first + each->second->rows) {
            index -= (each++)->second->rows;
        } else {
            index -= each->first + 1;
            start = first - index;
            open = each->second;
            each = open->inner.begin();
        }
    }
    anchor_ = open;
    anchor_row_ = start;

    while (found.size() < count && open != nullptr) {
        shown_.push_back(open->place);
        const auto next = open->inner.lower_bound(index);
        const std::size_t end = next != open->inner.end() ? next->first + 1 : open->children.size();
        branch* const inside = next != open->inner.end() ? next->second : nullptr;
        const std::size_t wanted = (std::min)(end - (std::min)(index, end), count - found.size());
        for (child& each : open->children.read(index, wanted, true)) {
            const bool is_open = inside != nullptr && index == inside->index && inside->is_open;
            found.push_back({std::move(each), open, index++, is_open});
        }
        if (inside != nullptr && inside->is_open) {
            open = inside;
            index = 0;
        } else if (inside == nullptr) {
            index = open->index + 1;
            open = open->parent;
        }
    }
    if (open != nullptr) {
        shown_.push_back(open->place);
    }
    return found;
}

void tree::set_open(const entry& row, bool is_open) {
    const auto known = row.parent->inner.find(row.index);
    branch& changed = known != row.parent->inner.end() ? *known->second
                                                       : add(*row.parent, row.index, row.item.node);
    changed.is_open = is_open;
    refresh(changed);
    if (!is_open && changed.inner.empty()) {
        row.parent->inner.erase(row.index);
        remove(changed);
    }
}

std::size_t tree::reveal(std::span<const std::size_t> path) {
    // Counting after each step would take the square of the depth, so it is done on the way back.
    branch* open = branches_[0].get();
    std::size_t row = 0;
    for (std::size_t step = 0; step < path.size(); ++step) {
        const std::vector<child> next = open->children.read(path[step], 1);
        if (next.empty()) {
            break;
        }
        row += rows_before(*open, path[step]);
        if (step + 1 != path.size()) {
            ++row;
            const auto known = open->inner.find(path[step]);
            open =
                known != open->inner.end() ? known->second : &add(*open, path[step], next[0].node);
            open->is_open = true;
            open->children.refresh(open->node);
            find_moved(*open);
        }
    }
    for (; open != nullptr; open = open->parent) {
        open->rows = count_rows(*open);
    }
    anchor_ = nullptr;
    return row;
}

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/outline.ipp

#include <algorithm>
#include <cmath>
#include <utility>

namespace keel::inline KEEL_ABI::imgui::detail {

void outline::reveal(const cursor& object) {
    to_reveal_ = object;
    reveal_walk_.reset();
}

void outline::continue_reveal(const cursor& root) {
    if (!to_reveal_ || !filter_.empty()) {
        return;
    }
    if (!reveal_walk_) {
        reveal_walk_.emplace(root);
    }
    const std::uint64_t wanted = to_reveal_.identity();
    const bool is_done = reveal_walk_->run_briefly([&](const held_object& each) {
        if (each.object.identity() == wanted) {
            scroll_to_ = tree_.reveal(reveal_walk_->path());
            first_clicked_ = *scroll_to_;
        }
        return !scroll_to_;
    });
    if (is_done) {
        reveal({});
    }
}

std::vector<held_object> outline::objects_for(const line& shown) const {
    if (!selection.contains(shown.found.object)) {
        return {shown.found};
    }
    std::vector<held_object> objects;
    for (const cursor& each : selection.objects()) {
        objects.push_back(each == shown.found.object ? shown.found : selection.with_holder(each));
    }
    return objects;
}

void outline::click(const line& shown) {
    const ImGuiIO& input = ImGui::GetIO();
    if (!input.KeyCtrl) {
        selection.clear();
    }
    if (input.KeyShift) {
        range_end_ = shown.number;
        return;
    }
    selection.toggle(shown.found);
    first_clicked_ = shown.number;
    // A result is shown in the tree when the search ends.
    reveal(shown.place == nullptr ? shown.found.object : cursor{});
}

void outline::drag(const line& shown, const options& given) {
    const cursor& object = shown.found.object;
    if (object.what() == cursor::kind::object && ImGui::BeginDragDropSource()) {
        const std::span<const cursor> objects =
            selection.contains(object) ? selection.objects() : std::span{&object, 1};
        dragged_ = shown.found;
        set_dragged_objects(objects);
        const std::string text = objects.size() == 1 ? one_line(name_of(object, given))
                                                     : count_of(objects.size(), "object");
        ImGui::TextUnformatted(text.c_str());
        ImGui::EndDragDropSource();
    }
}

void outline::accept_drop(const line& shown) {
    const ImVec2 low = ImGui::GetItemRectMin();
    const ImVec2 high = ImGui::GetItemRectMax();
    if (!are_objects_dragged() || !ImGui::BeginDragDropTarget()) {
        return;
    }
    // The top and the bottom quarter of a row stand for the gaps beside it in its list.
    const child* const item = shown.place != nullptr ? &shown.place->item : nullptr;
    const bool is_in_list = item != nullptr && item->handle && item->container.can_resize() &&
                            !item->container.has_keys();
    const float height = (ImGui::GetMousePos().y - low.y) / (high.y - low.y);
    const bool is_before = is_in_list && (height < 0.25F || !item->node);
    const bool is_after = is_in_list && height > 0.75F && !is_before && !shown.place->is_open;
    drop_place to{shown.found.object};
    if (is_before || is_after) {
        to = {shown.found.holder, item->container, item->index + (is_after ? 1 : 0)};
        const float y = is_after ? high.y : low.y;
        ImGui::GetWindowDrawList()->AddLine({low.x + shown.indent, y}, {high.x, y},
                                            ImGui::GetColorU32(ImGuiCol_DragDropTarget), 2);
    }
    const std::vector<cursor> dropped =
        accept_dragged_objects(to.list ? ImGuiDragDropFlags_AcceptNoDrawDefaultRect : 0);
    if (shown.place != nullptr && !shown.place->is_open && !to.list && has_children(*shown.place)) {
        // Holding the objects over a closed row opens it.
        constexpr double seconds_to_open = 0.7;
        if (held_over_ != shown.number || held_frame_ + 1 != ImGui::GetFrameCount()) {
            held_since_ = ImGui::GetTime();
        } else if (ImGui::GetTime() > held_since_ + seconds_to_open) {
            toggled_ = *shown.place;
        }
        held_over_ = shown.number;
        held_frame_ = ImGui::GetFrameCount();
    }
    if (!dropped.empty() && to.owner) {
        move_ = {{}, to};
        for (const cursor& each : dropped) {
            move_->objects.push_back(each == dragged_.object ? dragged_
                                                             : selection.with_holder(each));
        }
        if (!to.list && shown.place != nullptr && !shown.place->is_open) {
            toggled_ = *shown.place;
        }
    }
    ImGui::EndDragDropTarget();
}

void outline::draw_line(const line& shown, const options& given) {
    const cursor& node = shown.found.object;
    // The id follows the object, so a click or a drag goes on when rows come and go above it.
    const std::uint64_t identity = node.identity();
    const id_scope scope{key_inside(identity, times_shown_[identity]++)};
    const ImVec2 start = ImGui::GetCursorScreenPos();
    const float right = start.x + ImGui::GetContentRegionAvail().x;
    const float text_left = start.x + shown.indent + ImGui::GetFontSize();
    const bool has_arrow = shown.place != nullptr && has_children(*shown.place);

    const bool is_pressed = ImGui::Selectable("##row", selection.contains(node), keeps_popup);
    const float mouse = ImGui::GetMousePos().x;
    const bool is_on_arrow = has_arrow && ImGui::IsItemHovered() && mouse < text_left &&
                             mouse >= start.x + shown.indent - ImGui::GetStyle().ItemSpacing.x;
    if (is_pressed && !is_on_arrow) {
        click(shown);
    }
    if (has_arrow) {
        const ImGuiKey key = shown.place->is_open ? ImGuiKey_LeftArrow : ImGuiKey_RightArrow;
        const bool is_double_click =
            ImGui::IsItemHovered() && ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left);
        if ((is_on_arrow ? is_pressed : is_double_click) ||
            (ImGui::IsItemFocused() && ImGui::IsKeyPressed(key, false))) {
            toggled_ = *shown.place;
        }
        paint_arrow({start.x + shown.indent, start.y}, shown.place->is_open);
    }
    paint_names({text_left, start.y}, draw_prefab_tag(start, right, node), shown.found, given);
    if (to_reveal_ && shown.place != nullptr && ImGui::IsItemVisible() && node == to_reveal_) {
        reveal({});
    }

    drag(shown, given);
    accept_drop(shown);
    if (node.what() == cursor::kind::object && shown.found.holder &&
        ImGui::BeginPopupContextItem("menu")) {
        if (ImGui::MenuItem("Delete")) {
            move_ = {objects_for(shown), std::nullopt};
        }
        ImGui::EndPopup();
    }
}

void outline::draw_tree_rows(std::size_t first, std::size_t count, const options& given) {
    const std::vector<tree::entry> rows = tree_.rows(first, count);
    std::size_t least = ~std::size_t{0};
    std::size_t most = 0;
    for (const tree::entry& each : rows) {
        least = (std::min)(least, each.parent->depth);
        most = (std::max)(most, each.parent->depth);
    }
    // Deep in a tree, the levels above the screen take no room, and the others share half the
    // width.
    const float room = ImGui::GetContentRegionAvail().x / 2;
    const float usual = ImGui::GetFontSize();
    const std::size_t hidden = static_cast<float>(most) * usual > room ? least : 0;
    const float step = (std::min)(usual, room / static_cast<float>(most - hidden + 1));
    for (const tree::entry& each : rows) {
        const float indent = std::floor(static_cast<float>(each.parent->depth - hidden) * step);
        draw_line({held_object_of(each), first++, &each, indent}, given);
    }
}

void outline::draw_rows(const options& given) {
    const bool is_searching = !filter_.empty();
    const std::span<const held_object> results = search_.found();
    const std::size_t size = is_searching ? results.size() : tree_.size();
    const float line_height = ImGui::GetTextLineHeightWithSpacing();
    if (const std::optional<std::size_t> row = std::exchange(scroll_to_, std::nullopt)) {
        const float top = static_cast<float>(*row) * line_height;
        if (top < ImGui::GetScrollY() ||
            top + line_height > ImGui::GetScrollY() + ImGui::GetWindowHeight()) {
            ImGui::SetScrollY((std::max)(top - (ImGui::GetWindowHeight() / 2), 0.0F));
        }
    }
    times_shown_.clear();
    ImGuiListClipper clipper;
    clipper.Begin(static_cast<int>(size), line_height);
    while (clipper.Step()) {
        const auto first = static_cast<std::size_t>(clipper.DisplayStart);
        const auto last = static_cast<std::size_t>(clipper.DisplayEnd);
        if (!is_searching) {
            draw_tree_rows(first, last - first, given);
        }
        for (std::size_t number = first; is_searching && number < last; ++number) {
            draw_line({results[number], number}, given);
        }
    }
    if (is_searching && (!search_.is_complete() || results.empty())) {
        ImGui::TextDisabled(search_.is_complete() ? "Nothing matches" : "Searching...");
    }
    if (const std::optional<std::size_t> end = std::exchange(range_end_, std::nullopt)) {
        const std::size_t first = (std::min)(first_clicked_, *end);
        const std::size_t last = (std::min)((std::max)(first_clicked_, *end) + 1, size);
        for (const tree::entry& each : tree_.rows(first, is_searching ? 0 : last - first)) {
            selection.add(held_object_of(each));
        }
        for (std::size_t number = first; is_searching && number < last; ++number) {
            selection.add(results[number]);
        }
    }
}

bool outline::make_move(const pending_move& wanted, const cursor& root, const options& given) {
    const std::size_t count = wanted.objects.size();
    const std::string label = (wanted.to ? "Move " : "Delete ") +
                              (count == 1 ? one_line(name_of(wanted.objects[0].object, given), 60)
                                          : count_of(count, "object"));
    transaction changes{true};
    const result<void> status = wanted.to
                                    ? reparent(changes, root, wanted.objects, *wanted.to, given)
                                    : remove_objects(changes, root, wanted.objects, given);
    refusal_ = status ? "" : changes.roll_back(status.error()).reason();
    if (const result<void> recorded = changes.record(given.history, label, false); !recorded) {
        refusal_ = recorded.error().reason();
    }
    if (status && !wanted.to) {
        for (const held_object& each : wanted.objects) {
            if (selection.contains(each.object)) {
                selection.clear();
            }
        }
    }
    search_.renew();
    return changes.has_changed();
}

bool outline::draw(const cursor& root, const options& given, float height) {
    if (std::exchange(root_, root.identity()) != root.identity()) {
        selection.forget_holders();
        dragged_ = {};
        reveal_walk_.reset();
    }
    selection.drop_dead();
    tree_.refresh(root);

    ImGui::PushID(this);
    const ImVec2 size = available_size();
    const float bottom = ImGui::GetCursorScreenPos().y + (height > 0 ? height : size.y);
    text_box("##search", filter_, "Search", size.x, ImGuiInputTextFlags_EscapeClearsAll);
    if (filter_.empty()) {
        search_ = {};
    } else {
        search_.update(root, filter_, [&](const held_object& each) {
            return matches(name_of(each.object, given, each.role), filter_) ||
                   matches(each.object.type_name(), filter_);
        });
    }
    if (!refusal_.empty() && message_text(refusal_, true, ImGui::GetCursorScreenPos().x + size.x)) {
        refusal_.clear();
    }
    const float rest = (std::max)(bottom - ImGui::GetCursorScreenPos().y, ImGui::GetFrameHeight());
    if (ImGui::BeginChild("##rows", {size.x, rest})) {
        draw_rows(given);
    }
    ImGui::EndChild();
    ImGui::PopID();

    if (const std::optional<tree::entry> row = std::exchange(toggled_, std::nullopt)) {
        tree_.set_open(*row, !row->is_open);
    }
    continue_reveal(root);
    const std::optional<pending_move> wanted = std::exchange(move_, std::nullopt);
    return wanted && make_move(*wanted, root, given);
}

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/controls.ipp

#include <algorithm>
#include <vector>

namespace keel::inline KEEL_ABI::imgui::detail {

id_scope::id_scope(std::uint64_t id) {
    ImGui::PushID(static_cast<int>(id >> 32U));
    ImGui::PushID(static_cast<int>(id));
}

id_scope::~id_scope() {
    ImGui::PopID();
    ImGui::PopID();
}

bool takes_items() {
    const ImVec2 start = ImGui::GetCursorScreenPos();
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, ImVec2{0, 1});
    ImGui::Dummy({0, 0});
    ImGui::PopStyleVar();
    const bool has_moved = ImGui::GetCursorScreenPos().y != start.y;
    if (has_moved) {
        ImGui::SetCursorScreenPos(start);
    }
    return has_moved;
}

ImVec2 available_size() {
    const float letter = ImGui::GetFontSize();
    const ImVec2 room = ImGui::GetContentRegionAvail();
    return room.x < 6 * letter ? ImVec2{26 * letter, 24 * letter} : room;
}

float paint_text(ImVec2 start, float right, std::string_view text, ImGuiCol colour) {
    std::string shown = one_line(text);
    const char* const first = shown.data();
    const float end = start.x + ImGui::CalcTextSize(first, first + shown.size()).x;
    if (end > right) {
        const float room = right - start.x - ImGui::CalcTextSize("...").x;
        const char* cut = first;
        ImGui::GetFont()->CalcTextSizeA(ImGui::GetFontSize(), (std::max)(room, 0.0F), 0, first,
                                        first + shown.size(), &cut);
        shown = room < 0 ? "" : std::string{first, cut} + "...";
    }
    ImGui::GetWindowDrawList()->AddText(start, ImGui::GetColorU32(colour), shown.c_str());
    return end;
}

void paint_arrow(ImVec2 start, bool is_open) {
    const auto corner = [&, size = ImGui::GetFontSize()](float along, float across) {
        return ImVec2{start.x + (size * (is_open ? 0.9F - across : along)),
                      start.y + (size * (is_open ? along + 0.1F : across))};
    };
    ImGui::GetWindowDrawList()->AddTriangleFilled(corner(0.2F, 0.25F), corner(0.65F, 0.52F),
                                                  corner(0.2F, 0.79F),
                                                  ImGui::GetColorU32(ImGuiCol_Text, 0.8F));
}

/// Draws text in the frame that starts at `corner`. False if some of it does not fit.
inline bool paint_in_frame(ImVec2 corner, float width, std::string_view text, ImGuiCol colour) {
    const ImVec2 padding = ImGui::GetStyle().FramePadding;
    const float right = corner.x + width - padding.x;
    return paint_text({corner.x + padding.x, corner.y + padding.y}, right, text, colour) <= right;
}

void dim_text(std::string_view text, float width) {
    const bool fits =
        paint_in_frame(ImGui::GetCursorScreenPos(), width, text, ImGuiCol_TextDisabled);
    ImGui::Dummy({width, ImGui::GetFrameHeight()});
    if (!fits && wants_tooltip()) {
        show_tooltip(text);
    }
}

inline void wrapped_text(std::string_view text, float width) {
    const std::string shown = paragraph(text);
    ImGui::PushTextWrapPos(ImGui::GetCursorPosX() + width);
    ImGui::TextUnformatted(shown.data(), shown.data() + shown.size());
    ImGui::PopTextWrapPos();
}

bool message_text(std::string_view text, bool is_error, float right) {
    const bool is_dark_theme = ImGui::GetStyleColorVec4(ImGuiCol_Text).y > 0.5F;
    const ImVec4 red = is_dark_theme ? ImVec4{1, 0.45F, 0.4F, 1} : ImVec4{0.75F, 0.1F, 0.05F, 1};
    ImGui::PushStyleColor(ImGuiCol_Text,
                          is_error ? red : ImGui::GetStyleColorVec4(ImGuiCol_TextDisabled));
    wrapped_text(text, right - ImGui::GetCursorScreenPos().x);
    ImGui::PopStyleColor();
    return ImGui::IsItemClicked();
}

bool wants_tooltip() {
    return !ImGui::IsAnyItemActive() &&
           ImGui::IsItemHovered(ImGuiHoveredFlags_ForTooltip | ImGuiHoveredFlags_AllowWhenDisabled);
}

void show_tooltip(std::string_view text) {
    if (!text.empty() && ImGui::BeginTooltip()) {
        wrapped_text(text, 32 * ImGui::GetFontSize());
        ImGui::EndTooltip();
    }
}

bool text_button(const char* id, std::string_view text, float width) {
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const bool is_pressed = ImGui::Button(id, {width, 0});
    if (!paint_in_frame(corner, width, text, ImGuiCol_Text) && wants_tooltip()) {
        show_tooltip(text);
    }
    return is_pressed;
}

bool sign_button(const char* sign, std::string_view tooltip) {
    const bool is_pressed = ImGui::Button(sign, {ImGui::GetFrameHeight(), 0});
    if (wants_tooltip()) {
        show_tooltip(tooltip);
    }
    return is_pressed;
}

std::optional<bool> check_box(const char* id, std::optional<bool> state) {
    // With only one of two flags set, ImGui draws the mixed mark.
    unsigned flags = !state ? 1U : *state ? 3U : 0U;
    return ImGui::CheckboxFlags(id, &flags, 3U) ? std::optional{flags != 0} : std::nullopt;
}

bool text_box(const char* id, std::string& text, const char* hint, float width,
              ImGuiInputTextFlags flags, int lines) {
    const ImGuiInputTextCallback resize = [](ImGuiInputTextCallbackData* data) {
        auto& edited = *static_cast<std::string*>(data->UserData);
        edited.resize(static_cast<std::size_t>(data->BufTextLen));
        data->Buf = edited.data();
        return 0;
    };
    flags |= ImGuiInputTextFlags_CallbackResize;
    if (lines > 1) {
        const float height =
            ImGui::GetFrameHeight() + (static_cast<float>(lines - 1) * ImGui::GetFontSize());
        return ImGui::InputTextMultiline(id, text.data(), text.size() + 1, {width, height}, flags,
                                         resize, &text);
    }
    ImGui::SetNextItemWidth(width);
    return ImGui::InputTextWithHint(id, hint, text.data(), text.size() + 1, flags, resize, &text);
}

bool begin_combo(const char* id, std::string_view preview, bool is_dim, float width) {
    // The preview is drawn over the frame, and so after it. By then an open list is the current
    // window, so the two are put in order with channels.
    ImDrawList* const list = ImGui::GetWindowDrawList();
    ImDrawListSplitter layers;
    layers.Split(list, 2);
    layers.SetCurrentChannel(list, 1);
    paint_in_frame(ImGui::GetCursorScreenPos(), width - ImGui::GetFrameHeight(), preview,
                   is_dim ? ImGuiCol_TextDisabled : ImGuiCol_Text);
    layers.SetCurrentChannel(list, 0);
    ImGui::SetNextItemWidth(width);
    const bool is_open = ImGui::BeginCombo(id, "", ImGuiComboFlags_HeightLarge);
    layers.Merge(list);
    return is_open;
}

bool filter_box(std::string& filter, const char* hint) {
    if (ImGui::IsWindowAppearing()) {
        filter.clear();
        ImGui::SetKeyboardFocusHere();
    }
    text_box("##filter", filter, hint, available_size().x);
    return ImGui::IsItemDeactivated() &&
           (ImGui::IsKeyPressed(ImGuiKey_Enter) || ImGui::IsKeyPressed(ImGuiKey_KeypadEnter));
}

bool choice(std::size_t id, std::string_view text, bool is_current) {
    const id_scope scope{id};
    const ImVec2 start = ImGui::GetCursorScreenPos();
    const bool is_clicked = ImGui::Selectable("##choice", is_current);
    const std::string shown = one_line(text, 80);
    ImGui::SetCursorScreenPos(start);
    ImGui::TextUnformatted(shown.data(), shown.data() + shown.size());
    return is_clicked;
}

std::optional<std::size_t> choose_from(std::span<const std::string> names, std::string_view current,
                                       std::string_view filter,
                                       std::span<const std::string_view> comments) {
    std::vector<std::size_t> shown;
    for (std::size_t index = 0; index < names.size(); ++index) {
        if (matches(names[index], filter)) {
            shown.push_back(index);
        }
    }
    std::optional<std::size_t> chosen;
    ImGuiListClipper clipper;
    clipper.Begin(static_cast<int>(shown.size()), ImGui::GetTextLineHeightWithSpacing());
    while (clipper.Step()) {
        for (int line = clipper.DisplayStart; line < clipper.DisplayEnd; ++line) {
            const std::size_t index = shown[static_cast<std::size_t>(line)];
            if (choice(index, names[index], names[index] == current)) {
                chosen = index;
            }
            if (!comments.empty() && wants_tooltip()) {
                show_tooltip(comments[index]);
            }
        }
    }
    return chosen;
}

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/row.ipp

#include <algorithm>
#include <unordered_set>
#include <utility>

namespace keel::inline KEEL_ABI::imgui::detail {

row_key key_inside(row_key outer, std::uint64_t part) {
    const std::uint64_t bits = (outer ^ (outer >> 31U) ^ part) * 0x9E3779B97F4A7C15U;
    return (bits ^ (bits >> 29U)) + outer + 1;
}

row_key key_inside(row_key outer, std::string_view part) {
    for (const char letter : part) {
        outer = key_inside(outer, static_cast<unsigned char>(letter));
    }
    return key_inside(outer, ~std::uint64_t{0});
}

row row::child(row_key child_key, std::string child_label) const {
    row made = showing({});
    made.key = child_key;
    made.depth = depth + 1;
    made.label = std::move(child_label);
    return made;
}

row row::showing(std::vector<cursor> others) const {
    row made;
    made.key = key;
    made.parent = this;
    made.depth = depth;
    made.label = label;
    made.targets = std::move(others);
    made.is_draft = is_draft;
    return made;
}

std::vector<cursor> parts_at(const std::vector<cursor>& wholes, std::size_t index) {
    std::vector<cursor> parts;
    parts.reserve(wholes.size());
    for (const cursor& each : wholes) {
        parts.push_back(each[index]);
    }
    return parts;
}

bool is_any_read_only(const std::vector<cursor>& places) {
    return std::ranges::any_of(places, &cursor::is_read_only);
}

std::vector<cursor> distinct(std::vector<cursor> places) {
    std::unordered_set<std::uint64_t> seen{0};
    std::erase_if(places, [&](const cursor& each) { return !seen.insert(each.identity()).second; });
    return places;
}

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/editor.ipp

#include <algorithm>
#include <cstddef>
#include <utility>

namespace keel::inline KEEL_ABI::imgui::detail {

inline subject subject_of(const row& shown, std::string_view verb) {
    const std::string path = shown.targets[0].path();
    const std::string name = one_line(path.empty() ? shown.label : path, 60);
    return {shown.key, std::string{verb} + (name.empty() ? "" : " ") + name, shown.targets,
            shown.is_draft};
}

/// Whether a typed value still waits, and nothing else has changed its targets meanwhile.
inline bool can_finish_typing(const gesture& each) {
    for (std::size_t index = 0; index < each.last_seen.size(); ++index) {
        if (each.last_seen[index].differs_from(each.edited.targets[index])) {
            return false;
        }
    }
    return !each.last_seen.empty();
}

bool editor::has_unwritten_text() const noexcept {
    return std::ranges::any_of(
        gestures_, [](const std::unique_ptr<gesture>& each) { return !each->last_seen.empty(); });
}

void editor::begin_frame(bool is_new, bool was_hidden) {
    if (is_new) {
        messages.clear();
    }
    std::erase_if(gestures_, [&](const std::unique_ptr<gesture>& each) {
        return (is_new && each->is_borrowed) || (was_hidden && !can_finish_typing(*each));
    });
    for (const std::unique_ptr<gesture>& each : gestures_) {
        each->is_held = false;
        if (is_new) {
            each->edited.shown_at = 0;
        }
        if (was_hidden) {
            each->widget = 0; // Its box was left when the panel was hidden.
        } else if (!each->is_stopped && ImGui::IsKeyPressed(ImGuiKey_Escape, false)) {
            each->is_stopped = each->must_restore = true;
            messages.erase(each->edited.shown_at);
        }
    }
}

void editor::request(const row& shown, std::string_view verb, edit_function edit) {
    pending_.push_back({subject_of(shown, verb), std::move(edit)});
}

gesture* editor::find(const char* widget) const {
    const auto found = std::ranges::find(gestures_, ImGui::GetID(widget), &gesture::widget);
    return found != gestures_.end() ? found->get() : nullptr;
}

gesture& editor::hold(const char* widget, const row& shown) {
    gesture* current = find(widget);
    if (current == nullptr) {
        current = gestures_.emplace_back(std::make_unique<gesture>()).get();
        current->widget = ImGui::GetID(widget);
        current->edited = subject_of(shown, "Change");
        current->is_borrowed = std::ranges::any_of(shown.targets, [](const cursor& each) {
            return each.types() != nullptr && !each.owner();
        });
    }
    current->is_held = true;
    return *current;
}

bool editor::apply(const subject& edited, const edit_function& edit, transaction& changes,
                   const options& given) {
    for (const cursor& target : edited.targets) {
        // An object may die in the middle of a gesture, or by the edit of an earlier one.
        const result<void> status = target ? edit(changes, target) : result<void>{};
        if (!status) {
            const ref<any_object> owner = edited.targets.size() > 1 ? target.owner() : nullptr;
            const std::string name =
                owner ? name_of(keel::inspect(*target.types(), *owner), given) + ": " : "";
            messages[edited.shown_at] = {name + changes.roll_back(status.error()).reason()};
            return false;
        }
    }
    messages.erase(edited.shown_at);
    if (!changes.note.empty()) {
        messages[edited.shown_at] = {changes.note, false};
    }
    return true;
}

bool editor::record(const subject& edited, const transaction& changes, const options& given,
                    bool merges) {
    if (edited.is_draft) {
        return false;
    }
    if (const result<void> status = changes.record(given.history, edited.undo_label, merges);
        !status) {
        messages[edited.shown_at] = {status.error().reason()};
    }
    return changes.has_changed();
}

/// Reads the values that Escape puts back, and watches for an undo that makes them stale.
inline void keep_originals(gesture& current, history* edits) {
    for (const cursor& target : current.edited.targets) {
        current.originals.emplace_back(target);
    }
    current.is_recorded = false;
    if (edits != nullptr && !current.edited.is_draft) {
        current.undo_watch = edits->changed().connect([&current](history_event event) {
            if (event == history_event::undone || event == history_event::redone ||
                event == history_event::cleared) {
                current.originals.clear();
                current.is_stopped = current.is_stopped || !current.is_typing;
            }
        });
    }
}

bool editor::advance(gesture& current, const options& given) {
    const std::vector<cursor>& targets = current.edited.targets;
    transaction changes{targets.size() > 1};
    const bool has_change = current.change && !current.is_stopped;
    current.last_seen.clear();
    if (has_change && current.waits_for_end && current.is_held) {
        for (const cursor& target : targets) {
            current.last_seen.emplace_back(target);
        }
    } else if (has_change) {
        const gesture::change_function change = std::exchange(current.change, nullptr);
        if (current.originals.empty()) {
            keep_originals(current, given.history);
        }
        // A setter may undo, which clears the gesture's own list.
        const std::vector<saved_value> originals = current.originals;
        const auto set_one = [&](transaction& all, const cursor& target) {
            const auto index = static_cast<std::size_t>(&target - targets.data());
            const result<value> next = change(originals[index].get(), target);
            return next ? all.set(target, *next) : next.error();
        };
        // The start of a refused text must not stay as the value.
        current.must_restore = !apply(current.edited, set_one, changes, given) && current.is_typing;
    }
    if (std::exchange(current.must_restore, false)) {
        for (std::size_t index = 0; index < current.originals.size(); ++index) {
            const saved_value old = current.originals[index];
            const cursor& target = targets[index];
            const result<void> status =
                old.differs_from(target)
                    ? changes.change(target, [&] { return old.write_to(target); })
                    : result<void>{};
            if (!status) {
                messages[current.edited.shown_at] = {"the old value cannot be put back: " +
                                                     status.error().reason()};
            }
        }
    }
    history* const edits = current.edited.is_draft ? nullptr : given.history;
    if (edits != nullptr && changes.has_changed() && !std::exchange(current.is_recorded, true)) {
        edits->end_merge();
    }
    const bool has_changed = record(current.edited, changes, given, true);
    if (edits != nullptr && current.is_recorded && !current.is_held) {
        edits->end_merge();
    }
    return has_changed;
}

bool editor::end_frame(const options& given) {
    bool has_changed = false;
    for (const std::unique_ptr<gesture>& each : gestures_) {
        has_changed = advance(*each, given) || has_changed;
    }
    std::erase_if(gestures_, [](const std::unique_ptr<gesture>& each) { return !each->is_held; });
    for (const pending_edit& each : std::exchange(pending_, {})) {
        transaction changes{each.edited.targets.size() > 1};
        apply(each.edited, each.edit, changes, given);
        has_changed = record(each.edited, changes, given, false) || has_changed;
    }
    return has_changed;
}

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/override_cache.ipp

#include <imgui.h>

#include <algorithm>
#include <chrono>
#include <utility>

namespace keel::inline KEEL_ABI::imgui::detail {

void instance_facts::read(const catalog& types, any_object& object) {
    result<std::vector<std::string>> found = overridden_paths(types, object);
    problem = found ? "" : found.error().message();
    paths = found ? std::move(*found) : std::vector<std::string>{};
    for (std::string& each : paths) {
        // A cursor may spell a map's key in another way. A signal has no cursor.
        if (const cursor place = keel::inspect(types, object).at_path(each)) {
            each = place.path();
        }
    }
    std::ranges::sort(paths);

    // Finding the root costs as much again. An object with overrides still has its old one.
    ref<any_object> top = root.lock();
    if (paths.empty() || !top || prefab_of(*top).empty() || !prefab_of(object).empty()) {
        top = instance_root(types, object).value_or(top);
    }
    key = top ? prefab_of(*top) : "";
    root = key.empty() ? nullptr : top;
    is_root = !key.empty() && top.get() == &object;
}

override_mark instance_facts::mark_of(std::string_view path) const {
    if (std::ranges::binary_search(paths, path, std::less<>{})) {
        return override_mark::own;
    }
    for (const char separator : {'.', '['}) {
        const std::string start = std::string{path} + separator;
        const auto next = std::ranges::lower_bound(paths, start);
        if (next != paths.end() && next->starts_with(start)) {
            return override_mark::inside;
        }
    }
    return override_mark::none;
}

/// The seconds of a frame after which no further object is read.
inline constexpr double reading_budget = 0.002;

void override_cache::start_round() {
    if (!is_unfinished_) {
        std::erase_if(entries_, [&](const auto& each) { return each.second.round != round_; });
    }
    ++round_;
    round_cost_ = paused_until_ = 0;
    is_stale_ = false;
}

void override_cache::begin_frame(bool is_new, const history* edits) {
    constexpr double cheap_round = 0.0005;
    constexpr double shortest_rest = 0.5;
    constexpr double rest_by_cost = 200;
    constexpr double pause_by_cost = 4;

    const double now = ImGui::GetTime();
    if (frame_cost_ > 2 * reading_budget) {
        paused_until_ = now + (pause_by_cost * frame_cost_);
    }
    const auto steps = edits != nullptr ? std::pair{edits->position(), edits->size()} : steps_;
    const bool has_moved = std::exchange(steps_, steps) != steps;
    const bool has_changed = std::exchange(has_new_change_, false) || has_moved;
    is_stale_ = is_stale_ || has_changed;

    // A costly round waits for the end of a drag, or of any other run of changes.
    const bool is_busy = has_changed || ImGui::IsAnyItemActive();
    const bool may_start = round_cost_ < cheap_round || !is_busy;
    const bool has_rested =
        !is_unfinished_ && now > read_at_ + (std::max)(shortest_rest, rest_by_cost * round_cost_);
    if (is_new || (may_start && (is_stale_ || has_rested))) {
        start_round();
    }
    frame_cost_ = 0;
    has_instances_ = is_unfinished_ = false;
}

void override_cache::update(const std::vector<cursor>& places) {
    using clock = std::chrono::steady_clock;
    const double now = ImGui::GetTime();
    for (const cursor& place : places) {
        const ref<any_object> object = place.owner();
        if (!object) {
            continue;
        }
        entry& known = entries_[object.get()];
        if (known.object.expired()) {
            known = {object, {}, 0};
        }
        if (known.round != round_ && (frame_cost_ > reading_budget || now < paused_until_)) {
            is_unfinished_ = true;
        } else if (std::exchange(known.round, round_) != round_) {
            const clock::time_point start = clock::now();
            known.facts.read(*place.types(), *object);
            const std::chrono::duration<double> cost = clock::now() - start;
            frame_cost_ += cost.count();
            round_cost_ += cost.count();
            read_at_ = now;
        }
        has_instances_ = has_instances_ || !known.facts.key.empty();
    }
}

const instance_facts* override_cache::find(const cursor& place) const {
    const auto found = has_instances_ ? entries_.find(place.owner().get()) : entries_.end();
    return found != entries_.end() && !found->second.facts.key.empty() ? &found->second.facts
                                                                       : nullptr;
}

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/row_clipper.ipp

#include <imgui.h>

#include <algorithm>
#include <cmath>

namespace keel::inline KEEL_ABI::imgui::detail {

inline void skip_height(double height) {
    if (height > 0) {
        ImGui::Dummy({0, static_cast<float>(height) - ImGui::GetStyle().ItemSpacing.y});
    }
}

double row_clipper::offset_of(std::size_t index) const {
    double offset = static_cast<double>(index) * usual_;
    for (auto each = heights_.begin(); each != heights_.end() && each->first < index; ++each) {
        offset += each->second - usual_;
    }
    return offset;
}

std::size_t row_clipper::index_at(double offset) const {
    for (const auto& [index, height] : heights_) {
        const double top = static_cast<double>(index) * usual_;
        if (offset < top) {
            break;
        }
        if (offset < top + height) {
            return index;
        }
        offset -= height - usual_;
    }
    return static_cast<std::size_t>(std::clamp(offset / usual_, 0.0, static_cast<double>(count_)));
}

row_clipper::window row_clipper::begin(std::size_t count) {
    if (line_ != ImGui::GetFrameHeightWithSpacing()) {
        *this = {};
        line_ = usual_ = ImGui::GetFrameHeightWithSpacing();
    }
    count_ = count;
    heights_.erase(heights_.lower_bound(count), heights_.end());

    // One more row at each end lets Tab and the arrow keys leave the visible ones.
    const ImDrawList& list = *ImGui::GetWindowDrawList();
    const double top = ImGui::GetCursorScreenPos().y;
    const double bottom = list.GetClipRectMax().y + line_ - top;
    const window visible{index_at(list.GetClipRectMin().y - line_ - top),
                         bottom < 0 ? 0 : (std::min)(index_at(bottom) + 1, count)};
    skip_height(offset_of(visible.first));
    next_ = visible.first;
    next_top_ = ImGui::GetCursorScreenPos().y;
    return visible;
}

void row_clipper::end_element(std::size_t index, bool is_open) {
    const float height = ImGui::GetCursorScreenPos().y - next_top_;
    if (!is_open && !is_measured_ && height >= 1) {
        usual_ = height;
        is_measured_ = true;
    }
    if (std::abs(height - usual_) < 0.5F) {
        heights_.erase(index);
    } else {
        heights_[index] = height;
    }
    next_ = index + 1;
    next_top_ += height;
}

void row_clipper::end() {
    skip_height(offset_of(count_) - offset_of(next_));
}

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/label.ipp

#include <imgui.h>

#include <algorithm>
#include <optional>
#include <string>

namespace keel::inline KEEL_ABI::imgui::detail {

bool is_open(const sheet& page, const row& shown, arrow at_first) {
    const auto found = page.state.is_open.find(shown.key);
    return at_first != arrow::none &&
           (found != page.state.is_open.end() ? found->second : at_first == arrow::open);
}

float indent_of(const sheet& page, const row& shown) {
    const float indent = static_cast<float>((std::max)(shown.depth, 0)) * ImGui::GetFontSize();
    return page.left + (std::min)(indent, (page.values - page.left) / 2);
}

inline std::string tooltip_of(const row& shown, override_mark mark) {
    std::string text = one_line(shown.label);
    if (shown.is_field) {
        text += ": " + one_line(shown.field.type_name());
        if (const std::optional<number_range> range = shown.field.range()) {
            text += ", " + value{range->lowest}.text() + " to " + value{range->highest}.text();
        }
        text += shown.is_read_only ? ", read-only" : "";
        text += shown.field.is_transient() ? ", not saved" : "";
    }
    if (mark != override_mark::none) {
        text += mark == override_mark::own ? "\nOverrides the prefab" : "\nHas an override inside";
    }
    const std::string_view comment = shown.is_field ? shown.field.comment() : shown.comment;
    return comment.empty() ? text : std::string{comment} + "\n" + text;
}

/// `mark` is empty for a row that cannot be an override.
inline void draw_label_menu(sheet& page, const row& shown, arrow at_first,
                            std::optional<override_mark> mark) {
    const bool can_remove = shown.element && shown.element->can_remove;
    const bool can_unfold = at_first == arrow::none && !shown.targets.empty() &&
                            shown.targets[0].what() == cursor::kind::string &&
                            !shown.targets[0].is_asset();
    if ((can_remove || can_unfold || mark) && ImGui::BeginPopupContextItem("menu")) {
        if (mark) {
            override_menu(page, shown, *mark);
        }
        if (mark && (can_remove || can_unfold)) {
            ImGui::Separator();
        }
        if (can_unfold && ImGui::MenuItem("Edit on several lines")) {
            page.state.is_open[shown.key] = true;
        }
        if (can_remove) {
            element_menu(page, shown);
        }
        ImGui::EndPopup();
    }
}

bool draw_label(sheet& page, const row& shown, arrow at_first) {
    const ImGuiStyle& style = ImGui::GetStyle();
    const float end = page.values - (1.5F * style.ItemSpacing.x);
    const ImVec2 start{indent_of(page, shown),
                       ImGui::GetCursorScreenPos().y + style.FramePadding.y};

    bool shows_inside = is_open(page, shown, at_first);
    const ImVec2 size{(std::max)(end - page.left, 1.0F), ImGui::GetFrameHeight()};
    if (ImGui::Selectable("##label", false, keeps_popup, size) && at_first != arrow::none) {
        shows_inside = !shows_inside;
        page.state.is_open[shown.key] = shows_inside;
    }
    if (at_first != arrow::none) {
        paint_arrow(start, shows_inside);
    }
    const bool is_in_instance = can_override(page, shown);
    const override_mark mark = is_in_instance ? mark_of(page, shown) : override_mark::none;
    const float text_end = paint_mark(mark, start.y, end);
    const bool is_transient = shown.is_field && shown.field.is_transient();
    const bool is_cut = paint_text({start.x + ImGui::GetFontSize(), start.y}, text_end, shown.label,
                                   is_transient ? ImGuiCol_TextDisabled : ImGuiCol_Text) > text_end;

    const bool has_notes = shown.is_field || !shown.comment.empty() || mark != override_mark::none;
    if ((is_cut || has_notes) && wants_tooltip()) {
        show_tooltip(tooltip_of(shown, mark));
    }
    if (shown.element && shown.element->can_move) {
        drag_element(page, shown);
    }
    draw_label_menu(page, shown, at_first, is_in_instance ? std::optional{mark} : std::nullopt);
    ImGui::SameLine(0, page.values - page.left - size.x);
    return shows_inside;
}

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/line.ipp

#include <imgui.h>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <vector>

namespace keel::inline KEEL_ABI::imgui::detail {

void same_line() {
    ImGui::SameLine(0, ImGui::GetStyle().ItemInnerSpacing.x);
}

float less_button(float width) {
    return (std::max)(width - ImGui::GetFrameHeight() - ImGui::GetStyle().ItemInnerSpacing.x, 1.0F);
}

inline void draw_optional_box(sheet& page, const row& optionals) {
    const auto has_value = [](const cursor& each) { return each.size() != 0; };
    ImGui::BeginDisabled(is_any_read_only(optionals.targets));
    const std::optional<bool> wanted = check_box(
        "##has", optionals.agrees_on(has_value) ? std::optional{has_value(optionals.targets[0])}
                                                : std::nullopt);
    ImGui::EndDisabled();
    if (wanted) {
        page.state.edits.request(optionals, *wanted ? "Set" : "Clear",
                                 [=](transaction& changes, const cursor& each) -> result<void> {
                                     if (has_value(each) == *wanted) {
                                         return {};
                                     }
                                     return *wanted ? changes.insert(each, 0)
                                                    : changes.erase(each, 0, {});
                                 });
    }
}

void draw_message(sheet& page, row_key key, float left) {
    auto& messages = page.state.edits.messages;
    if (const auto found = messages.find(key); found != messages.end()) {
        ImGui::SetCursorScreenPos({left, ImGui::GetCursorScreenPos().y});
        if (message_text(found->second.text, found->second.is_error, page.right)) {
            messages.erase(found);
        }
    }
}

bool draw_line(sheet& page, const row& shown, arrow at_first,
               const std::function<void(float)>& draw_value) {
    const id_scope scope{shown.key};
    const bool shows_inside = draw_label(page, shown, at_first);
    for (std::size_t level = 0; level < shown.optionals.size(); ++level) {
        const id_scope level_scope{level};
        draw_optional_box(page, shown.showing(shown.optionals[level]));
        same_line();
    }
    const bool can_remove = shown.element && shown.element->can_remove;
    const float start = ImGui::GetCursorScreenPos().x;
    const float room = (std::max)(page.right - start, 1.0F);
    const float width = can_remove ? less_button(room) : room;

    ImGui::BeginDisabled(shown.is_read_only);
    ImGui::BeginGroup();
    draw_value(width);
    ImGui::EndGroup();
    ImGui::EndDisabled();
    if (can_remove) {
        const float gap = page.right - ImGui::GetFrameHeight() - ImGui::GetItemRectMax().x;
        ImGui::SameLine(0, (std::max)(gap, 0.0F));
        remove_button(page, shown);
    }
    draw_message(page, shown.key, indent_of(page, shown) + ImGui::GetFontSize());
    return shows_inside;
}

bool draw_text_line(sheet& page, const row& shown, arrow at_first, std::string_view text) {
    return draw_line(page, shown, at_first, [&](float width) { dim_text(text, width); });
}

bool draw_heading(sheet& page, const row& shown, arrow at_first, std::string_view text) {
    const float top = ImGui::GetCursorScreenPos().y;
    ImGui::GetWindowDrawList()->AddRectFilled(
        {indent_of(page, shown), top}, {page.right, top + ImGui::GetFrameHeight()},
        ImGui::GetColorU32(ImGuiCol_TableHeaderBg), ImGui::GetStyle().FrameRounding);
    return draw_text_line(page, shown, at_first, text);
}

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/rows.ipp

#include <imgui.h>

#include <algorithm>
#include <string>
#include <utility>

namespace keel::inline KEEL_ABI::imgui::detail {

/// Moves the row's optionals to its check boxes. False if some optional has no value to show.
inline bool enter_optionals(const sheet& page, row& shown) {
    while (shown.targets[0].what() == cursor::kind::optional &&
           find_widget(page, shown) == nullptr) {
        shown.optionals.push_back(shown.targets);
        if (std::ranges::any_of(shown.targets,
                                [](const cursor& each) { return each.size() == 0; })) {
            return false;
        }
        shown.targets = parts_at(shown.targets, 0);
    }
    return true;
}

void draw_row(sheet& page, row shown) {
    using kind = cursor::kind;
    if (!enter_optionals(page, shown)) {
        const bool is_mixed = !shown.agrees_on([](const cursor& each) { return each.size(); });
        draw_text_line(page, shown, arrow::none, is_mixed ? mixed_text : "none");
        return;
    }
    shown.is_read_only = is_any_read_only(shown.targets);
    if (const widgets::draw_function* const custom = find_widget(page, shown)) {
        return draw_custom(page, shown, *custom);
    }
    const cursor& first = shown.targets[0];
    switch (first.what()) {
    case kind::boolean:
        return draw_bool(page, shown);
    case kind::integer:
    case kind::real:
        return draw_number(page, shown);
    case kind::string:
        return first.is_asset() ? draw_asset(page, shown) : draw_string(page, shown);
    case kind::enumerator:
        return draw_enum(page, shown);
    case kind::ref:
    case kind::weak:
        return draw_handle(page, shown);
    case kind::list:
    case kind::map:
    case kind::tuple:
        return draw_container(page, shown);
    case kind::variant:
        return draw_variant(page, shown);
    case kind::record:
        return first.is_link() ? draw_link(page, shown) : draw_record(page, shown);
    default:
        const result<void> status = first.status();
        draw_text_line(page, shown, arrow::none,
                       status ? first.type_name() : status.error().reason());
    }
}

void draw_selection(sheet& page, const row& top) {
    const cursor& first = top.targets[0];
    const cursor::kind what = first.what();
    const bool is_one_kind = top.agrees_on([](const cursor& each) { return each.what(); });
    if (is_one_kind && what == cursor::kind::object) {
        dim_text(top.targets.size() == 1 ? title_of(first, page.given)
                                         : count_of(top.targets.size(), "object"),
                 page.right - page.left);
        return draw_object(page, top);
    }
    row only = top.child(key_inside(top.key, first.name()),
                         first.name().empty() ? "value" : std::string{first.name()});
    only.targets = top.targets;
    only.field = first;
    only.is_field = !first.name().empty();
    if (is_one_kind && what == cursor::kind::record && !first.is_link() &&
        find_widget(page, only) == nullptr) {
        draw_fields(page, top);
    } else if (top.agrees_on([](const cursor& each) { return each.type_name(); })) {
        if (what == cursor::kind::list || what == cursor::kind::map || is_handle(what)) {
            page.state.is_open.try_emplace(only.key, true);
        }
        draw_row(page, std::move(only));
    } else {
        dim_text("These have nothing in common", page.right - page.left);
    }
}

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/text.ipp

#include <imgui.h>

#include <algorithm>
#include <charconv>
#include <utility>

namespace keel::inline KEEL_ABI::imgui::detail {

/// The length of the UTF-8 character that starts `text`, or zero if it is not valid.
inline std::size_t character_length(std::string_view text) {
    const auto byte = [&](std::size_t index) {
        return index < text.size() ? static_cast<unsigned char>(text[index]) : 0U;
    };
    const unsigned first = byte(0);
    if (first < 0x80) {
        return 1;
    }
    // These bounds rule out overlong forms, surrogates and numbers beyond U+10FFFF.
    const unsigned lowest = first == 0xE0 ? 0xA0U : first == 0xF0 ? 0x90U : 0x80U;
    const unsigned highest = first == 0xED ? 0x9FU : first == 0xF4 ? 0x8FU : 0xBFU;
    if (first < 0xC2 || first > 0xF4 || byte(1) < lowest || byte(1) > highest) {
        return 0;
    }
    const std::size_t length = first < 0xE0 ? 2 : first < 0xF0 ? 3 : 4;
    for (std::size_t index = 2; index < length; ++index) {
        if ((byte(index) & 0xC0U) != 0x80) {
            return 0;
        }
    }
    return length;
}

/// `character_length`, or zero if a text box would not give that character back.
inline std::size_t editable_length(std::string_view text) {
    // Before 1.91.3, a text box converts its whole text to `ImWchar`.
    constexpr std::size_t longest = IMGUI_VERSION_NUM < 19130 && sizeof(ImWchar) == 2 ? 3 : 4;
    const std::size_t length = character_length(text);
    return text[0] != '\0' && length <= longest ? length : 0;
}

inline void append_escape(std::string& text, char byte) {
    constexpr std::string_view digits = "0123456789ABCDEF";
    const auto number = static_cast<unsigned char>(byte);
    text += {'\\', 'x', digits[number / 16U], digits[number % 16U]};
}

inline std::string drawable(std::string_view text, std::size_t most, bool keeps_lines) {
    std::string shown;
    while (!text.empty() && shown.size() < most) {
        const std::size_t length = character_length(text);
        if (text[0] == '\n') {
            shown += keeps_lines ? "\n" : "\\n";
        } else if (length == 0 || static_cast<unsigned char>(text[0]) < ' ' || text[0] == '\x7F') {
            append_escape(shown, text[0]);
        } else {
            shown += text.substr(0, length);
        }
        text.remove_prefix(length != 0 ? length : 1);
    }
    return text.empty() ? shown : shown + "...";
}

std::string one_line(std::string_view text, std::size_t most) {
    return drawable(text, most, false);
}

std::string paragraph(std::string_view text) {
    constexpr std::size_t longest = 2000;
    return drawable(text, longest, true);
}

bool needs_escapes(std::string_view text) {
    while (!text.empty()) {
        const std::size_t length = editable_length(text);
        if (length == 0) {
            return true;
        }
        text.remove_prefix(length);
    }
    return false;
}

std::string escaped(std::string_view text) {
    std::string written;
    while (!text.empty()) {
        const std::size_t length = editable_length(text);
        if (length == 0) {
            append_escape(written, text[0]);
        } else {
            written += text[0] == '\\' ? "\\\\" : text.substr(0, length);
        }
        text.remove_prefix(length != 0 ? length : 1);
    }
    return written;
}

std::string unescaped(std::string_view text) {
    std::string bytes;
    while (!text.empty()) {
        unsigned char number = 0;
        if (text.size() >= 4 && text.starts_with("\\x") &&
            std::from_chars(&text[2], &text[2] + 2, number, 16).ptr == &text[2] + 2) {
            bytes += static_cast<char>(number);
            text.remove_prefix(4);
        } else {
            bytes += text[0];
            text.remove_prefix(text.starts_with("\\\\") ? 2 : 1);
        }
    }
    return bytes;
}

bool matches(std::string_view text, std::string_view part) {
    const auto lower = [](char letter) {
        return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
    };
    const auto is_same = [&](char left, char right) { return lower(left) == lower(right); };
    return part.empty() ||
           std::search(text.begin(), text.end(), part.begin(), part.end(), is_same) != text.end();
}

std::string plain_text(const value& given) {
    result<std::string> text = given.as<std::string>();
    return text ? std::move(*text) : given.text();
}

std::string count_of(std::size_t count, std::string_view noun) {
    return std::to_string(count) + " " + std::string{noun} + (count == 1 ? "" : "s");
}

std::string name_field_of(const cursor& whole) {
    std::string name;
    static_cast<void>(whole.for_each_field([&](const cursor& field) {
        if (field.name() == "name" && field.what() == cursor::kind::string) {
            name = field.as<std::string>().value_or("");
        }
    }));
    return name;
}

std::string name_of(const cursor& object, const options& given, std::string_view role) {
    std::string name = given.name_of ? given.name_of(object) : name_field_of(object);
    return !name.empty() ? name : !role.empty() ? std::string{role} : object.type_name();
}

std::string title_of(const cursor& object, const options& given, std::string_view role) {
    const std::string name = name_of(object, given, role);
    const std::string class_name = object.type_name();
    return name == class_name ? name : name + " (" + class_name + ")";
}

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/tree_rows.ipp

#include <cstdint>
#include <string>
#include <utility>

namespace keel::inline KEEL_ABI::imgui::detail {

bool has_children(const tree::entry& row) {
    constexpr int farthest = 32;
    const std::uint64_t identity = row.item.node.identity();
    const tree::branch* above = row.parent;
    for (int steps = 0; steps < farthest && !row.is_open && above->parent != nullptr; ++steps) {
        if (std::exchange(above, above->parent)->node.identity() == identity) {
            return false;
        }
    }
    return child_list{row.item.node}.size() != 0;
}

float draw_prefab_tag(ImVec2 start, float right, const cursor& node) {
    const ref<any_object> object = node.what() == cursor::kind::object ? node.owner() : nullptr;
    const std::string key = object ? prefab_of(*object) : "";
    if (key.empty()) {
        return right;
    }
    if (wants_tooltip()) {
        show_tooltip("Instance of " + one_line(key));
    }
    constexpr const char* tag = "prefab";
    const float gap = ImGui::GetStyle().ItemSpacing.x;
    const float left = right - ImGui::CalcTextSize(tag).x - gap;
    paint_text({left, start.y}, right, tag, ImGuiCol_CheckMark);
    return left - gap;
}

void paint_names(ImVec2 start, float right, const held_object& found, const options& given) {
    const cursor& node = found.object;
    if (node.what() != cursor::kind::object) {
        paint_text(start, right, node ? node.path() : "none", ImGuiCol_TextDisabled);
        return;
    }
    const std::string name = name_of(node, given, found.role);
    const float end = paint_text(start, right, name);
    if (const std::string class_name = node.type_name(); class_name != name) {
        paint_text({end + ImGui::GetStyle().ItemSpacing.x, start.y}, right, class_name,
                   ImGuiCol_TextDisabled);
    }
}

held_object held_object_of(const tree::entry& row) {
    // The top branch has the root itself as its child, if that is an object.
    const bool is_root = row.parent->parent == nullptr && row.parent->node == row.item.node;
    return {row.item.node, is_root ? cursor{} : row.parent->node, row.item.role()};
}

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/element_controls.ipp

#include <imgui.h>

#include <cstddef>
#include <cstring>

namespace keel::inline KEEL_ABI::imgui::detail {

inline void request_move(sheet& page, const row& list, std::size_t from, std::size_t to) {
    page.state.edits.request(list, "Reorder", [from, to](transaction& changes, const cursor& each) {
        return changes.move(each, from, to);
    });
}

inline void request_removal(sheet& page, const row& shown) {
    const row container = shown.showing(shown.parent->targets);
    page.state.edits.request(container, "Remove from",
                             [place = *shown.element](transaction& changes, const cursor& each) {
                                 return changes.erase(each, place.index, place.key);
                             });
}

void drag_element(sheet& page, const row& shown) {
    constexpr const char* payload_type = "keel element";
    struct dragged_element {
        row_key list;
        std::size_t index;
    };
    dragged_element own{key_inside(page.state.selection, shown.parent->key), shown.element->index};
    if (ImGui::BeginDragDropSource()) {
        ImGui::SetDragDropPayload(payload_type, &own, sizeof own);
        ImGui::Text("Move [%llu]", static_cast<unsigned long long>(own.index));
        ImGui::EndDragDropSource();
    }
    const ImGuiPayload* const payload = ImGui::GetDragDropPayload();
    if (payload == nullptr || !payload->IsDataType(payload_type)) {
        return;
    }
    dragged_element dragged{};
    std::memcpy(&dragged, payload->Data, sizeof dragged);
    if (dragged.list == own.list && ImGui::BeginDragDropTarget()) {
        if (ImGui::AcceptDragDropPayload(payload_type) != nullptr) {
            request_move(page, *shown.parent, dragged.index, own.index);
        }
        ImGui::EndDragDropTarget();
    }
}

void element_menu(sheet& page, const row& shown) {
    const std::size_t index = shown.element->index;
    if (shown.element->can_move) {
        if (ImGui::MenuItem("Insert above")) {
            page.state.edits.request(*shown.parent, "Add to",
                                     [index](transaction& changes, const cursor& each) {
                                         return changes.insert(each, index);
                                     });
        }
        const std::size_t last = shown.element->count - 1;
        const auto move_item = [&](const char* label, std::size_t to) {
            if (ImGui::MenuItem(label, nullptr, false, to != index && to <= last)) {
                request_move(page, *shown.parent, index, to);
            }
        };
        move_item("Move to top", 0);
        move_item("Move up", index - 1);
        move_item("Move down", index + 1);
        move_item("Move to bottom", last);
    }
    if (ImGui::MenuItem("Remove")) {
        request_removal(page, shown);
    }
}

void remove_button(sheet& page, const row& shown) {
    if (sign_button("x", "Remove")) {
        request_removal(page, shown);
    }
}

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/override_controls.ipp

#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <utility>

namespace keel::inline KEEL_ABI::imgui::detail {

/// The path that the calls on prefabs take for one of a row's targets. It is empty for an object.
inline std::string override_path(std::string_view signal_name, const cursor& target) {
    return signal_name.empty() ? target.path() : std::string{signal_name};
}

inline bool is_saved_place(const row& shown) {
    for (const row* each = &shown; each != nullptr && !each->targets.empty(); each = each->parent) {
        if (each->targets[0].what() == cursor::kind::object) {
            return each != &shown || !shown.signal_name.empty();
        }
        if (each->is_field && each->field.is_transient()) {
            return false;
        }
    }
    return !shown.targets.empty();
}

bool can_override(const sheet& page, const row& shown) {
    const override_cache& cache = page.state.overrides;
    return cache.has_instances() && !shown.is_draft &&
           std::ranges::any_of(shown.targets,
                               [&](const cursor& each) { return cache.find(each) != nullptr; }) &&
           is_saved_place(shown);
}

override_mark mark_of(const sheet& page, const row& shown) {
    override_mark mark = override_mark::none;
    for (const cursor& each : shown.targets) {
        const instance_facts* const facts = page.state.overrides.find(each);
        if (facts != nullptr && !facts->paths.empty()) {
            mark = (std::max)(mark, facts->mark_of(override_path(shown.signal_name, each)));
        }
        if (mark == override_mark::own) {
            break;
        }
    }
    return mark;
}

float paint_mark(override_mark mark, float top, float right) {
    if (mark == override_mark::none) {
        return right;
    }
    if (mark == override_mark::own) {
        const ImVec2 corner = ImGui::GetItemRectMin();
        ImGui::GetWindowDrawList()->AddRectFilled(
            corner, {corner.x + (ImGui::GetFontSize() / 4), ImGui::GetItemRectMax().y},
            ImGui::GetColorU32(ImGuiCol_CheckMark));
    }
    const float start = right - ImGui::GetFontSize();
    paint_text({start, top}, right, "*", ImGuiCol_CheckMark);
    return start;
}

enum class prefab_action { revert, apply, pin, unpack };

inline result<void> run_action(prefab_action action, const catalog& types, any_object& object,
                               std::string_view path) {
    switch (action) {
    case prefab_action::revert:
        return revert(types, object, path);
    case prefab_action::apply:
        return apply_to_prefab(types, object, path);
    case prefab_action::pin:
        return pin(types, object, path);
    default:
        return unpack(types, object);
    }
}

/// Whether the action has anything to do at a place of an object.
inline bool is_wanted(prefab_action action, const cursor& target, const instance_facts& facts,
                      std::string_view path) {
    if (facts.key.empty() || action == prefab_action::unpack) {
        return facts.is_root;
    }
    // If the overrides are not known, the action itself says why.
    if (action == prefab_action::pin || !facts.problem.empty()) {
        return true;
    }
    if (!path.empty() || !facts.is_root) {
        return path.empty() ? !facts.paths.empty() : facts.mark_of(path) != override_mark::none;
    }
    // A root stands for its whole instance, where `revert` also drops orphaned overrides.
    if (action == prefab_action::revert) {
        return true;
    }
    const result<patch> all = overrides(*target.types(), *target.owner());
    return !all || !all->empty();
}

/// Finds two instances that would write different values to one place of their prefab. The first
/// would then follow the second, and lose its own value.
class clash_finder {
public:
    result<void> add(const cursor& target, const instance_facts& facts, const std::string& path) {
        const ref<any_object> root = facts.root.lock();
        // An id inside an instance is that of its root, and then the one in the prefab.
        std::string_view member = persistent_id(*target.owner());
        if (const std::string_view start = persistent_id(*root); member.starts_with(start)) {
            member.remove_prefix(start.size());
        }
        const auto [first, is_new] =
            seen_.try_emplace(facts.key + '\n' + std::string{member} + '\n' + path, target);
        if (is_new || !saved_value{first->second}.differs_from(target)) {
            return {};
        }
        return error{errc::bad_value, "two instances of " + facts.key +
                                          " could overwrite each other; apply one at a time"};
    }

private:
    std::map<std::string, cursor> seen_;
};

/// Asks for an action on those of the row's targets that need it, as one step.
inline void request_action(sheet& page, const row& shown, std::string_view verb,
                           prefab_action action) {
    // The cache may be out of date, so it is not asked.
    row chosen = shown.showing({});
    clash_finder clashes;
    result<void> allowed;
    for (const cursor& each : shown.targets) {
        instance_facts facts;
        if (const ref<any_object> object = each.owner()) {
            facts.read(*each.types(), *object);
        }
        const std::string path = override_path(shown.signal_name, each);
        if (is_wanted(action, each, facts, path)) {
            chosen.targets.push_back(each);
            if (allowed && action == prefab_action::apply && shown.signal_name.empty()) {
                allowed = clashes.add(each, facts, path);
            }
        }
    }
    page.state.overrides.note_change();
    if (chosen.targets.empty()) {
        return;
    }
    // If a later object refuses, the earlier ones are put back. A file that is written stays.
    const bool keeps_old_state = chosen.targets.size() > 1 && action != prefab_action::apply;
    const auto edit = [=, signal_name = std::string{shown.signal_name}](
                          transaction& changes, const cursor& target) -> result<void> {
        const catalog& types = *target.types();
        const ref<any_object> object = target.owner();
        if (keeps_old_state) {
            changes.keep_state_of(types, instance_root(types, *object).value_or(object));
        }
        result<void> status =
            allowed ? run_action(action, types, *object, override_path(signal_name, target))
                    : allowed;
        if (status) {
            changes.add_unknown_change();
        }
        return status;
    };
    page.state.edits.request(chosen, verb, edit);
}

void override_menu(sheet& page, const row& shown, override_mark mark) {
    const bool can_edit = !is_any_read_only(shown.targets);
    const bool has_override = can_edit && mark != override_mark::none;
    if (ImGui::MenuItem("Revert", nullptr, false, has_override)) {
        request_action(page, shown, "Revert", prefab_action::revert);
    }
    if (ImGui::MenuItem("Apply to prefab", nullptr, false, has_override)) {
        request_action(page, shown, "Apply", prefab_action::apply);
    }
    if (shown.signal_name.empty() && ImGui::MenuItem("Pin", nullptr, false, can_edit)) {
        request_action(page, shown, "Pin", prefab_action::pin);
    }
}

void instance_menu(sheet& page, const row& objects, bool has_root) {
    const auto item = [&](const char* label, prefab_action action, bool is_enabled) {
        if (ImGui::MenuItem(label, nullptr, false, is_enabled)) {
            // Without a label of the row's, the undo step is named as the item is.
            row unnamed = objects;
            unnamed.label.clear();
            request_action(page, unnamed, label, action);
        }
    };
    item("Revert all", prefab_action::revert, true);
    item("Apply all", prefab_action::apply, true);
    item("Unpack", prefab_action::unpack, has_root);
}

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/choice_rows.ipp

#include <imgui.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace keel::inline KEEL_ABI::imgui::detail {

inline void request_value(sheet& page, const row& shown, const value& next) {
    page.state.edits.request(shown, "Change", [next](transaction& changes, const cursor& each) {
        return changes.set(each, next);
    });
}

void draw_bool(sheet& page, const row& shown) {
    const auto is_set = [](const cursor& each) { return each.as<bool>().value_or(false); };
    draw_line(page, shown, arrow::none, [&](float) {
        const std::optional<bool> state =
            shown.agrees_on(is_set) ? std::optional{is_set(shown.targets[0])} : std::nullopt;
        if (const std::optional<bool> wanted = check_box("##bool", state)) {
            request_value(page, shown, *wanted);
        }
    });
}

inline std::uint64_t bits_of(const cursor& flags) {
    const result<std::int64_t> number = flags.as<std::int64_t>();
    return number ? static_cast<std::uint64_t>(*number) : flags.as<std::uint64_t>().value_or(0U);
}

/// Sets or clears some flags of each target, and leaves its others. No flags stands for clearing
/// all.
inline void request_flags(sheet& page, const row& shown, std::uint64_t mask, bool is_wanted) {
    page.state.edits.request(shown, "Change", [=](transaction& changes, const cursor& each) {
        const std::uint64_t bits = mask == 0   ? 0
                                   : is_wanted ? bits_of(each) | mask
                                               : bits_of(each) & ~mask;
        const value as_signed = static_cast<std::int64_t>(bits);
        return changes.set(each, convert_to(as_signed, each.type()) ? as_signed : value{bits});
    });
}

inline void draw_flag_boxes(sheet& page, const row& shown,
                            const std::vector<enumerator_info>& names) {
    for (const enumerator_info& name : names) {
        const auto mask = static_cast<std::uint64_t>(name.number);
        const auto has_flag = [mask](const cursor& each) {
            return mask == 0 ? bits_of(each) == 0 : (bits_of(each) & mask) == mask;
        };
        const id_scope scope{mask};
        ImGui::BeginGroup();
        const bool is_set = has_flag(shown.targets[0]);
        const std::optional<bool> state =
            shown.agrees_on(has_flag) ? std::optional{is_set} : std::nullopt;
        const bool is_clicked = check_box("##flag", state).has_value();
        same_line();
        ImGui::TextUnformatted(one_line(name.name).c_str());
        if (is_clicked || ImGui::IsItemClicked()) {
            request_flags(page, shown, mask, !state.value_or(false));
        }
        ImGui::EndGroup();
        if (wants_tooltip()) {
            show_tooltip(name.comment);
        }
    }
}

inline void draw_enumerators(sheet& page, const row& shown, std::string_view current,
                             const std::vector<enumerator_info>& all) {
    constexpr std::size_t most_without_filter = 12;
    std::vector<std::string> names;
    std::vector<std::string_view> comments;
    std::int64_t unnamed = 1;
    for (const enumerator_info& each : all) {
        names.emplace_back(each.name);
        comments.push_back(each.comment);
        unnamed += each.number == unnamed ? 1 : 0;
    }
    // A document does not know which values an enum takes, so there too any may be typed.
    const data_type type = shown.targets[0].type();
    const bool takes_text = !type || convert_to(unnamed, type);
    std::string& filter = page.state.filter;
    if (!takes_text && all.size() <= most_without_filter) {
        filter.clear();
    } else if (filter_box(filter, takes_text ? "Search, or type a value" : "Search")) {
        const auto found = std::ranges::find_if(
            names, [&](const std::string& each) { return matches(each, filter); });
        const bool is_whole =
            takes_text || found == names.end() || std::ranges::count(names, filter) != 0;
        if (!filter.empty()) {
            request_value(page, shown, is_whole ? filter : *found);
        }
        ImGui::CloseCurrentPopup();
    }
    if (const std::optional<std::size_t> chosen = choose_from(names, current, filter, comments)) {
        request_value(page, shown, names[*chosen]);
    }
}

void draw_enum(sheet& page, const row& shown) {
    const std::vector<enumerator_info> names = shown.targets[0].enumerators();
    if (names.empty()) {
        return draw_number(page, shown);
    }
    const std::optional<std::string> text = common_text(shown);
    draw_line(page, shown, arrow::none, [&](float width) {
        if (begin_combo("##enum", text.value_or(mixed_text), !text, width)) {
            if (shown.targets[0].has_flags()) {
                draw_flag_boxes(page, shown, names);
            } else {
                draw_enumerators(page, shown, text.value_or(""), names);
            }
            ImGui::EndCombo();
        }
    });
}

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/container_rows.ipp

#include <imgui.h>

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

namespace keel::inline KEEL_ABI::imgui::detail {

inline std::string key_label(const sheet& page, const cursor& map, const value& key) {
    if (map.types() != nullptr) {
        if (const cursor place = keel::inspect(*map.types(), key);
            is_handle(place.what()) && place.target()) {
            return name_of(place.target(), page.given);
        }
    }
    const std::string text = plain_text(key);
    return text.empty() ? "\"\"" : text;
}

/// Fills in the same element of each container but the first. False if one of them lacks it.
inline bool find_in_others(const row& whole, row& inner) {
    const row::position& place = *inner.element;
    for (std::size_t index = 1; index < whole.targets.size(); ++index) {
        const cursor& other = whole.targets[index];
        const bool is_unique = other.has_unique_keys();
        const bool has_other_key =
            !is_unique && other.has_keys() &&
            other.keys(place.index, 1).value_or(compound{}) != compound{place.key};
        if (!inner.targets.emplace_back(is_unique ? other.at_key(place.key) : other[place.index]) ||
            has_other_key) {
            return false;
        }
    }
    return true;
}

/// `count` is the size of the first container if it has keys, and otherwise of the shortest.
inline void draw_elements(sheet& page, const row& whole, std::size_t count,
                          std::size_t first_size) {
    const cursor& first = whole.targets[0];
    const bool is_map = first.what() == cursor::kind::map;
    const bool is_unique = first.has_unique_keys();
    const bool can_remove = !whole.is_read_only && first.can_resize();
    const bool can_move = can_remove && !first.has_keys();

    row_memory& memory = page.state.rows[whole.key];
    const row_clipper::window visible = memory.clipper.begin(count);
    const auto draw_one = [&](std::size_t index, const cursor& element, const value& key) {
        // An entry stays open, and keeps the focus, when others are added before it. Keys that are
        // not plain text may print alike, as two handles do.
        const result<std::string> name = is_unique ? key.as<std::string>() : std::string{};
        row inner = whole.child(
            is_unique && name ? key_inside(whole.key, *name) : key_inside(whole.key, index),
            is_map ? key_label(page, first, key) : "[" + std::to_string(index) + "]");
        inner.field = whole.field;
        inner.targets = {element};
        inner.element = {index, key, count, can_remove, can_move};
        const bool was_open = is_open(page, inner);
        if (find_in_others(whole, inner)) {
            page.draw_row(page, std::move(inner));
        } else {
            inner.targets.clear();
            inner.element.reset();
            draw_text_line(page, inner, arrow::none, "not in all of them");
        }
        memory.clipper.end_element(index, was_open);
    };
    memory.window.visit(first, first_size, visible.first, visible.last - visible.first, draw_one);
    memory.clipper.end();
}

/// A draft of a key for the container.
inline cursor make_key_draft(const cursor& container) {
    const data_type type = container.type();
    // A document reads a key of any simple type from text.
    return type ? make_draft(*container.types(), details_of(type).saved_as.parts()[0])
                : make_draft({}, data_type_of<std::string>());
}

inline void draw_key_form(sheet& page, const row& shown, const cursor& draft) {
    page.draw_row(page, draft_row(shown, key_inside(shown.key, "(new key)"), "new key", draft));
    const row last = shown.child(key_inside(shown.key, "(add)"), {});
    draw_line(page, last, arrow::none, [&](float width) {
        if (text_button("##add", "Add the key", width)) {
            page.state.edits.request(shown, "Add to",
                                     [draft](transaction& changes, const cursor& each) {
                                         const result<value> key = value_of_draft(draft);
                                         return key ? changes.insert_key(each, *key) : key.error();
                                     });
        }
    });
}

/// The button that appends an element, or opens and closes the form for a new key.
inline void draw_add_button(sheet& page, const row& shown) {
    std::vector<cursor>& drafts = page.state.rows[shown.key].drafts;
    if (!drafts.empty()) {
        if (sign_button("-", "Close the form")) {
            drafts.clear();
        }
    } else if (sign_button("+", "Add")) {
        page.state.is_open[shown.key] = true;
        if (shown.targets[0].has_keys()) {
            drafts = {make_key_draft(shown.targets[0])};
        } else {
            page.state.edits.request(shown, "Add to", [](transaction& changes, const cursor& each) {
                return changes.insert(each, each.size());
            });
        }
    }
}

/// Lets the last item take objects, if the row is a list or a set of handles.
inline void accept_objects(sheet& page, const row& shown) {
    const cursor& first = shown.targets[0];
    if (!are_objects_dragged() || first.what() != cursor::kind::list || !first.type()) {
        return;
    }
    const cursor::kind held = details_of(details_of(first.type()).saved_as.parts()[0]).what;
    const std::vector<cursor> dropped =
        is_handle(held) ? objects_dropped_on_item() : std::vector<cursor>{};
    if (dropped.empty()) {
        return;
    }
    result<void> allowed;
    for (const auto test = ring_test(shown); const cursor& object : dropped) {
        allowed = allowed && held == cursor::kind::ref ? test(object) : allowed;
    }
    page.state.edits.request(shown, "Add to", [=](transaction& changes, const cursor& each) {
        changes.expect_several_edits();
        result<void> status = allowed;
        for (const cursor& object : dropped) {
            status = status ? changes.insert_object(each, each.size(), {}, object) : status;
        }
        return status;
    });
}

void draw_container(sheet& page, const row& shown) {
    const cursor& first = shown.targets[0];
    const std::size_t first_size = first.size();
    std::size_t least = first_size;
    std::size_t most = first_size;
    for (std::size_t index = 1; index < shown.targets.size(); ++index) {
        const std::size_t size = shown.targets[index].size();
        least = (std::min)(least, size);
        most = (std::max)(most, size);
    }
    const std::size_t count = first.has_keys() ? first_size : least;
    const std::vector<cursor>& drafts = page.state.rows[shown.key].drafts;
    const arrow at_first = count != 0 || !drafts.empty() ? arrow::closed : arrow::none;
    const bool shows_inside = draw_line(page, shown, at_first, [&](float width) {
        if (least == most && fits_one_line(first)) {
            return draw_numbers_in_line(page, shown, width);
        }
        const bool can_add = first.can_resize();
        dim_text((least == most ? "" : "mixed: " + std::to_string(least) + " to ") +
                     count_of(most, "item"),
                 can_add ? less_button(width) : width);
        if (can_add) {
            accept_objects(page, shown);
            same_line();
            draw_add_button(page, shown);
        }
    });
    if (shows_inside) {
        if (!drafts.empty()) {
            draw_key_form(page, shown, drafts[0]);
        }
        draw_elements(page, shown, count, first_size);
    }
}

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/custom_rows.ipp

#include <imgui.h>

#include <algorithm>
#include <cstddef>

namespace keel::inline KEEL_ABI::imgui::detail {

const widgets::draw_function* find_widget(const sheet& page, const row& shown) {
    return page.given.widgets != nullptr ? page.given.widgets->find(shown.targets[0], shown.field)
                                         : nullptr;
}

/// Sets those leaves of `copy` in which `after` differs from `before`.
inline result<void> copy_changed_leaves(const cursor& before, const cursor& after,
                                        const cursor& copy) {
    using kind = cursor::kind;
    const kind what = after.what();
    const std::size_t size = after.size();
    const bool has_parts = what == kind::record || what == kind::tuple ||
                           ((what == kind::list || what == kind::optional) && !after.has_keys());
    if (!has_parts || before.size() != size || copy.size() != size ||
        (size != 0 && copy[0].is_read_only())) {
        const saved_value next{after};
        return next.differs_from(before) ? next.write_to(copy) : result<void>{};
    }
    result<void> status;
    for (std::size_t index = 0; index < size && status; ++index) {
        status = copy_changed_leaves(before[index], after[index], copy[index]);
    }
    return status;
}

/// The target's value, with what a widget has changed from `before` to `after`.
inline result<value> with_changes(const cursor& target, const value& before, const value& after) {
    const catalog& types = *target.types();
    const cursor copy = inspect_new(types, target.type());
    if (!copy || after.type() != before.type()) {
        return after;
    }
    result<void> status = saved_value{target}.write_to(copy);
    if (status) {
        status =
            copy_changed_leaves(keel::inspect(types, before), keel::inspect(types, after), copy);
    }
    return status ? copy.get() : status.error();
}

/// Draws the widget, and passes what it does on to the editor.
inline void run_widget(sheet& page, const row& shown, const widgets::draw_function& draw,
                       const value& before, float width) {
    constexpr const char* id = "##custom";
    value after = before;
    ImGui::PushItemWidth(width);
    ImGui::BeginGroup();
    const bool has_changed = draw(after, shown.targets[0], shown.field);
    ImGui::EndGroup();
    ImGui::PopItemWidth();
    const bool is_active = ImGui::IsItemActive();
    if (!is_active && !has_changed) {
        return;
    }
    gesture& current = page.state.edits.hold(id, shown);
    current.is_held = is_active;
    if (has_changed) {
        current.change = [before, after, first = shown.targets[0]](
                             const value&, const cursor& target) -> result<value> {
            return target == first ? after : with_changes(target, before, after);
        };
    }
}

void draw_custom(sheet& page, const row& shown, const widgets::draw_function& draw) {
    const result<value> before = shown.targets[0].get();
    if (!before) {
        draw_text_line(page, shown, arrow::none, before.error().reason());
        return;
    }
    const bool is_mixed =
        shown.targets.size() > 1 &&
        std::ranges::any_of(shown.targets,
                            [first = saved_value{shown.targets[0]}](const cursor& each) {
                                return first.differs_from(each);
                            });
    draw_line(page, shown, arrow::none, [&](float width) {
        // With several targets the mark always has room, so the widget keeps its size in a drag.
        const float mark = shown.targets.size() > 1 ? ImGui::CalcTextSize(mixed_text).x +
                                                          (2 * ImGui::GetStyle().FramePadding.x) + 1
                                                    : 0;
        run_widget(page, shown, draw, *before, (std::max)(width - mark, 1.0F));
        if (is_mixed) {
            ImGui::SameLine(0, 0);
            dim_text(mixed_text, mark);
        }
    });
}

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/handle_rows.ipp

#include <imgui.h>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace keel::inline KEEL_ABI::imgui::detail {

void draw_object(sheet& page, const row& objects) {
    draw_prefab_row(page, objects);
    draw_fields(page, objects);
    draw_ports(page, objects);
}

std::function<result<void>(const cursor&)> ring_test(const row& shown) {
    std::vector<cursor> owners;
    for (const cursor& each : shown.targets) {
        if (const ref<any_object> owner = each.owner()) {
            owners.push_back(keel::inspect(*each.types(), *owner));
        }
    }
    // A document's cursor has no `owner`, but a row above shows that object.
    for (const row* above = shown.parent; above != nullptr && owners.empty() && !shown.is_draft;
         above = above->parent) {
        if (!above->targets.empty() && above->targets[0].what() == cursor::kind::object) {
            owners = above->targets;
        }
    }
    return [owners](const cursor& object) -> result<void> {
        const auto under = identities_under(object);
        if (std::ranges::any_of(
                owners, [&](const cursor& each) { return under.contains(each.identity()); })) {
            return error{errc::bad_value, "the object would own itself, and never be freed"};
        }
        return {};
    };
}

/// An empty `object` empties the handles.
inline void request_target(sheet& page, const row& shown, const cursor& object) {
    const result<void> allowed = object && shown.targets[0].what() == cursor::kind::ref
                                     ? ring_test(shown)(object)
                                     : result<void>{};
    page.state.edits.request(shown, "Change", [=](transaction& changes, const cursor& each) {
        return allowed ? changes.change(each, [&] { return each.point_at(object); }) : allowed;
    });
}

inline void draw_class_choices(sheet& page, const row& shown) {
    const std::vector<std::string_view> classes = shown.targets[0].classes();
    const catalog* const types = shown.targets[0].types();
    std::vector<std::string> names;
    std::vector<std::string_view> comments;
    for (const std::string_view each : classes) {
        names.push_back("New " + std::string{each});
        comments.push_back(types != nullptr ? types->find(each)->comment() : "");
    }
    if (const auto chosen = choose_from(names, {}, page.state.filter, comments)) {
        page.state.edits.request(
            shown, "Change",
            [name = std::string{classes[*chosen]}](transaction& changes, const cursor& each) {
                return changes.change(each, [&] { return status_of(each.create(name)); });
            });
    }
}

inline void draw_object_choices(sheet& page, const row& shown) {
    const type_info* const wanted = details_of(shown.targets[0].type()).target;
    object_search& search = page.state.search;
    if (ImGui::IsWindowAppearing()) {
        search = {};
    }
    search.update(page.given.root, page.state.filter, [&](const held_object& each) {
        const ref<any_object> alive = each.object.owner();
        return (wanted == nullptr || (alive && type_of(*alive).is_a(*wanted))) &&
               matches(title_of(each.object, page.given, each.role), page.state.filter);
    });
    const std::span<const held_object> found = search.found();
    const cursor current = shown.targets[0].target();
    const id_scope scope{key_inside(0, "objects")};
    ImGui::Separator();
    ImGuiListClipper clipper;
    clipper.Begin(static_cast<int>(found.size()), ImGui::GetTextLineHeightWithSpacing());
    while (clipper.Step()) {
        for (int line = clipper.DisplayStart; line < clipper.DisplayEnd; ++line) {
            const auto index = static_cast<std::size_t>(line);
            const cursor& object = found[index].object;
            if (choice(index, object ? title_of(object, page.given, found[index].role) : "",
                       object && object == current) &&
                object) {
                request_target(page, shown, object);
            }
        }
    }
    if (!search.is_complete()) {
        ImGui::TextDisabled("Searching...");
    }
}

inline void draw_picker(sheet& page, const row& shown) {
    filter_box(page.state.filter, "Search");
    if (ImGui::Selectable("None")) {
        request_target(page, shown, {});
    }
    if (shown.targets[0].what() == cursor::kind::ref) {
        draw_class_choices(page, shown);
    }
    if (page.given.root) {
        draw_object_choices(page, shown);
    } else if (shown.targets[0].what() == cursor::kind::weak) {
        ImGui::TextDisabled("Drag an object here");
    }
}

/// Whether the rows above already show the object, so that opening it would go round a ring.
inline bool is_shown_above(const row& shown, const cursor& object) {
    for (const row* above = shown.parent; above != nullptr; above = above->parent) {
        if (!above->targets.empty() && above->targets[0] == object) {
            return true;
        }
    }
    return false;
}

void draw_handle(sheet& page, const row& shown) {
    std::vector<cursor> targets;
    bool has_null = false;
    for (const cursor& each : shown.targets) {
        has_null = !targets.emplace_back(each.target()) || has_null;
    }
    const row objects = shown.showing(distinct(std::move(targets)));
    const std::size_t count = objects.targets.size();
    const bool is_one = count == 1 && !has_null;
    const bool is_one_class = count > 1 && !has_null && objects.agrees_on([](const cursor& each) {
        return each.type_name();
    });
    const std::string text = is_one         ? title_of(objects.targets[0], page.given)
                             : is_one_class ? "mixed (" + objects.targets[0].type_name() + ")"
                             : count == 0   ? "none"
                                            : mixed_text;
    const bool has_inside =
        !has_null && !shown.is_draft && !is_shown_above(shown, objects.targets[0]);
    const bool shows_inside =
        draw_line(page, shown, has_inside ? arrow::closed : arrow::none, [&](float width) {
            if (begin_combo("##handle", text, !is_one, width)) {
                draw_picker(page, shown);
                ImGui::EndCombo();
            } else if (!shown.is_read_only) {
                if (const std::vector<cursor> dropped = objects_dropped_on_item();
                    !dropped.empty()) {
                    request_target(page, shown, dropped[0]);
                }
            }
        });
    if (shows_inside) {
        // Another object's rows are other widgets, so a drag does not pass from one to the next.
        const id_scope scope{objects.targets[0].identity()};
        page.state.overrides.update(objects.targets);
        draw_object(page, objects);
    }
}

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/number_rows.ipp

#include <imgui.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>

namespace keel::inline KEEL_ABI::imgui::detail {

/// Turns the mouse's movement into the gesture's next change.
inline void follow_drag(gesture& drag, const number_scale& scale, float left, float width) {
    // This is zero until the mouse has moved further than it does in a click.
    const ImVec2 moved = ImGui::GetMouseDragDelta(ImGuiMouseButton_Left);
    drag.has_moved = drag.has_moved || moved.x != 0 || moved.y != 0;
    if (moved.x == drag.distance) {
        return;
    }
    const ImGuiIO& input = ImGui::GetIO();
    drag.offset += (moved.x - drag.distance) * (input.KeyShift ? 10.0 : input.KeyAlt ? 0.1 : 1.0);
    drag.distance = moved.x;
    drag.change = [scale, pixels = drag.offset, fraction = (input.MousePos.x - left) / width](
                      const value& original, const cursor&) -> result<value> {
        return scale.is_slider() ? scale.at_fraction(fraction) : scale.dragged(original, pixels);
    };
}

/// Draws an invisible button that is dragged. True if it was only clicked.
inline bool drag_area(sheet& page, const row& shown, const number_scale& scale, float width) {
    constexpr const char* id = "##drag";
    const float left = ImGui::GetCursorScreenPos().x;
    const bool is_released = ImGui::InvisibleButton(id, {width, ImGui::GetFrameHeight()});
    gesture* const drag =
        ImGui::IsItemActive() ? &page.state.edits.hold(id, shown) : page.state.edits.find(id);
    if (ImGui::IsItemHovered() || ImGui::IsItemActive()) {
        ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
    }
    if (drag != nullptr && ImGui::IsMousePosValid() &&
        (ImGui::IsMouseDown(ImGuiMouseButton_Left) ||
         ImGui::IsMouseReleased(ImGuiMouseButton_Left))) {
        follow_drag(*drag, scale, left, width);
    }
    return is_released && (drag == nullptr || !(drag->has_moved || drag->is_stopped));
}

void draw_number_box(sheet& page, const row& shown, float width) {
    const std::optional<std::string> text = common_text(shown);
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    if (is_typing(page)) {
        return draw_text_box(page, shown, text, text_use::when_left, width);
    }
    // ImGui's own sliders cannot span a 64-bit type, and clamp or round what is typed. So this is a
    // text box under a button, which takes the mouse.
    const number_scale scale{shown.targets};
    const bool is_clicked = drag_area(page, shown, scale, width);
    const ImGuiCol frame = ImGui::IsItemActive()    ? ImGuiCol_FrameBgActive
                           : ImGui::IsItemHovered() ? ImGuiCol_FrameBgHovered
                                                    : ImGuiCol_FrameBg;
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const auto fill = [&](float share, ImU32 colour) {
        list.AddRectFilled(corner, {corner.x + (share * width), corner.y + ImGui::GetFrameHeight()},
                           colour, ImGui::GetStyle().FrameRounding);
    };
    fill(1, ImGui::GetColorU32(frame));
    if (text && scale.is_slider()) {
        fill(scale.fraction_of(shown.targets[0].get().value_or(value{})),
             ImGui::GetColorU32(ImGuiCol_SliderGrab, 0.6F));
    }
    ImGui::SameLine();
    ImGui::SetCursorScreenPos(corner);
    if (is_clicked) {
        ImGui::SetKeyboardFocusHere();
    }
    ImGui::PushStyleColor(ImGuiCol_FrameBg, 0U);
    draw_text_box(page, shown, text, text_use::when_left, width);
    ImGui::PopStyleColor();
}

void draw_number(sheet& page, const row& shown) {
    draw_line(page, shown, arrow::none, [&](float width) { draw_number_box(page, shown, width); });
}

bool fits_one_line(const cursor& whole) {
    constexpr std::size_t most = 4;
    constexpr std::size_t longest_name = 1;
    const std::size_t size = whole.size();
    if (size < 2 || size > most || whole.has_keys() || whole.can_resize()) {
        return false;
    }
    for (std::size_t index = 0; index < size; ++index) {
        if (whole.name_at(index).size() > longest_name || !is_number(whole[index].what())) {
            return false;
        }
    }
    return true;
}

void draw_numbers_in_line(sheet& page, const row& shown, float width) {
    const std::size_t size = shown.targets[0].size();
    const float gap = ImGui::GetStyle().ItemInnerSpacing.x;
    const auto edge = [&](std::size_t index) {
        return std::floor((width + gap) * static_cast<float>(index) / static_cast<float>(size));
    };
    for (std::size_t index = 0; index < size; ++index) {
        const id_scope scope{key_inside(shown.key, index)};
        const row part = shown.showing(parts_at(shown.targets, index));
        if (index != 0) {
            same_line();
        }
        ImGui::BeginDisabled(is_any_read_only(part.targets));
        draw_number_box(page, part, (std::max)(edge(index + 1) - edge(index) - gap, 1.0F));
        ImGui::EndDisabled();
    }
}

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/record_rows.ipp

#include <imgui.h>

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace keel::inline KEEL_ABI::imgui::detail {

void draw_fields(sheet& page, const row& whole) {
    const bool is_one_type = whole.agrees_on([](const cursor& each) { return each.type_name(); });
    std::vector<cursor> fields;
    static_cast<void>(
        whole.targets[0].for_each_field([&](const cursor& field) { fields.push_back(field); }));
    for (const cursor& field : fields) {
        const std::string name{field.name()};
        row inner = whole.child(key_inside(whole.key, name), name);
        inner.field = field;
        inner.is_field = true;
        inner.targets.reserve(whole.targets.size());
        inner.targets.push_back(field);
        for (std::size_t index = 1; index < whole.targets.size(); ++index) {
            cursor other = whole.targets[index][name];
            if (!is_one_type &&
                (other.type() != field.type() || other.type_name() != field.type_name())) {
                break;
            }
            inner.targets.push_back(std::move(other));
        }
        if (inner.targets.size() == whole.targets.size()) {
            page.draw_row(page, std::move(inner));
        }
    }
}

/// Only a selected object's own structs are open at first.
inline arrow arrow_of_part(const row& shown) {
    return shown.depth == 0 && shown.is_field ? arrow::open : arrow::closed;
}

void draw_record(sheet& page, const row& shown) {
    const cursor& first = shown.targets[0];
    bool shows_fields = false;
    if (fits_one_line(first)) {
        shows_fields = draw_line(page, shown, arrow::closed,
                                 [&](float width) { draw_numbers_in_line(page, shown, width); });
    } else {
        const std::string name = shown.agrees_on(name_field_of) ? name_field_of(first) : mixed_text;
        shows_fields =
            draw_text_line(page, shown, first.size() != 0 ? arrow_of_part(shown) : arrow::none,
                           name.empty() ? first.type_name() : name);
    }
    if (shows_fields) {
        draw_fields(page, shown);
    }
}

inline void draw_alternatives(sheet& page, const row& shown, std::string_view current) {
    const std::vector<std::string_view> labels = shown.targets[0].alternatives();
    const std::vector<std::string> names(labels.begin(), labels.end());
    if (const std::optional<std::size_t> chosen = choose_from(names, current, {})) {
        page.state.edits.request(
            shown, "Change",
            [name = names[*chosen]](transaction& changes, const cursor& each) -> result<void> {
                if (each.name_at(0) == name) {
                    return {};
                }
                return changes.change(each, [&] { return status_of(each.choose(name)); });
            });
    }
}

void draw_variant(sheet& page, const row& shown) {
    const bool is_mixed = !shown.agrees_on([](const cursor& each) { return each.name_at(0); });
    const std::string name{is_mixed ? mixed_text : shown.targets[0].name_at(0)};
    row content = shown.child(key_inside(shown.key, name), name);
    content.field = shown.field;
    content.targets = parts_at(shown.targets, 0);
    const bool is_struct = content.targets[0].what() == cursor::kind::record &&
                           !content.targets[0].is_link() && find_widget(page, content) == nullptr;
    const bool is_empty = is_mixed || (is_struct && content.targets[0].size() == 0);
    const bool shows_content =
        draw_line(page, shown, is_empty ? arrow::none : arrow_of_part(shown), [&](float width) {
            if (begin_combo("##variant", name, is_mixed, width)) {
                draw_alternatives(page, shown, is_mixed ? "" : name);
                ImGui::EndCombo();
            }
        });
    if (shows_content && is_struct) {
        content.depth = shown.depth;
        draw_fields(page, content);
    } else if (shows_content) {
        page.draw_row(page, std::move(content));
    }
}

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/text_rows.ipp

#include <imgui.h>

#include <cstddef>
#include <utility>

namespace keel::inline KEEL_ABI::imgui::detail {

inline constexpr const char* text_box_id = "##text";

std::optional<std::string> common_text(const row& shown) {
    const result<value> first = shown.targets[0].get();
    if (!first) {
        return first.error().reason();
    }
    std::string text = plain_text(*first);
    for (std::size_t index = 1; index < shown.targets.size(); ++index) {
        // Comparing values is quicker than printing them, but a NaN differs from itself.
        const value other = shown.targets[index].get().value_or(value{});
        if (other != *first && plain_text(other) != text) {
            return std::nullopt;
        }
    }
    return text;
}

bool is_typing(const sheet& page) {
    return page.state.edits.find(text_box_id) != nullptr;
}

void draw_text_box(sheet& page, const row& shown, const std::optional<std::string>& text,
                   text_use use, float width, int lines) {
    gesture* typing = page.state.edits.find(text_box_id);
    const bool has_escapes = typing != nullptr ? typing->has_escapes : text && needs_escapes(*text);
    std::string typed = typing != nullptr ? std::move(typing->text)
                        : has_escapes     ? escaped(*text)
                                          : text.value_or("");
    const ImGuiInputTextFlags flags =
        use == text_use::when_left ? ImGuiInputTextFlags_AutoSelectAll : 0;
    const bool is_edited =
        text_box(text_box_id, typed, text ? "" : mixed_text, width, flags, lines);
    if (ImGui::IsItemActive()) {
        typing = &page.state.edits.hold(text_box_id, shown);
        typing->is_typing = true;
        typing->has_escapes = has_escapes;
        typing->waits_for_end = use == text_use::when_left;
    }
    if (typing == nullptr) {
        return;
    }
    if (is_edited) {
        typing->change = [next = value{has_escapes ? unescaped(typed) : typed}](
                             const value&, const cursor&) -> result<value> { return next; };
    }
    typing->text = std::move(typed);
}

void draw_string(sheet& page, const row& shown) {
    constexpr std::size_t longest_line = 1000;
    constexpr int lines = 6;
    const std::optional<std::string> text = common_text(shown);
    const bool is_long = text && (text->size() > longest_line || text->find('\n') != text->npos);
    const bool was_typing = [&] {
        const id_scope scope{shown.key};
        return is_typing(page);
    }();
    // The box must not change its form while it is typed in.
    const bool is_unfolded = is_open(page, shown);
    const bool has_arrow = is_unfolded || (is_long && !was_typing);
    draw_line(page, shown, has_arrow ? arrow::closed : arrow::none, [&](float width) {
        if (is_unfolded || !has_arrow) {
            draw_text_box(page, shown, text, text_use::each_key, width, is_unfolded ? lines : 1);
        } else if (text_button("##unfold", *text, width)) {
            page.state.is_open[shown.key] = true;
        }
    });
}

inline void draw_asset_list(sheet& page, const row& shown, std::string_view current) {
    if (ImGui::IsWindowAppearing()) {
        page.state.asset_keys = page.given.asset_keys(shown.targets[0]);
    }
    filter_box(page.state.filter, "Search");
    if (const auto chosen = choose_from(page.state.asset_keys, current, page.state.filter)) {
        page.state.edits.request(shown, "Change",
                                 [key = value{page.state.asset_keys[*chosen]}](transaction& changes,
                                                                               const cursor& each) {
                                     return changes.set(each, key);
                                 });
    }
}

void draw_asset(sheet& page, const row& shown) {
    const std::optional<std::string> key = common_text(shown);
    draw_line(page, shown, arrow::none, [&](float width) {
        const bool has_list = page.given.asset_keys != nullptr;
        draw_text_box(page, shown, key, text_use::when_left, has_list ? less_button(width) : width);
        if (has_list) {
            same_line();
            if (ImGui::BeginCombo("##keys", nullptr,
                                  ImGuiComboFlags_NoPreview | ImGuiComboFlags_HeightLarge |
                                      ImGuiComboFlags_PopupAlignLeft)) {
                draw_asset_list(page, shown, key.value_or(""));
                ImGui::EndCombo();
            }
        }
    });
}

void draw_link(sheet& page, const row& shown) {
    row address = shown;
    address.targets = parts_at(shown.targets, 0);
    const std::optional<std::string> text = common_text(address);
    draw_line(page, shown, arrow::none,
              [&](float width) { draw_text_box(page, address, text, text_use::when_left, width); });
}

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/drafts.ipp

#include <utility>
#include <variant>

namespace keel::inline KEEL_ABI::imgui::detail {

/// What a person can fill in for a `keel::value`.
using any_scalar = std::variant<double, bool, std::string>;

cursor make_draft(const catalog& types, const data_type& type) {
    const type_details details = details_of(type);
    if (details.holds_anything) {
        return inspect_new(types, data_type_of<any_scalar>());
    }
    return inspect_new(types,
                       details.what == cursor::kind::ref ? data_type_of<weak<any_object>>() : type);
}

result<value> value_of_draft(const cursor& draft) {
    if (draft.what() == cursor::kind::weak && draft.target()) {
        return draft.target().get();
    }
    return draft.is<any_scalar>() ? draft[0].get() : draft.get();
}

row draft_row(const row& parent, row_key key, std::string label, const cursor& draft) {
    row made = parent.child(key, std::move(label));
    made.targets = {draft};
    made.is_draft = true;
    return made;
}

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/port_rows.ipp

#include <imgui.h>

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

namespace keel::inline KEEL_ABI::imgui::detail {

/// The signals and slots that all the objects have, with one name and the same parameters.
inline std::vector<member_info> common_ports(const row& objects) {
    std::vector<member_info> common = ports_of(objects.targets[0]);
    std::string last_class = objects.targets[0].type_name();
    for (const cursor& each : objects.targets) {
        if (common.empty() || each.type_name() == last_class) {
            continue;
        }
        last_class = each.type_name();
        std::erase_if(common, [theirs = ports_of(each)](const member_info& ours) {
            return std::ranges::none_of(theirs, [&](const member_info& other) {
                return other.kind == ours.kind && other.name == ours.name &&
                       other.parameters == ours.parameters;
            });
        });
    }
    return common;
}

inline void request_call(sheet& page, const row& shown, const std::vector<cursor>& drafts) {
    const auto call = [name = shown.label, drafts](transaction& changes,
                                                   const cursor& object) -> result<void> {
        compound arguments;
        for (const cursor& each : drafts) {
            const result<value> argument = value_of_draft(each);
            if (!argument) {
                return argument.error();
            }
            arguments.push_back(*argument);
        }
        changes.add_unknown_change();
        const result<value> returned = call_with(*object.types(), *object.owner(), name, arguments);
        if (returned && returned->has_value()) {
            changes.note += (changes.note.empty() ? "Returned " : ", ") + returned->text();
        }
        return returned ? result<void>{} : returned.error();
    };
    page.state.edits.request(shown, "Call", call);
}

inline void draw_slot(sheet& page, const row& heading, const member_info& slot) {
    row shown = heading.child(key_inside(heading.key, slot.name), std::string{slot.name});
    shown.targets = heading.targets;
    shown.comment = slot.comment;
    shown.is_read_only = !slot.is_const && is_any_read_only(shown.targets);

    std::vector<cursor>& drafts = page.state.rows[shown.key].drafts;
    for (std::size_t index = drafts.size(); index < slot.parameters.size(); ++index) {
        drafts.push_back(make_draft(*shown.targets[0].types(), slot.parameters[index]));
    }
    std::string text = "Call";
    arrow at_first = drafts.empty() ? arrow::none : arrow::closed;
    for (const cursor& each : drafts) {
        const result<value> argument = value_of_draft(each);
        const bool is_object = is_handle(each.what());
        text += &each == drafts.data() ? " with " : ", ";
        text += is_object  ? (each.target() ? name_of(each.target(), page.given) : "none")
                : argument ? argument->text()
                           : "?";
        // An object has no useful default, so its picker is shown at once.
        at_first = is_object ? arrow::open : at_first;
    }
    const bool shows_arguments = draw_line(page, shown, at_first, [&](float width) {
        if (text_button("##call", text, width)) {
            request_call(page, shown, drafts);
        }
    });
    for (std::size_t index = 0; shows_arguments && index < drafts.size(); ++index) {
        page.draw_row(page, draft_row(shown, key_inside(shown.key, index),
                                      parameter_label(slot, index), drafts[index]));
    }
}

void draw_ports(sheet& page, const row& objects) {
    const std::vector<member_info> ports = common_ports(objects);
    const auto count =
        static_cast<std::size_t>(std::ranges::count(ports, member_kind::slot, &member_info::kind));
    if (count != 0) {
        row heading = objects.child(key_inside(objects.key, "(slots)"), "Slots");
        heading.targets = objects.targets;
        if (draw_heading(page, heading, objects.depth < 0 ? arrow::open : arrow::closed)) {
            for (const member_info& each : ports) {
                if (each.kind == member_kind::slot) {
                    draw_slot(page, heading, each);
                }
            }
        }
    }
    if (!ports.empty()) {
        draw_wires(page, objects, ports);
    }
}

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/prefab_row.ipp

#include <imgui.h>

#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::imgui::detail {

void draw_prefab_row(sheet& page, const row& objects) {
    const override_cache& cache = page.state.overrides;
    if (!cache.has_instances()) {
        return;
    }
    const instance_facts* first = nullptr;
    std::string_view problem;
    bool is_mixed = false;
    bool has_root = false;
    for (const cursor& each : objects.targets) {
        const instance_facts* const facts = cache.find(each);
        first = first != nullptr ? first : facts;
        is_mixed = is_mixed || facts == nullptr || facts->key != first->key;
        if (facts != nullptr) {
            has_root = has_root || facts->is_root;
            problem = problem.empty() ? facts->problem : problem;
        }
    }
    if (first == nullptr || (objects.depth >= 0 && !has_root)) {
        return;
    }
    row shown =
        objects.child(key_inside(objects.key, "(prefab)"), has_root ? "Instance of" : "Part of");
    shown.targets = objects.targets;
    shown.is_read_only = is_any_read_only(shown.targets);
    draw_line(page, shown, arrow::none, [&](float width) {
        if (begin_combo("##prefab", is_mixed ? mixed_text : first->key, is_mixed, width)) {
            instance_menu(page, shown, has_root);
            ImGui::EndCombo();
        }
    });
    if (!problem.empty()) {
        message_text("Its overrides are not known: " + std::string{problem}, true, page.right);
    }
}

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/numbers.ipp

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <string>

namespace keel::inline KEEL_ABI::imgui::detail {

/// It tests bits, because with -ffast-math `std::isfinite` is always true.
inline bool is_finite(double number) noexcept {
    constexpr std::uint64_t exponent = std::uint64_t{0x7FF} << 52U;
    const volatile std::uint64_t bits = std::bit_cast<std::uint64_t>(number);
    return (bits & exponent) != exponent;
}

/// The number as it is printed, so that the float 0.1 is the double 0.1. It is zero for a NaN or an
/// infinity.
inline double printed_number(const value& number) {
    const double real = value{number.text()}.as<double>().value_or(0.0);
    return is_finite(real) ? real : 0;
}

inline int decimal_exponent(double size) {
    return (std::max)(static_cast<int>(std::floor(std::log10(size))), -300);
}

/// The nearest multiple of a power of ten. Dividing gives 0.3 where multiplying by 0.1 would not.
inline double round_to_power(double number, int power) {
    const double scale = std::pow(10.0, std::abs(power));
    const double rounded =
        power < 0 ? std::round(number * scale) / scale : std::round(number / scale) * scale;
    return rounded == 0 ? 0 : rounded; // not -0
}

number_scale::number_scale(std::span<const cursor> places)
    : is_real_(places[0].what() == cursor::kind::real) {
    const data_type type = places[0].type();
    const std::string name = type ? details_of(type).saved_as.name() : places[0].type_name();
    if (is_real_) {
        highest_ = name == "f32" ? (std::numeric_limits<float>::max)()
                                 : (std::numeric_limits<double>::max)();
        lowest_ = -highest_;
    } else {
        int bits = 64;
        for (const int width : {8, 16, 32, 64}) {
            if (name == "i" + std::to_string(width) || name == "u" + std::to_string(width)) {
                is_unsigned_ = name[0] == 'u';
                bits = width;
            }
        }
        const double count = std::ldexp(1.0, is_unsigned_ ? bits : bits - 1);
        lowest_ = is_unsigned_ ? 0 : -count;
        highest_ = count - 1;
    }
    for (const cursor& each : places) {
        if (const std::optional<number_range> range = each.range()) {
            has_range_ = true;
            lowest_ = (std::max)(lowest_, is_real_ ? range->lowest : std::ceil(range->lowest));
            highest_ = (std::min)(highest_, is_real_ ? range->highest : std::floor(range->highest));
        }
    }
    highest_ = (std::max)(lowest_, highest_);
}

bool number_scale::is_slider() const noexcept {
    // In a wider one, a pixel would skip too much. Beyond 2^53, a double skips whole numbers.
    constexpr double widest = 1e6;
    constexpr double largest = 0x1p53;
    return has_range_ && lowest_ > -largest && highest_ < largest && lowest_ < highest_ &&
           highest_ - lowest_ <= widest;
}

float number_scale::fraction_of(const value& number) const {
    const double within = std::clamp(printed_number(number), lowest_, highest_);
    return static_cast<float>((within - lowest_) / (highest_ - lowest_));
}

value number_scale::at_fraction(double fraction) const {
    const double width = highest_ - lowest_;
    const double rounded =
        round_to_power(lowest_ + (fraction * width), is_real_ ? decimal_exponent(width) - 2 : 0);
    return fraction <= 0   ? lowest_
           : fraction >= 1 ? highest_
                           : std::clamp(rounded, lowest_, highest_);
}

value number_scale::dragged(const value& start, double pixels) const {
    if (!is_real_) {
        return dragged_whole(start, pixels);
    }
    if (pixels == 0) {
        return start;
    }
    // A pixel is 0.01 for everyday numbers, and follows the size of very large and very small ones.
    const double from = printed_number(start);
    const int size = from == 0 ? 0 : decimal_exponent(std::abs(from));
    const int power = size < -2 ? size - 1 : (std::max)(size - 2, -2);
    const double moved = std::clamp(from + (pixels * std::pow(10.0, power)), lowest_, highest_);
    return std::clamp(round_to_power(moved, power - 1), lowest_, highest_);
}

value number_scale::dragged_whole(const value& start, double pixels) const {
    // With its sign bit flipped, a signed number sorts as an unsigned one.
    const result<std::int64_t> signed_start = start.as<std::int64_t>();
    const bool is_signed = signed_start && (!is_unsigned_ || *signed_start < 0);
    const std::uint64_t flip = is_signed ? std::uint64_t{1} << 63U : 0;
    const auto rank_of = [&](double bound) {
        if (bound >= (is_signed ? 0x1p63 : 0x1p64)) {
            return ~std::uint64_t{0};
        }
        return is_signed ? static_cast<std::uint64_t>(static_cast<std::int64_t>(bound)) ^ flip
                         : static_cast<std::uint64_t>((std::max)(bound, 0.0));
    };
    constexpr double pixels_for_one = 4;
    const auto steps = static_cast<std::uint64_t>(std::abs(pixels) / pixels_for_one);
    if (steps == 0) {
        return start;
    }
    std::uint64_t rank = is_signed ? static_cast<std::uint64_t>(*signed_start) ^ flip
                                   : start.as<std::uint64_t>().value_or(0U);
    rank = pixels < 0 ? rank - (std::min)(steps, rank) : rank + (std::min)(steps, ~rank);
    rank = std::clamp(rank, rank_of(lowest_), rank_of(highest_));
    return is_signed ? value{static_cast<std::int64_t>(rank ^ flip)} : value{rank};
}

} // namespace keel::inline KEEL_ABI::imgui::detail

// ---- keel/imgui/wire_rows.ipp

#include <imgui.h>

#include <algorithm>
#include <optional>
#include <utility>

namespace keel::inline KEEL_ABI::imgui::detail {

std::vector<member_info> ports_of(const cursor& object) {
    const ref<any_object> alive = object.owner();
    const class_info* const info = alive ? object.types()->find(type_of(*alive)) : nullptr;
    std::vector<member_info> ports =
        info != nullptr ? members_of(*info) : std::vector<member_info>{};
    std::erase_if(ports, [](const member_info& each) { return each.kind == member_kind::field; });
    return ports;
}

std::string parameter_label(const member_info& port, std::size_t index) {
    return std::to_string(index + 1) + ": " + port.parameters[index].name();
}

inline std::string signature_of(const member_info& port) {
    std::string text;
    for (const data_type& each : port.parameters) {
        text += (text.empty() ? "" : ", ") + each.name();
    }
    return std::string{port.name} + "(" + text + ")";
}

/// The slot with its constants, and `_` for an argument that the signal gives.
inline std::string call_text(const wire_info& wire) {
    std::string text;
    for (const value& each : wire.constants) {
        const bool is_gap = each.type() == value{from_signal}.type();
        text += (text.empty() ? "" : ", ") + (is_gap ? "_" : each.text());
    }
    return std::string{wire.slot_name} + (text.empty() ? "" : "(" + text + ")") +
           (wire.link.blocked() ? ", blocked" : "");
}

inline void draw_wire(sheet& page, const row& parent, const wire_info& wire, std::size_t index,
                      bool is_outgoing) {
    const catalog& types = *parent.targets[0].types();
    const std::string other =
        name_of(keel::inspect(types, is_outgoing ? *wire.target : *wire.sender), page.given);
    row shown =
        parent.child(key_inside(parent.key, index),
                     is_outgoing ? "to " + other : other + "." + std::string{wire.signal_name});
    shown.is_read_only = is_any_read_only(parent.targets);
    draw_line(page, shown, arrow::none, [&](float width) {
        dim_text(call_text(wire), less_button(width));
        same_line();
        if (sign_button("x", "Remove the wire")) {
            shown.targets = {keel::inspect(types, *wire.sender)};
            page.state.edits.request(
                shown, "Remove the wire",
                [link = wire.link](transaction& changes, const cursor& sender) {
                    link.disconnect();
                    changes.add(sender, nullptr);
                    return result<void>{};
                });
        }
    });
}

inline void draw_wire_list(sheet& page, const row& parent, std::span<const wire_info> wires,
                           bool is_outgoing) {
    row_clipper& clipper = page.state.rows[parent.key].clipper;
    const row_clipper::window visible = clipper.begin(wires.size());
    for (std::size_t index = visible.first; index < visible.last; ++index) {
        draw_wire(page, parent, wires[index], index, is_outgoing);
        clipper.end_element(index, false);
    }
    clipper.end();
}

inline void request_wire(sheet& page, const row& signal_row, const row_memory& form) {
    const auto add_wire = [name = signal_row.label, target = form.wire_target.target(),
                           slot = form.wire_slot, drafts = form.drafts,
                           is_constant = form.is_constant](transaction& changes,
                                                           const cursor& sender) -> result<void> {
        compound constants;
        for (std::size_t index = 0; index < drafts.size(); ++index) {
            if (is_constant[index]) {
                const result<value> constant = value_of_draft(drafts[index]);
                if (!constant) {
                    return constant.error();
                }
                constants.resize(index, from_signal);
                constants.push_back(*constant);
            }
        }
        const ref<any_object> alive = target.owner();
        const result<connection> made =
            alive ? keel::wire(*sender.types(), *sender.owner(), name, *alive, slot, constants)
                  : target.status().error();
        if (!made) {
            return made.error();
        }
        changes.add(sender, [link = *made] {
            link.disconnect();
            return result<void>{};
        });
        return {};
    };
    page.state.edits.request(signal_row, "Wire", add_wire);
}

/// Takes the slot for a new wire. At first, the signal gives as many arguments as it has.
inline void choose_slot(row_memory& form, const member_info& slot, const member_info& source) {
    form.wire_slot = slot.name;
    form.drafts.clear();
    form.is_constant.clear();
    const std::size_t count = slot.parameters.size();
    for (std::size_t index = 0; index < count; ++index) {
        form.drafts.push_back(make_draft(*form.wire_target.types(), slot.parameters[index]));
        form.is_constant.push_back(index + source.parameters.size() < count);
    }
}

inline void draw_constant(sheet& page, const row& parent, row_memory& form, const member_info& slot,
                          std::size_t index) {
    const row shown = parent.child(key_inside(key_inside(parent.key, "(argument)"), index),
                                   parameter_label(slot, index));
    draw_line(page, shown, arrow::none, [&](float width) {
        const std::vector<std::string> names{"from the signal", "a constant"};
        const std::string& current = names[form.is_constant[index] ? 1 : 0];
        if (begin_combo("##source", current, false, width)) {
            if (const std::optional<std::size_t> chosen = choose_from(names, current, {})) {
                form.is_constant[index] = *chosen == 1;
            }
            ImGui::EndCombo();
        }
    });
    if (form.is_constant[index]) {
        page.draw_row(
            page, draft_row(shown, key_inside(shown.key, slot.name), "value", form.drafts[index]));
    }
}

inline void draw_wire_form(sheet& page, const row& signal_row, const member_info& source,
                           row_memory& form) {
    const auto key = [&](std::string_view part) { return key_inside(signal_row.key, part); };
    page.draw_row(page, draft_row(signal_row, key("(target)"), "target", form.wire_target));

    const std::vector<member_info> ports = ports_of(form.wire_target.target());
    const auto slot = std::ranges::find(ports, form.wire_slot, &member_info::name);
    const bool has_slot = slot != ports.end() && slot->parameters.size() == form.drafts.size();
    std::optional<std::size_t> chosen;
    draw_line(page, signal_row.child(key("(slot)"), "slot"), arrow::none, [&](float width) {
        const std::string current = has_slot ? signature_of(*slot) : "none";
        if (begin_combo("##slot", current, !has_slot, width)) {
            std::vector<std::string> names;
            std::vector<std::string_view> comments;
            for (const member_info& each : ports) {
                names.push_back(signature_of(each));
                comments.push_back(each.comment);
            }
            chosen = choose_from(names, current, {}, comments);
            ImGui::EndCombo();
        }
    });
    for (std::size_t index = 0; has_slot && index < form.drafts.size(); ++index) {
        draw_constant(page, signal_row, form, *slot, index);
    }
    row last = signal_row.child(key("(add)"), {});
    last.is_read_only = !has_slot;
    draw_line(page, last, arrow::none, [&](float width) {
        if (text_button("##add", "Add the wire", width)) {
            request_wire(page, signal_row, form);
        }
    });
    if (chosen) {
        choose_slot(form, ports[*chosen], source);
    }
}

inline void draw_signal(sheet& page, const row& heading, const member_info& source) {
    row shown = heading.child(key_inside(heading.key, source.name), std::string{source.name});
    shown.targets = heading.targets;
    shown.comment = source.comment;
    shown.signal_name = source.name;
    shown.is_read_only = is_any_read_only(shown.targets);
    const auto wires_of = [&](const cursor& sender) {
        std::vector<wire_info> wires = wires_from(*sender.owner());
        std::erase_if(wires,
                      [&](const wire_info& each) { return each.signal_name != source.name; });
        return wires;
    };
    const std::vector<wire_info> wires = wires_of(shown.targets[0]);
    const bool is_mixed =
        !shown.agrees_on([&](const cursor& each) { return wires_of(each).size(); });

    row_memory& form = page.state.rows[shown.key];
    const auto open_form = [&](const cursor& target) {
        form.wire_target = make_draft(*shown.targets[0].types(), data_type_of<weak<any_object>>());
        static_cast<void>(form.wire_target.point_at(target));
        page.state.is_open[shown.key] = true;
    };
    const bool lists_wires = shown.targets.size() == 1 && !wires.empty();
    const bool has_inside = lists_wires || form.wire_target;
    const bool shows_inside =
        draw_line(page, shown, has_inside ? arrow::open : arrow::none, [&](float width) {
            dim_text(is_mixed ? mixed_text : count_of(wires.size(), "wire"), less_button(width));
            if (const std::vector<cursor> dropped = objects_dropped_on_item(); !dropped.empty()) {
                open_form(dropped[0]);
            }
            same_line();
            if (form.wire_target) {
                if (sign_button("-", "Close the form")) {
                    form.wire_target = {};
                }
            } else if (sign_button("+", "Add a wire")) {
                open_form(shown.targets[0]);
            }
        });
    if (shows_inside && lists_wires) {
        draw_wire_list(page, shown, wires, true);
    }
    if (shows_inside && form.wire_target) {
        draw_wire_form(page, shown, source, form);
    }
}

void draw_wires(sheet& page, const row& objects, std::span<const member_info> ports) {
    const arrow at_first = objects.depth < 0 ? arrow::open : arrow::closed;
    row heading = objects.child(key_inside(objects.key, "(signals)"), "Signals");
    heading.targets = objects.targets;
    const auto is_signal = [](const member_info& each) { return each.kind == member_kind::signal; };
    if (std::ranges::any_of(ports, is_signal) && draw_heading(page, heading, at_first)) {
        for (const member_info& each : ports) {
            if (is_signal(each)) {
                draw_signal(page, heading, each);
            }
        }
    }
    row incoming = objects.child(key_inside(objects.key, "(incoming)"), "Wired from");
    incoming.targets = objects.targets;
    const std::vector<wire_info> wires = objects.targets.size() == 1
                                             ? wires_to(*objects.targets[0].owner())
                                             : std::vector<wire_info>{};
    if (!wires.empty() &&
        draw_heading(page, incoming, arrow::closed, count_of(wires.size(), "wire"))) {
        draw_wire_list(page, incoming, wires, false);
    }
}

} // namespace keel::inline KEEL_ABI::imgui::detail

#endif // KEEL_IMGUI_SINGLE_HEADER_BODIES
