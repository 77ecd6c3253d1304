#pragma once

#include <keel/archive/loader.hpp>
#include <keel/keel.hpp>
#include <keel/patch/image_writer.hpp>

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
        std::vector<keel::ref<keel::any_object>> roots{root};
        for (const detail::object_ptr& each : held_) {
            roots.emplace_back(each.get());
        }
        const auto image = detail::take_image(types_, detail::root_source::of(roots), {});
        if (image) {
            held_.clear();
            for (const detail::id_record* const each : image->get()->ids) {
                held_.push_back(detail::lock_owner(*each));
            }
        }
        return held_;
    }

private:
    const keel::catalog& types_;
    std::vector<detail::object_ptr> held_;
};

} // namespace fuzz
