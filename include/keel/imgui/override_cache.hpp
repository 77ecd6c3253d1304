#pragma once

#include <keel/core/config.hpp>
#include <keel/inspect/cursor.hpp>
#include <keel/object/ref.hpp>
#include <keel/object/weak.hpp>
#include <keel/patch/history.hpp>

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

#if KEEL_INCLUDE_BODIES
#include <keel/imgui/override_cache.ipp>
#endif
