#pragma once

#include "expansion.hpp"
#include "file_set.hpp"
#include "labels.hpp"
#include "link_map.hpp"
#include "progress_bar.hpp"
#include "references.hpp"

#include <keel/core/text.hpp>
#include <keel/format/attachments.hpp>

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace tool {

/// Finds broken links, missing prefabs, rings of prefabs and orphaned overrides, without the
/// program's classes. It reads each file that others lead to only once.
class reference_checker {
public:
    /// It refers to `files`.
    explicit reference_checker(const file_set& files) : files_(files), expander_(files) {}

    /// A line for each problem of a file. `key` is its key, or empty if it has none.
    std::vector<std::string> check(const keel::document& contents, const std::string& key) {
        std::vector<std::string> problems;
        std::set<std::string> prefabs;
        const link_map map{contents};
        for (const reference& each : map.references) {
            if (each.kind == reference_kind::prefab) {
                prefabs.insert(files_.sources.resolve(each.key()));
            } else if (each.names_object()) {
                if (const std::string fault = fault_of_link(each); !fault.empty()) {
                    problems.push_back(keel::detail::concatenate({"broken ", to_string(each.kind),
                                                                  ": ", place_of(each), " -> ",
                                                                  each.target(), ": ", fault}));
                }
            }
        }
        const std::size_t link_problems = problems.size();
        for (const std::string& prefab : prefabs) {
            if (!files_.has(prefab)) {
                problems.push_back("missing prefab: " + prefab);
            }
        }
        if (const std::string ring = key.empty() ? "" : ring_through(key); !ring.empty()) {
            problems.push_back("ring of prefabs: " + ring);
        }
        if (!prefabs.empty() && problems.size() == link_problems) {
            const keel::result<expanded_file> whole = expander_.expand(contents);
            if (!whole) {
                problems.push_back("its instances do not load: " + message_for_user(whole.error()));
            }
            for (const std::string& each : whole ? whole->orphans : std::vector<std::string>{}) {
                problems.push_back("orphaned override: " + each);
            }
        }
        return problems;
    }

    /// The same for each of the set's own files. One that is damaged is a problem too.
    std::vector<keel::error> check_all() {
        progress_bar bar{"checking"};
        std::vector<keel::error> found;
        for (std::size_t number = 0; number < files_.keys.size(); ++number) {
            bar.show(number, files_.keys.size());
            const std::string& key = files_.keys[number];
            const keel::result<std::optional<keel::document>> contents = files_.load(key);
            if (!contents) {
                found.push_back(files_.about(key, contents.error()));
            } else if (*contents) {
                for (std::string& each : check(**contents, key)) {
                    found.push_back(files_.about(key, {keel::errc::bad_value, std::move(each)}));
                }
            }
        }
        return found;
    }

private:
    static std::string place_of(const reference& each) {
        if (each.owner == nullptr) {
            return each.path.empty() ? "root" : "root." + each.path;
        }
        const std::string_view id = keel::persistent_id(*each.owner);
        return keel::detail::concatenate({kind_of(*each.owner), id.empty() ? "" : " \"", id,
                                          id.empty() ? "." : "\".", each.path});
    }

    [[nodiscard]] keel::result<keel::document> open(const std::string& key) const {
        return files_.sources.read_with(key, {.size_limit = files_.limits().size})
            .and_then([&](const keel::byte_buffer& bytes) {
                return form_of(as_text(bytes).substr(0, file_start::most)).and_then([&](form kind) {
                    return document_of(kind, bytes, files_.limits());
                });
            });
    }

    /// Why the link leads nowhere. It is empty if it leads to an object.
    std::string fault_of_link(const reference& link) {
        if (link.id().empty()) {
            return "it has no id";
        }
        const std::string key = files_.sources.resolve(link.key());
        auto found = targets_.find(key);
        if (found == targets_.end()) {
            const auto expand = [&](const keel::document& contents) {
                return expander_.expand(contents);
            };
            found = targets_.emplace(key, open(key).and_then(expand)).first;
        }
        const keel::result<expanded_file>& target = found->second;
        if (!target) {
            return files_.has(key) ? "that file does not load: " + message_for_user(target.error())
                                   : "there is no such file";
        }
        if (target->ids.empty()) {
            return "that file has no ids";
        }
        return target->ids.contains(link.id()) ? "" : "that file has no such object";
    }

    /// The present keys of the prefabs that a file has instances of. None if it does not load.
    const std::set<std::string>& prefabs_of(const std::string& key) {
        const auto [found, is_new] = prefabs_.try_emplace(key);
        if (const keel::result<keel::document> contents =
                is_new ? open(key) : keel::error{keel::errc::cancelled, ""}) {
            for (const auto& each : keel::detail::document_access::graph_of(*contents).objects) {
                if (const std::string_view prefab = prefab_of(*each.get()); !prefab.empty()) {
                    found->second.insert(files_.sources.resolve(prefab));
                }
            }
        }
        return found->second;
    }

    /// The shortest way from a file through its prefabs back to it, as in `a -> b -> a`, or
    /// nothing.
    std::string ring_through(const std::string& key) {
        std::map<std::string, std::string> reached_from;
        std::vector<std::string> queue{key};
        for (std::size_t next = 0; next < queue.size() && !reached_from.contains(key); ++next) {
            for (const std::string& prefab : prefabs_of(queue[next])) {
                if (reached_from.emplace(prefab, queue[next]).second) {
                    queue.push_back(prefab);
                }
            }
        }
        if (!reached_from.contains(key)) {
            return {};
        }
        std::string ring = key;
        for (std::string step = reached_from[key]; step != key; step = reached_from[step]) {
            ring.insert(0, step + " -> ");
        }
        return key + " -> " + ring;
    }

    const file_set& files_;
    file_expander expander_;
    std::map<std::string, keel::result<expanded_file>> targets_;
    std::map<std::string, std::set<std::string>> prefabs_;
};

} // namespace tool
