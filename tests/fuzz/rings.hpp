#pragma once

#include <keel/archive/loader.hpp>
#include <keel/archive/owned_objects.hpp>
#include <keel/keel.hpp>

#include <algorithm>
#include <cstddef>
#include <vector>

namespace fuzz {

namespace detail = keel::detail;

/// Holds what loads have made, and at its end breaks their rings, as a program would its own.
class rings {
public:
    explicit rings(const keel::catalog& types) : types_(types) {}

    ~rings() {
        for (const detail::object_ptr& each : held_) {
            keel::discard_kept(*each.get());
            const keel::class_info* const info = types_.find(keel::type_of(*each.get()));
            if (info != nullptr && keel_codec(*info).unlink != nullptr) {
                keel_codec(*info).unlink(*each.get());
            }
        }
    }

    void hold(const detail::loader& from) {
        for (const detail::decoder::entry& each : from.objects()) {
            if (each.target.get() != nullptr) {
                held_.push_back(each.target);
            }
        }
    }

    /// Holds `root`, and all that it or any held object owns by now. Each comes once.
    const std::vector<detail::object_ptr>& hold(const keel::ref<keel::any_object>& root) {
        const auto add = [this](const detail::object_ptr& found) {
            if (found.get() != nullptr &&
                std::ranges::find(held_, found.get(), &detail::object_ptr::get) == held_.end()) {
                held_.push_back(found);
            }
        };
        add(detail::object_ptr{root.get()});
        detail::owned_finder owned{types_};
        for (std::size_t done = 0; done < held_.size();) {
            for (const detail::owning_edge& each : owned.find(*held_[done++].get())) {
                add(each.target);
            }
        }
        return held_;
    }

private:
    const keel::catalog& types_;
    std::vector<detail::object_ptr> held_;
};

} // namespace fuzz
