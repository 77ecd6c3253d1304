#pragma once

#include <keel/codec/plan.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/box.hpp>
#include <keel/core/config.hpp>
#include <keel/core/error.hpp>
#include <keel/core/result.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/schema.hpp>

#include <cstddef>
#include <cstdint>
#include <string>

namespace keel::inline KEEL_ABI::detail {

/// A `plan`, which is all that codecs see, together with what only the matcher and the
/// `gap_follower` need. Every plan in a load is a `plan_node`.
struct plan_node : plan {
    /// How well the program's type takes the file's, from best to worst.
    enum class fit : std::uint8_t {
        exact,        ///< They are the same, and no plan is needed.
        checked,      ///< They are the same, but a field has a range to check.
        differs,      ///< Fields have moved, say, or a number has another width.
        changes_kind, ///< An integer is read as a real number, or the reverse.
        loses_data,   ///< Some field, enumerator or alternative has no place.
        reshaped,     ///< A container is of another kind or length.
        fails
    };

    /// What to do with one saved field. It adds to the `step` with the same index.
    struct field_plan {
        const saved_type* saved = nullptr;
        fate action = fate::loaded;
        /// The `keel::converted` that takes the value, if one does.
        const field_conversion* conversion = nullptr;
        /// For a refused field that values may leave out: the error if a value has it.
        const error* refusal = nullptr;
        /// The position of the program's field in its description. Setters run in this order.
        std::size_t rank = 0;
    };

    KEEL_COLD KEEL_NOINLINE ~plan_node() = default;

    vector<field_plan> fields;
    /// For a container or a variant: its type in the file.
    const saved_type* source = nullptr;
    /// For reports: the name of the struct, class or enum, or of the field that holds the variant
    /// or the array. It is empty for a class that the program lacks.
    std::string name;

    /// For a struct or a class: some saved field goes to a property.
    bool has_setters = false;
    /// Some setter must wait until the other fields have been read.
    bool orders_setters = false;
    /// Some field has a range, and there is a report to list the values outside it.
    bool checks_ranges = false;
    /// For an array: what happens to saved elements that it has no room for.
    fate surplus = fate::refused;
    /// For an array: the file must fill it, because the next save would add elements otherwise.
    bool must_be_full = false;

    fit quality = fit::exact;
    /// Why it `fails`. It points to the `own_failure` of this node or of one of its parts.
    const error* failure = nullptr;
    result<void> own_failure;
    /// The nodes that have this one as a part. The list is emptied once the node is settled.
    vector<plan_node*> users;
    bool is_settled = false;
};

/// A null node stands for a simple type that is the same in the file and the program.
inline plan_node::fit fit_of(const plan_node* node) noexcept {
    return node == nullptr ? plan_node::fit::exact : node->quality;
}

/// Owns the plans of one file or stream. A type may contain itself, so a node can be used before it
/// is complete. If its fit gets worse later, so does that of every node that uses it.
class plan_graph {
public:
    /// A new node. Unless it is `for_whole_stream`, `end_message` destroys it.
    KEEL_COLD KEEL_NOINLINE KEEL_API plan_node& add(bool for_whole_stream);

    /// Makes the node's fit no better than `quality`.
    static void worsen(plan_node& node, plan_node::fit quality, const error* cause = nullptr) {
        if (node.quality < quality) {
            spread(node, quality, cause);
        }
    }

    /// Makes the node fail, unless it has already. It returns the node.
    KEEL_COLD KEEL_API static plan_node* fail(plan_node& node, error cause);

    /// Records that `part`, which may be null, is a part of `user`. It returns the part.
    KEEL_NOINLINE KEEL_API static const plan* use(plan_node& user, plan_node* part);

    /// Completes the nodes that were added since the last call, and gives the plan for `top`. Each
    /// pointer to a node that fits exactly becomes null, so that compiled code reads that part.
    KEEL_NOINLINE KEEL_API result<const plan*> settle(const plan_node* top);

    void end_message() noexcept {
        unsettled_.clear();
        message_nodes_.clear();
    }

    /// Hands over the nodes that `end_message` would destroy.
    [[nodiscard]] vector<box<plan_node>> take_message_nodes() noexcept {
        return static_cast<vector<box<plan_node>>&&>(message_nodes_);
    }

    /// How many nodes are for the whole stream.
    [[nodiscard]] std::size_t lasting_count() const noexcept { return stream_nodes_.size(); }

    /// Destroys all but the first `count` of those.
    void shorten(std::size_t count) noexcept { stream_nodes_.shorten(count); }

private:
    KEEL_COLD KEEL_API static void spread(plan_node& node, plan_node::fit quality,
                                          const error* cause);

    vector<box<plan_node>> stream_nodes_;
    vector<box<plan_node>> message_nodes_;
    vector<plan_node*> unsettled_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/match/plans.ipp>
#endif
