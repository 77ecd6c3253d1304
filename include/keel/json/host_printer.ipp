#pragma once

#include <keel/json/host_printer.hpp>

#include <keel/json/layout.hpp>

namespace keel::inline KEEL_ABI::detail {

void print_host(json_layout& out, const host_names& host) {
    const auto as_it_is = [](std::string_view name) { return name; };
    json_layout::group whole{out, '{', json_layout::many_lines};
    whole.key("scripts");
    out.names(host.scripts, json_layout::many_lines, as_it_is);
    whole.key("own_checks");
    out.names(host.own_checks, json_layout::many_lines, as_it_is);
    whole.close();
}

} // namespace keel::inline KEEL_ABI::detail
