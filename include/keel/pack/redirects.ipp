#pragma once

#include <keel/pack/redirects.hpp>

#include <keel/core/error.hpp>
#include <keel/pack/key.hpp>

#include <cstddef>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

result<vector<redirect>> parse_redirects(std::string_view text) {
    constexpr std::size_t none = std::string_view::npos;
    constexpr std::string_view arrow = " -> "; // no key has a >
    vector<redirect> all;
    text.remove_prefix(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
    for (std::size_t number = 1; !text.empty(); ++number) {
        std::string_view line = text.substr(0, text.find('\n'));
        text.remove_prefix(line.size() < text.size() ? line.size() + 1 : line.size());
        line = line.substr(0, line.find_last_not_of(" \t\r") + 1);
        const std::size_t middle = line.find(arrow);
        if (line.empty() || (line.starts_with('#') && middle == none)) {
            continue;
        }
        result<std::string> from =
            middle != none ? normal_key(line.substr(0, middle))
                           : make_error(errc::bad_text, {"it is not `old key -> new key`"});
        result<std::string> to = from ? normal_key(line.substr(middle + arrow.size())) : from;
        if (!to) {
            return make_error(errc::bad_text,
                              {"line ", number, " of ", redirects_key, ": ", to.error().reason()});
        }
        all.push_back({std::move(*from), std::move(*to)});
    }
    return all;
}

} // namespace keel::inline KEEL_ABI::detail
