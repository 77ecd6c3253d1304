#pragma once

#include <keel/pack/redirect_table.hpp>

#include <keel/codec/lookup.hpp>
#include <keel/core/error.hpp>
#include <keel/core/sort.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// A limit of no bytes keeps a source that knows its files' sizes from reading this one.
inline bool has_file(const asset_source& source, std::string_view key) {
    if (!source.may_have(key)) {
        return false;
    }
    const result<byte_buffer> bytes = source.read_with(key, {.size_limit = 0});
    return bytes || bytes.error().code() != errc::file_not_found;
}

/// Empty if the source has no list of redirects.
inline result<vector<redirect>> redirects_of(const asset_source& source) {
    constexpr std::uint64_t largest = std::uint64_t{256} << 20U;
    if (!source.has_redirects()) {
        return vector<redirect>{};
    }
    const result<byte_buffer> bytes = source.read_with(redirects_key, {.size_limit = largest});
    if (!bytes) {
        return bytes.error().code() == errc::file_not_found
                   ? result<vector<redirect>>{vector<redirect>{}}
                   : bytes.error();
    }
    return parse_redirects({reinterpret_cast<const char*>(bytes->data()), bytes->size()});
}

void redirect_table::read(const vector<const asset_source*>& sources) {
    vector<redirect> steps;
    for (std::size_t index = 0; index < sources.size(); ++index) {
        result<vector<redirect>> listed = redirects_of(*sources[index]);
        if (!listed) {
            status = listed.error();
            continue;
        }
        for (redirect& each : *listed) {
            bool is_hidden = false;
            for (std::size_t above = 0; above <= index && !is_hidden; ++above) {
                is_hidden = has_file(*sources[above], each.from);
            }
            if (!is_hidden) {
                steps.push_back(std::move(each));
            }
        }
    }
    name_table first_step;
    for (std::size_t index = 0; index < steps.size(); ++index) {
        first_step.insert({steps[index].from, index});
    }
    // Each chain is followed once. One that is a ring leads nowhere, and is left out.
    vector<bool> is_met(steps.size());
    for (std::size_t start = 0; start < steps.size(); ++start) {
        vector<std::size_t> chain;
        std::string_view end = steps[start].from;
        const name_table::entry* next = first_step.find(end);
        for (; next != nullptr && !is_met[next->second]; next = first_step.find(end)) {
            is_met[chain.push_back(next->second)] = true;
            end = steps[next->second].to;
        }
        const std::string last{next != nullptr ? steps[next->second].to : end};
        for (const std::size_t index : chain) {
            steps[index].to = last;
            if (!first_step.contains(last)) {
                all_.push_back(steps[index]);
            }
        }
    }
    detail::sort(all_,
                 [](const redirect& left, const redirect& right) { return left.to < right.to; });
    for (std::size_t index = 0; index < all_.size(); ++index) {
        numbers_.insert({all_[index].from, index});
    }
}

vector<std::string> redirect_table::keys_like(std::string_view key) const {
    const std::string_view present = resolve(key);
    vector<std::string> keys;
    keys.emplace_back(present);
    for (const redirect* each = first_from(
             all_, present, [](const redirect& any) { return std::string_view{any.to}; });
         each != all_.end() && each->to == present; ++each) {
        keys.push_back(each->from);
    }
    return keys;
}

} // namespace keel::inline KEEL_ABI::detail
