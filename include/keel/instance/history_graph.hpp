#pragma once

#include <keel/codec/address_map.hpp>
#include <keel/core/box.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/core/tables.hpp>
#include <keel/core/vector.hpp>
#include <keel/instance/graph_writer.hpp>
#include <keel/instance/saved_graph.hpp>
#include <keel/patch/history_record.hpp>
#include <keel/patch/patch_data.hpp>
#include <keel/patch/value_comparer.hpp>
#include <keel/patch/value_walker.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// One state of a `history_graph`. It may have records that its root does not own, which mean
/// nothing. Node zero is the root value, as a record with one field.
class state_bytes {
public:
    struct object {
        graph_node node = {};
        const id_record* id = nullptr;
    };

    [[nodiscard]] object operator[](object_id node) const noexcept {
        return node < objects_.size() ? objects_[node] : object{};
    }

    void set(object_id node, const object& given) {
        while (objects_.size() <= node) {
            objects_.emplace_back();
        }
        objects_[node] = given;
    }

private:
    vector<object> objects_;
};

/// What the handles and the arrays in some bytes refer to: an image, or else one side of a patch.
struct value_origin {
    const graph_image* image = nullptr;
    const patch_view* patch = nullptr;
    std::size_t side = new_side;
};

/// Holds several states of a history's graph as saved bytes. An id has the same node in all of
/// them, so their values can be compared and mixed. What it reads must outlive it.
class history_graph final : private value_visitor {
public:
    KEEL_API explicit history_graph(const tracked_graph& graph);

    /// The last node.
    [[nodiscard]] object_id size() const noexcept { return saved.size(); }

    /// Gives an id a node of its own, even if another has the same text. Call it before any read.
    KEEL_API void add_object(const id_record& id);

    /// The node for the number in a handle. It is zero for no object.
    KEEL_API object_id node_of(const value_origin& origin, object_id number);

    /// Copies one value for each of the types.
    KEEL_API graph_value read(const value_origin& origin, const vector<const saved_type*>& types,
                              std::string_view bytes);

    /// Its target is zero if that is gone.
    KEEL_API graph_wire read_wire(const value_origin& origin, std::string_view head,
                                  std::string_view constants);

    /// Gives the state this record, in place of any that it has for the id.
    KEEL_API void put(state_bytes& state, const image_record& record);

    /// The type of node zero, for a root value of this type.
    KEEL_API const record_type& root_record(const saved_type& type);

    /// By node: how many `ref`s in the state lead to it. Node zero counts as having one.
    KEEL_API vector<std::uint32_t> count_owners(const state_bytes& state);

    /// The whole image of a state. `written` receives the numbers.
    KEEL_API result<image_ptr> write(const state_bytes& state, written_graph& written);

    KEEL_API bool is_same(const typed_value& left, const typed_value& right);
    KEEL_API bool is_same(const graph_wire& left, const graph_wire& right);
    KEEL_API bool is_same(slice<const graph_wire> left, slice<const graph_wire> right);
    KEEL_API bool is_same(const graph_node& left, const graph_node& right);

    /// Its nodes are those of the state that was last counted or written.
    saved_graph saved;
    /// It has the first failure of any call.
    value_walker walker;
    value_comparer comparer{walker};

private:
    /// Copies what `pass` removes from the start of `bytes`.
    template <class Pass>
    graph_value copy(const value_origin& origin, std::string_view bytes, Pass pass);

    /// Copies the bytes before `part`, and passes over it.
    inline void copy_up_to(std::string_view part);

    /// The array that a mention stands for. Its `original` is empty if that is not known.
    inline graph_image::array find_array(std::string_view mention) const;

    inline void select(const state_bytes& state);

    KEEL_API bool meet_handle(const saved_type& type, std::string_view number) override;
    KEEL_API bool meet_array(const saved_type& type, std::string_view mention) override;

    const tracked_graph& graph_;
    /// The nodes by the address of an id or a side block, and by the text of an id.
    address_map by_key_;
    name_table by_text_;
    /// For the key of each array, its index in `arrays_` plus one.
    address_map array_numbers_;
    vector<const graph_array*> arrays_;
    vector<box<graph_image::array>> originals_;

    // These are for the value that is being copied.
    value_origin origin_;
    const char* next_ = nullptr;
    value_builder out_;
};

/// A field of a record, by its name. It has no type if there is none.
class record_fields {
public:
    record_fields(value_walker& walker, const graph_node& node)
        : node_(node), parts_(walker.split(node.type->fields, node.record.bytes)) {}

    /// The search starts at the index `likely`.
    [[nodiscard]] typed_value find(std::string_view name, std::size_t likely) const noexcept {
        for (std::size_t step = 0; step < parts_.size(); ++step) {
            const std::size_t index = (likely + step) % parts_.size();
            if (node_.type->fields[index]->name == name) {
                return {node_.type->fields[index], node_.record.part(parts_[index])};
            }
        }
        return {};
    }

private:
    graph_node node_;
    value_parts parts_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/instance/history_graph.ipp>
#endif
