#pragma once

#include <keel/asset/inputs.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

void asset_inputs::add(const asset_entry& entry, std::uint64_t input, std::uint64_t serial) {
    add_edge({entry.hash, input, serial, entry.key});
}

void asset_inputs::forget_before(const asset_version& version) noexcept {
    for (const edge* each = first_edge(by_asset_, version.asset); each != nullptr;
         each = edge_at(each->next_of_asset)) {
        if (each->serial < version.serial) {
            edges_[static_cast<std::size_t>(each - edges_.data())].serial = 0;
        }
    }
}

void asset_inputs::prune(const entry_table& entries) {
    if (edges_.size() <= (2 * size_after_pruning_) + entries.size()) {
        return;
    }
    vector<std::uint64_t> to_visit;
    entries.for_each([&](const asset_entry& entry) { to_visit.push_back(entry.hash); });
    number_table visited;
    asset_inputs kept;
    while (!to_visit.empty()) {
        const std::uint64_t asset = to_visit.back();
        to_visit.pop_back();
        const bool is_new = visited.insert({asset, 0}).second;
        for (const edge* each = is_new ? first_edge(by_asset_, asset) : nullptr; each != nullptr;
             each = edge_at(each->next_of_asset)) {
            if (each->serial != 0) {
                kept.add_edge(*each);
                to_visit.push_back(each->input);
            }
        }
    }
    kept.size_after_pruning_ = kept.edges_.size();
    *this = std::move(kept);
}

vector<asset_inputs::affected> asset_inputs::affected_by(const vector<std::string>& keys,
                                                         vector<affected> own) const {
    // A depth-first search, which finishes each asset after all that were made from it.
    vector<affected> stack = std::move(own);
    const auto push_made_from = [&](std::uint64_t input) {
        for (const edge* each = first_edge(by_input_, input); each != nullptr;
             each = edge_at(each->next_of_input)) {
            if (each->serial != 0) {
                stack.push_back({each->asset, each->key});
            }
        }
    };
    for (const std::string& key : keys) {
        push_made_from(hash_of_file(key));
    }
    vector<affected> finished;
    vector<std::size_t> entered; // the indices in `stack` of the assets being searched
    number_table visited;
    number_table made_from_asset;
    while (!stack.empty()) {
        const std::size_t top = stack.size() - 1;
        if (!entered.empty() && entered.back() == top) {
            finished.push_back(std::move(stack.back()));
            stack.pop_back();
            entered.pop_back();
        } else if (visited.insert({stack.back().asset, 0}).second) {
            entered.push_back(top);
            push_made_from(stack.back().asset);
            for (std::size_t index = top + 1; index < stack.size(); ++index) {
                made_from_asset.insert({stack[index].asset, 0});
            }
        } else {
            stack.pop_back();
        }
    }
    vector<affected> order;
    for (; !finished.empty(); finished.pop_back()) {
        affected& added = order.push_back(std::move(finished.back()));
        added.must_wait = made_from_asset.contains(added.asset);
    }
    return order;
}

void asset_inputs::add_edge(edge added) {
    const std::string_view input_bytes{reinterpret_cast<const char*>(&added.input),
                                       sizeof(added.input)};
    std::uint64_t& number = by_pair_.insert({hash_name(input_bytes, added.asset), 0}).first->second;
    if (number != 0) {
        std::uint64_t& serial = edges_[static_cast<std::size_t>(number - 1)].serial;
        serial = added.serial > serial ? added.serial : serial;
        return;
    }
    // All that can throw comes before any list is changed.
    std::uint64_t& first_of_asset = by_asset_.insert({added.asset, 0}).first->second;
    std::uint64_t& first_of_input = by_input_.insert({added.input, 0}).first->second;
    added.next_of_asset = first_of_asset;
    added.next_of_input = first_of_input;
    edges_.push_back(std::move(added));
    number = first_of_asset = first_of_input = edges_.size();
}

const asset_inputs::edge* asset_inputs::edge_at(std::uint64_t number) const noexcept {
    return number == 0 ? nullptr : &edges_[static_cast<std::size_t>(number - 1)];
}

const asset_inputs::edge* asset_inputs::first_edge(const number_table& table,
                                                   std::uint64_t hash) const noexcept {
    const auto found = table.find(hash);
    return found == table.end() ? nullptr : edge_at(found->second);
}

} // namespace keel::inline KEEL_ABI::detail
