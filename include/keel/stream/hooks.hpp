#pragma once

#include <keel/codec/decoder.hpp>
#include <keel/core/config.hpp>

#include <cstddef>
#include <utility>
#include <vector>

namespace keel::inline KEEL_ABI::detail {

/// Runs each object's `on_loaded` after those of all that it owns, as far as cycles allow. It notes
/// who owns whom while the file is read, but only if some class has a hook.
class hook_runner {
public:
    /// Before the root value is read.
    void watch(decoder& in) {
        for (const decoder::saved_class& each : in.classes) {
            if (each.codec != nullptr && each.codec->has_hook) {
                in.owned_ids = &owned_;
                owners_.resize(in.objects.size() + 1);
            }
        }
    }

    /// After each record, and with id zero after the root value.
    void finish_owner(object_id id) noexcept {
        if (!owners_.empty()) {
            owners_[id] = {std::exchange(noted_, owned_.size()), owned_.size()};
        }
    }

    void run(const decoder& in) {
        std::vector<object_id> trail(owners_.empty() ? 0 : 1, 0);
        while (!trail.empty()) {
            const object_id id = trail.back();
            if (owner& current = owners_[id]; current.next != current.end) {
                const object_id child = owned_[current.next++];
                if (!std::exchange(owners_[child].is_met, true)) {
                    trail.push_back(child);
                }
                continue;
            }
            trail.pop_back();
            if (id != 0 && in.classes[in.objects[id - 1].class_index].codec->has_hook) {
                in.objects[id - 1].target.get()->on_loaded();
            }
        }
    }

private:
    /// Its part of `owned_`.
    struct owner {
        std::size_t next = 0;
        std::size_t end = 0;
        bool is_met = false;
    };

    std::vector<object_id> owned_;
    std::vector<owner> owners_;
    std::size_t noted_ = 0;
};

} // namespace keel::inline KEEL_ABI::detail
