#pragma once

#include "expansion.hpp"
#include "file_set.hpp"
#include "labels.hpp"

#include <keel/document/access.hpp>
#include <keel/instance/place.hpp>
#include <keel/instance/place_finder.hpp>
#include <keel/instance/prefab_base.hpp>

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace tool {

/// Finds the keys of assets in the names of overrides, as in `skins["tex/oak"]`. Such a name does
/// not say whether its map has assets or strings as keys, so this asks the prefab.
class override_keys {
public:
    /// Is given a key, which it may change. `is_sure` is false if the prefab lacks the place or
    /// does not load, so that the key may be a plain string.
    using visitor = std::function<void(std::string& key, bool is_sure)>;

    /// It refers to `files`.
    explicit override_keys(const file_set& files) : expander_(files) {}

    /// Visits the keys in one name. It gives the new name, if the visitor has changed one.
    std::optional<std::string> visit(std::string_view prefab, std::string_view name,
                                     const visitor& meet) {
        namespace detail = keel::detail;
        if (name.find('[') == std::string_view::npos) {
            return std::nullopt;
        }
        const keel::result<detail::override_name> old = detail::parse_override_name(name);
        std::optional<detail::override_name> changed;
        for (std::size_t index = 0; old && index < old->steps.size(); ++index) {
            if (old->steps[index].what != detail::place_step::kind::subscript) {
                continue;
            }
            const detail::saved_type* const container = container_of(prefab, *old, index);
            std::string key = old->steps[index].text;
            if (container == nullptr || has_asset_keys(*container)) {
                meet(key, container != nullptr);
            }
            if (key != old->steps[index].text) {
                changed = changed.value_or(*old);
                changed->steps[index] = {detail::place_step::kind::subscript, key, true};
            }
        }
        return changed ? std::optional{changed->text()} : std::nullopt;
    }

    /// Calls `action(prefab, name)` for each field of each instance in a document. Instances with
    /// the same fields share their names.
    template <class Action>
    static void for_each_name(const keel::document& contents, Action action) {
        for (const auto& each : keel::detail::document_access::graph_of(contents).objects) {
            const std::string_view prefab = prefab_of(*each.get());
            const std::size_t count =
                prefab.empty() ? 0 : keel::detail::kept_of(*each.get())->values.size();
            for (std::size_t index = 0; index < count; ++index) {
                action(prefab, field_of(*each.get(), index).type->name);
            }
        }
    }

private:
    static bool has_asset_keys(const keel::detail::saved_type& container) {
        using keel::detail::type_code;
        const keel::detail::saved_type* type = &container;
        while (type->code == type_code::optional || type->code == type_code::omissible) {
            type = type->parts.data();
        }
        return (type->code == type_code::map || type->code == type_code::list) &&
               type->parts[0].code == type_code::asset;
    }

    /// The type that the first `count` steps of a name lead to. Null if that is not known.
    const keel::detail::saved_type*
    container_of(std::string_view key, const keel::detail::override_name& name, std::size_t count) {
        const auto [entry, is_new] = prefabs_.try_emplace(std::string{key});
        if (is_new) {
            entry->second = expander_.prefab(key).value_or(keel::detail::base_ptr{});
        }
        const keel::detail::prefab_base* const prefab = entry->second.get();
        const keel::detail::object_id number = prefab != nullptr ? prefab->find(name.member) : 0;
        if (number == 0) {
            return nullptr;
        }
        const keel::detail::graph_node& node = prefab->graph[number];
        keel::detail::vector<keel::detail::place_step> steps;
        steps.append(name.steps.begin(), name.steps.begin() + count);
        const keel::detail::found_place found =
            keel::detail::find_place(*node.type, node.record.bytes, steps);
        return found.is_exact ? found.type : nullptr;
    }

    file_expander expander_;
    /// A prefab that does not load is null.
    std::map<std::string, keel::detail::base_ptr> prefabs_;
};

} // namespace tool
