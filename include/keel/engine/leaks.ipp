#pragma once

#include <keel/engine/leaks.hpp>

#include <keel/core/runtime.hpp>
#include <keel/core/vector.hpp>
#include <keel/engine/cycle_finder.hpp>
#include <keel/object/make.hpp>
#include <keel/object/weak.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI {

/// A weak handle to each object that was made. The runtime's lock guards it.
class leak_tracker::state : public detail::tracker_service {
public:
    state() noexcept {
        home = &detail::this_module;
        observe = &note;
    }

    /// The objects that are alive, the oldest first.
    [[nodiscard]] detail::vector<detail::object_ptr> survivors() const {
        detail::vector<detail::object_ptr> alive;
        const detail::runtime::access lock;
        alive.reserve(made_.size());
        for (const detail::weak_ptr& each : made_) {
            if (any_object* const object = each.get()->lock()) {
                alive.push_back(detail::object_ptr::adopt(object));
            }
        }
        return alive;
    }

private:
    /// Handles of destroyed objects are removed each time that the list has doubled.
    static void note(detail::tracker_service& tracker, any_object& made) noexcept {
        auto& self = static_cast<state&>(tracker);
        if (self.made_.size() > 2 * self.size_after_sweep_) {
            detail::erase_if(self.made_,
                             [](const detail::weak_ptr& block) { return block.get()->expired(); });
            self.size_after_sweep_ = self.made_.size();
        }
        self.made_.push_back(detail::observe(&made));
    }

    detail::vector<detail::weak_ptr> made_;
    std::size_t size_after_sweep_ = 0;
};

leak_tracker::leak_tracker() : state_(new state) {
    detail::runtime::access{}.add(detail::service_kind::leak_tracker, *state_);
}

leak_tracker::~leak_tracker() {
    detail::runtime::unlist(detail::service_kind::leak_tracker, *state_);
}

leak_report leak_tracker::report(const catalog& types) const {
    const detail::vector<detail::object_ptr> alive = state_->survivors();
    detail::cycle_finder finder{types, alive};
    leak_report found{{}, finder.find()};
    for (const detail::object_ptr& each : alive) {
        found.objects.push_back(finder.describe(*each.get()));
    }
    return found;
}

} // namespace keel::inline KEEL_ABI
