#pragma once

#include <keel/core/box.hpp>
#include <keel/core/config.hpp>
#include <keel/core/tables.hpp>
#include <keel/core/vector.hpp>
#include <keel/instance/place.hpp>
#include <keel/instance/prefab_base.hpp>
#include <keel/instance/saved_graph.hpp>
#include <keel/instance/state.hpp>

#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// One override.
struct override_value {
    /// What became of it when its instance was last expanded.
    enum class fate : std::uint8_t {
        applied,
        /// It has set the value that the prefab has.
        pinned,
        /// What it does has been done in the prefab, as when both have removed an object.
        needless,
        /// The prefab has no place for it.
        orphaned,
    };

    const override_name* name;
    typed_value saved;
    /// It is not the user's, but what `on_loaded` wrote or a setter rounded. A file leaves it out.
    bool is_from_hook = false;
    /// It must stay an orphan, because it needs an object that is gone.
    bool is_blocked = false;
    fate outcome = fate::applied;
    /// It has set a struct, so each field that it names is pinned. In `"position": {"x": 1, "y":
    /// 0}`, `y` stays an override even if the prefab's is 0 too.
    bool pins_fields = false;
};

/// An override on its way into a record.
struct override_edit {
    /// Its steps get the names that the program has now.
    override_name name;
    typed_value saved;
    override_value::fate outcome = override_value::fate::orphaned;
    bool pins_fields = false;
};

using edit_list = vector<override_edit*>;

/// A node that stands for an object inside an instance.
struct inner_node {
    object_id node;
    /// Its id in the prefab.
    std::string_view local;
    /// It may be empty.
    std::string_view class_name;
};

/// A wire that an instance adds.
struct added_wire {
    object_id sender;
    graph_wire wire;
    bool is_from_hook = false;
};

/// An instance as its prefab and its differences from that.
struct instance_stub {
    /// The node that stands for its root.
    object_id root = 0;
    const prefab_base* base = nullptr;
    member_ids ids = {};
    vector<override_value> overrides = {};
    /// All that handles and wires may lead to, and perhaps more.
    vector<inner_node> members = {};
    vector<added_wire> wires = {};
    /// The user's overrides that `on_loaded` has overwritten. A file has these, and not the hook's.
    vector<override_value> overwritten = {};
    /// The objects that only its orphans own, if those were parked.
    vector<object_id> parked_objects = {};
    /// Expanding renews its pins and its orphans.
    instance_notes notes = {};
    /// Once it has been expanded: the node for the prefab's object `n` is `shift + n`.
    object_id shift = 0;
};

/// A graph in which some nodes stand for instances. A `collapser` or `read_stubs` lists those, and
/// `expand` or `write_stubs` makes a whole graph of it again.
struct stub_graph : saved_graph {
    /// These keep what the stubs refer to.
    const override_name& keep(override_name name) {
        return *names.push_back(make_box<override_name>(static_cast<override_name&&>(name)));
    }

    const prefab_base& keep(base_ptr base) {
        return *bases.push_back(static_cast<base_ptr&&>(base)).get();
    }

    /// The value of an override whose name says all.
    KEEL_API typed_value yes();

    /// A class that has no fields.
    const saved_definition& empty_class(std::string_view name) {
        return types.define(type_code::object, name, {}, {});
    }

    /// The class of a stub. `class_name` is that of the real object, and may be empty.
    KEEL_API const record_type& stub_class(std::string_view name, std::string_view class_name,
                                           vector<saved_type> fields = {});

    /// Appends each wire to those of the node that its sender stands for.
    KEEL_API void add_wires(vector<added_wire> wires);

    /// The first node with this id that is not gone, or zero.
    KEEL_API object_id find(std::string_view id);

    /// The same among the nodes that were there at the last `find`.
    [[nodiscard]] object_id find_known(std::string_view id) const noexcept {
        const auto* const found = by_id_.find(id);
        return found != nullptr ? static_cast<object_id>(found->second) : 0;
    }

    /// Makes `find` look at every node again.
    void forget_ids() noexcept {
        by_id_.clear();
        indexed_ = 0;
    }

    vector<instance_stub> stubs;
    vector<box<override_name>> names;
    vector<base_ptr> bases;
    /// Other graphs whose types or values this one uses.
    vector<box<saved_graph>> borrowed;

private:
    name_table by_id_;
    object_id indexed_ = 0;
};

/// The class of the real object that a stub's node stands for, or else nothing.
inline std::string_view real_class_of(const graph_node& stub) noexcept {
    const vector<const saved_definition*>& bases = stub.type->definition->bases;
    return bases.empty() ? std::string_view{} : std::string_view{bases[0]->name};
}

/// A list of the handles in `list` that are wanted.
KEEL_API graph_value filter_handles(saved_graph& graph, const typed_value& list,
                                    function_ref<bool(object_id target)> is_wanted);

/// Whether a value is a list of handles, as that of an insertion must be.
inline bool is_handle_list(const saved_type& type) noexcept {
    return type.code == type_code::list && is_handle(type.parts[0].code);
}

/// Whether a list has no elements.
inline bool is_empty_list(const graph_value& list) noexcept {
    return list.bytes[0] == '\0';
}

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/instance/stub_graph.ipp>
#endif
