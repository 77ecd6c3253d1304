#pragma once

#include <keel/flow/ownership_cycles.hpp>

#include <keel/archive/owned_objects.hpp>
#include <keel/codec/decoder.hpp>
#include <keel/codec/encoder.hpp>
#include <keel/codec/round_trip.hpp>
#include <keel/codec/type_text.hpp>
#include <keel/core/error.hpp>
#include <keel/core/exchange.hpp>
#include <keel/value/conversion_services.hpp>
#include <keel/value/held.hpp>
#include <keel/value/inspector.hpp>
#include <keel/value/untyped.hpp>

#include <cstdint>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// Stands in for a value whose `ref`s would make a cycle. It has the value's saved bytes, and weak
/// handles to the objects in them. `opened` makes the value again.
class weakly_held final : public untyped_value {
public:
    /// It goes on owning the objects in `owned`. Those in `weakened` it holds only weakly.
    weakly_held(part item, vector<ref<any_object>> owned, const vector<ref<any_object>>& weakened)
        : type_(*item.type), owned_(std::move(owned)),
          weakened_(vector_from<weak<any_object>>(weakened)) {
        round_trip written;
        type_.actions->write(written.out, item.address);
        for (const any_object* const each : written.out.objects()) {
            objects_.push_back(const_cast<any_object*>(each));
        }
        arrays_.append(written.out.arrays().begin(), written.out.arrays().end());
        assets_.append(written.out.assets().begin(), written.out.assets().end());
        bytes_ = std::move(written.out.buffer());
    }

    [[nodiscard]] result<held> opened() const override {
        for (const weak<any_object>& each : weakened_) {
            if (each.expired()) {
                return make_error(errc::bad_value,
                                  {"the object in a ", type_text(type_),
                                   " was destroyed while it waited; it owned the graph, "
                                   "which therefore could not own it"});
            }
        }
        load_context none;
        decoder in{conversion_services::current_or(none), nesting{default_nesting_limit}};
        in.begin({{bytes_.data(), bytes_.size()}});
        // A class with no codec. With it, a weak handle to a destroyed object is read as null.
        in.classes.emplace_back();
        for (const weak<any_object>& each : objects_) {
            in.objects.push_back({object_ptr{each.lock().get()}});
        }
        for (const known_array& array : arrays_) {
            in.arrays.push_back({array});
        }
        in.assets = {assets_.data(), assets_.size()};
        in.is_transfer = true;
        held made;
        if (!made.read(type_, in, nullptr)) {
            return make_error(in.failure().code(), {in.failure().reason()});
        }
        return made;
    }

private:
    const shape& type_;
    vector<ref<any_object>> owned_;
    vector<weak<any_object>> weakened_;
    byte_buffer bytes_;
    // What the bytes refer to by number.
    vector<weak<any_object>> objects_;
    vector<known_array> arrays_;
    vector<written_asset> assets_;
};

/// The objects to which the value has a `ref`.
inline vector<ref<any_object>> objects_owned_by(part item) {
    const auto may_own = [](const shape& each) {
        return each.code == type_code::ref || each.is_open();
    };
    vector<ref<any_object>> found;
    if (item.type->actions->make == nullptr || !any_shape_in(*item.type, may_own)) {
        return found;
    }
    encoder out{nesting{default_nesting_limit}};
    out.set_origin(encoder::origin::root);
    item.type->actions->write(out, item.address);
    for (const any_object* const each : out.objects()) {
        found.push_back(const_cast<any_object*>(each));
    }
    return found;
}

result<value> original_value(const flow::saved_value& kept) {
    result<void> status;
    value restored = with_items_replaced(kept.get(), [&status](const value& item) {
        // An untyped value that did not come from a file is a `weakly_held`.
        const untyped_value* const untyped = untyped_in(keel_view(item));
        if (untyped == nullptr || untyped->loaded() != nullptr) {
            return value{};
        }
        result<held> opened = untyped->opened();
        if (!opened) {
            status = opened.error();
            return value{};
        }
        return value{std::move(*opened)};
    });
    if (!status) {
        return status.error();
    }
    return restored.has_value() ? restored : kept.get();
}

void cycle_breaker::weaken(flow::saved_value& kept, const any_object* holder,
                           const catalog& types) {
    value replaced = with_items_replaced(kept.get(), [&](const value& item) {
        vector<ref<any_object>> owned;
        vector<ref<any_object>> weakened;
        for (ref<any_object>& each : objects_owned_by(keel_view(item))) {
            // If only the value and this list own the object, weakening it would destroy it.
            const bool is_cycle = each.use_count() > 2 && owns_graph_or_holder(each, holder, types);
            (is_cycle ? weakened : owned).push_back(std::move(each));
        }
        if (weakened.empty()) {
            return value{};
        }
        return value{hold_untyped(new weakly_held{keel_view(item), std::move(owned), weakened})};
    });
    if (replaced.has_value()) {
        kept = std::move(replaced);
    }
}

// A breadth-first search along `ref`s.
bool cycle_breaker::owns_graph_or_holder(const ref<any_object>& start, const any_object* holder,
                                         const catalog& types) {
    vector<ref<any_object>> reached(1, start);
    vector<std::size_t> owners(1, 0); // For each of those, the index of the one that led to it.
    address_map is_reached;
    is_reached[start.get()] = 1;
    owned_finder finder{types};
    std::size_t refs_followed = 0;
    for (std::size_t next = 0; next < reached.size(); ++next) {
        const any_object* const target = reached[next].get();
        if (target == holder) {
            return true;
        }
        const verdict known = cached_verdict(*target);
        if (target == graph_ || known == verdict::owns_graph) {
            for (std::size_t index = next; refs_followed > large_search && index != 0;) {
                index = owners[index];
                cache_verdict(reached[index], verdict::owns_graph);
            }
            return true;
        }
        if (known == verdict::does_not_own_graph) {
            continue;
        }
        for (const owning_edge& edge : finder.find(*target)) {
            ++refs_followed;
            if (detail::exchange(is_reached[edge.target.get()], 1U) == 0) {
                reached.push_back(edge.target.get());
                owners.push_back(next);
            }
        }
    }
    for (std::size_t index = 0; refs_followed > large_search && index < reached.size(); ++index) {
        // An object with one owner besides this list is reached only through that owner.
        if (reached[index].use_count() > 2) {
            cache_verdict(reached[index], verdict::does_not_own_graph);
        }
    }
    return false;
}

cycle_breaker::verdict cycle_breaker::cached_verdict(const any_object& target) const noexcept {
    return static_cast<verdict>(verdicts_.find(weak_key(target)));
}

void cycle_breaker::cache_verdict(const ref<any_object>& target, verdict found) {
    if (cached_.size() > 2 * size_after_sweep_) {
        erase_if(cached_, [this](const weak<any_object>& each) {
            const bool is_destroyed = each.expired();
            if (is_destroyed) {
                verdicts_.erase(handles::pointer(each).get());
            }
            return is_destroyed;
        });
        size_after_sweep_ = cached_.size();
    }
    if (cached_verdict(*target) == verdict::unknown) {
        cached_.push_back(target);
    }
    verdicts_[weak_key(*target)] = static_cast<std::uint32_t>(found);
}

} // namespace keel::inline KEEL_ABI::detail
