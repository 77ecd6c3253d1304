#pragma once

#include <keel/catalog/catalog.hpp>
#include <keel/core/box.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/kept.hpp>
#include <keel/patch/change.hpp>
#include <keel/patch/edit_planner.hpp>
#include <keel/signal/connection.hpp>
#include <keel/wire/state.hpp>

#include <cstddef>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Brings objects' wires to the state that a patch gives them. A wire that is on both sides keeps
/// its connection, even if it moves or its flags change.
class wire_editor {
public:
    wire_editor(const catalog& types, const edit_planner::tools& shared,
                edit_planner& planner) noexcept
        : types_(types), with_(shared), planner_(planner) {}

    /// Fails if the object's changes do not suit its wires. It changes nothing.
    KEEL_API result<void> examine(any_object& sender, const object_change& wanted);

    /// Lists the object's new wires in the loader. With `is_whole`, the changes are all its wires.
    KEEL_API void list_new_wires(any_object& sender, const object_change& wanted, bool is_whole);

    /// One of these follows `patch_loader::connect`, by whether it has succeeded.
    KEEL_API void finish();
    KEEL_COLD KEEL_API void roll_back();

private:
    /// One of an object's wires. If it is not working, it is a kept one.
    struct present_wire {
        connection link;
        wire_state* working;
        std::size_t kept_index;
        const any_object* target;
        std::string_view signal_name;
        std::string_view slot_name;
        bool is_erased = false;
    };

    /// A wire of the patch.
    struct wanted_wire {
        const change::side* saved;
        saved_wire head;
        const any_object* target;
        /// The names that the program has for the two ends.
        std::string_view signal_name;
        std::string_view slot_name;
        std::string constants;
        object_id missing;
        /// For one that is inserted: the erased wire that it takes over, if any.
        std::size_t reused = none;
        /// Set if its target's file has been unloaded since, so that it is a wire between files by
        /// now. It is the head of that wire, and the names point into it.
        box<std::string> far_head = {};
    };

    /// What happens to the wires of one object.
    struct sender_edit {
        any_object* sender;
        const object_change* wanted;
        bool is_whole;
        vector<present_wire> present = {};
        vector<wanted_wire> inserted = {};
        /// False if a wire to erase is not there, or one to insert is there already.
        bool is_as_expected = true;
    };

    static constexpr std::size_t none = ~std::size_t{0};

    /// Working wires and kept ones, in the order that a save has them.
    inline static vector<present_wire> wires_of(any_object& sender);

    inline wanted_wire read(const any_object& sender, const change::side& saved);
    inline sender_edit match(any_object& sender, const object_change& wanted, bool is_whole);

    /// The wires that have been made since `edit.present` was listed.
    inline static vector<present_wire> made_since(const sender_edit& edit);

    /// For an object that comes back to the graph. The loader replaces only those of its wires that
    /// lead to objects of the patch.
    inline static void remove_unlisted(const sender_edit& edit);

    inline static void finish(sender_edit& edit);

    /// Makes these the object's only wires, in this order. `moved` says which may be out of place.
    inline static void put_in_order(any_object& sender, const vector<present_wire>& wires,
                                    const vector<bool>& moved, bool has_lost_wire);

    const catalog& types_;
    edit_planner::tools with_;
    edit_planner& planner_;
    vector<sender_edit> edits_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/wire_editor.ipp>
#endif
