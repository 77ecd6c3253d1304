#include "prefab_finder.hpp"

#include <keel/asset/cache.hpp>
#include <keel/instance/library.hpp>
#include <keel/json/text.hpp>
#include <keel/pack/folder.hpp>

#include <utility>

namespace tool::merging {
namespace {

keel::result<keel::detail::base_ptr> read_prefab(const std::filesystem::path& root,
                                                 std::string_view key, const keel::limits& limits) {
    return keel::folder::open(root).and_then([&](keel::folder opened) {
        const keel::catalog no_classes;
        keel::asset_cache cache{no_classes,
                                {.loading = {.unknown = keel::unknown::keep, .limits = limits},
                                 .text = keel::json_form}};
        cache.mount(std::move(opened));
        return keel_prefabs(cache).get(key, {});
    });
}

} // namespace

const keel::detail::prefab_base* prefab_finder::find(std::string_view key,
                                                     std::string_view member) {
    const auto [entry, is_new] = known_.try_emplace(std::string{key});
    for (std::size_t index = 0; is_new && index < options_.folders.size(); ++index) {
        if (keel::result<keel::detail::base_ptr> read =
                read_prefab(options_.folders[index], key, options_.limits)) {
            entry->second.push_back(std::move(*read));
        }
    }
    for (const keel::detail::base_ptr& each : entry->second) {
        if (each.get()->find(member) != 0) {
            return each.get();
        }
    }
    return nullptr;
}

std::vector<std::string> prefab_finder::missing_keys() const {
    std::vector<std::string> keys;
    for (const auto& [key, found] : known_) {
        if (found.empty()) {
            keys.push_back(key);
        }
    }
    return keys;
}

} // namespace tool::merging
