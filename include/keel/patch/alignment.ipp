#pragma once

#include <keel/patch/alignment.hpp>

#include <keel/codec/lookup.hpp>
#include <keel/core/tables.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Pairs the nth old element that has a hash with the nth new one that has it.
inline vector<std::size_t> pair_by_occurrence(slice<const std::uint64_t> olds,
                                              slice<const std::uint64_t> news) {
    // For each hash, the first new element that is still free, plus one; and for each, the next.
    number_table first;
    first.reserve(news.size());
    vector<std::uint64_t> next(news.size());
    for (std::size_t index = news.size(); index != 0; --index) {
        std::uint64_t& head = first[news[index - 1]];
        next[index - 1] = head;
        head = index;
    }
    vector<std::size_t> partners(olds.size(), no_partner);
    for (std::size_t index = 0; index < olds.size(); ++index) {
        if (const auto found = first.find(olds[index]);
            found != first.end() && found->second != 0) {
            partners[index] = static_cast<std::size_t>(found->second - 1);
            found->second = next[partners[index]];
        }
    }
    return partners;
}

vector<std::size_t> align(slice<const std::uint64_t> olds, slice<const std::uint64_t> news) {
    if (olds.empty() || news.empty()) {
        return vector<std::size_t>(olds.size(), no_partner);
    }
    const vector<std::size_t> partners = pair_by_occurrence(olds, news);
    // Keep the longest ascending run of those pairs. `ends[n]` is the old index that ends the best
    // run of n + 1 pairs so far, and `before` leads from each pair to the one before it in its run.
    vector<std::size_t> ends;
    vector<std::size_t> before(olds.size(), no_partner);
    for (std::size_t index = 0; index < olds.size(); ++index) {
        if (partners[index] == no_partner) {
            continue;
        }
        // Most pairs are in order, and so continue the longest run.
        const auto partner_of = [&](std::size_t end) { return partners[end]; };
        const std::size_t* const found = ends.empty() || partner_of(ends.back()) < partners[index]
                                             ? ends.end()
                                             : first_from(ends, partners[index], partner_of);
        const auto length = static_cast<std::size_t>(found - ends.begin());
        before[index] = length == 0 ? no_partner : ends[length - 1];
        ends.resize(length == ends.size() ? length + 1 : ends.size());
        ends[length] = index;
    }
    vector<std::size_t> kept(olds.size(), no_partner);
    for (std::size_t index = ends.empty() ? no_partner : ends.back(); index != no_partner;
         index = before[index]) {
        kept[index] = partners[index];
    }
    return kept;
}

void pair_the_rest(vector<std::size_t>& partners, std::size_t count) noexcept {
    std::size_t next_new = 0;
    for (std::size_t first = 0; first < partners.size();) {
        std::size_t end = first;
        while (end < partners.size() && partners[end] == no_partner) {
            ++end;
        }
        const std::size_t new_end = end < partners.size() ? partners[end] : count;
        for (; first < end && next_new < new_end; ++first) {
            partners[first] = next_new++;
        }
        first = end + 1;
        next_new = new_end + 1;
    }
}

} // namespace keel::inline KEEL_ABI::detail
