#pragma once

#include <keel/instance/rounding.hpp>

#include <keel/catalog/lookup.hpp>
#include <keel/core/tables.hpp>
#include <keel/instance/place_finder.hpp>
#include <keel/instance/scalars.hpp>
#include <keel/match/pairing.hpp>
#include <keel/patch/byte_text.hpp>

namespace keel::inline KEEL_ABI::detail {

bool has_properties(const catalog& types, const prefab_base& base) {
    address_map seen;
    vector<const shape*> waiting;
    for (const graph_node& each : base.graph.nodes) {
        if (const class_info* const info =
                seen[each.type]++ == 0 ? types.find_saved(each.class_name()) : nullptr) {
            const vector<const shape*> lineage = lineage_shapes(*info);
            waiting.append(lineage.begin(), lineage.end());
        }
    }
    while (!waiting.empty()) {
        const shape& next = *waiting.back();
        waiting.pop_back();
        if (seen[&next]++ != 0) {
            continue;
        }
        for (const shape_source each : next.parts) {
            waiting.push_back(&each());
        }
        for (const field_shape& each : next.fields) {
            if (each.is_property()) {
                return true;
            }
            waiting.push_back(&each.type());
        }
    }
    return false;
}

vector<prefab_base::rounded_record> find_rounded(const prefab_base& base,
                                                 const prefab_base& again) {
    vector<prefab_base::rounded_record> found;
    for (object_id number = 1; number <= base.graph.size(); ++number) {
        const std::string_view own = base.graph[number].record.bytes;
        const object_id other = again.find(base.local_id(number));
        const std::string_view bytes = other != 0 ? again.graph[other].record.bytes : own;
        if (bytes.size() == own.size() && bytes != own) {
            found.push_back({number, bytes});
        }
    }
    return found;
}

inline double real_in(type_code code, std::string_view bytes) noexcept {
    return code == type_code::f32 ? static_cast<double>(load_number<float>(bytes_of(bytes)))
                                  : load_number<double>(bytes_of(bytes));
}

inline double distance_between(double left, double right) noexcept {
    return left < right ? right - left : left - right;
}

typed_value unrounded(const prefab_base& base, const override_value& given) {
    // A setter that moves a value by more than this part of it does not just round.
    constexpr double largest_step = 1e-5;
    // Nested prefabs, clones and undo each call the setter once more.
    constexpr double most_steps = 16;
    if (base.rounded.empty() || given.name->what != override_name::action::set ||
        given.saved.type->code != type_code::f64) {
        return {};
    }
    const object_id member = base.find(given.name->member);
    const auto index = base.rounded_by_number.find(member);
    if (index == base.rounded_by_number.end()) {
        return {};
    }
    const graph_node& node = base.graph[member];
    const found_place found = find_place(*node.type, node.record.bytes, given.name->steps);
    if (found.type == nullptr || override_code(found.type->code) != type_code::f64) {
        return {};
    }
    const std::string_view again =
        base.rounded[static_cast<std::size_t>(index->second)].bytes.substr(
            static_cast<std::size_t>(found.bytes.data() - node.record.bytes.data()));
    const double own = real_in(found.type->code, found.bytes);
    const double step = distance_between(own, real_in(found.type->code, again));
    const double moved = distance_between(own, real_in(type_code::f64, given.saved.value.bytes));
    return step != 0 && step <= largest_step * (1 + distance_between(own, 0)) &&
                   moved <= most_steps * step
               ? typed_value{found.type, node.record.part(found.bytes)}
               : typed_value{};
}

void mark_rounding(stub_graph& graph, instance_stub& stub) {
    for (std::size_t index = 0; !stub.base->rounded.empty() && index < stub.overrides.size();
         ++index) {
        override_value& each = stub.overrides[index];
        const typed_value own = unrounded(*stub.base, each);
        if (own.type != nullptr && find_name(stub.notes.pins, each.name->text()) != nullptr) {
            each.saved = as_override(graph, own);
            each.outcome = override_value::fate::pinned;
        } else if (own.type != nullptr) {
            each.is_from_hook = true;
        }
    }
}

} // namespace keel::inline KEEL_ABI::detail
