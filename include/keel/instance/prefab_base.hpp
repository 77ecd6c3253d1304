#pragma once

#include <keel/codec/array_pool.hpp>
#include <keel/core/config.hpp>
#include <keel/core/counter.hpp>
#include <keel/core/result.hpp>
#include <keel/core/tables.hpp>
#include <keel/core/vector.hpp>
#include <keel/instance/saved_graph.hpp>
#include <keel/instance/state.hpp>
#include <keel/patch/image.hpp>

#include <cstdint>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// The `instance_state` at the end of a record.
struct saved_state {
    /// The record without it.
    graph_value own;
    /// Null if it is damaged.
    const graph_array* base = nullptr;
    std::string_view ids = {};
    std::string_view notes = {};

    /// The bytes of `instance_state::base`.
    [[nodiscard]] KEEL_API std::string_view base_bytes() const noexcept;
};

inline bool has_state(const graph_node& node) noexcept {
    return node.type != nullptr && has_state_fields(*node.type->definition);
}

/// The node must have one.
KEEL_API saved_state state_in(const graph_node& node);

/// Makes the root of an instance an ordinary object.
KEEL_API void remove_state(saved_graph& graph, object_id number);

/// A prefab as it was read: what each of its instances starts from, and is compared with. It never
/// changes and holds no object, so any thread may use it.
struct prefab_base : counted<prefab_base> {
    /// An instance of another prefab, as the file has it.
    struct nested_root {
        object_id number;
        graph_node node;
    };

    /// An object's record as one more load gives it. See rounding.hpp.
    struct rounded_record {
        object_id number;
        std::string_view bytes;
    };

    static constexpr object_id root = 1;

    /// The `local_id` of the root is empty. Zero if there is no such object.
    [[nodiscard]] object_id find(std::string_view local) const noexcept {
        const auto* const found = local.empty() ? nullptr : numbers.find(local);
        return local.empty() ? root : found != nullptr ? static_cast<object_id>(found->second) : 0;
    }

    [[nodiscard]] std::string_view local_id(object_id number) const noexcept {
        return number == root ? std::string_view{} : graph[number].id;
    }

    /// Whether it is the prefab with this key, or contains an instance of that at any depth.
    [[nodiscard]] KEEL_API bool is_made_from(std::string_view other) const noexcept;

    /// What an `instance_state` holds: a hash of the rest, the `key`, the `uses`, the `rounded`
    /// records and the `file`.
    array_ptr bytes;
    std::uint64_t hash = 0;
    std::string_view key;
    name_list uses;
    vector<rounded_record> rounded;
    /// For the `number` of each of those, its index.
    number_table rounded_by_number;
    /// Its objects, in the program's present classes. Nested instances are in full, with their
    /// state.
    std::string_view file;

    /// The same objects. Those of nested instances are ordinary ones here, as they are in a living
    /// instance: only the outermost root has a state, and a change of any prefab reaches it whole.
    saved_graph graph;
    vector<nested_root> nested;
    name_table numbers;
    /// The nodes that have wires.
    vector<object_id> senders;
    /// How deeply prefabs nest in it, counting itself. Only a cache that has read it knows that.
    std::size_t depth = 1;
    /// The bytes of its records, which each instance has a copy of.
    std::uint64_t own_size = 0;
    /// By node, how many `ref`s lead to it. The first is unused.
    vector<std::uint32_t> owner_counts;
    /// Whether its objects have any shared array.
    bool has_arrays = false;
    /// The arrays that the instances from `instantiate` share.
    mutable array_pool arrays;
};

using base_ptr = counted_ptr<prefab_base>;

/// The hash at the start of a base's bytes, or zero.
KEEL_API std::uint64_t hash_in_base(std::string_view bytes) noexcept;

/// The key that follows it, or nothing.
KEEL_API std::string_view key_in_base(std::string_view bytes);

/// The error, as one of the prefab that has this key.
KEEL_COLD KEEL_API error in_prefab(std::string_view key, const error& cause);

inline std::string_view chars_of(const array_block* bytes) noexcept {
    return bytes != nullptr ? std::string_view{static_cast<char*>(bytes->elements), bytes->size}
                            : std::string_view{};
}

/// A state for an instance of `base` whose objects have these ids.
KEEL_API box<instance_state> make_state(const prefab_base& base, const member_ids& ids,
                                        std::string_view notes = {});

/// Parses the bytes of a base, which may come from anywhere.
KEEL_API result<base_ptr> open_base(array_ptr bytes);

/// Makes a base from the image of a prefab that has just been loaded.
KEEL_API result<base_ptr> make_base(std::string_view key, const name_list& uses,
                                    const graph_image& loaded);

/// Makes a base from its parts.
KEEL_API result<base_ptr> join_base(std::string_view key, const name_list& uses,
                                    const vector<prefab_base::rounded_record>& rounded,
                                    std::string_view file);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/instance/prefab_base.ipp>
#endif
