#pragma once

#include <keel/stream/owner_graph.hpp>

#include <keel/core/exchange.hpp>
#include <keel/format/kept.hpp>

#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

owner_graph::owner_graph(const catalog& types, nesting limit, const address_map* within) noexcept
    : encoder(limit), types_(types), within_(within) {
    pass_handles();
    set_origin(origin::member);
}

std::size_t owner_graph::add(any_object& target) {
    std::uint32_t& number = numbers_[&target];
    if (number == 0) {
        nodes_.push_back({object_ptr{&target}});
        number = static_cast<std::uint32_t>(nodes_.size());
    }
    return number - 1;
}

void owner_graph::complete() {
    for (std::size_t index = 0; index < nodes_.size(); ++index) {
        const any_object* const source = nodes_[index].target.get();
        if (source == nullptr) {
            continue;
        }
        open_.clear();
        open_.push_back(index);
        buffer().shorten(0);
        const class_info* const info = types_.find(type_of(*source));
        if (const kept_data* const kept = kept_of(*source);
            kept != nullptr && kept->layout.get() != nullptr) {
            write_kept_fields(*this, *source, *kept);
        } else if (info != nullptr && keel_codec(*info).unlink != nullptr) {
            write_members(*info, *source);
        }
    }
    find_cycles();
    find_needed();
}

/// It calls none of the object's getters, which may rely on an owner that is gone by now.
void owner_graph::write_members(const class_info& info, const any_object& source) {
    for (const class_layer* const layer : keel_layers(info)) {
        for (const field_shape& field : layer->form().fields) {
            if (!field.is_property()) {
                field.write(*this, &source);
            }
        }
    }
}

void owner_graph::put_ref(any_object* target) {
    if (target != nullptr && origin_ == origin::member &&
        (within_ == nullptr || within_->find(target) != 0)) {
        add_edge(add(*target));
    }
}

bool owner_graph::begin_array(const known_array& known, bool has_handles) {
    if (!has_handles || origin_ != origin::member || known.pointee != nullptr) {
        return false;
    }
    std::uint32_t& number = numbers_[known.array.get()];
    const bool is_new = number == 0;
    if (is_new) {
        nodes_.push_back({{}, known.array});
        number = static_cast<std::uint32_t>(nodes_.size());
    }
    add_edge(number - 1);
    if (is_new) {
        open_.push_back(number - 1);
    }
    return is_new;
}

void owner_graph::add_edge(std::size_t to) {
    nodes_[open_.back()].owned.push_back(to);
    ++nodes_[to].inner_owners;
}

/// Takes away the nodes without an owner, until there are none. Cycles hold the rest.
void owner_graph::find_cycles() {
    vector<std::size_t> owners_left;
    vector<std::size_t> unowned;
    for (std::size_t index = 0; index < nodes_.size(); ++index) {
        if (owners_left.push_back(nodes_[index].inner_owners) == 0) {
            unowned.push_back(index);
        }
    }
    for (std::size_t next = 0; next < unowned.size(); ++next) {
        node& taken = nodes_[unowned[next]];
        taken.is_held_by_cycle = false;
        for (const std::size_t each : taken.owned) {
            if (--owners_left[each] == 0) {
                unowned.push_back(each);
            }
        }
    }
}

void owner_graph::find_needed() {
    vector<node*> needed;
    const auto mark = [&needed](node& found) {
        if (!detail::exchange(found.is_needed, true)) {
            needed.push_back(&found);
        }
    };
    for (node& each : nodes_) {
        const std::size_t owners = each.target.get() != nullptr
                                       ? keel_state(*each.target.get()).count.owners()
                                       : each.array.get()->owners.owners();
        if (owners != each.inner_owners + 1) {
            mark(each);
        }
    }
    while (!needed.empty()) {
        const node& owner = *needed.back();
        needed.pop_back();
        for (const std::size_t each : owner.owned) {
            mark(nodes_[each]);
        }
    }
}

} // namespace keel::inline KEEL_ABI::detail
