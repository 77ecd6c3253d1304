#pragma once

#include <keel/archive/loader.hpp>
#include <keel/codec/encoder.hpp>
#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>
#include <keel/object/weak.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// Frees the cycles among a reader's copies that nothing else holds. The writer may have broken its
/// own cycle and destroyed the objects, without a message in between.
///
/// Each cycle has a "suspect": the object through which a message brought it, or one that a message
/// has written to again. Only a suspect that outlives its original is looked into.
class cycle_collector {
public:
    /// It refers to `with`.
    explicit cycle_collector(const loader::parts& with) noexcept : with_(with) {}

    /// Whether `retire` has anything to do, and whether `sweep` has.
    [[nodiscard]] bool has_suspects() const noexcept { return !suspects_.empty(); }
    [[nodiscard]] bool has_survivors() const noexcept { return !survivors_.empty(); }

    /// Called when the records of a message have been read. `has_root` is false if it is skipped.
    KEEL_API void note_new_objects(bool has_root);

    /// Called for each earlier object that a message writes to.
    KEEL_API void suspect(object_id id);

    /// Called when the loader has released this object.
    KEEL_API void retire(object_id id);

    /// Called after each message. The work is spread over the messages, as the writer's sweep is.
    KEEL_API void sweep();

    /// Releases all of the loader's objects, and frees the cycles among them.
    KEEL_API void end_stream();

private:
    /// A suspect that the loader no longer holds.
    struct survivor {
        weak_ptr target;
        /// How many handles of copies led to it when it was last looked into. While it has more
        /// owners, the program holds it, and may be using it on another thread.
        std::size_t inner_owners = ~std::size_t{0};
    };

    /// Whether the object may own others.
    [[nodiscard]] inline bool can_own(const decoder::entry& entry) const noexcept;

    /// Suspects those of the new objects with more than `usual_owners` that are in cycles.
    KEEL_NOINLINE inline void find_new_cycles(std::size_t usual_owners);

    /// Empties the survivors that only cycles hold, and returns how much work that was.
    inline std::size_t collect();

    const loader::parts& with_;
    /// By number. Most are empty.
    vector<weak_ptr> suspects_;
    vector<survivor> survivors_;
    /// The work of the last `collect` that later messages have not yet paid for.
    std::size_t debt_ = 0;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/stream/cycle_collector.ipp>
#endif
