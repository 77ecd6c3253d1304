#pragma once

#include <keel/archive/wire_section.hpp>
#include <keel/codec/encoder.hpp>
#include <keel/core/box.hpp>
#include <keel/core/config.hpp>
#include <keel/core/slice.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/instances.hpp>
#include <keel/instance/graph_value.hpp>
#include <keel/instance/saved_types.hpp>
#include <keel/patch/image.hpp>
#include <keel/patch/value_walker.hpp>

#include <cstddef>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// A wire from one node.
struct graph_wire {
    object_id target;
    /// Its names, its flags and the types of its constants. The numbers in it mean nothing.
    const saved_wire* head;
    graph_value constants;
};

/// One object of a `saved_graph`.
struct graph_node {
    /// Null if it has no record: it is gone, or it is outside a living graph.
    const record_type* type = nullptr;
    graph_value record = {};
    /// Its id is these two together. Both are empty if it has none.
    std::string_view prefix = {};
    std::string_view id = {};
    slice<const graph_wire> wires = {};
    /// If not zero, handles to this node lead to that one instead.
    object_id same_as = 0;
    /// Only weak handles and wires of the `living` image lead to it.
    bool is_outside = false;
    /// See `graph_image::has_lost_wire`.
    bool has_lost_wire = false;

    [[nodiscard]] std::string full_id() const { return concatenate({prefix, id}); }

    [[nodiscard]] std::string_view class_name() const noexcept {
        return type != nullptr ? std::string_view{type->definition->name} : std::string_view{};
    }
};

/// A saved value with its type.
struct typed_value {
    const saved_type* type = nullptr;
    graph_value value = {};
};

/// The objects of some messages as records of bytes, which can be rearranged and written as another
/// message. That is how instances become stubs and stubs become instances: no living object and no
/// class is needed. Nodes are numbered from 1. What no `ref` reaches is not written.
///
/// It refers to the bytes that it has read, so those must outlive it.
struct saved_graph {
    [[nodiscard]] graph_node& operator[](object_id number) noexcept { return nodes[number - 1]; }

    [[nodiscard]] const graph_node& operator[](object_id number) const noexcept {
        return nodes[number - 1];
    }

    [[nodiscard]] object_id size() const noexcept { return static_cast<object_id>(nodes.size()); }

    /// Returns its number.
    object_id add(const graph_node& node) {
        nodes.push_back(node);
        return size();
    }

    /// The node that a handle with this number leads to. Zero stays zero.
    [[nodiscard]] object_id resolve(object_id number) const noexcept {
        while (number != 0 && (*this)[number].same_as != 0) {
            number = (*this)[number].same_as;
        }
        return number;
    }

    /// Whether a handle with this number led to an object that is no longer there.
    [[nodiscard]] bool is_gone(object_id number) const noexcept {
        number = resolve(number);
        return number != 0 && (*this)[number].type == nullptr && !(*this)[number].is_outside;
    }

    /// Whether a handle with this number leads to an object of the graph or outside it.
    /// `is_reached` is from `find_reached`, or is empty if all that are not gone are reached.
    [[nodiscard]] bool is_living(object_id number, const vector<bool>& is_reached) const noexcept {
        number = resolve(number);
        return (*this)[number].is_outside ||
               (is_reached.empty() ? (*this)[number].type != nullptr : is_reached[number]);
    }

    /// A copy that lasts as long as the graph.
    slice<const graph_wire> keep_wires(const vector<graph_wire>& wires) {
        const slice<graph_wire> kept = memory.keep(wires.data(), wires.size());
        return {kept.data(), kept.size()};
    }

    void set_wires(object_id sender, const vector<graph_wire>& wires) {
        (*this)[sender].wires = keep_wires(wires);
    }

    /// A `ref` to a node.
    KEEL_API typed_value ref_to(object_id number);

    /// For each node, whether the root owns it, directly or through others. The first is unused.
    [[nodiscard]] KEEL_API vector<bool> find_reached() const;

    /// Calls `enter` once for each node that a value owns. It goes on to what that node owns if
    /// `enter` returns true.
    KEEL_API void trace_owned(const graph_value& value, function_ref<bool(object_id)> enter) const;

    /// Whether two values of one type are equal. The `walker` limits how deep their arrays nest.
    [[nodiscard]] KEEL_API bool is_same_value(const graph_value& left, const graph_value& right,
                                              value_walker& walker) const;

    typed_value root;
    vector<graph_node> nodes;
    /// The nodes in the order of a text file. One that is missing comes last.
    vector<object_id> order;
    /// The names of the Ports section.
    name_list ports;
    /// If the first nodes are the objects of a living graph, its image. They have its numbers.
    image_ptr living;

    saved_types types;
    arena memory;
    vector<box<saved_wire>> heads;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/instance/saved_graph.ipp>
#endif
