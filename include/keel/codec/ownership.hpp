#pragma once

#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// The graph of which objects and arrays own which, in what a load has read. It gives the order of
/// the `on_loaded` hooks, and finds the objects that only dropped data owns. Most loads need
/// neither, and leave it off.
///
/// A node is "waiting" from when its fields have been read until `trace` reaches it.
class ownership {
public:
    /// An object or a shared array.
    using node = std::size_t;

    static constexpr node root = 0;
    static constexpr node object(std::size_t id) noexcept { return id * 2; }
    static constexpr node array(std::size_t number) noexcept { return (number * 2) + 1; }

    bool is_on = false;

    /// Records that the object or array being read owns this node.
    void note(node owned) {
        if (is_on) [[unlikely]] {
            noted_.push_back(owned);
        }
    }

    /// Take a mark before an array's elements, since they come in the middle of its owner's fields.
    [[nodiscard]] std::size_t mark() const noexcept { return noted_.size(); }

    /// Gives `owner` all that was noted since the mark, and makes it wait.
    void close(node owner, std::size_t mark = 0) {
        if (is_on) [[unlikely]] {
            add(owner, mark);
        }
    }

    [[nodiscard]] bool is_waiting(node which) const noexcept {
        return which < owners_.size() && owners_[which].is_waiting;
    }

    KEEL_NOINLINE KEEL_API void set_waiting(node which, bool is_waiting) noexcept;

    /// Appends the waiting nodes that `start` reaches, which then stop waiting. Each comes after
    /// all that it owns, as far as cycles allow.
    KEEL_API void trace(node start, vector<node>& reached);

    /// Those of the waiting nodes in `leaving` that some other waiting node owns.
    [[nodiscard]] KEEL_COLD KEEL_API vector<node> still_owned(const vector<node>& leaving);

    /// Frees edges between messages. Waiting nodes keep theirs, as a later message may reach them.
    KEEL_API void tidy();

    /// Forgets the graph of a file. `is_on` stays.
    void clear() noexcept {
        noted_.clear();
        edges_.clear();
        owners_.clear();
    }

private:
    /// One node's range of `edges_`.
    struct owner_entry {
        std::size_t first = 0;
        std::size_t end = 0;
        bool is_waiting = false;
    };

    KEEL_NOINLINE KEEL_API void add(node owner, std::size_t mark);

    /// Grows `waiting_owners_` to cover the targets of the edges from `first` on.
    KEEL_NOINLINE KEEL_API void make_counts(std::size_t first);

    KEEL_NOINLINE KEEL_API void count_edges(const owner_entry& owner,
                                            std::ptrdiff_t change) noexcept;

    vector<node> noted_;
    vector<node> edges_;
    vector<owner_entry> owners_;
    std::size_t edges_kept_ = 0;
    /// For each node, how many edges of waiting nodes lead to it. They are counted from the first
    /// `still_owned` on, so that a message costs no more in a long stream than in a short one.
    vector<std::ptrdiff_t> waiting_owners_;
    bool is_counting_ = false;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/codec/ownership.ipp>
#endif
