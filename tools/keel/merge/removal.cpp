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

removal_scope::effect removal_scope::effect_of(const std::string& removed,
                                               std::string_view member) {
    if (member.empty() || is_within(member, removed)) {
        return member.empty() ? effect::none : effect::removes;
    }
    const auto [entry, is_new] = parts_.try_emplace(removed);
    removed_part& part = entry->second;
    if (is_new) {
        part.source = prefabs_.find(key(), removed);
        if (part.source != nullptr) {
            add_owned(*part.source, part.source->find(removed), kept_of(*part.source),
                      part.objects);
        }
    }
    const object_id number = part.source != nullptr ? part.source->find(member) : 0;
    if (number == 0) {
        return effect::unknown;
    }
    return part.objects.contains(number) ? effect::removes : effect::none;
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
