#pragma once

#include <keel/catalog/catalog.hpp>
#include <keel/codec/address_map.hpp>
#include <keel/codec/encoder.hpp>
#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>
#include <keel/object/ref.hpp>
#include <keel/object/shared_array.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// Which objects and shared arrays own which, from some objects on. It has only the handles that
/// surely hold a count: those in saved members and kept data. A getter or a codec may make its
/// handle from a plain pointer, and a `std::shared_ptr` may have other owners.
class owner_graph final : private encoder {
public:
    /// An object or an array. The graph holds one count of it.
    struct node {
        object_ptr target;
        array_ptr array = {};
        /// Indices of what it owns.
        vector<std::size_t> owned = {};
        /// How many of the graph's handles lead to it.
        std::size_t inner_owners = 0;
        /// It is in a cycle, or a cycle owns it.
        bool is_held_by_cycle = true;
        /// Something outside the graph owns it, directly or through others.
        bool is_needed = false;
    };

    /// If `within` is not null, the graph has no objects but its keys.
    KEEL_API owner_graph(const catalog& types, nesting limit,
                         const address_map* within = nullptr) noexcept;

    /// Adds an object, unless it has it, and returns the index of its node.
    KEEL_API std::size_t add(any_object& target);

    /// Adds all that the objects own, and fills in the nodes.
    KEEL_API void complete();

    [[nodiscard]] std::size_t size() const noexcept { return nodes_.size(); }

    /// Null if the graph lacks the object.
    [[nodiscard]] const node* find(const any_object* target) const noexcept {
        const std::size_t number = numbers_.find(target);
        return number == 0 ? nullptr : &nodes_[number - 1];
    }

private:
    KEEL_API void put_ref(any_object* target) override;
    void put_weak(const weak_ptr&) override {}
    KEEL_API bool begin_array(const known_array& known, bool has_handles) override;
    void note_array(const known_array&) override { open_.pop_back(); }

    inline void write_members(const class_info& info, const any_object& source);
    inline void add_edge(std::size_t to);
    inline void find_cycles();
    inline void find_needed();

    const catalog& types_;
    const address_map* within_;
    vector<node> nodes_;
    /// For each object and array, its index plus one.
    address_map numbers_;
    /// The object that is being written, and then the arrays inside it that are.
    vector<std::size_t> open_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/stream/owner_graph.ipp>
#endif
