#pragma once

#include "file_set.hpp"

#include <keel/asset/cache.hpp>
#include <keel/format/frame.hpp>
#include <keel/instance/expander.hpp>
#include <keel/instance/graph_reader.hpp>
#include <keel/instance/library.hpp>
#include <keel/instance/stub_records.hpp>
#include <keel/json.hpp>

#include <functional>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace tool {

/// What a load of a file would give, with its instances in full.
struct expanded_file {
    std::set<std::string, std::less<>> ids;
    /// The overrides that have no place in their prefabs.
    std::vector<std::string> orphans;
};

/// Expands the instances of files as a load does, but without the program's classes.
class file_expander {
public:
    /// It refers to `files`.
    explicit file_expander(const file_set& files)
        : options_{.unknown = keel::unknown::keep, .limits = files.limits()},
          prefabs_(no_classes_, {.loading = options_, .text = keel::json_form}) {
        prefabs_.mount(
            std::shared_ptr<const keel::mounts>{std::shared_ptr<void>{}, &files.sources});
        options_.context.add(prefabs_); // it knows the redirects
    }

    keel::result<keel::detail::base_ptr> prefab(std::string_view key) {
        return keel_prefabs(prefabs_).get(key, {});
    }

    keel::result<expanded_file> expand(const keel::document& contents) {
        return contents.to_bytes({.limits = options_.limits})
            .and_then([&](const keel::byte_buffer& bytes) {
                return keel::detail::open_frame(bytes).and_then(
                    [&](const keel::detail::frame& message) { return expand(message); });
            });
    }

private:
    keel::result<expanded_file> expand(const keel::detail::frame& message) {
        namespace detail = keel::detail;
        detail::stub_graph graph;
        detail::vector<keel::load_report::entry> findings;
        const auto find_base = [this](std::string_view key) { return prefab(key); };
        const keel::result<void> expanded =
            detail::read_message(graph, message, options_.limits)
                .and_then([&](const detail::typed_value& root) {
                    graph.root = root;
                    return detail::read_stubs(graph, 1, find_base);
                })
                .and_then([&] { return detail::expand(graph, no_classes_, options_, findings); });
        if (!expanded) {
            return expanded.error();
        }
        expanded_file made;
        const detail::vector<bool> is_reached = graph.find_reached();
        for (detail::object_id number = 1; number <= graph.size(); ++number) {
            if (is_reached[number]) {
                made.ids.insert(graph[number].full_id());
            }
        }
        made.ids.erase("");
        for (const keel::load_report::entry& each : findings) {
            made.orphans.push_back(each.name);
        }
        return made;
    }

    keel::catalog no_classes_;
    keel::load_options options_;
    keel::asset_cache prefabs_;
};

} // namespace tool
