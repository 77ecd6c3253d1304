#pragma once

#include <keel/patch/history_ownership.hpp>

#include <keel/patch/change.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

result<void> ownership_change::find_leaving(const vector<record_change>& changes) {
    mention_finder finder;
    vector<const void*> let_go;
    for (const record_change& each : changes) {
        fresh_[each.key] = 1;
        for (const mention_finder::mention& mention : finder.mentions_of(each.sides[new_side])) {
            if (mention.owns) {
                std::uint32_t& first = first_fresh_links_[mention.key];
                fresh_links_.push_back({each.key, first});
                first = static_cast<std::uint32_t>(fresh_links_.size());
            }
        }
        baseline_.for_each_owned(each.key, [&](const void* owned) {
            const std::uint32_t first = first_fresh_links_.find(owned);
            if (first == 0 || fresh_links_[first - 1].owner != each.key) {
                let_go.push_back(owned);
            }
        });
    }
    for (const void* const key : let_go) {
        decide(key);
    }
    for (std::size_t done = 0; done < leaving_.size();) {
        baseline_.for_each_owned(leaving_[done++], [this](const void* owned) { decide(owned); });
    }
    return finder.walker.status;
}

const void* ownership_change::next_owner(search_step& step) const noexcept {
    if (step.fresh != 0) {
        const fresh_link& link = fresh_links_[step.fresh - 1];
        step.fresh = link.next;
        return link.owner;
    }
    while (step.committed != 0) {
        const history_baseline::link& link = baseline_.links()[step.committed];
        step.committed = link.next_incoming;
        if (const void* const owner = baseline_.entries()[link.source].key; !is_fresh(owner)) {
            return owner;
        }
    }
    return nullptr;
}

void ownership_change::decide(const void* key) {
    vector<search_step> path;
    vector<const void*> met;
    const auto reaches_root = [&](const void* next) {
        std::uint32_t& known = fates_[next];
        if (next == baseline_.root_key() || known == stays) {
            return true;
        }
        if (known == undecided) {
            known = searched;
            met.push_back(next);
            path.push_back(
                {next, first_fresh_links_.find(next), baseline_.find(next).first_owning});
        }
        return false;
    };
    bool is_owned = reaches_root(key);
    while (!is_owned && !path.empty()) {
        if (const void* const owner = next_owner(path.back())) {
            is_owned = reaches_root(owner);
        } else {
            path.pop_back();
        }
    }
    // After a success, an object off the path may still be owned through one that is on it.
    for (const void* const each : met) {
        fates_[each] = is_owned ? undecided : leaves;
        if (!is_owned && baseline_.has(each)) {
            leaving_.push_back(each);
        }
    }
    for (const search_step& each : path) {
        fates_[each.key] = stays;
    }
}

} // namespace keel::inline KEEL_ABI::detail
