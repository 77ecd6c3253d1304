#include "removal.hpp"

#include "overrides.hpp"

#include <keel/format/instances.hpp>
#include <keel/format/message_cursor.hpp>

#include <vector>

namespace tool::merging {
namespace {

/// Adds an object and all that it owns to a set. It does not enter those that are `barred`.
void add_owned(const detail::prefab_base& source, object_id top, const std::set<object_id>& barred,
               std::set<object_id>& all) {
    const auto enter = [&](object_id each) {
        return !barred.contains(each) && all.insert(each).second;
    };
    if (enter(top)) {
        source.graph.trace_owned(source.graph[top].record, enter);
    }
}

} // namespace

std::vector<std::string_view> removal_scope::owned_by(std::string_view removed) {
    key_ = key_ ? *key_ : key();
    std::vector<std::string_view> ids;
    if (const prefab* const source = prefabs_.find(*key_, removed)) {
        std::set<object_id> objects;
        add_owned(*source, source->find(removed), kept_of(*source), objects);
        for (const object_id each : objects) {
            ids.push_back(source->local_id(each));
        }
    }
    return ids;
}

std::string_view removal_scope::key() {
    const value given = find_field(fields_of(work_, instance_), detail::prefab_field);
    return given && detail::is_text(given.type->code)
               ? detail::message_cursor{detail::bytes_of(given.bytes)}.string()
               : std::string_view{};
}

const std::set<object_id>& removal_scope::kept_of(const prefab& source) {
    const auto [entry, is_new] = kept_.try_emplace(&source);
    if (!is_new) {
        return entry->second;
    }
    std::set<object_id> removed;
    std::vector<object_id> tops{prefab::root};
    for (const field& each : fields_of(work_, instance_)) {
        const override_name parsed = parse_override(each.name);
        const object_id number = source.find(parsed.local_id);
        if (parsed.is(removed_word)) {
            removed.insert(number);
        } else if (parsed.is(moved_word) && number != 0) {
            tops.push_back(number);
        }
    }
    for (const object_id each : tops) {
        add_owned(source, each, removed, entry->second);
    }
    return entry->second;
}

} // namespace tool::merging
